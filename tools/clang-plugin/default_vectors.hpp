// Makes `sycl::float4 sum;` start as zeros. Programs count on that, as some implementations have it so, but a
// constructor that did it would make vec non-trivial, and so unfit for the unions that programs also write.
#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace sickle {

/// It must see each declaration before code generation does.
std::unique_ptr<clang::ASTConsumer> make_default_vector_zeroer();

}  // namespace sickle
