// sycl::h_item: a work-item's place in a parallel_for_work_item loop.
#pragma once

#include <sycl/item.hpp>

namespace sycl {

template <int Dimensions>
class h_item {
  using place = item<Dimensions, false>;

 public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

#define SICKLE_PLACE(name, member)                                                                     \
  place get_##name() const noexcept { return member; }                                                 \
  range<Dimensions> get_##name##_range() const noexcept { return member.get_range(); }                 \
  std::size_t get_##name##_range(int dimension) const noexcept { return member.get_range(dimension); } \
  id<Dimensions> get_##name##_id() const noexcept { return member.get_id(); }                          \
  std::size_t get_##name##_id(int dimension) const noexcept { return member.get_id(dimension); }
  SICKLE_PLACE(global, global_)
  SICKLE_PLACE(local, logical_)
  SICKLE_PLACE(logical_local, logical_)
  SICKLE_PLACE(physical_local, physical_)
#undef SICKLE_PLACE

  friend bool operator==(const h_item& lhs, const h_item& rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.logical_ == rhs.logical_ && lhs.physical_ == rhs.physical_;
  }
  friend bool operator!=(const h_item& lhs, const h_item& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::internal;
  h_item(const place& global, const place& logical, const place& physical)
      : global_(global), logical_(logical), physical_(physical) {}

  place global_;
  place logical_;
  place physical_;
};

}  // namespace sycl
