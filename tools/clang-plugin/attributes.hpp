// Reads SYCL's kernel attributes from the AST.
#pragma once

#include "source.hpp"

namespace clang {
class FunctionDecl;
}

namespace sickle {

/// Reports bad arguments as compile errors.
requirements read_attributes(const clang::FunctionDecl& function, clang::CompilerInstance& compiler);

/// The names of the aspects that are not `listed`, among `required` and those behind the SICKLE_NEEDS_* bits.
std::string unlisted_aspects(uint64_t listed, uint64_t required, uint32_t needs);

}  // namespace sickle
