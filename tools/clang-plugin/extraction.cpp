// Builds the device module from its kernels down, copying a function only once a live call to it shows.
#include "extraction.hpp"

#include "external_calls.hpp"
#include "host_residue.hpp"
#include "variables.hpp"

#include <portable-ir/embed.hpp>
#include <portable-ir/math.hpp>
#include <portable-ir/optimizer.hpp>
#include <portable-ir/plain_types.hpp>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <map>

using namespace llvm;

SICKLE_EMBED(support_bitcode, SICKLE_SUPPORT_BITCODE)

namespace sickle {
namespace {

/// In instructions. Past the first, a function takes in only callees under the second, and those that it must.
constexpr unsigned large_caller = 20000;
constexpr unsigned small_callee = 40;

constexpr StringLiteral function_passes = "sroa<modify-cfg>,early-cse,simplifycfg";
constexpr StringLiteral unrolling_passes = "loop(loop-rotate,indvars,loop-unroll-full),early-cse,simplifycfg";
constexpr StringLiteral last_passes =
    "lower-expect,lower-constant-intrinsics,early-cse<memssa>,sccp,simplifycfg,sroa<modify-cfg>,early-cse,adce,"
    "simplifycfg";

/// Into branches that different work-items take. Each copy of a group variable with no key would get its own storage.
bool must_not_be_copied(builtin kind) { return is_collective(kind) || kind == builtin::group_variable; }

void describe_builtin(Function& function, builtin kind) {
  function.setDoesNotThrow();
  function.setNotConvergent();
  if (is_query(kind) || kind == builtin::device_global) mark_pure(function);
  if (must_not_be_copied(kind)) function.setConvergent();
  if (kind == builtin::trap) function.setDoesNotReturn();
  if (kind == builtin::independent_iteration || kind == builtin::group_variable)
    function.setOnlyAccessesInaccessibleMemory();
}

bool calls_any(const Function& function, StringRef prefix) {
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && call->getCalledOperand()->getName().starts_with(prefix);
  });
}

/// The other file's code may do anything that a kernel can.
bool calls_another_file(const Function& function) { return calls_any(function, external_prefix); }

/// Built-ins are lowered in kernels alone, and odd integers are split within one function.
bool must_be_inlined(const Function& function) {
  return function.isVarArg() || has_odd_integer(function.getFunctionType()) || calls_another_file(function) ||
         calls_any(function, hint_prefix) ||
         calls_builtin(function, [](builtin kind) { return kind != builtin::trap; });
}

bool is_synchronizing(const Function& function) {
  return calls_builtin(function, synchronizes) || calls_another_file(function) || calls_any(function, hint_prefix) ||
         any_of(instructions(function), [](const Instruction& instruction) { return instruction.isAtomic(); });
}

void allow_contraction(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (isa<BinaryOperator>(instruction) && isa<FPMathOperator>(instruction)) instruction.setHasAllowContract(true);
}

/// Inlining forgets how a parameter is aligned, and a GPU needs to know to load a whole vec at once.
void keep_alignments(Function& function, bool is_this_aligned) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument& argument : function.args()) {
    if (!argument.getType()->isPointerTy() || argument.getDereferenceableBytes() == 0) continue;
    const uint64_t alignment = argument.getParamAlign().valueOrOne().value();
    if (alignment >= 16 || (is_this_aligned && alignment > 1))
      builder.CreateAlignmentAssumption(function.getDataLayout(), &argument, alignment);
  }
}

Function* add_entry(Function& body, const kernel& kernel) {
  auto* entry = Function::Create(body.getFunctionType(), Function::ExternalLinkage, kernel.symbol, body.getParent());
  entry->setDoesNotThrow();
  entry->setConvergent();
  IRBuilder<> builder(BasicBlock::Create(entry->getContext(), "", entry));
  Value* closure = entry->getArg(0);
  if (kernel.has_mutable_closure) {
    const Align alignment(kernel.properties.closure_alignment);
    AllocaInst* own = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), kernel.properties.closure_size));
    own->setAlignment(alignment);
    builder.CreateMemCpy(own, alignment, closure, alignment, kernel.properties.closure_size);
    closure = own;
  }
  builder.CreateCall(&body, closure);
  builder.CreateRetVoid();
  return entry;
}

