// sycl::host_accessor: the program's own view of a buffer, which holds back conflicting commands while it lives.
#pragma once

#include <sycl/accessor.hpp>

namespace sycl {
namespace detail {

/// Waits until the host may use the buffer or sub-buffer. The result points to it, and holds the access open.
SICKLE_API std::shared_ptr<void> access_from_host(const buffer_base& buffer, const access_request& request);

}  // namespace detail

template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>>
class host_accessor : public detail::element_access<host_accessor<DataT, Dimensions, Mode>,
                                                    detail::accessed_type<DataT, Mode>, Dimensions>,
                      public detail::property_queries<host_accessor<DataT, Dimensions, Mode>> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const elements must be read-only");
  static constexpr int rank = detail::stored_dimensions(Dimensions);
  using element = detail::accessed_type<DataT, Mode>;
  using elements = typename host_accessor::element_access;
  using tag = mode_tag_t<Mode>;
  template <typename U>
  using if_element = std::enable_if_t<std::is_same_v<const U, const DataT> && std::is_convertible_v<U*, element*>, int>;

 public:
  host_accessor() = default;
  SICKLE_ACCESSOR_CONSTRUCTORS(host_accessor, (), ())

  template <typename U, access_mode OtherMode,
            std::enable_if_t<detail::accessor_converts<U, OtherMode, DataT, Mode>, int> = 0>
  host_accessor(const host_accessor<U, Dimensions, OtherMode>& other) : state_(other.state_), access_(other.access_) {}
  using elements::operator=;

  id<rank> get_offset() const { return state_.offset; }
  element* get_pointer() const noexcept { return state_.array_start(); }

  friend bool operator==(const host_accessor& lhs, const host_accessor& rhs) noexcept {
    return lhs.state_.request.identity == rhs.state_.request.identity;
  }
  friend bool operator!=(const host_accessor& lhs, const host_accessor& rhs) noexcept { return !(lhs == rhs); }

 private:
  template <typename, int, access_mode>
  friend class host_accessor;
  friend detail::state_access;
  friend elements;
  friend detail::property_queries<host_accessor>;

  template <typename Buffer>
  host_accessor(detail::state_access, Buffer& source, const range<rank>& extent, const id<rank>& offset,
                const property_list& properties)
      : state_(source, source.get_range(), extent, offset, Mode, detail::access_on_host, properties),
        access_(detail::access_from_host(source, state_.request)) {
    state_.place(access_.get());
  }

  element* first_element() const { return state_.first; }
  const range<rank>& extent() const { return state_.extent; }
  const range<rank>& array_extent() const { return state_.array; }
  property_list properties() const { return state_.properties(); }

  detail::buffer_window<element, rank> state_;
  std::shared_ptr<void> access_;
};

#define SICKLE_DEDUCED(...) host_accessor<T, Dimensions, detail::deduced_access<T, __VA_ARGS__>::mode>
SICKLE_ACCESSOR_GUIDES(host_accessor, SICKLE_DEDUCED)
#undef SICKLE_DEDUCED

/// The SYCL 1.2.1 spelling.
template <typename DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::host_buffer, IsPlaceholder>
    : public host_accessor<DataT, Dimensions, Mode> {
 public:
  using host_accessor<DataT, Dimensions, Mode>::host_accessor;
  using host_accessor<DataT, Dimensions, Mode>::operator=;

  bool is_placeholder() const { return false; }
};

template <typename DataT, int Dimensions, access_mode Mode>
struct is_property_of<property::no_init, host_accessor<DataT, Dimensions, Mode>> : std::true_type {};

}  // namespace sycl

template <typename DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<DataT, Dimensions, Mode>> : sycl::detail::accessor_hash {};
