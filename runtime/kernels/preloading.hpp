// Loading code onto a GPU takes long enough to show in a first launch, and a program has usually other things to do
// first.
#pragma once

namespace sycl::detail {

class executor;

/// Loads in the background the main program's kernels that earlier runs made variants of, and those variants.
void preload_kernels(executor& device);

}  // namespace sycl::detail