class extractor final : ValueMaterializer {
 public:
  extractor(const Module& host, const source& program)
      : program_(program), host_(host), optimizer_(nullptr, no_library(host)) {
    device_.module = std::make_unique<Module>("kernels", host.getContext());
    device_.module->setTargetTriple(Triple("x86_64-unknown-linux-gnu"));
    device_.module->setDataLayout(host.getDataLayout());
  }

  void add(kernel& kernel) {
    auto* body = cast<Function>(map(kernel.entry));
    Function* entry = kernel.record ? add_entry(*body, kernel) : &add_export(*body, kernel.symbol);
    flatten(*entry);
    kernel.required = functions_[entry].required;
  }

  device_module finish() {
    for (Function& function : module())
      if (const auto kind = builtin_of(function)) describe_builtin(function, *kind);
    optimizer_.run(module(), ("globaldce,function(" + last_passes + "),globaldce").str());
    return std::move(device_);
  }

 private:
  struct function_state {
    enum { declared, in_progress, done } progress = declared;
    bool is_reentered = false;
    bool is_recursive = false;
    bool is_never_inlined = false;
    bool must_be_inlined = false;
    unsigned size = 0;
    requirements required;
  };

  Module& module() const { return *device_.module; }

  // Metadata is shared with the host module, not copied: both lie in one context, and no pass changes a node in place.
  Value* map(const Value* value) { return MapValue(value, globals_, RF_NoModuleLevelChanges, nullptr, this); }

  Value* materialize(Value* value) override {
    if (auto* alias = dyn_cast<GlobalAlias>(value)) return declare(*alias->getAliaseeObject());
    auto* object = dyn_cast<GlobalObject>(value);
    return object ? declare(*object) : nullptr;
  }

  GlobalValue* declare(const GlobalObject& original) {
    GlobalValue*& copy = copies_[&original];
    if (copy) return copy;
    if (const auto* variable = dyn_cast<GlobalVariable>(&original)) {
      auto* declared = new GlobalVariable(module(), variable->getValueType(), false, GlobalValue::ExternalLinkage,
                                          nullptr, variable->getName(), nullptr, variable->getThreadLocalMode());
      declared->setAlignment(host_.getDataLayout().getPreferredAlign(variable));
      undefined_variables_.emplace_back(declared, variable);
      copy = declared;
    } else {
      copy = declare_function(original);
    }
    device_.originals[copy] = &original;
    return copy;
  }

  Function* declare_function(const GlobalObject& original) {
    if (Function* known = module().getFunction(original.getName()); known && !original.hasLocalLinkage()) return known;
    auto* copy = Function::Create(cast<FunctionType>(original.getValueType()), Function::ExternalLinkage,
                                  original.getName(), module());
    const auto* function = dyn_cast<Function>(&original);
    if (!function || copy->isIntrinsic()) return copy;
    copy->setAttributes(function->getAttributes().removeFnAttributes(copy->getContext()));
    copy->setDoesNotThrow();
    // Until its body shows otherwise, any function may hold a barrier.
    copy->setConvergent();
    if (const auto kind = builtin_of(*copy)) describe_builtin(*copy, *kind);
    return copy;
  }

  /// Initializers are mapped here because the value mapper is not reentrant.
  void define_variables() {
    while (!undefined_variables_.empty()) {
      const auto [copy, original] = undefined_variables_.pop_back_val();
      const StringRef name = original->getName();
      if (program_.kind_of(*original) == variable_kind::per_device) device_globals_.push_back(copy);
      // A local static counts as initialized already; if that would have taken code, using it is the error.
      const bool is_guard = name.starts_with("_ZGV");
      const bool is_type_info = name.starts_with("_ZTI");
      if (!is_guard && (is_type_info || program_.kind_of(*original) != variable_kind::constant)) continue;
      copy->setInitializer(is_guard ? ConstantInt::get(copy->getValueType(), 1)
                                    : cast<Constant>(map(original->getInitializer())));
      copy->setConstant(true);
      copy->setLinkage(GlobalValue::PrivateLinkage);
      copy->setUnnamedAddr(original->getUnnamedAddr());
    }
  }

