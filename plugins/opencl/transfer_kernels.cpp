// The plugin's own kernels, which a device compiles when it first needs one.
#include "handles.hpp"

namespace sickle::plugin {
namespace {

// Their names end in the size of their elements. A fill's value comes as `from`.
const char* source = R"(
  typedef struct { ulong to, from, width, rows, slices, to_pitch[2], from_pitch[2]; } job;

  #define FOR_OWN_ELEMENTS(i, count) for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
  #define COPY(size, T) \
    kernel void copy_##size(job j) { \
      FOR_OWN_ELEMENTS(i, j.width * j.rows * j.slices) { \
        const ulong column = i % j.width, row = i / j.width % j.rows, slice = i / j.width / j.rows; \
        ((global T*)(j.to + row * j.to_pitch[0] + slice * j.to_pitch[1]))[column] = \
            ((global T*)(j.from + row * j.from_pitch[0] + slice * j.from_pitch[1]))[column]; \
      } \
    }
  #define FILL(size, T) kernel void fill_##size(job j) { FOR_OWN_ELEMENTS(i, j.width) ((global T*)j.to)[i] = j.from; }

  COPY(1, uchar) COPY(4, uint) COPY(16, uint4) FILL(1, uchar) FILL(2, ushort) FILL(4, uint)
)";

sickle_module transfer_module(sickle_context context, sickle_device device) {
  const std::lock_guard lock(context->transfer_mutex);
  std::unique_ptr<sickle_module_t>& module = context->transfer_modules[device];
  if (!module) {
    cl_int code = CL_SUCCESS;
    owned_program program(api().clCreateProgramWithSource(context->native(), 1, &source, nullptr, &code));
    check(code, "make the kernels that copy");
    module = build_module(device, std::move(program));
  }
  return module.get();
}

}  // namespace

transfer::transfer(sickle_lane lane, const sickle_copy& copy) {
  const auto [width, rows, slices] = copy.extent;
  const uint64_t to = uintptr_t(copy.destination), from = uintptr_t(copy.source);
  const uint64_t *to_pitch = copy.destination_pitch, *from_pitch = copy.source_pitch;
  const uint64_t all = to | from | width | to_pitch[0] | to_pitch[1] | from_pitch[0] | from_pitch[1];
  const uint64_t size = all % 16 == 0 ? 16 : all % 4 == 0 ? 4 : 1;
  job_ = {to, from, width / size, rows, slices, {to_pitch[0], to_pitch[1]}, {from_pitch[0], from_pitch[1]}};
  prepare(lane, "copy_" + std::to_string(size));
}

transfer::transfer(sickle_lane lane, const sickle_fill& fill)
    : job_{uintptr_t(fill.destination), fill.value, fill.count, 1, 1, {}, {}} {
  prepare(lane, "fill_" + std::to_string(fill.element_size));
}

void transfer::prepare(sickle_lane lane, const std::string& symbol) {
  sickle_kernel_info info{};
  launch.kernel = module_kernel(transfer_module(lane->context, lane->device), symbol.c_str(), info);
  const uint32_t items = std::min({uint64_t{256}, info.max_group_size, lane->device->info.max_local_size[0]});
  const uint64_t needed = (job_.width * job_.rows * job_.slices + items - 1) / items;
  std::ranges::copy(std::array<uint32_t, 3>{items, 1, 1}, launch.local_size);
  const uint64_t enough = std::max(lane->device->info.compute_units, 1U) * uint64_t{16};
  std::ranges::copy(std::array<uint64_t, 3>{std::min(needed, enough), 1, 1}, launch.group_count);
  launch.closure = &job_;
  launch.closure_size = sizeof job_;
}

}  // namespace sickle::plugin
