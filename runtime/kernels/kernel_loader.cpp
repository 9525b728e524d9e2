#include "runtime/kernels/kernel_loader.hpp"

#include <span>

#include <sycl/device.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/diagnostics/optimizations.hpp"
#include "runtime/kernels/external_functions.hpp"
#include "runtime/kernels/lowering.hpp"
#include "runtime/kernels/module_builder.hpp"
#include "runtime/kernels/variables.hpp"
#include "runtime/kernels/variants.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/shutdown.hpp"

namespace sycl::detail {
namespace {

/// The first thing that the kernel needs and the device lacks, or nothing.
std::string unmet_need(const sickle_image_kernel& own, const device_state& device) {
  const sickle_image_kernel kernel = with_needs_of_callees(own);
  std::uint64_t aspects = kernel.required_aspects;
  if ((kernel.needs & SICKLE_NEEDS_FP16) != 0) aspects |= bit_of(aspect::fp16);
  if ((kernel.needs & SICKLE_NEEDS_FP64) != 0) aspects |= bit_of(aspect::fp64);
  if ((kernel.needs & SICKLE_NEEDS_ATOMIC64) != 0) aspects |= bit_of(aspect::atomic64);
#define SICKLE_CHECK_ASPECT(name) \
  if ((aspects & bit_of(aspect::name)) != 0 && !device.has(aspect::name)) return "aspect::" #name;
  SICKLE_ASPECTS(SICKLE_CHECK_ASPECT)
#undef SICKLE_CHECK_ASPECT

  const std::span sizes{device.info.sub_group_sizes, device.info.sub_group_size_count};
  if (kernel.required_sub_group_size != 0 && std::ranges::find(sizes, kernel.required_sub_group_size) == sizes.end())
    return text("sub-groups of {}", kernel.required_sub_group_size);

  const auto& local = kernel.required_local_size;
  if (std::uint64_t{local[0]} * local[1] * local[2] > device.info.max_group_size ||
      !std::ranges::equal(local, device.info.max_local_size, std::less_equal{}))
    return text("work-groups of {} x {} x {}", local[2], local[1], local[0]);
  return {};
}

bool is_readable(const sickle_image* image) { return image != nullptr && image->version == SICKLE_IMAGE_VERSION; }

}  // namespace

const sickle_image_kernel& description_of(const kernel_record& record) {
  static constexpr sickle_image_kernel host_only{"kernel", "a kernel", nullptr, 0, 0, {}, 0, 0, 0, nullptr, 0};
  return is_readable(record.image) ? record.image->kernels[record.index] : host_only;
}

bool is_compatible(const kernel_record& record, const device_state& device) {
  return unmet_need(description_of(record), device).empty() &&
         (device.takes(SICKLE_CODE_HOST_FUNCTION) ||
          (is_readable(record.image) && can_build_module(device, *record.image)));
}

kernel_loader::loaded_module kernel_loader::module_for(const kernel_record& record) {
  const sickle_image* const image = record.image;
  const device_state& device = device_.device();
  if (device.takes(SICKLE_CODE_HOST_FUNCTION) &&
      (image == nullptr || (image->flags & SICKLE_IMAGE_PREFERS_HOST_CODE) != 0 || !can_build_module(device, *image)))
    return {load_module(device_, SICKLE_CODE_HOST_FUNCTION,
                        {reinterpret_cast<const char*>(&record.host_entry), sizeof record.host_entry}),
            SICKLE_CODE_HOST_FUNCTION};
  if (image == nullptr)
    fail(errc::kernel_not_supported,
         "this kernel has code only for the host device, not for {}: build its file with sycl++", device.label());

  const std::string digest = identity_of(*image);
  auto found = modules_.find(digest);
  if (found == modules_.end()) {
    const built_module built = build_module(device_, *image);
    found = modules_.emplace(digest, loaded_module{built.native, built.format, built.variant_target}).first;
    // A driver's compiler sets up its own static objects on first use.
    if (modules_.size() == 1) drain_before_drivers_exit();
  }
  return found->second;
}

std::shared_ptr<const std::string> kernel_loader::keep_portable_ir(const sickle_image& image) {
  const std::scoped_lock lock{mutex_};
  std::shared_ptr<const std::string>& kept = modules_.at(identity_of(image)).portable_ir;
  if (!kept) kept = std::make_shared<std::string>(portable_ir_with_libraries(image));
  return kept;
}

const loaded_kernel* kernel_loader::stand_in_for(const loaded_kernel& generic, sickle_module module,
                                                 const std::string& symbol) const {
  sickle_kernel native = nullptr;
  sickle_kernel_info built{};
  built.size = sizeof built;
  if (module == nullptr || device_.backend()->module_kernel(module, symbol.c_str(), &native, &built) != SICKLE_OK)
    return nullptr;
  auto* const code = new loaded_kernel{generic};
  code->generic = &generic;
  code->native = native;
  code->static_local_memory_size = built.static_local_memory_size;
  code->private_memory_size = built.private_memory_size;
  code->limits.max_group_size = built.max_group_size;
  return code;
}

const loaded_kernel& kernel_loader::load_new(kernel_record& record) {
  const std::scoped_lock lock{mutex_};
  if (const loaded_kernel* const known = find(record)) return *known;
  const observed_call call{call_kind::load_kernel};

  if (record.image != nullptr && !is_readable(record.image))
    fail(errc::kernel_not_supported,
         "a kernel image has version {}, and this libsycl reads version {}: use a newer libsycl", record.image->version,
         SICKLE_IMAGE_VERSION);
  const sickle_image_kernel& described = description_of(record);
  if (const std::string need = unmet_need(described, device_.device()); !need.empty())
    fail(errc::kernel_not_supported, "{} needs {}, which {} ({}) does not have", described.name, need,
         device_.device().label(), device_.info().name);

  const loaded_module module = module_for(record);
  const plugin& backend = device_.backend();
  sickle_kernel native = nullptr;
  sickle_kernel_info built{};
  built.size = sizeof built;
  const sickle_status status = backend->module_kernel(module.native, described.symbol, &native, &built);
  if (status != SICKLE_OK) throw backend.error(status, text("load {}", described.name));

  const sickle_device_info& info = device_.info();
  auto* const kernel = new loaded_kernel{
      .loader = this,
      .next_of_record = nullptr,
      .native = native,
      .name = described.name,
      .pointer_offsets = {described.pointer_offsets, described.pointer_offsets + described.pointer_count},
      .sub_group_size =
          described.required_sub_group_size != 0 ? described.required_sub_group_size : info.sub_group_sizes[0],
      .static_local_memory_size = built.static_local_memory_size,
      .private_memory_size = built.private_memory_size,
      .variables = kernel_variables::of(record, device_),
      .limits = {.runs_in_chunks = module.format == SICKLE_CODE_X86_64 || module.format == SICKLE_CODE_HOST_FUNCTION,
                 .compute_units = info.compute_units,
                 .max_group_size = std::clamp<std::uint64_t>(built.max_group_size, 1, info.max_group_size),
                 .max_local_size = std::to_array(info.max_local_size),
                 .max_group_count = std::to_array(info.max_group_count),
                 .max_global_size = info.max_global_size != 0 ? info.max_global_size : UINT64_MAX,
                 .required_local_size = std::to_array(described.required_local_size),
                 .required_dimensions = static_cast<int>(described.required_local_dimensions),
                 .is_cpu = info.type == SICKLE_DEVICE_CPU,
                 .spreads_hierarchy = module.format == SICKLE_CODE_CUBIN || module.format == SICKLE_CODE_PTX ||
                                      module.format == SICKLE_CODE_AMDGPU}};
  if (const sickle_code_target* const target = module.variant_target;
      target != nullptr && target->format != SICKLE_CODE_PORTABLE_IR && is_enabled(optimization::specialization)) {
    kernel->least_specialized_work = least_specialized_work(kernel->limits);
    kernel->variants = new kernel_variants{device_, *kernel, *target, record};
  }

  if (active_observer != nullptr) {
    const sickle_image_code code = record.image != nullptr ? record.image->codes[0] : sickle_image_code{};
    active_observer->loaded(
        {kernel, kernel->name, described.symbol, {static_cast<const char*>(code.data), code.size}, info});
  }

  // Other devices' loaders may be adding to the same list.
  void* head = __atomic_load_n(&record.runtime_state, __ATOMIC_ACQUIRE);
  do {
    kernel->next_of_record = static_cast<const loaded_kernel*>(head);
  } while (
      !__atomic_compare_exchange_n(&record.runtime_state, &head, kernel, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
  return *kernel;
}

}  // namespace sycl::detail
