// Answers questions about the host module from the AST.
#include "source.hpp"

#include "attributes.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <map>

using namespace clang;

namespace sickle {
namespace {

constexpr size_t longest_symbol_stem = 96;

void diagnose(DiagnosticsEngine& engine, DiagnosticsEngine::Level level, SourceLocation place, StringRef text) {
  engine.Report(place, engine.getCustomDiagID(level, "%0")) << text;
}

bool is_ours(const NamedDecl& declaration, StringRef name) {
  return declaration.getIdentifier() && declaration.getName() == name &&
         declaration.getQualifiedNameAsString() == "sycl::detail::" + name.str();
}

bool is_extension_type(QualType type, StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->getIdentifier() && record->getName() == name &&
         record->getQualifiedNameAsString() == "sycl::ext::oneapi::experimental::" + name.str();
}

StringRef outermost_namespace(const Decl& declaration) {
  StringRef name;
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) name = space->getName();
  return name;
}

PrintingPolicy readable_policy(const ASTContext& context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = true;
  return policy;
}

std::string name_of_lambda(const CXXRecordDecl& lambda) {
  const PresumedLoc place = lambda.getASTContext().getSourceManager().getPresumedLoc(lambda.getLocation());
  return "the lambda at " + llvm::sys::path::filename(place.getFilename()).str() + ":" + llvm::utostr(place.getLine());
}

std::string name_of_type(QualType type, const ASTContext& context) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->isLambda() ? name_of_lambda(*record) : type.getAsString(readable_policy(context));
}

/// Valid in every target's assembly, and still telling in a profiler.
std::string symbol_for(StringRef name, size_t index) {
  name.consume_front("the ");
  std::string symbol = "sycl_";
  for (const char letter : name.take_front(longest_symbol_stem).str() + "_")
    if (llvm::isAlnum(letter) || symbol.back() != '_') symbol += llvm::isAlnum(letter) ? letter : '_';
  return symbol + llvm::utostr(index);
}

std::string without_lambda_numbers(StringRef mangled) {
  static const llvm::Regex number(R"([0-9]+\$_[0-9]+|E[0-9]*_)");
  std::string name = mangled.str();
  while (number.match(name)) name = number.sub("#", name);
  return name;
}

void describe_closure(QualType type, uint64_t offset, const ASTContext& context, kernel& owner) {
  owner.closure_layout += " " + llvm::utostr(offset) + "+" + llvm::utostr(context.getTypeSize(type));
  if (type->isPointerType() || type->isReferenceType()) {
    owner.pointer_offsets.push_back(offset);
  } else if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    const uint64_t stride = context.getTypeSizeInChars(element).getQuantity();
    for (uint64_t i = 0; i < array->getZExtSize() && !element->isArithmeticType(); ++i)
      describe_closure(element, offset + i * stride, context, owner);
  } else if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && !record->isUnion()) {
    const ASTRecordLayout& layout = context.getASTRecordLayout(record);
    if (record->isLambda())
      for (const LambdaCapture& capture : record->captures())
        if (capture.capturesVariable()) owner.closure_layout += " " + capture.getCapturedVar()->getNameAsString();
    for (const CXXBaseSpecifier& base : record->bases()) {
      if (base.isVirtual()) continue;
      const CharUnits start = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      describe_closure(base.getType(), offset + start.getQuantity(), context, owner);
    }
    for (const FieldDecl* field : record->fields())
      describe_closure(field->getType(), offset + layout.getFieldOffset(field->getFieldIndex()) / 8, context, owner);
  }
}

bool has_mutable_fields(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && record->hasMutableFields();
}

bool forbids_contraction(const Stmt* code, const LangOptions& language) {
  if (!code) return false;
  const auto* operation = dyn_cast<BinaryOperator>(code);
  return (operation && operation->getFPFeaturesInEffect(language).getFPContractMode() == LangOptions::FPM_Off) ||
         llvm::any_of(code->children(), [&](const Stmt* part) { return forbids_contraction(part, language); });
}

/// The IR counts lines as #line directives say; the source manager counts them as they lie in the file.
SourceLocation locate(const frame& place, const Decl& function, const SourceManager& sources) {
  const SourceLocation start = sources.getExpansionLoc(function.getLocation());
  const unsigned first_line = sources.getPresumedLineNumber(start);
  if (place.line < first_line) return start;
  return sources.translateLineCol(sources.getFileID(start),
                                  sources.getExpansionLineNumber(start) + place.line - first_line,
                                  std::max(place.column, 1U));
}

}  // namespace

source::source(CompilerInstance& compiler, llvm::Module& module, bool contracts_freely)
    : compiler_(compiler), module_(module), contracts_freely_(contracts_freely) {
  if (llvm::NamedMDNode* links = module.getNamedMetadata("clang.global.decl.ptrs")) {
    for (const llvm::MDNode* link : links->operands()) {
      const auto* value = llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(link->getOperand(0));
      const uint64_t address = llvm::mdconst::extract<llvm::ConstantInt>(link->getOperand(1))->getZExtValue();
      if (value) declarations_[value] = reinterpret_cast<const Decl*>(address);
    }
    links->eraseFromParent();
  }
  const unsigned variable_link = module.getContext().getMDKindID("clang.decl.ptr");
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (isa<llvm::AllocaInst>(instruction)) instruction.setMetadata(variable_link, nullptr);
}

