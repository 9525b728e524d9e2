// The variants of one kernel on one device: choosing, building and storing them. See docs/specialization.md.
#pragma once

#include <atomic>
#include <mutex>

#include "runtime/kernels/kernel_loader.hpp"
#include "runtime/kernels/variant_policy.hpp"
#include "runtime/scheduler/action.hpp"

namespace sycl::detail {

/// A launch of fewer work-items gains less than choosing costs, unless it has specialization constants.
std::uint64_t least_specialized_work(const launch_limits& limits);

/// Never destroyed, and neither is code that it has loaded.
class kernel_variants {
 public:
  kernel_variants(executor& device, const loaded_kernel& generic, const sickle_code_target& target,
                  const kernel_record& record);

  /// Whether the cache has any.
  static bool are_stored(const executor& device, const sickle_code_target& target, const kernel_record& record);
  void load_all();

  /// Changes the action if a variant takes the launch, and else may order one. It never waits for a compiler.
  void specialize(launch_action& action, const launch_view& launch, std::uint64_t work, const sickle_image& image);
  std::uint64_t merging_for(const launch_geometry& geometry, launch_kind kind) const;

 private:
  struct variant {
    std::string terms;  ///< As sycl-lower wrote them.
    launch_facts guard;
    std::uint32_t merged_groups = 1;
    std::atomic<const loaded_kernel*> code{nullptr};  ///< Null until a launch wants one from the cache.
    std::atomic<bool> is_lost{false};                 ///< The cache no longer has it.
  };

  std::span<variant> known() { return {variants_.data(), count_.load(std::memory_order_acquire)}; }
  void read_list();
  bool choose(launch_action& action, const launch_view& launch);
  const loaded_kernel* load_stored(variant& wanted);
  const loaded_kernel* describe(sickle_module module) const;
  void build(launch_facts facts, const std::string& portable_ir) noexcept;
  /// These two need the lock.
  void add(const std::string& terms, const loaded_kernel* code);
  void store();

  executor& device_;
  const loaded_kernel& generic_;
  const sickle_code_target& target_;
  const std::string symbol_;
  const std::string key_;  ///< In the cache, of the list of terms. With one of those added, of its code.

  std::once_flag has_read_list_;
  std::array<variant, most_variants> variants_;
  std::atomic<std::size_t> count_{0};
  std::atomic<bool> takes_orders_{true};
  std::atomic<bool> was_used_{false};

  std::mutex mutex_;
  variant_policy policy_;
  std::shared_ptr<const std::string> portable_ir_;
};

}  // namespace sycl::detail
