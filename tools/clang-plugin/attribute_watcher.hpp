// Makes [[sycl::...]] attributes reach the AST with their arguments; see <sycl/attributes.hpp>.
#pragma once

namespace clang {
class Preprocessor;
}

namespace sickle {

void watch_attributes(clang::Preprocessor& preprocessor);

}  // namespace sickle