  const Function* support_function(const Function& wanted) {
    if (!support_) support_ = cantFail(getLazyBitcodeModule({support_bitcode(), "support"}, host_.getContext()));
    Function* found = support_->getFunction(wanted.getName());
    if (!found || found->isDeclaration() || found->getFunctionType() != wanted.getFunctionType()) return nullptr;
    cantFail(found->materialize());
    return found;
  }

  void copy_body(const Function& original, Function& copy) {
    ValueToValueMapTy locals;
    for (auto [from, to] : zip(original.args(), copy.args())) locals[&from] = &to;
    for (const BasicBlock& block : original) locals[&block] = CloneBasicBlock(&block, locals, "", &copy);
    for (Instruction& instruction : instructions(copy)) {
      instruction.dropDbgRecords();
      instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      RemapInstruction(&instruction, locals, RF_NoModuleLevelChanges, nullptr, this);
    }
    define_variables();
    for (GlobalVariable* variable : device_globals_) route_device_global(copy, *variable);
    copy.setSubprogram(original.getSubprogram());
    if (original.getSubprogram()) device_.scopes[original.getSubprogram()] = &original;
  }

  /// Gives a declaration its flattened body, if kernels can have one.
  void define(Function& function) {
    function_state& state = functions_[&function];
    state.is_reentered |= state.progress == function_state::in_progress;
    if (state.progress != function_state::declared) return;
    state.progress = function_state::done;
    if (function.isIntrinsic() || builtin_of(function) || is_external(function)) return;

    const auto* original = dyn_cast_or_null<Function>(device_.originals.lookup(&function));
    const bool is_standard = original && program_.is_in_standard_library(*original);
    const bool is_foreign = !original || original->isDeclarationForLinker();
    if (is_foreign && math_function_of(function)) return mark_pure(function);
    if (function.getName() == "printf" || function.getName() == "__assert_fail") return function.setNotConvergent();

    // The standard library has `...` only to rank overloads, and never reads it.
    if (function.isVarArg() && !is_standard) return;

    if (is_standard && program_.never_returns(*original)) {
      IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
      builder.CreateIntrinsic(Intrinsic::trap, {});
      builder.CreateUnreachable();
    } else if (const Function* body = original && !original->isDeclaration() ? original : support_function(function)) {
      cantFail(const_cast<Function*>(body)->materialize());
      copy_body(*body, function);
      keep_alignments(function, program_.is_method_of_aligned_class(*body));
      if (program_.may_contract(*body)) allow_contraction(function);
      state.required = program_.requirements_of(*body);
      state.is_never_inlined = program_.is_never_inlined(*body) || is_replaceable(function);
    } else if (original && program_.is_sycl_external(*original)) {
      define_as_import(function);
      state.required = program_.requirements_of(*original);
    } else {
      return;
    }
    function.setLinkage(GlobalValue::InternalLinkage);
    remove_host_residue(function, is_standard);

    state.progress = function_state::in_progress;
    flatten(function);
    if (!original || !original->hasFnAttribute(Attribute::AlwaysInline)) name_group_variables(function);
    state.progress = function_state::done;
    if (state.required.lists_aspects && !original->isDeclaration())
      program_.check_listed_aspects(*original, function, state.required.aspects);
    state.size = function.getInstructionCount();
    state.must_be_inlined = must_be_inlined(function);
    SmallPtrSet<const Function*, 8> seen;
    state.is_recursive = state.is_reentered && reaches(function, function, seen);
    // Some of the standard library recurses only for unusual arguments, which one round of inlining can rule out.
    if (state.is_recursive && is_standard) {
      for (CallInst* call : calls_of(&function))
        if (functions_[call->getFunction()].progress == function_state::done) call->setIsNoInline();
      state.is_recursive = false;
    }
    if (!calls_builtin(function, must_not_be_copied) && !calls_another_file(function)) function.setNotConvergent();
    // Inlining would turn noalias into a promise that no other work-item writes there between two accesses.
    if (is_synchronizing(function))
      for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  }

