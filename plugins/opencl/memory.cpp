// Memory, in each of the three models, and how kernels get to reach it.
#include "common/system_memory.hpp"
#include "handles.hpp"

namespace sickle::plugin {
namespace {

/// That of OpenCL C's largest type. Drivers need not take more.
constexpr uint64_t driver_alignment = 128;

void* allocate_usm(cl_context context, sickle_device device, sickle_memory_kind kind, uint64_t size) {
  const usm_symbols& usm = device->usm;
  cl_int code = CL_SUCCESS;
  void* start = nullptr;
  if (kind == SICKLE_MEMORY_HOST) {
    start = usm.clHostMemAllocINTEL(context, nullptr, size, driver_alignment, &code);
  } else {
    const auto allocate = kind == SICKLE_MEMORY_SHARED ? usm.clSharedMemAllocINTEL : usm.clDeviceMemAllocINTEL;
    start = allocate(context, device->id, nullptr, size, driver_alignment, &code);
  }
  if (code != CL_OUT_OF_RESOURCES) check(code, "allocate ", size, " bytes");
  return start;
}

void* allocate_svm(cl_context context, sickle_device device, sickle_memory_kind kind, uint64_t size) {
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
  if (kind != SICKLE_MEMORY_DEVICE) {
    if (!(device->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
      fail(SICKLE_UNSUPPORTED, device->info.name, " has no memory that the host can touch");
    flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER | (device->svm & CL_DEVICE_SVM_ATOMICS ? CL_MEM_SVM_ATOMICS : 0);
  }
  return api().clSVMAlloc(context, flags, size, driver_alignment);
}

sickle_context_t::block map_new_buffer(sickle_context context, sickle_device device, uint64_t size) {
  owned_buffer buffer(api().clCreateBuffer(context->native(), CL_MEM_ALLOC_HOST_PTR, size, nullptr, nullptr));
  if (!buffer) return {};
  void* const start = api().clEnqueueMapBuffer(make_queue(context, device, false).get(), buffer.get(), CL_TRUE,
                                               CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, nullptr, nullptr, nullptr);
  return {start, std::move(buffer)};
}

sickle_context_t::block allocate_block(sickle_context context, sickle_device device, sickle_memory_kind kind,
                                       uint64_t size) {
  if (kind != SICKLE_MEMORY_DEVICE && device->reaches_mapped_buffers) return map_new_buffer(context, device, size);
  const auto from_driver = device->memory == memory_model::usm ? allocate_usm : allocate_svm;
  return {from_driver(context->native(), device, kind, size), nullptr};
}

}  // namespace

void unmap(cl_command_queue queue, cl_mem buffer, void* mapping) {
  cl_event done = nullptr;
  check(api().clEnqueueUnmapMemObject(queue, buffer, mapping, 0, nullptr, &done), "unmap memory");
  wait_for(owned_event(done).get());
}

void* allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
               uint64_t alignment) {
  if (!device) device = context->devices.front();
  if (device->memory == memory_model::system)
    return allocate_system_memory(size, alignment, device->info.global_memory_size);

  const uint64_t slack = std::max(alignment, driver_alignment) - driver_alignment;
  sickle_context_t::block made{};
  if (size <= device->info.max_allocation_size) made = allocate_block(context, device, kind, size + slack);
  if (!made.start) fail(SICKLE_OUT_OF_MEMORY, "cannot allocate ", size, " bytes on ", device->info.name);

  void* const aligned = static_cast<std::byte*>(made.start) + (-uintptr_t(made.start) & (alignment - 1));
  const std::lock_guard lock(context->blocks_mutex);
  context->blocks.emplace(aligned, std::move(made));
  ++context->blocks_version;
  return aligned;
}

void deallocate(sickle_context context, sickle_device /*device*/, sickle_memory_kind /*kind*/, void* pointer) {
  const sickle_device_t& any = *context->devices.front();
  if (any.memory == memory_model::system) return std::free(pointer);

  std::unique_lock lock(context->blocks_mutex);
  const auto freed = context->blocks.extract(pointer);
  ++context->blocks_version;
  lock.unlock();
  if (!freed) fail(SICKLE_INVALID_ARGUMENT, pointer, " is not an allocation of this context");
  const sickle_context_t::block& block = freed.mapped();
  if (block.mapped)
    return unmap(make_queue(context, context->devices.front(), false).get(), block.mapped.get(), block.start);
  if (any.memory == memory_model::svm) return api().clSVMFree(context->native(), block.start);
  check(any.usm.clMemFreeINTEL(context->native(), block.start), "free memory");
}

void allow_indirect_access(cl_kernel kernel, sickle_device device) {
  // On a device with system SVM, a kernel reaches all memory unless it says otherwise.
  if (device->memory != memory_model::usm) return;
  constexpr cl_bool yes = CL_TRUE;
  for (const cl_kernel_exec_info kind :
       {CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
    check(api().clSetKernelExecInfo(kernel, kind, sizeof yes, &yes), "let a kernel follow pointers");
}

std::shared_lock<std::shared_mutex> list_blocks(sickle_kernel_t& kernel, sickle_context context) {
  if (context->devices.front()->memory != memory_model::svm) return {};
  std::shared_lock lock(context->blocks_mutex);
  if (kernel.listed_blocks_version == context->blocks_version) return lock;

  std::vector<void*> starts{context->placeholder_block};
  starts.reserve(1 + context->blocks.size());
  for (const auto& [pointer, block] : context->blocks)
    if (!block.mapped) starts.push_back(block.start);
  check(api().clSetKernelExecInfo(kernel.native.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, std::span(starts).size_bytes(),
                                  starts.data()),
        "let a kernel follow pointers");
  kernel.listed_blocks_version = context->blocks_version;
  return lock;
}

bool is_in_mapped_buffer(sickle_context context, const void* address) {
  const std::shared_lock lock(context->blocks_mutex);
  const auto after = context->blocks.upper_bound(address);
  return after != context->blocks.begin() && std::prev(after)->second.mapped;
}

}  // namespace sickle::plugin