std::vector<kernel> source::kernels() const {
  const ASTContext& context = compiler_.getASTContext();
  const auto key_of = [](const TemplateArgumentList& arguments) {
    return std::pair(arguments[0].getAsType().getAsOpaquePtr(), arguments[1].getAsType().getAsOpaquePtr());
  };

  std::map<std::pair<void*, void*>, llvm::Function*> entries;
  for (llvm::Function& function : module_) {
    const auto* declaration = dyn_cast_or_null<FunctionDecl>(declarations_.lookup(&function));
    if (declaration && is_ours(*declaration, "kernel_entry"))
      entries[key_of(*declaration->getTemplateSpecializationArgs())] = &function;
  }

  std::vector<kernel> kernels;
  for (llvm::GlobalVariable& variable : module_.globals()) {
    const auto* record = dyn_cast_or_null<VarTemplateSpecializationDecl>(declarations_.lookup(&variable));
    if (!record || !variable.hasInitializer() || !is_ours(*record, "record_of")) continue;
    const TemplateArgumentList& arguments = record->getTemplateArgs();
    const QualType body = arguments[1].getAsType();
    kernel& found = kernels.emplace_back();
    found.record = &variable;
    found.entry = entries.at(key_of(arguments));
    found.name = name_of_type(arguments[0].getAsType(), context);
    found.declaration = arguments[0].getAsType()->getAsTagDecl();
    found.identity = without_lambda_numbers(variable.getName()) + body.getAsString(readable_policy(context));
    found.symbol = symbol_for(found.name, kernels.size() - 1);
    found.has_mutable_closure = has_mutable_fields(body);
    found.properties.closure_size = context.getTypeSizeInChars(body).getQuantity();
    found.properties.closure_alignment = context.getTypeAlignInChars(body).getQuantity();
    describe_closure(body, 0, context, found);
  }
  return kernels;
}

std::vector<kernel> source::exports() const {
  std::vector<kernel> exports;
  for (llvm::Function& function : module_) {
    // Every file that calls an inline function has its body.
    if (function.isDeclarationForLinker() || function.isDiscardableIfUnused() || !is_sycl_external(function)) continue;
    kernel& found = exports.emplace_back();
    found.entry = &function;
    found.name = name_of(function);
    found.symbol = (external_prefix + function.getName()).str();
  }
  return exports;
}

void source::assign_specialization_keys() const {
  for (llvm::GlobalVariable& variable : module_.globals()) {
    const auto* declaration = dyn_cast_or_null<VarDecl>(declarations_.lookup(&variable));
    const CXXRecordDecl* type = declaration ? declaration->getType()->getAsCXXRecordDecl() : nullptr;
    if (!type || !variable.hasInitializer() || !type->getIdentifier() || type->getName() != "specialization_id" ||
        type->getQualifiedNameAsString() != "sycl::specialization_id" ||
        !isa<llvm::ConstantStruct>(variable.getInitializer()))
      continue;
    auto* value = cast<llvm::ConstantStruct>(variable.getInitializer());
    auto members =
        map_to_vector(value->operand_values(), [](llvm::Value* member) { return cast<llvm::Constant>(member); });
    // The GUID hashes the symbol, and the file's name too if the linkage is internal.
    auto* key = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), variable.getGUID());
    members[0] = llvm::ConstantExpr::getIntToPtr(key, variable.getType());
    variable.setInitializer(llvm::ConstantStruct::get(value->getType(), members));
  }
}

std::string source::name_of(const llvm::GlobalValue& value) const {
  const auto* declaration = dyn_cast_or_null<NamedDecl>(declarations_.lookup(&value));
  if (!declaration) return llvm::demangle(value.getName());
  if (const auto* method = dyn_cast<CXXMethodDecl>(declaration); method && method->getParent()->isLambda())
    return name_of_lambda(*method->getParent());
  std::string name;
  llvm::raw_string_ostream stream(name);
  declaration->printQualifiedName(stream, readable_policy(compiler_.getASTContext()));
  return name;
}

variable_kind source::kind_of(const llvm::GlobalVariable& variable) const {
  if (variable.isThreadLocal()) return variable_kind::per_thread;
  if (variable.isConstant()) return variable.hasInitializer() ? variable_kind::constant : variable_kind::undefined;

  // The IR shows neither that a variable with a destructor is constant, nor that a zero is overwritten at start-up.
  const auto* declaration = dyn_cast_or_null<VarDecl>(declarations_.lookup(&variable));
  if (!declaration) return variable_kind::writable;
  const QualType type = declaration->getType();
  if (is_extension_type(type, "device_global")) return variable_kind::per_device;
  // It holds only its own address, by which a kernel finds the storage.
  if (is_extension_type(type, "work_group_static"))
    return variable.hasInitializer() ? variable_kind::constant : variable_kind::undefined;
  if (!type->isReferenceType() && (!type.isConstant(compiler_.getASTContext()) || has_mutable_fields(type)))
    return variable_kind::writable;
  if (!variable.hasInitializer()) return variable_kind::undefined;
  const VarDecl* definition = declaration->getInitializingDeclaration();
  return !definition || !definition->hasInit() || definition->hasConstantInitialization()
             ? variable_kind::constant
             : variable_kind::dynamically_initialized;
}

