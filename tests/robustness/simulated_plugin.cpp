// The plugin over simulated_machine: two GPUs that can share a context, and a third of another platform.
// It runs the host compiler's code, which sanitizers see, and no kernel with a barrier.
#include <cstring>

#include <sycl/detail/host_abi.h>

#include "common/driver.hpp"
#include "common/host_copy.hpp"
#include "simulated_machine.hpp"

struct sickle_kernel_t {
  sickle_host_entry entry;
};

struct sickle_module_t {
  sickle_kernel_t kernel;
};

struct sickle_mark_t {
  sickle_device device;
  std::optional<simulation::lane_point> point;
};

struct sickle_batch_t {
  sickle_context context;
  sickle_device device;
  std::vector<simulation::operation> operations;
};

namespace sickle::plugin {
namespace {

using simulation::lane_point;
using simulation::machine;
using simulation::operation;
using simulation::require;

/// Holds the machine for one call of the table.
class call {
 public:
  explicit call(sickle_device device, const char* function = __builtin_FUNCTION()) {
    machine::get().admit(function, device);
  }
  /// For a call that has its effect even when it fails, as a wait must if the device goes on.
  template <typename Effect>
  call(sickle_device device, Effect effect, const char* function = __builtin_FUNCTION()) {
    try {
      machine::get().admit(function, device);
    } catch (...) {
      effect(machine::get());
      throw;
    }
    effect(machine::get());
  }
  machine* operator->() const { return &machine::get(); }

 private:
  std::scoped_lock<std::mutex> lock_{machine::get().mutex};
};

bool is_idle(sickle_mark mark) { return !mark->point || is_reached(*mark->point); }

lane_point point_of(sickle_mark mark) {
  require(mark->point.has_value(), "a mark is recorded before anything waits for it");
  return mark->point.value_or(lane_point{});
}

void place(sickle_mark mark, sickle_lane lane) {
  if (mark == nullptr) return;
  require(is_idle(mark), "a mark is recorded again only when it is done");
  require(mark->device == lane->device, "a mark is for lanes of its device");
  mark->point = lane->end();
}

operation operation_for(sickle_context /*context*/, const sickle_launch& launch) {
  std::vector<std::max_align_t> closure(launch.closure_size / sizeof(std::max_align_t) + 1);
  std::memcpy(closure.data(), launch.closure, launch.closure_size);
  return {[launch, closure = std::move(closure)] {
            sickle_host_group group{};
            std::ranges::copy(launch.group_count, group.group_count);
            std::ranges::copy(launch.local_size, group.local_size);
            group.sub_group_size = launch.sub_group_size;
            group.item_count = launch.local_size[0] * launch.local_size[1] * launch.local_size[2];
            auto& [x, y, z] = group.group_id;
            for (z = 0; z < launch.group_count[2]; ++z)
              for (y = 0; y < launch.group_count[1]; ++y)
                for (x = 0; x < launch.group_count[0]; ++x) {
                  group.next_item = 0;
                  launch.kernel->entry(closure.data(), &group);
                }
          },
          {}};
}

operation operation_for(sickle_context context, const sickle_copy& copy) {
  return {[context, copy] {
            for_each_row(copy, 0, copied_bytes(copy), [&](void* to, const void* from, uint64_t size) {
              require(machine::get().is_memory(context, copy.destination_kind, to, size) &&
                          machine::get().is_memory(context, copy.source_kind, from, size),
                      "a copy's memory is of the kind stated, until it is done");
              std::memcpy(to, from, size);
            });
          },
          {}};
}

operation operation_for(sickle_context /*context*/, const sickle_fill& fill) {
  return {[fill] {
            for (uint64_t index = 0; index < fill.count; ++index)
              std::memcpy(static_cast<char*>(fill.destination) + index * fill.element_size, &fill.value,
                          fill.element_size);
          },
          {}};
}

operation operation_for(sickle_context context, const sickle_batch_command& command) {
  return command.launch != nullptr ? operation_for(context, *command.launch)
         : command.copy != nullptr ? operation_for(context, *command.copy)
                                   : operation_for(context, *command.fill);
}

template <typename Command>
void queue(sickle_lane lane, const Command& command, sickle_mark mark, const char* function) {
  const call locked{lane->device, function};
  locked->queue(lane, operation_for(lane->context, command));
  place(mark, lane);
}

void batch_create(sickle_context context, sickle_device device, const sickle_batch_command* const* commands,
                  uint32_t count, sickle_batch* batch) {
  const call locked{device};
  sickle_batch_t made{context, device, {}};
  for (const sickle_batch_command* command : std::span{commands, count})
    made.operations.push_back(operation_for(context, *command));
  *batch = new sickle_batch_t{std::move(made)};
}

void batch_update(sickle_batch batch, uint32_t index, const sickle_batch_command* command) {
  const call locked{batch->device};
  batch->operations.at(index) = operation_for(batch->context, *command);
}

void batch_run(sickle_lane lane, sickle_batch batch) {
  const call locked{lane->device};
  locked->queue(lane, {[operations = batch->operations] {
                         for (const operation& each : operations) each.run();
                       },
                       {}});
  ++locked->batch_count;
}

void batch_destroy(sickle_batch batch) {
  call{batch->device, [&](machine&) { delete batch; }};
}

/// The third GPU has no staging, so that its copies take the other path.
void is_ordinary_memory(sickle_device device, const void* /*pointer*/, uint32_t* answer) {
  const call locked{device};
  *answer = device->platform == 0 ? 1 : 0;
}

}  // namespace

const char* const name = "simulated";

const void* extension(std::string_view wanted) noexcept {
  static constexpr sickle_batch_extension batches{sizeof batches, guarded<batch_create>, guarded<batch_update>,
                                                  guarded<batch_run>, guarded<batch_destroy>};
  static constexpr sickle_staging_extension staging{sizeof staging, guarded<is_ordinary_memory>};
  if (wanted == SICKLE_EXTENSION_BATCHES) return &batches;
  return wanted == SICKLE_EXTENSION_STAGING ? &staging : nullptr;
}

std::span<const sickle_device> devices() {
  const call locked{nullptr};
  static const std::array<sickle_device, 3> list{&locked->devices[0], &locked->devices[1], &locked->devices[2]};
  return list;
}

sickle_device_info device_info(sickle_device device) {
  const call locked{nullptr};
  static constexpr sickle_code_target target{sizeof target, SICKLE_CODE_HOST_FUNCTION, "", ""};
  static constexpr const sickle_code_target* targets = &target;
  static constexpr uint32_t sub_group_size = 1;
  sickle_device_info info{};
  info.type = SICKLE_DEVICE_GPU;
  info.platform_index = device->platform;
  info.name = "simulated GPU";
  info.abilities = SICKLE_HAS_HOST_MEMORY;
  info.targets = &targets;
  info.sub_group_sizes = &sub_group_size;
  info.target_count = info.sub_group_size_count = 1;
  info.global_memory_size = info.max_allocation_size = 1 << 30;
  info.max_closure_size = info.local_memory_size = 4096;
  info.max_group_size = 16;
  std::ranges::fill(info.max_local_size, info.max_group_size);
  std::ranges::fill(info.max_group_count, 1 << 30);
  info.concurrent_lanes = 3;
  info.lane_depth = 32;
  info.pageable_upload_limit = 64;
  return info;
}

sickle_context context_create(std::span<const sickle_device> /*devices*/) {
  const call locked{nullptr};
  return new sickle_context_t;
}

void context_destroy(sickle_context context) { delete context; }

void* allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
               uint64_t /*alignment*/) {
  return call{device}->allocate(context, device, kind, size);
}

