// Watches the launches of a kernel that no variant takes, and decides which variants to order. A pure state machine.
#pragma once

#include "runtime/kernels/launch_facts.hpp"

namespace sycl::detail {

inline constexpr std::size_t most_variants = 16;
/// From here on a variant keeps only what agrees with all before it, so that the last ones take nearly any launch.
inline constexpr std::size_t most_exact_variants = 12;

class variant_policy {
 public:
  /// `worthwhile` is the work, in work-items, that repays a compilation. With 0, any launch does.
  explicit variant_policy(std::uint64_t worthwhile) : worthwhile_(worthwhile) {}

  /// Gives the facts of a variant to order, if one is due.
  std::optional<launch_facts> observe(const launch_view& launch, std::uint64_t work);
  /// Some launch had use of a variant.
  void note_use() { is_last_used_ = true; }
  bool is_finished() const { return ordered_.size() >= 2 * most_variants; }

 private:
  /// The launches since the last order that have the same specialization constants.
  struct series {
    std::string table;
    launch_facts facts;
    std::uint64_t launches = 0;
    std::uint64_t work = 0;
  };

  const std::uint64_t worthwhile_;
  std::vector<series> series_;
  std::vector<launch_facts> ordered_;
  std::uint64_t least_launches_ = 1;
  bool is_last_used_ = true;
};

}  // namespace sycl::detail
