// Reads SYCL's kernel attributes from the AST.
#pragma once

#include "source.hpp"

namespace clang {
class FunctionDecl;
}

namespace sickle {

/// Reports bad arguments as compile errors.
requirements read_attributes(const clang::FunctionDecl& function, clang::CompilerInstance& compiler);

}  // namespace sickle
