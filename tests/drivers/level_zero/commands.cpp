// Immediate command lists, and the commands that they take.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "schedule.hpp"

namespace test_driver {
namespace {

using list_handle = ze_command_list_handle_t;
using event = ze_event_handle_t;

command host_command(std::vector<object*> used, auto work) {
  return {[work](cl_command_queue /*queue*/, std::unique_lock<std::mutex>& lock) {
            lock.unlock();
            work();
          },
          std::move(used)};
}

void create_list(ze_context_handle_t context, ze_device_handle_t /*device*/, const ze_command_queue_desc_t* wanted,
                 list_handle* list) {
  require_type(wanted, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  require(wanted->ordinal <= compute_group && wanted->index == 0, "a list names a queue that the device has");
  succeed_if(wanted->mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  *list = new _ze_command_list_handle_t(context, wanted->ordinal);
}

void append_barrier(list_handle list, event signalled, uint32_t count, event* awaited) {
  append(list, {.is_barrier = true}, signalled, count, awaited);
}

void append_copy(list_handle list, void* to, const void* from, size_t size, event signalled, uint32_t count,
                 event* awaited) {
  const auto [low, high] = std::minmax({uintptr_t(to), uintptr_t(from)});
  require(high - low >= size, "the sides of a copy do not overlap", ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  append(list, host_command({allocation_at(to, size), allocation_at(from, size)}, [=] { std::memcpy(to, from, size); }),
         signalled, count, awaited);
}

/// One side of a region copy.
struct region_side {
  ze_copy_region_t region;
  size_t pitch, slice_pitch;

  uint32_t slices() const { return std::max(region.depth, 1U); }
  size_t offset(size_t row, size_t slice) const {
    return region.originX + (region.originY + row) * pitch +
           (region.depth != 0 ? (region.originZ + slice) * slice_pitch : 0);
  }
  allocation* checked(const void* start) const {
    require(region.width != 0 && region.height != 0 && pitch >= region.width &&
                (region.depth == 0 || slice_pitch >= pitch * region.height),
            "a region is not empty, and fits its pitches", ZE_RESULT_ERROR_INVALID_SIZE);
    return allocation_at(start, offset(region.height - 1, slices() - 1) + region.width);
  }
};

void append_region_copy(list_handle list, void* to, const ze_copy_region_t* to_region, uint32_t to_pitch,
                        uint32_t to_slice_pitch, const void* from, const ze_copy_region_t* from_region,
                        uint32_t from_pitch, uint32_t from_slice_pitch, event signalled, uint32_t count,
                        event* awaited) {
  require(to_region->width == from_region->width && to_region->height == from_region->height &&
              to_region->depth == from_region->depth,
          "the regions of a copy have the same size", ZE_RESULT_ERROR_INVALID_SIZE);
  const region_side written{*to_region, to_pitch, to_slice_pitch}, read{*from_region, from_pitch, from_slice_pitch};
  const auto work = [=] {
    for (uint32_t slice = 0; slice < read.slices(); ++slice) {
      for (uint32_t row = 0; row < read.region.height; ++row) {
        std::memcpy(static_cast<char*>(to) + written.offset(row, slice),
                    static_cast<const char*>(from) + read.offset(row, slice), read.region.width);
      }
    }
  };
  append(list, host_command({written.checked(to), read.checked(from)}, work), signalled, count, awaited);
}

void append_fill(list_handle list, void* to, const void* pattern, size_t pattern_size, size_t size, event signalled,
                 uint32_t count, event* awaited) {
  require(std::has_single_bit(pattern_size) && pattern_size <= max_fill_pattern && size % pattern_size == 0,
          "a pattern's size is a power of two up to the limit, and divides the fill's", ZE_RESULT_ERROR_INVALID_SIZE);
  allocation* const filled = allocation_at(to, size);
  require(filled, "a fill writes memory that the device can reach");
  const auto work = [=, bytes = std::string(static_cast<const char*>(pattern), pattern_size)] {
    char* const start = static_cast<char*>(to);
    for (size_t done = bytes.copy(start, size); done < size; done *= 2)
      std::memcpy(start + done, start, std::min(done, size - done));
  };
  append(list, host_command({filled}, work), signalled, count, awaited);
}

void append_prefetch(list_handle list, const void* start, size_t size) {
  append(list, {.used = {allocation_at(start, size)}}, nullptr, 0, nullptr);
}

/// A pointer inside a struct is an indirect access: the driver is not told of it.
void check_indirect_access(const _ze_kernel_handle_t& kernel, const std::string& argument) {
  for (size_t offset = 0; offset + sizeof(void*) <= argument.size(); offset += sizeof(void*)) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, &argument[offset], sizeof pointer);
    const allocation* const reached = allocation_at(pointer, 0);
    require(!reached || (kernel.indirect_access & reached->kind), "a kernel declares the memory that it reaches");
  }
}

void append_launch(list_handle list, ze_kernel_handle_t kernel, const ze_group_count_t* groups, event signalled,
                   uint32_t count, event* awaited) {
  require(live(list).group == compute_group, "kernels go to a queue group that computes");
  require(live(kernel).group_size[0] != 0, "a kernel's group size is set before its launch");
  size_t argument_bytes = 0, local_bytes = 0;
  for (const kernel_argument& argument : kernel->arguments) {
    require(argument.size != 0, "a kernel's arguments are set before its launch");
    argument_bytes += argument.bytes.empty() ? sizeof(void*) : argument.size;
    local_bytes += argument.bytes.empty() ? argument.size : 0;
    check_indirect_access(*kernel, argument.bytes);
  }
  require(argument_bytes <= max_arguments_size, "a kernel's arguments are within maxArgumentsSize");
  require(local_bytes <= local_memory_size, "a kernel's local memory is within maxSharedLocalMemory");
  std::array<size_t, 3> global{groups->groupCountX, groups->groupCountY, groups->groupCountZ};
  for (size_t axis = 0; axis < 3; ++axis) {
    require(global[axis] != 0 && global[axis] <= max_group_count, "group counts are within the device's limits",
            ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION);
    global[axis] *= kernel->group_size[axis];
  }

  const auto run = [native = kernel->native, arguments = kernel->arguments, global, local = kernel->group_size](
                       cl_command_queue queue, std::unique_lock<std::mutex>& lock) {
    for (cl_uint index = 0; const auto& [size, bytes] : arguments)
      clSetKernelArg(native, index++, size, bytes.empty() ? nullptr : bytes.data());
    cl_int outcome =
        clEnqueueNDRangeKernel(queue, native, 3, nullptr, global.data(), local.data(), 0, nullptr, nullptr);
    lock.unlock();
    if (outcome == CL_SUCCESS) outcome = clFinish(queue);
    if (outcome == CL_SUCCESS) return;
    std::fprintf(stderr, "The Level Zero test driver cannot run a kernel: OpenCL error %d\n", outcome);
    std::abort();
  };
  append(list, {run, {kernel}}, signalled, count, awaited);
}

}  // namespace
}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(CommandList, ze_command_list_dditable_t) {
  table.pfnCreateImmediate = entry<create_list>;
  table.pfnAppendBarrier = exclusive_entry<append_barrier>;
  table.pfnAppendMemoryCopy = exclusive_entry<append_copy>;
  table.pfnAppendMemoryCopyRegion = exclusive_entry<append_region_copy>;
  table.pfnAppendMemoryFill = exclusive_entry<append_fill>;
  table.pfnAppendMemoryPrefetch = exclusive_entry<append_prefetch>;
  table.pfnAppendLaunchKernel = exclusive_entry<append_launch>;
  table.pfnDestroy = exclusive_entry<destroy<_ze_command_list_handle_t>>;
}
