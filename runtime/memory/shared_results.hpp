// Keeps on the host the small shared allocations that reductions write, so that reading a result moves no page.
//
// Atomics on such a page cross the bus, a thousand times slower. So it migrates again, for good, as soon as it is
// passed to several work-groups as anything but a reduction's variable.
#pragma once

#include <array>
#include <atomic>

#include "runtime/scheduler/action.hpp"
#include "runtime/scheduler/spin.hpp"

namespace sycl::detail {

class executor;

class shared_results {
 public:
  static constexpr std::size_t page_size = 4096;

  static shared_results& get();
  /// Whether a new allocation should have a page to itself, and then be added.
  bool wants(const executor& device, sickle_memory_kind kind, std::size_t size) const;
  void add(const executor& device, const void* page);
  void remove(const void* address);

  /// The next launch that holds this address holds it as a reduction's variable.
  void note_reduction(const void* address);
  static void note_launch(const launch_geometry& geometry, const closure& function) {
    if (is_watching_.load(std::memory_order_relaxed)) [[unlikely]]
      get().examine(geometry, function);
  }

 private:
  enum class placement { undecided, on_host, migrating };
  struct entry {
    std::uintptr_t page = 0;
    const executor* device = nullptr;
    placement where = placement::undecided;
    unsigned expected_uses = 0;
  };

  void examine(const launch_geometry& geometry, const closure& function);
  entry* find(std::uintptr_t address);
  static void place(entry& result, placement where);
  void update_watching();

  static inline std::atomic<bool> is_watching_{false};
  spin_lock lock_;
  std::array<entry, 64> entries_{};  ///< A program with more small allocations than this cannot spare a page for each.
  std::atomic<std::size_t> count_{0};
};

}  // namespace sycl::detail
