// Evaluates the annotations that the attribute watcher makes.
#include "attributes.hpp"

#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Template.h>
#include <llvm/ADT/StringExtras.h>

#include <sycl/detail/image.h>
#include <sycl/aspect.hpp>

using namespace clang;

namespace sickle {
namespace {

/// Tells the scope which instance each local declaration in a template has become.
void match_locals(const DeclContext& pattern, const llvm::DenseMap<SourceLocation, Decl*>& instances,
                  LocalInstantiationScope& scope) {
  for (const Decl* local : pattern.decls()) {
    Decl* instance = instances.lookup(local->getLocation());
    if (instance && instance->getKind() == local->getKind() && !local->isImplicit())
      scope.InstantiatedLocal(local, instance);
    const auto* generic = dyn_cast<FunctionTemplateDecl>(local);
    if (const auto* inner = dyn_cast<DeclContext>(generic ? generic->getTemplatedDecl() : local))
      match_locals(*inner, instances, scope);
  }
}

/// Clang leaves the arguments of annotate_type as they stand in the template. Null after an error.
const Expr* instantiate(Expr* argument, const FunctionDecl& function, Sema& sema) {
  llvm::DenseMap<SourceLocation, Decl*> instances;
  const FunctionDecl* pattern = nullptr;
  for (const DeclContext* context = &function; context; context = context->getParent()) {
    const auto* enclosing = dyn_cast<FunctionDecl>(context);
    if (!enclosing) continue;
    for (Decl* local : enclosing->decls()) instances.try_emplace(local->getLocation(), local);
    if (const FunctionDecl* found = enclosing->getTemplateInstantiationPattern()) pattern = found;
  }

  auto* owner = const_cast<FunctionDecl*>(&function);
  const Sema::InstantiatingTemplate instantiating(sema, argument->getExprLoc(), owner);
  const Sema::ContextRAII context(sema, owner);
  const EnterExpressionEvaluationContext unevaluated(sema, Sema::ExpressionEvaluationContext::Unevaluated);
  LocalInstantiationScope scope(sema);
  if (pattern) match_locals(*pattern, instances, scope);
  const MultiLevelTemplateArgumentList arguments =
      sema.getTemplateInstantiationArgs(owner, nullptr, false, std::nullopt, true, nullptr, true);
  const ExprResult result = sema.SubstExpr(argument, arguments);
  return result.isUsable() ? result.get() : nullptr;
}

template <typename Annotation>
void read(const Annotation& annotation, const FunctionDecl& function, Sema& sema, requirements& required) {
  StringRef name = annotation.getAnnotation();
  if (!name.consume_front("sycl::")) return;
  const auto refuse = [&](StringRef rule) {
    DiagnosticsEngine& engine = sema.getDiagnostics();
    engine.Report(sema.getSourceManager().getExpansionLoc(annotation.getLocation()),
                  engine.getCustomDiagID(DiagnosticsEngine::Error, "[[sycl::%0]] takes %1"))
        << name << rule;
  };

  std::vector<uint32_t> values;
  for (Expr* written : annotation.args()) {
    const Expr* argument = written->isInstantiationDependent() ? instantiate(written, function, sema) : written;
    Expr::EvalResult result;
    if (!argument || argument->isValueDependent() || !argument->EvaluateAsInt(result, sema.getASTContext()) ||
        result.Val.getInt().isNegative())
      return refuse("integer constants that are not negative");
    values.push_back(result.Val.getInt().getLimitedValue(UINT32_MAX));
  }

  if (name == "reqd_work_group_size") {
    if (values.size() > 3 || llvm::is_contained(values, 0)) return refuse("one to three sizes above zero");
    required.local_size.assign(values.rbegin(), values.rend());
  } else if (name == "reqd_sub_group_size") {
    if (values.size() != 1 || values[0] == 0) return refuse("one size above zero");
    required.sub_group_size = values[0];
  } else {
    required.lists_aspects = true;
    for (const uint32_t aspect : values) {
      if (aspect >= 64) return refuse("values of sycl::aspect");
      required.aspects |= uint64_t{1} << aspect;
    }
  }
}

}  // namespace

requirements read_attributes(const FunctionDecl& function, CompilerInstance& compiler) {
  requirements required;
  for (const auto* annotation : function.getMostRecentDecl()->specific_attrs<AnnotateAttr>())
    read(*annotation, function, compiler.getSema(), required);
  if (const TypeSourceInfo* written = function.getTypeSourceInfo()) {
    for (auto type = written->getTypeLoc().getAs<AttributedTypeLoc>(); type;
         type = type.getModifiedLoc().getAs<AttributedTypeLoc>())
      if (const auto* annotation = type.getAttrAs<AnnotateTypeAttr>())
        read(*annotation, function, compiler.getSema(), required);
  }
  return required;
}

std::string unlisted_aspects(uint64_t listed, uint64_t required, uint32_t needs) {
  for (const auto& [need, aspect] : {std::pair{SICKLE_NEEDS_FP16, sycl::aspect::fp16},
                                     {SICKLE_NEEDS_FP64, sycl::aspect::fp64},
                                     {SICKLE_NEEDS_ATOMIC64, sycl::aspect::atomic64}})
    if ((needs & need) != 0) required |= uint64_t{1} << int(aspect);
  std::vector<StringRef> names;
#define SICKLE_NAME_IF_UNLISTED(name) \
  if (((required & ~listed) >> int(sycl::aspect::name) & 1) != 0) names.emplace_back("aspect::" #name);
  SICKLE_ASPECTS(SICKLE_NAME_IF_UNLISTED)
#undef SICKLE_NAME_IF_UNLISTED
  return llvm::join(names, " and ");
}

}  // namespace sickle
