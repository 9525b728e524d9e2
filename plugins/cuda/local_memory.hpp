// How much dynamic shared memory a launch asks CUDA for.
#pragma once

#include "common/streams/handles.hpp"

namespace sickle::plugin::vendor {

/// GPUs before Ampere hand it out in steps of 256 bytes. Programs that read a little past the end and drop the value,
/// as Kokkos's reductions do, would fault on later ones. Every limit is a multiple of the step, so this passes none.
inline unsigned dynamic_local_memory(const sickle_launch& launch) {
  constexpr uint64_t step = 256;
  const uint64_t whole = launch.local_memory_size + launch.kernel->static_local_memory_size;
  return launch.local_memory_size == 0 ? 0 : launch.local_memory_size + (step - whole % step) % step;
}

}  // namespace sickle::plugin::vendor
