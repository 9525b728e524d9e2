// sycl::local_accessor: memory that the work-items of one group share.
#pragma once

#include <sycl/accessor.hpp>

namespace sycl {
namespace detail {

struct local_request {
  std::uint32_t byte_offset = 0;  ///< In the launch's local memory.
  std::uint32_t identity = 0;     ///< Shared only by copies of one accessor.
};

SICKLE_API local_request reserve_local_memory(handler& group, const buffer_shape& shape);
SICKLE_API void note_captured_local_memory(command_group& group);

template <int Rank>
struct local_window {
  local_request request;
  range<Rank> extent;

  local_window() = default;
  local_window(const local_request& request, const range<Rank>& extent) : request(request), extent(extent) {}
  local_window(const local_window& other) : request(other.request), extent(other.extent) {
    if (!__sickle_on_device() && __builtin_expect(capturing_group != nullptr, false) && request.identity != 0)
      note_captured_local_memory(*capturing_group);
  }
  local_window& operator=(const local_window&) = default;
};

/// All of a local accessor, in either spelling.
template <typename Derived, typename DataT, int Dimensions, access_mode Mode>
class local_access : public element_access<Derived, DataT, Dimensions, element_reference<DataT, Mode, addrspace_local>>,
                     public property_queries<Derived> {
  static constexpr int rank = stored_dimensions(Dimensions);
  using elements = typename local_access::element_access;

 public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<DataT, addrspace_local, IsDecorated>;

  local_access() = default;
  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  local_access(handler& group, const property_list& /*properties*/ = {})
      : state_(reserve_local_memory(group, shape_of<DataT>(range<1>(1))), range<1>(1)) {}
  template <int D = Dimensions, std::enable_if_t<D != 0, int> = 0>
  local_access(range<rank> extent, handler& group, const property_list& /*properties*/ = {})
      : state_(reserve_local_memory(group, shape_of<DataT>(extent)), extent) {}
  template <typename Other, typename U, std::enable_if_t<std::is_same_v<const U, DataT>, int> = 0>
  local_access(const local_access<Other, U, Dimensions, Mode>& other) : state_(state_access::of(other)) {}
  using elements::operator=;

  local_ptr<DataT> get_pointer() const noexcept { return local_ptr<DataT>(first_element()); }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(first_element());
  }

  friend bool operator==(const Derived& lhs, const Derived& rhs) noexcept {
    return lhs.state_.request.identity == rhs.state_.request.identity;
  }
  friend bool operator!=(const Derived& lhs, const Derived& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend state_access;
  friend elements;
  friend property_queries<Derived>;

  DataT* first_element() const {
    if (!__sickle_on_device() && current_work_item == nullptr) return nullptr;
    // The offset is a multiple of 16 already. Showing that lets a GPU load whole vectors.
    void* const address = static_cast<char*>(__sickle_local_memory()) + (state_.request.byte_offset & ~15U);
    return static_cast<DataT*>(address);
  }
  const range<rank>& extent() const { return state_.extent; }
  const range<rank>& array_extent() const { return state_.extent; }
  static property_list properties() { return {}; }

  local_window<rank> state_;
};

}  // namespace detail

template <typename DataT, int Dimensions = 1>
class local_accessor
    : public detail::local_access<local_accessor<DataT, Dimensions>, DataT, Dimensions, access_mode::read_write> {
  using base = typename local_accessor::local_access;

 public:
  using base::base;
  using base::operator=;
};

/// The SYCL 1.2.1 spelling.
template <typename DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>
    : public detail::local_access<accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>, DataT, Dimensions,
                                  Mode> {
  using base = typename accessor::local_access;

 public:
  using base::base;
  using base::operator=;
};

}  // namespace sycl

template <typename DataT, int Dimensions>
struct std::hash<sycl::local_accessor<DataT, Dimensions>> : sycl::detail::accessor_hash {};
