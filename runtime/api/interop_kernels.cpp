// Native kernels and programs: their handles in both directions, their arguments, and their launch.
#include <cstring>

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/command_group.hpp"

namespace sycl {
namespace detail {

/// What set_arg was given, by position.
struct foreign_arguments {
  std::vector<sickle_argument_kind> kinds;
  std::vector<std::uint64_t> sizes;
  std::vector<std::vector<std::byte>> values;
};

// Declared in <sycl/backend/opencl.hpp>, which needs OpenCL's headers.
SICKLE_API bundle_base adopt_programs(backend which, const std::vector<std::uintptr_t>& natives, const context& owner,
                                      const std::vector<device>& devices, bundle_state state);
SICKLE_API bundle_base adopt_kernels(backend which, const std::vector<std::uintptr_t>& natives, const context& owner,
                                     const std::vector<device>& devices);

namespace {

/// More than any vendor's parameter space holds.
constexpr int argument_limit = 1 << 15;

const plugin& plugin_of(backend expected, const context& owner) {
  check_backend(expected, owner.get_backend());
  return state_access::of(owner)->devices.front()->backend();
}

void set_argument(command_group& group, int index, sickle_argument_kind kind, const void* value, std::size_t size) {
  if (index < 0 || index >= argument_limit) fail(errc::kernel_argument, "set_arg: no kernel has an argument {}", index);
  if (!group.arguments()) group.arguments() = std::make_shared<foreign_arguments>();
  auto& [kinds, sizes, values] = *group.arguments();
  const std::size_t count = std::max<std::size_t>(kinds.size(), index + 1);
  kinds.resize(count, SICKLE_ARGUMENT_UNSET);
  sizes.resize(count);
  values.resize(count);
  kinds[index] = kind;
  sizes[index] = size;
  const auto* const bytes = static_cast<const std::byte*>(value);
  values[index].assign(bytes, bytes + (value != nullptr ? size : 0));
}

struct native_pair {
  std::uintptr_t kernel = 0;
  std::uintptr_t program = 0;
};

/// One for each form of a SYCL kernel, on each of the bundle's devices that it runs on.
std::vector<native_pair> natives_of(const bundle_contents& bundle, const kernel_identity& kernel) {
  std::vector<native_pair> natives;
  for (const device& target : bundle.devices) {
    if (!runs_on(&kernel, target)) continue;
    executor& runner = state_access::of(bundle.owner)->backend.executor_for(*state_access::of(target));
    const auto give = foreign_code_table(runner.backend()).native_kernel;
    for (kernel_record* record : records_of(kernel)) {
      native_pair& added = natives.emplace_back();
      runner.backend().check(give(runner.kernels().load(*record).native, &added.kernel, &added.program),
                             "give a native kernel");
    }
  }
  return natives;
}

}  // namespace

std::uintptr_t native_handle(backend expected, const kernel& object) {
  const kernel_state& state = *state_access::of(object);
  const plugin& backend = plugin_of(expected, state.bundle->owner);
  if (const foreign_kernel* const foreign = state.bundle->foreign.find(*state.identity))
    return retained(backend, SICKLE_FOREIGN_KERNEL, number_of(foreign->native));
  const std::vector<native_pair> natives = natives_of(*state.bundle, *state.identity);
  if (natives.empty()) fail(errc::invalid, "the library of {} has been unloaded", state.identity->name);
  return retained(backend, SICKLE_FOREIGN_KERNEL, natives.front().kernel);
}

std::vector<std::uintptr_t> native_handle(backend expected, const bundle_base& object) {
  const bundle_contents& bundle = *state_access::of(object);
  const plugin& backend = plugin_of(expected, bundle.owner);
  std::vector<std::uintptr_t> programs(bundle.foreign.programs.size());
  std::ranges::transform(bundle.foreign.programs, programs.begin(), number_of);
  for (const kernel_identity* kernel : bundle.kernels)
    for (const native_pair& each : natives_of(bundle, *kernel))
      if (each.program != 0 && std::ranges::count(programs, each.program) == 0) programs.push_back(each.program);
  for (const std::uintptr_t program : programs) retained(backend, SICKLE_FOREIGN_PROGRAM, program);
  return programs;
}

bundle_base adopt_kernels(backend which, const std::vector<std::uintptr_t>& natives, const context& owner,
                          const std::vector<device>& devices) {
  const plugin& backend = plugin_of(which, owner);
  bundle_contents draft{bundle_state::executable, owner, devices_in(owner, &devices), {}, {}};
  for (const std::uintptr_t native : natives)
    draft.foreign.add_kernel(owner, draft.devices, share(backend, SICKLE_FOREIGN_KERNEL, native));
  return make_bundle(std::move(draft));
}

kernel adopt_kernel(backend which, std::uintptr_t native, const context& owner) {
  const auto bundle = state_access::make<kernel_bundle<bundle_state::executable>>(
      adopt_kernels(which, {native}, owner, owner.get_devices()));
  return bundle.get_kernel(bundle.get_kernel_ids().front());
}

bundle_base adopt_programs(backend which, const std::vector<std::uintptr_t>& natives, const context& owner,
                           const std::vector<device>& devices, bundle_state state) {
  const plugin& backend = plugin_of(which, owner);
  bundle_contents draft{state, owner, devices_in(owner, &devices), {}, {}};
  for (const std::uintptr_t native : natives) draft.foreign.add_program(share(backend, SICKLE_FOREIGN_PROGRAM, native));
  draft.foreign.advance(owner, draft.devices, state);
  return make_bundle(std::move(draft));
}

bundle_base adopt_program(backend which, std::uintptr_t native, const context& owner, bundle_state state) {
  try {
    return adopt_programs(which, {native}, owner, owner.get_devices(), state);
  } catch (const exception& cause) {
    if (cause.code() != errc::build) throw;
    // SYCL asks this of make_kernel_bundle, and errc::build of the other ways to build.
    exception refusal{make_error_code(errc::invalid), cause.what()};
    set_vendor_code(refusal, which, vendor_code_of(cause, which));
    throw exception{refusal};
  }
}

void launch_foreign(handler& owner, const kernel& object, const launch_request& request,
                    const std::size_t (&offset)[3]) {
  command_group& group = *state_access::of(owner);
  const std::shared_ptr<const kernel_state>& state = state_access::of(object);
  const std::string& name = state->identity->name;
  const foreign_kernel* const foreign = state->bundle->foreign.find(*state->identity);
  if (foreign == nullptr)
    fail(errc::invalid, "{} is written in SYCL, so it is launched by its function object, not as a sycl::kernel", name);
  const executor& device = group.device();
  const sickle_foreign_kernel_info* const info = foreign->built_for(device.device());
  if (info == nullptr || &state_access::of(state->bundle->owner)->backend != &device.owner())
    fail(errc::kernel_not_supported, "{} is not built for {} in the queue's context", name, device.device().label());

  const auto arguments = group.arguments() ? group.arguments() : std::make_shared<foreign_arguments>();
  if (arguments->kinds.size() > info->argument_count)
    fail(errc::kernel_argument, "{} takes {} arguments, not {}", name, info->argument_count, arguments->kinds.size());
  const bool is_nd_range = request.kind == launch_kind::nd_range;
  if (is_nd_range) plan_geometry(request, limits_of(*info, device.info(), request.dimensions), name);

  sickle_foreign_launch launch{};
  launch.size = sizeof launch;
  launch.kernel = number_of(foreign->native);
  launch.dimensions = request.dimensions;
  std::ranges::copy(request.global, launch.global_size);
  std::ranges::copy(offset, launch.offset);
  if (is_nd_range) {
    std::ranges::copy(request.local, launch.local_size);
  } else {
    std::ranges::copy(info->required_local_size, launch.local_size);
  }

  command& next = group.begin_action();
  if (std::ranges::count(request.global, 0) != 0) return;
  next.action = foreign_action{
      [state, arguments, launch, &backend = device.backend()](sickle_lane lane, sickle_mark mark) mutable {
        std::vector<const void*> values(arguments->values.size());
        std::ranges::transform(arguments->values, values.begin(), [](const auto& bytes) { return bytes.data(); });
        launch.argument_count = values.size();
        launch.argument_kinds = arguments->kinds.data();
        launch.argument_sizes = arguments->sizes.data();
        launch.argument_values = values.data();
        const sickle_status status = foreign_code_table(backend).launch(lane, &launch, mark);
        if (status != SICKLE_OK) throw backend.error(status, text("launch {}", state->identity->name));
      }};
}

}  // namespace detail

void handler::single_task(const kernel& object) { detail::invoke_parallel_for<void>(*this, nd_range<1>(1, 1), object); }

void handler::pass_bytes(int index, const void* value, std::size_t size) {
  detail::set_argument(*state_, index, SICKLE_ARGUMENT_BYTES, value, size);
}
void handler::pass_pointer(int index, const void* pointer) {
  detail::set_argument(*state_, index, SICKLE_ARGUMENT_POINTER, static_cast<const void*>(&pointer), sizeof pointer);
}
void handler::pass_local(int index, std::size_t bytes) {
  detail::set_argument(*state_, index, SICKLE_ARGUMENT_LOCAL, nullptr, bytes);
}

}  // namespace sycl
