#include "runtime/scheduler/native_command.hpp"

#include <sycl/interop.hpp>

#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {

const sickle_native_command_extension* native_command_table(const executor& device) {
  return device.backend().extension<sickle_native_command_extension>(SICKLE_EXTENSION_NATIVE_COMMANDS);
}

void perform_native(command& next, lane& chosen) {
  struct call {
    command& next;
    std::exception_ptr failure;
  } pending{next, {}};
  const auto task = [](void* argument) {
    auto& [next, failure] = *static_cast<call*>(argument);
    try {
      std::get<native_action>(next.action).run(next.function.data(), state_access::make<interop_handle>(&next));
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const plugin& backend = next.device->backend();
  const auto note_time = [&] {
    if (next.times) backend.check(backend->record(chosen.native(), next.times->add_mark()), "time a command");
  };
  note_time();
  backend.check(native_command_table(*next.device)->run(chosen.native(), task, &pending), "queue a native command");
  note_time();
  if (pending.failure) std::rethrow_exception(pending.failure);
}

}  // namespace sycl::detail
