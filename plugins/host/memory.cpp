// Memory of every kind is the host's own.
#include "common/driver.hpp"
#include "common/system_memory.hpp"
#include "host/machine.hpp"

namespace sickle::plugin {

void* allocate(sickle_context /*context*/, sickle_device /*device*/, sickle_memory_kind /*kind*/, uint64_t size,
               uint64_t alignment) {
  return allocate_system_memory(size, alignment, this_machine().memory_size);
}

void deallocate(sickle_context /*context*/, sickle_device /*device*/, sickle_memory_kind /*kind*/, void* pointer) {
  std::free(pointer);
}

}  // namespace sickle::plugin
