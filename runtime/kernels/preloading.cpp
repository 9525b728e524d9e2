#include "runtime/kernels/preloading.hpp"

#include <dlfcn.h>
#include <link.h>

#include "runtime/diagnostics/optimizations.hpp"
#include "runtime/kernels/background.hpp"
#include "runtime/kernels/kernel_registry.hpp"
#include "runtime/kernels/module_builder.hpp"
#include "runtime/kernels/variants.hpp"
#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t most_unproven_kernels = 64;

/// A library may be unloaded at any moment.
bool is_in_main_program(const void* address) {
  Dl_info place{};
  link_map* object = nullptr;
  return dladdr1(address, &place, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0 && object->l_prev == nullptr;
}

/// `spare` counts down the kernels that are loaded though nothing says that the program will use them.
void preload(executor& device, const sickle_code_target& target, kernel_record& record, std::size_t& spare) {
  if (record.image == nullptr || !is_compatible(record, device.device())) return;
  if (!kernel_variants::are_stored(device, target, record)) {
    if (spare == 0 || !has_final_code(device.device(), *record.image)) return;
    --spare;
  }
  unless_exiting([&] {
    if (kernel_variants* const variants = device.kernels().load(record).variants) variants->load_all();
  });
}

}  // namespace

void preload_kernels(executor& device) try {
  if (device.info().type == SICKLE_DEVICE_CPU || !is_enabled(optimization::specialization)) return;
  run_in_background([&device]() noexcept {
    try {
      const sickle_code_target* const target = lowering_target(device.device());
      if (target == nullptr) return;
      std::size_t spare = most_unproven_kernels;
      for (const kernel_identity* kernel : all_kernels())
        for (kernel_record* record : records_of(*kernel))
          if (is_in_main_program(record)) preload(device, *target, *record, spare);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the kernel's first launch reports it.
    }
  });
} catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): with no thread, each loads at its first launch.
}

}  // namespace sycl::detail
