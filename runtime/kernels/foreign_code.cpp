#include "runtime/kernels/foreign_code.hpp"

#include <map>

#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/kernel_registry.hpp"
#include "runtime/scheduler/backend_context.hpp"

namespace sycl::detail {
namespace {

static_assert(int(bundle_state::input) == SICKLE_STAGE_SOURCE && int(bundle_state::object) == SICKLE_STAGE_OBJECT &&
              int(bundle_state::executable) == SICKLE_STAGE_EXECUTABLE);

/// Takes over a reference.
foreign_handle own(const plugin& backend, sickle_code_kind kind, std::uintptr_t native) {
  return {reinterpret_cast<void*>(native), [release = foreign_code_table(backend).release, kind, native](void*) {
            if (release != nullptr) release(kind, native);
          }};
}

/// Identities last for ever, so a handle that is adopted again and again gets the same one.
const kernel_identity& identity_for(std::uintptr_t native, const std::string& name, backend owner) {
  static auto* const mutex = new std::mutex;
  static auto* const known = new std::map<std::pair<std::uintptr_t, std::string>, const kernel_identity*>;
  const std::scoped_lock lock{*mutex};
  const kernel_identity*& identity = (*known)[{native, name}];
  if (identity == nullptr) identity = &add_foreign_kernel(name, owner);
  return *identity;
}

foreign_handle advanced(const context& owner, const std::vector<device>& devices,
                        std::span<const foreign_handle> programs, bundle_state state) {
  const executor& any = state_access::of(owner)->first_executor();
  std::vector<sickle_device> targets(devices.size());
  std::ranges::transform(devices, targets.begin(), [](const device& each) { return state_access::of(each)->handle; });
  std::vector<std::uintptr_t> natives(programs.size());
  std::ranges::transform(programs, natives.begin(), number_of);

  const auto advance = foreign_code_table(any.backend()).advance;
  if (advance == nullptr) fail(errc::feature_not_supported, "the {} backend takes no programs", any.backend().name());
  std::uintptr_t result = 0;
  any.backend().check(advance(any.context(), targets.data(), targets.size(), natives.data(), natives.size(),
                              static_cast<sickle_program_stage>(state), &result),
                      "make a kernel bundle");
  return own(any.backend(), SICKLE_FOREIGN_PROGRAM, result);
}

std::vector<foreign_handle> kernels_of(const plugin& backend, const foreign_handle& program) {
  const auto list = foreign_code_table(backend).kernels;
  std::uint32_t count = 0;
  backend.check(list(number_of(program), nullptr, &count), "list a program's kernels");
  std::vector<std::uintptr_t> natives(count);
  if (count != 0) backend.check(list(number_of(program), natives.data(), &count), "list a program's kernels");
  std::vector<foreign_handle> kernels(count);
  std::ranges::transform(natives, kernels.begin(),
                         [&](std::uintptr_t native) { return own(backend, SICKLE_FOREIGN_KERNEL, native); });
  return kernels;
}

}  // namespace

const sickle_foreign_code_extension& foreign_code_table(const plugin& backend) {
  const auto* const table = backend.extension<sickle_foreign_code_extension>(SICKLE_EXTENSION_FOREIGN_CODE);
  if (table == nullptr) fail(errc::feature_not_supported, "the {} backend has no native kernels", backend.name());
  return *table;
}

std::uintptr_t retained(const plugin& backend, sickle_code_kind kind, std::uintptr_t native) {
  if (native == 0) fail(errc::invalid, "the handle of a native kernel or program is null");
  if (const auto retain = foreign_code_table(backend).retain)
    backend.check(retain(kind, native), "share a native kernel or program");
  return native;
}

foreign_handle share(const plugin& backend, sickle_code_kind kind, std::uintptr_t native) {
  return own(backend, kind, retained(backend, kind, native));
}

launch_limits limits_of(const sickle_foreign_kernel_info& kernel, const sickle_device_info& device, int dimensions) {
  launch_limits limits{};
  limits.compute_units = device.compute_units;
  limits.max_group_size = kernel.max_group_size;
  limits.max_local_size = std::to_array(device.max_local_size);
  limits.max_group_count = std::to_array(device.max_group_count);
  limits.max_global_size = device.max_global_size != 0 ? device.max_global_size : UINT64_MAX;
  limits.required_local_size = std::to_array(kernel.required_local_size);
  limits.required_dimensions = kernel.required_local_size[0] != 0 ? dimensions : 0;
  return limits;
}

const sickle_foreign_kernel_info* foreign_kernel::built_for(const device_state& device) const {
  const auto found = std::ranges::find(builds, &device.root(), &on_device::device);
  return found == builds.end() ? nullptr : &found->info;
}

void foreign_code::add(const foreign_code& other) {
  for (const foreign_handle& program : other.programs) add_program(program);
  for (const auto& kernel : other.kernels)
    if (find(kernel->identity) == nullptr) kernels.push_back(kernel);
}

void foreign_code::add_program(foreign_handle program) {
  const auto place = std::ranges::lower_bound(programs, program);
  if (place == programs.end() || *place != program) programs.insert(place, std::move(program));
}

void foreign_code::add_kernel(const context& owner, const std::vector<device>& devices, foreign_handle native) {
  const executor& any = state_access::of(owner)->first_executor();
  const plugin& backend = any.backend();
  std::vector<foreign_kernel::on_device> builds;
  std::string name, attributes;
  for (const device& each : devices) {
    const device_state& target = state_access::of(each)->root();
    sickle_foreign_kernel_info info{};
    info.size = sizeof info;
    const sickle_status status =
        foreign_code_table(backend).describe(any.context(), target.handle, number_of(native), &info);
    if (status == SICKLE_UNSUPPORTED) continue;
    backend.check(status, "adopt a native kernel");
    name = std::exchange(info.name, nullptr);
    attributes = std::exchange(info.attributes, nullptr);
    builds.push_back({&target, info});
  }
  if (builds.empty()) fail(errc::invalid, "a native kernel is built for none of the devices that it was given with");

  if (const std::uintptr_t program = builds.front().info.program)
    add_program(share(backend, SICKLE_FOREIGN_PROGRAM, program));
  const kernel_identity& identity = identity_for(number_of(native), name, backend.id());
  kernels.push_back(std::make_shared<foreign_kernel>(std::move(native), identity, attributes, std::move(builds)));
}

void foreign_code::advance(const context& owner, const std::vector<device>& devices, bundle_state state) {
  const std::vector<foreign_handle> given = std::exchange(programs, {});
  if (state != bundle_state::executable) {
    for (const foreign_handle& each : given) add_program(advanced(owner, devices, {&each, 1}, state));
  } else if (!given.empty()) {
    const foreign_handle linked = advanced(owner, devices, given, state);
    add_program(linked);
    for (foreign_handle& kernel : kernels_of(state_access::of(owner)->first_executor().backend(), linked))
      add_kernel(owner, devices, std::move(kernel));
  }
}

const foreign_kernel* foreign_code::find(const kernel_identity& identity) const {
  const auto found = std::ranges::find_if(kernels, [&](const auto& each) { return &each->identity == &identity; });
  return found == kernels.end() ? nullptr : found->get();
}

}  // namespace sycl::detail
