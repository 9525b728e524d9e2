// Loading code onto a GPU takes long enough to show in a first launch, and a program has usually other things to do
// first.
#pragma once

namespace sycl::detail {

class executor;

/// Loads in the background the main program's kernels that earlier runs made variants of, with those variants, and
/// the first few of its others that need no compiling.
void preload_kernels(executor& device);

}  // namespace sycl::detail