  static bool reaches(const Function& from, const Function& to, SmallPtrSetImpl<const Function*>& seen) {
    return any_of(instructions(from), [&](const Instruction& instruction) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call ? call->getCalledFunction() : nullptr;
      return callee && (callee == &to || (seen.insert(callee).second && reaches(*callee, to, seen)));
    });
  }

  static bool fold_on_device(Function& function) {
    bool changed = false;
    for (CallInst* call : instructions_of<CallInst>(function)) {
      if (builtin_called_by(*call) != builtin::on_device) continue;
      replace_and_erase(*call, ConstantInt::getTrue(call->getType()));
      changed = true;
    }
    return changed;
  }

  bool inline_calls(Function& caller) {
    bool changed = false;
    const bool is_entry = !caller.hasLocalLinkage();
    unsigned size = caller.getInstructionCount();
    for (CallInst* call : instructions_of<CallInst>(caller)) {
      Function* callee = call->getCalledFunction();
      if (!callee || callee->isIntrinsic()) continue;
      define(*callee);
      const function_state& state = functions_[callee];
      functions_[&caller].required.inherit(state.required);
      if (callee->isDeclaration() || state.progress != function_state::done || state.is_recursive || call->isNoInline())
        continue;
      const bool fits = state.size < small_callee || size + state.size < large_caller ||
                        (callee->hasOneUse() && (is_entry || size < small_callee));
      if (!state.must_be_inlined && (state.is_never_inlined || !fits)) continue;
      for (unsigned i = 0; i < call->arg_size(); ++i) call->removeParamAttr(i, Attribute::NoAlias);
      InlineFunctionInfo info;
      changed |= InlineFunction(*call, info).isSuccess();
      size += state.size;
    }
    return changed;
  }

  /// Simplifying may turn a call through a pointer into a direct one, hence the loop.
  void flatten(Function& function) {
    if (fold_on_device(function)) optimizer_.run(function, function_passes);
    inline_calls(function);
    do optimizer_.run(function, function_passes);
    while (fold_long_double_math(function) || inline_calls(function));
    do {
      do optimizer_.run(function, function_passes);
      while (fold_long_double_math(function));
      if (ask_to_unroll_long_double_loops(function)) optimizer_.run(function, unrolling_passes);
    } while (inline_calls(function));
  }

  const source& program_;
  const Module& host_;
  std::unique_ptr<Module> support_;
  device_module device_;
  optimizer optimizer_;
  ValueToValueMapTy globals_;
  DenseMap<const GlobalObject*, GlobalValue*> copies_;
  SmallVector<std::pair<GlobalVariable*, const GlobalVariable*>> undefined_variables_;
  SmallVector<GlobalVariable*> device_globals_;
  std::map<const Function*, function_state> functions_;
};

}  // namespace

device_module extract(const Module& host, const source& program, std::vector<kernel>& kernels) {
  extractor builder(host, program);
  for (kernel& kernel : kernels) builder.add(kernel);
  return builder.finish();
}

void make_portable(Module& module, std::vector<kernel>& kernels) {
  erase_memory_types(module, has_odd_integer);
  StripDebugInfo(module);
  // Tables such as a vtable may name what kernels cannot use; no kernel gets at those entries.
  for (GlobalValue& global : module.global_values()) {
    global.removeDeadConstantUsers();
    if (isa<GlobalVariable>(global) && !global.isDeclaration()) continue;
    global.replaceUsesWithIf(Constant::getNullValue(global.getType()),
                             [](const Use& use) { return isa<Constant>(use.getUser()); });
  }
  optimizer(nullptr, no_library(module)).run(module, "globaldce");

  for (GlobalValue& global : module.global_values())
    if (global.hasLocalLinkage() && !(isa<Function>(global) && is_replaceable(cast<Function>(global))))
      global.setName(isa<Function>(global) ? "function" : "constant");
  for (kernel& kernel : kernels) {
    Function& entry = *module.getFunction(kernel.symbol);
    for (CallInst* call : instructions_of<CallInst>(entry)) {
      StringRef callee = call->getCalledOperand()->getName();
      if (callee.consume_front(external_prefix) && !is_contained(kernel.imports, callee))
        kernel.imports.push_back(callee.str());
    }
    kernel.properties.needs = needs_of(entry);
    if (!kernel.record) continue;
    kernel.properties.sub_group_size = kernel.required.sub_group_size;
    if (!kernel.required.local_size.empty()) kernel.properties.local_size = {1, 1, 1};
    copy(kernel.required.local_size, kernel.properties.local_size.begin());
    kernel.properties.attach_to(entry);
  }
  module.addModuleFlag(Module::Error, version_flag, portable_ir_version);
}

}  // namespace sickle
