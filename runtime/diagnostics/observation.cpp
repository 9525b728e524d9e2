#include "runtime/diagnostics/observation.hpp"

#include <dlfcn.h>

#include <sycl/handler.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/variables.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {

observer* active_observer = nullptr;

namespace {

[[gnu::constructor]] void load_observer() {
  const char* const path = secure_getenv("SYCL_OBSERVER");
  if (path == nullptr || *path == 0) return;
  void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? dlsym(library, "sickle_observer_entry") : nullptr;
  if (entry == nullptr) return log_warning(text("SYCL_OBSERVER is ignored: {}", dlerror()));
  active_observer = reinterpret_cast<observer_entry_function>(entry)();
}

std::span<const sickle_copy> copies_of(const command& subject) {
  const auto* const copies = std::get_if<copy_action>(&subject.action);
  if (copies == nullptr) return {};
  return {copies->regions.data(), copies->regions.size()};
}

observed_command describe_action(const command& next) {
  observed_command described;
  if (const auto* const launch = std::get_if<launch_action>(&next.action)) {
    described.kind = command_kind::kernel;
    described.kernel = launch->kernel->generic != nullptr ? launch->kernel->generic : launch->kernel;
    if (launch->kernel->variables != nullptr)
      described.group_variable_size = launch->kernel->variables->local_memory_size();
    described.geometry = &launch->geometry;
    described.local_memory_size = launch->local_memory_size;
    described.closure = {static_cast<const char*>(next.function.data()), next.function.type().size};
  } else if (const auto* const fill = std::get_if<fill_action>(&next.action)) {
    described.kind = command_kind::fill;
    described.fill = &fill->fill;
  } else if (std::holds_alternative<copy_action>(next.action)) {
    described.kind = command_kind::copy;
    described.copies = copies_of(next);
  } else if (std::holds_alternative<prefetch_action>(next.action)) {
    described.kind = command_kind::prefetch;
  } else if (std::holds_alternative<host_task_action>(next.action)) {
    described.kind = command_kind::host_task;
  } else if (!std::holds_alternative<no_action>(next.action)) {
    described.kind = command_kind::native;
  }
  return described;
}

void announce(command& next, const observed_command& described) {
  next.number = active_observer->submitted(described);
  if (described.kind != command_kind::nothing && !next.times && next.device != nullptr &&
      next.device->device().can(SICKLE_HAS_TIMED_MARKS) && active_observer->wants_times(described, next.device->info()))
    next.times = std::make_unique<command_times>(*next.device);
}

}  // namespace

void observe_submission(command& next, std::span<const observed_access> accesses, queue_order barrier) {
  observed_command described = describe_action(next);
  described.queue = next.queue.get();
  described.order = next.queue->is_in_order ? queue_order::in_order : barrier;
  described.accesses = accesses;
  announce(next, described);
}

void observe_transfer(command& next, const void* buffer, std::size_t begin, std::size_t end) {
  const observed_access access{buffer, begin, end, false, 0};
  observed_command described = describe_action(next);
  described.kind = command_kind::transfer;
  described.accesses = {&access, 1};
  announce(next, described);
}

void observe_host_access(const void* buffer, const buffer_access& access) {
  const observed_access made{buffer, access.begin, access.end, access.writes, 0};
  observed_command described;
  described.kind = command_kind::host_access;
  described.accesses = {&made, 1};
  active_observer->submitted(described);
}

void observe_start(const command& next, bool on_host) {
  if (next.number != 0) active_observer->starting(next.number, copies_of(next), on_host);
}

void observe_end_on_host(const command& complete) {
  if (complete.number != 0) active_observer->ran_on_host(complete.number, copies_of(complete));
}

void observe_end_on_lane(const command& complete) {
  if (complete.number == 0 || !complete.times) return;
  try {
    const auto [start, end] = complete.times->span();
    active_observer->ran_on_lane(complete.number, complete.assigned_lane, complete.device->info(), start, end);
  } catch (const exception&) {  // NOLINT(bugprone-empty-catch): a command that failed has no times, and is reported.
  }
}

}  // namespace sycl::detail
