// Memory. Level Zero has the same three kinds as SYCL.
#include "handles.hpp"

namespace sickle::plugin {

void* allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
               uint64_t alignment) {
  if (!device) device = context->first_device;
  if (size > device->info.max_allocation_size) {
    fail(SICKLE_OUT_OF_MEMORY, "cannot allocate ", size, " bytes: ", device->info.name, " gives at most ",
         device->info.max_allocation_size, " at a time");
  }
  const auto on_device = tagged<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  const auto on_host = tagged<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  const ze_context_handle_t native = context->native.get();
  void* pointer = nullptr;
  check(kind == SICKLE_MEMORY_HOST ? api().zeMemAllocHost(native, &on_host, size, alignment, &pointer)
        : kind == SICKLE_MEMORY_SHARED
            ? api().zeMemAllocShared(native, &on_device, &on_host, size, alignment, device->handle, &pointer)
            : api().zeMemAllocDevice(native, &on_device, size, alignment, device->handle, &pointer),
        "allocate ", size, " bytes");
  return pointer;
}

void deallocate(sickle_context context, sickle_device /*device*/, sickle_memory_kind /*kind*/, void* pointer) {
  check(api().zeMemFree(context->native.get(), pointer), "free memory");
}

}  // namespace sickle::plugin
