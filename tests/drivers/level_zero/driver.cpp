// The life of objects, the rule against sharing handles among threads, contexts and memory.
#include "driver.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace test_driver {
namespace {

std::mutex exclusive_mutex;
auto& exclusive_handles = *new std::unordered_set<const void*>;

void allocate(ze_context_handle_t context, size_t size, size_t alignment, ze_kernel_indirect_access_flags_t kind,
              void** pointer) {
  require(size != 0 && size < max_allocation_size, "an allocation is not empty, and smaller than maxMemAllocSize",
          ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  require(alignment == 0 || std::has_single_bit(alignment), "an alignment is a power of two",
          ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
  live(context);
  succeed_if(posix_memalign(pointer, std::max(alignment, sizeof(void*)), size) == 0,
             ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  std::memset(*pointer, 0xcd, std::min<size_t>(size, 1 << 16));  // New memory is not zero.
  allocation& made = *(state().allocations[*pointer] = new allocation(context));
  made.size = size;
  made.kind = kind;
}

void allocate_device(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* wanted, size_t size,
                     size_t alignment, ze_device_handle_t /*device*/, void** pointer) {
  require_type(wanted, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  allocate(context, size, alignment, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, pointer);
}

void allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t* wanted, size_t size, size_t alignment,
                   void** pointer) {
  require_type(wanted, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  allocate(context, size, alignment, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, pointer);
}

void allocate_shared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* on_device,
                     const ze_host_mem_alloc_desc_t* on_host, size_t size, size_t alignment,
                     ze_device_handle_t /*device*/, void** pointer) {
  require_type(on_device, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  require_type(on_host, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  allocate(context, size, alignment, ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED, pointer);
}

void free_memory(ze_context_handle_t context, void* pointer) {
  const auto found = state().allocations.find(pointer);
  require(found != state().allocations.end() && found->second->root() == context,
          "memory is freed once, in its own context");
  destroy(found->second);
  state().allocations.erase(found);
  std::free(pointer);
}

void create_context(ze_driver_handle_t /*driver*/, const ze_context_desc_t* wanted, uint32_t /*count*/,
                    ze_device_handle_t* /*devices*/, ze_context_handle_t* context) {
  require_type(wanted, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  if (!state().context) state().context = clCreateContext(nullptr, 1, &state().device, nullptr, nullptr, nullptr);
  succeed_if(state().context, ZE_RESULT_ERROR_DEVICE_LOST);
  *context = new _ze_context_handle_t;
}

}  // namespace

shared_state& state() {
  static auto& instance = *new shared_state;
  return instance;
}

object::object(object* parent) : parent(parent) {
  if (parent) ++live(parent).users;
  state().live_objects.insert(this);
}

object::~object() {
  state().live_objects.erase(this);
  if (parent) --parent->users;
}

allocation* allocation_at(const void* address, size_t size) {
  const auto after = state().allocations.upper_bound(address);
  if (after == state().allocations.begin()) return nullptr;
  const auto [start, found] = *std::prev(after);
  const size_t offset = uintptr_t(address) - uintptr_t(start);
  if (offset >= found->size) return nullptr;
  require(size <= found->size - offset, "a command stays within an allocation", ZE_RESULT_ERROR_INVALID_SIZE);
  return found;
}

exclusive_use::exclusive_use(const void* handle) : handle_(handle) {
  const std::lock_guard lock(exclusive_mutex);
  require(exclusive_handles.insert(handle).second, "threads do not use a list, kernel or event pool at the same time");
}

exclusive_use::~exclusive_use() {
  const std::lock_guard lock(exclusive_mutex);
  exclusive_handles.erase(handle_);
}

ze_result_t report(const refusal& refused) {
  if (refused.broken_rule) std::fprintf(stderr, "Level Zero rule broken: %s\n", refused.broken_rule);
  return refused.code;
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Context, ze_context_dditable_t) {
  table.pfnCreateEx = entry<create_context>;
  table.pfnDestroy = entry<destroy<_ze_context_handle_t>>;
}

TEST_DRIVER_TABLE(Mem, ze_mem_dditable_t) {
  table.pfnAllocDevice = entry<allocate_device>;
  table.pfnAllocHost = entry<allocate_host>;
  table.pfnAllocShared = entry<allocate_shared>;
  table.pfnFree = entry<free_memory>;
}
