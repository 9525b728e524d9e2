#include "runtime/kernels/variant_policy.hpp"

namespace sycl::detail {

std::optional<launch_facts> variant_policy::observe(const launch_view& launch, std::uint64_t work) {
  if (std::ranges::any_of(ordered_, [&](const launch_facts& facts) { return facts.hold_for(launch); })) {
    note_use();
    return std::nullopt;
  }
  auto own = std::ranges::find(series_, launch.table, &series::table);
  if (own != series_.end()) {
    own->facts.include(launch);
  } else {
    if (series_.size() == most_variants) series_.clear();
    own = series_.insert(series_.end(), {std::string{launch.table}, launch_facts{launch}});
  }
  own->work += std::min(work, worthwhile_);
  // An order that no launch has matched relied on something that changes. Only more launches can show what.
  const std::uint64_t least = is_last_used_ || worthwhile_ == 0 ? 1 : 4 * least_launches_;
  if (++own->launches < least || own->work < worthwhile_ || is_finished()) return std::nullopt;

  least_launches_ = least;
  is_last_used_ = false;
  ordered_.push_back(std::move(own->facts));
  series_.erase(own);
  return ordered_.back();
}

}  // namespace sycl::detail
