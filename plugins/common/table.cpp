// The C table and the entry point, over the functions of driver.hpp.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "common/driver.hpp"

namespace sickle::plugin {
namespace {

// An array has no destructor, so it still serves calls from static destructors.
thread_local char error_text[4096];
thread_local int64_t error_code;

sickle_status report(sickle_status status, const char* text, int64_t vendor_code = 0) {
  error_code = vendor_code;
  std::snprintf(error_text, sizeof error_text, "%s", text);
  return status;
}

sickle_copy merge_contiguous(sickle_copy copy) {
  const auto follows = [&](int axis, uint64_t destination_step, uint64_t source_step) {
    return copy.destination_pitch[axis] == destination_step && copy.source_pitch[axis] == source_step;
  };
  auto& [width, rows, slices] = copy.extent;
  const auto slices_become_rows = [&] {
    copy.destination_pitch[0] = copy.destination_pitch[1];
    copy.source_pitch[0] = copy.source_pitch[1];
    std::swap(rows, slices);
  };
  for (int pass = 0; pass < 2; ++pass) {
    if (rows == 1) slices_become_rows();
    if (!follows(0, width, width)) break;
    width *= std::exchange(rows, 1);
  }
  if (follows(1, copy.destination_pitch[0] * rows, copy.source_pitch[0] * rows)) rows *= std::exchange(slices, 1);
  // Pitches that are never stepped over may hold anything; give them values that every driver accepts.
  for (uint64_t* pitch : {copy.destination_pitch, copy.source_pitch}) {
    if (rows == 1) pitch[0] = width;
    if (slices == 1) pitch[1] = pitch[0] * rows;
  }
  return copy;
}

sickle_plugin make_table() {
  return {
      .size = sizeof(sickle_plugin),
      .version = SICKLE_PLUGIN_VERSION,
      .name = name,
      .last_error = []() -> const char* { return error_text; },
      .extension = [](const char* wanted) { return extension(wanted); },
      .devices = guarded<+[](const sickle_device** list, uint32_t* count) {
        const auto found = devices();
        *list = found.data();
        *count = found.size();
      }>,
      .device_info =
          guarded<+[](sickle_device device, sickle_device_info* info) { deliver(device_info(device), info); }>,
      .context_create = guarded<+[](const sickle_device* list, uint32_t count, sickle_context* context) {
        *context = context_create({list, count});
      }>,
      .context_destroy = guarded<context_destroy>,
      .allocate = guarded<+[](sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
                              uint64_t alignment, void** pointer) {
        if (kind > SICKLE_MEMORY_SHARED) fail(SICKLE_INVALID_ARGUMENT, "memory of kind ", kind, " cannot be allocated");
        *pointer = allocate(context, device, kind, size, alignment);
      }>,
      .deallocate = guarded<deallocate>,
      .module_load = guarded<+[](sickle_context context, sickle_device device, sickle_code_format format,
                                 const void* code, uint64_t size, sickle_module* module) {
        *module = module_load(context, device, format, {static_cast<const std::byte*>(code), size});
      }>,
      .module_binary = guarded<+[](sickle_module module, const void** code, uint64_t* size) {
        const auto binary = module_binary(module);
        *code = binary.data();
        *size = binary.size();
      }>,
      .module_kernel =
          guarded<+[](sickle_module module, const char* symbol, sickle_kernel* kernel, sickle_kernel_info* info) {
            sickle_kernel_info found{};
            *kernel = module_kernel(module, symbol, found);
            deliver(found, info);
          }>,
      .module_destroy = guarded<module_destroy>,
      .lane_create = guarded<+[](sickle_context context, sickle_device device, sickle_lane* lane) {
        *lane = lane_create(context, device);
      }>,
      .lane_destroy = guarded<lane_destroy>,
      .lane_finish = guarded<lane_finish>,
      .launch =
          guarded<+[](sickle_lane lane, const sickle_launch* what, sickle_mark mark) { launch(lane, *what, mark); }>,
      .copy = guarded<+[](sickle_lane lane, const sickle_copy* what, sickle_mark mark) {
        copy(lane, merge_contiguous(*what), mark);
      }>,
      .fill = guarded<+[](sickle_lane lane, const sickle_fill* what, sickle_mark mark) {
        const uint32_t size = what->element_size;
        if (size != 1 && size != 2 && size != 4) {
          fail(SICKLE_INVALID_ARGUMENT, "a fill takes elements of 1, 2 or 4 bytes, not ", size);
        }
        fill(lane, *what, mark);
      }>,
      .record = guarded<record>,
      .await = guarded<await>,
      .mark_create = guarded<+[](sickle_context context, sickle_device device, uint32_t flags, sickle_mark* mark) {
        *mark = mark_create(context, device, flags);
      }>,
      .mark_destroy = guarded<mark_destroy>,
      .mark_query =
          guarded<+[](sickle_mark mark) -> sickle_status { return mark_is_done(mark) ? SICKLE_OK : SICKLE_NOT_READY; }>,
      .mark_wait = guarded<mark_wait>,
      .mark_times = guarded<+[](sickle_mark mark, uint64_t* start, uint64_t* end) {
        const time_span times = mark_times(mark);
        *start = times.start;
        *end = times.end;
      }>,
  };
}

}  // namespace

int64_t last_vendor_code() noexcept { return error_code; }

sickle_status report_current_exception() noexcept {
  try {
    throw;
  } catch (const failure& error) {
    return report(error.status, error.what(), error.vendor_code);
  } catch (const std::bad_alloc&) {
    return report(SICKLE_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(SICKLE_FAILED, error.what());
  } catch (...) {
    return report(SICKLE_FAILED, "the vendor's library threw an exception");
  }
}

}  // namespace sickle::plugin

const sickle_plugin* sickle_plugin_entry(uint32_t /*version*/) {
  static const sickle_plugin table = sickle::plugin::make_table();
  return &table;
}
