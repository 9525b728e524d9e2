// Turns the default-initialization of each local vec in the program's own code into value-initialization.
#include "default_vectors.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace sickle {
namespace {

void zero_if_default_vector(VarDecl& variable) {
  auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable.isLocalVarDecl() ? variable.getInit() : nullptr);
  const CXXRecordDecl* type = variable.getType()->getAsCXXRecordDecl();
  if (!construction || construction->getNumArgs() != 0 || !type || !type->getIdentifier()) return;
  const auto* space = dyn_cast<NamespaceDecl>(type->getDeclContext());
  if (type->getName() == "vec" && space && space->getQualifiedNameAsString() == "sycl")
    construction->setRequiresZeroInitialization(true);
}

/// A function lists its variables and lambdas, so no statement is read. Instances of templates arrive on their own.
void visit(Decl& declaration) {
  if (auto* variable = dyn_cast<VarDecl>(&declaration)) zero_if_default_vector(*variable);
  if (const auto* context = dyn_cast<DeclContext>(&declaration))
    for (Decl* member : context->noload_decls()) visit(*member);
}

class default_vector_zeroer final : public ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group)
      if (!declaration->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation()))
        visit(*declaration);
    return true;
  }
};

}  // namespace

std::unique_ptr<ASTConsumer> make_default_vector_zeroer() { return std::make_unique<default_vector_zeroer>(); }

}  // namespace sickle