void deallocate(sickle_context /*context*/, sickle_device device, sickle_memory_kind kind, void* pointer) {
  call{device, [&](machine& owner) { owner.deallocate(device, kind, pointer); }};
}

sickle_module module_load(sickle_context /*context*/, sickle_device device, sickle_code_format /*format*/,
                          std::span<const std::byte> code) {
  const call locked{device};
  sickle_host_entry entry = nullptr;
  std::memcpy(&entry, code.data(), sizeof entry);
  static auto* const modules = new std::deque<sickle_module_t>;
  return &modules->emplace_back(sickle_kernel_t{entry});
}

std::span<const std::byte> module_binary(sickle_module /*module*/) { fail(SICKLE_UNSUPPORTED, "it is native"); }

sickle_kernel module_kernel(sickle_module module, const char* /*symbol*/, sickle_kernel_info& info) {
  const call locked{nullptr};
  info.max_group_size = UINT64_MAX;
  return &module->kernel;
}

void module_destroy(sickle_module /*module*/) {}

sickle_lane lane_create(sickle_context context, sickle_device device) {
  return call{device}->add_lane(context, device);
}

void lane_destroy(sickle_lane /*lane*/) {}

void lane_finish(sickle_lane lane) {
  call{lane->device, [&](machine& owner) { owner.run_until(lane->end()); }};
}

void launch(sickle_lane lane, const sickle_launch& launch, sickle_mark mark) { queue(lane, launch, mark, __func__); }
void copy(sickle_lane lane, const sickle_copy& copy, sickle_mark mark) { queue(lane, copy, mark, __func__); }
void fill(sickle_lane lane, const sickle_fill& fill, sickle_mark mark) { queue(lane, fill, mark, __func__); }

void record(sickle_lane lane, sickle_mark mark) {
  const call locked{lane->device};
  place(mark, lane);
}

void await(sickle_lane lane, sickle_mark mark) {
  const call locked{lane->device};
  require(point_of(mark).lane->context == lane->context, "a lane awaits only marks of its context");
  locked->queue(lane, {{}, point_of(mark)});
}

sickle_mark mark_create(sickle_context /*context*/, sickle_device device, uint32_t /*flags*/) {
  const call locked{device};
  return new sickle_mark_t{device, {}};
}

void mark_destroy(sickle_mark mark) {
  call{mark->device, [&](machine&) {
         require(is_idle(mark), "a mark is destroyed only when it is done");
         delete mark;
       }};
}

bool mark_is_done(sickle_mark mark) {
  try {
    const call locked{mark->device};
    locked->run_a_little();
    return is_reached(point_of(mark));
  } catch (...) {
    const std::scoped_lock lock{machine::get().mutex};
    machine::get().run_until(point_of(mark));
    throw;
  }
}

void mark_wait(sickle_mark mark) {
  call{mark->device, [&](machine& owner) { owner.run_until(point_of(mark)); }};
}

time_span mark_times(sickle_mark /*mark*/) { fail(SICKLE_UNSUPPORTED, "its marks keep no time"); }

}  // namespace sickle::plugin