requirements source::requirements_of(const llvm::Function& function) const {
  const auto* declaration = dyn_cast_or_null<FunctionDecl>(declarations_.lookup(&function));
  return declaration ? read_attributes(*declaration, compiler_) : requirements();
}

void source::check_listed_aspects(const llvm::Function& function, const llvm::Function& flattened,
                                  uint64_t inherited) const {
  const std::string missing = unlisted_aspects(requirements_of(function).aspects, inherited, needs_of(flattened));
  if (!missing.empty())
    diagnose(compiler_.getDiagnostics(), DiagnosticsEngine::Warning, declarations_.lookup(&function)->getLocation(),
             name_of(function) + " needs " + missing + ", which its [[sycl::device_has]] does not list");
}

bool source::is_in_standard_library(const llvm::Function& function) const {
  const Decl* declaration = declarations_.lookup(&function);
  return declaration && llvm::is_contained({"std", "__gnu_cxx"}, outermost_namespace(*declaration)) &&
         compiler_.getSourceManager().isInSystemHeader(declaration->getLocation());
}

bool source::is_sycl_external(const llvm::Function& function) const {
  const Decl* declaration = declarations_.lookup(&function);
  return declaration &&
         llvm::any_of(declaration->getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr* annotation) { return annotation->getAnnotation() == "SYCL_EXTERNAL"; });
}

bool source::never_returns(const llvm::Function& function) const {
  const auto* declaration = dyn_cast_or_null<FunctionDecl>(declarations_.lookup(&function));
  return declaration && declaration->isNoReturn();
}

bool source::is_never_inlined(const llvm::Function& function) const {
  const Decl* declaration = declarations_.lookup(&function);
  return declaration && declaration->hasAttr<NoInlineAttr>();
}

bool source::may_contract(const llvm::Function& function) const {
  const Decl* declaration = declarations_.lookup(&function);
  return contracts_freely_ && declaration && !forbids_contraction(declaration->getBody(), compiler_.getLangOpts());
}

bool source::is_method_of_aligned_class(const llvm::Function& function) const {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(declarations_.lookup(&function));
  const auto is_aligned = [](const Decl* declaration) { return declaration->hasAttr<AlignedAttr>(); };
  return method && method->isInstance() &&
         (is_aligned(method->getParent()) || llvm::any_of(method->getParent()->fields(), is_aligned));
}

bool source::is_users(const llvm::Function& function) const {
  const Decl* declaration = declarations_.lookup(&function);
  return declaration && !compiler_.getSourceManager().isInSystemHeader(declaration->getLocation()) &&
         outermost_namespace(*declaration) != "sycl";
}

void source::report(const std::string& problem, ArrayRef<frame> call_chain) const {
  const SourceManager& sources = compiler_.getSourceManager();
  const auto is_users = [&](const frame& place) { return this->is_users(*place.function); };

  // Of a library's frames, only the one that the user called tells them anything.
  const bool shows_all = llvm::none_of(call_chain, is_users);
  std::string text = problem;
  std::vector<std::pair<SourceLocation, std::string>> places;
  for (const auto [index, place] : llvm::enumerate(call_chain)) {
    const Decl* function = declarations_.lookup(place.function);
    const bool is_located = function && (shows_all || is_users(place));
    if (!is_located && !(function && index + 1 < call_chain.size() && is_users(call_chain[index + 1]))) continue;
    const std::string name = name_of(*place.function);
    text += (text.size() == problem.size() ? ", reached from " : ", from ") + name;
    if (is_located) places.emplace_back(locate(place, *function, sources), name);
  }

  DiagnosticsEngine& engine = compiler_.getDiagnostics();
  diagnose(engine, DiagnosticsEngine::Error, places.empty() ? SourceLocation() : places[0].first, text);
  for (size_t i = 1; i < places.size(); ++i)
    diagnose(engine, DiagnosticsEngine::Note, places[i].first, "called here, by " + places[i].second);
}

void source::report(const kernel& subject, const std::string& problem) const {
  diagnose(compiler_.getDiagnostics(), DiagnosticsEngine::Error,
           subject.declaration ? subject.declaration->getLocation() : SourceLocation(),
           "a kernel (" + subject.name + ") " + problem);
}

void source::report(const std::string& problem) const { report(problem, {}); }

bool source::has_errors() const { return compiler_.getDiagnostics().hasErrorOccurred(); }

}  // namespace sickle
