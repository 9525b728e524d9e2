// sycl_ext_oneapi_group_load_store: a group moves a block of memory to or from its work-items.
#pragma once

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/group_functions.hpp>
#include <sycl/span.hpp>
#include <sycl/vec.hpp>

namespace sycl {
namespace ext::oneapi::experimental {

enum class data_placement_enum { blocked, striped };

SICKLE_VALUED_PROPERTY(data_placement, data_placement_enum)
inline constexpr data_placement_key::value_t<data_placement_enum::blocked> data_placement_blocked{};
inline constexpr data_placement_key::value_t<data_placement_enum::striped> data_placement_striped{};
SICKLE_FLAG_PROPERTY(contiguous_memory)
SICKLE_FLAG_PROPERTY(full_group)
SICKLE_VALUED_PROPERTY(alignment, int)

}  // namespace ext::oneapi::experimental

namespace detail {

/// Calls move(element of `own`, element of the block) for each of the work-item's. The barriers let a work-item move
/// an element that another has just written, or will read next.
template <typename Properties, typename Group, typename Own, typename Iterator, typename Move>
void move_with_group(Group g, Own& own, Iterator block, Move move) {
  namespace syclex = ext::oneapi::experimental;
  constexpr bool is_striped =
      std::is_base_of_v<syclex::data_placement_key::value_t<syclex::data_placement_enum::striped>, Properties>;
  if constexpr (Properties::template has_property<syclex::alignment_key>())
    block = static_cast<Iterator>(
        __builtin_assume_aligned(block, Properties::template get_property<syclex::alignment_key>().value));

  const std::size_t rank = g.get_local_linear_id(), size = g.get_local_linear_range();
  sycl::group_barrier(g);
  if constexpr (is_span<std::remove_const_t<Own>> || is_vec<std::remove_const_t<Own>>) {
    SICKLE_FOR_LANES (i, own.size()) move(own[i], block[is_striped ? rank + i * size : rank * own.size() + i]);
  } else {
    move(own, block[rank]);
  }
  sycl::group_barrier(g);
}

}  // namespace detail

namespace ext::oneapi::experimental {

template <typename Group, typename Iterator, typename Own, typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_load(Group g, Iterator block, Own&& own, Properties /*list*/ = {}) {
  sycl::detail::move_with_group<Properties>(g, own, block, [](auto& to, const auto& from) { to = from; });
}

template <typename Group, typename Own, typename Iterator, typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_store(Group g, const Own& own, Iterator block, Properties /*list*/ = {}) {
  sycl::detail::move_with_group<Properties>(g, own, block, [](const auto& from, auto&& to) { to = from; });
}

}  // namespace ext::oneapi::experimental
}  // namespace sycl
