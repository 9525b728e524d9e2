// sycl::accessor: a command's view of a buffer.
#pragma once

#include <sycl/detail/buffer_window.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {
namespace detail {

/// Adds the request to the command group, and returns where the command will find the buffer or sub-buffer.
SICKLE_API void* require(handler& group, const access_request& request, std::size_t bytes);
/// The same address, as it stands when the closure is captured.
SICKLE_API void* captured_address(command_group& group, const access_request& request);

}  // namespace detail

template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>,
          target Target = target::device, access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor : public detail::element_access<
                     accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>, detail::accessed_type<DataT, Mode>,
                     Dimensions, detail::element_reference<detail::accessed_type<DataT, Mode>, Mode, addrspace_global>>,
                 public detail::property_queries<accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const elements must be read-only");
  static_assert(Target < target::image, "images have accessors of their own, such as unsampled_image_accessor");
  static constexpr int rank = detail::stored_dimensions(Dimensions);
  using element = detail::accessed_type<DataT, Mode>;
  using elements = typename accessor::element_access;
  using tag = detail::tag_for<Mode, Target>;
  template <typename U>
  using if_element = std::enable_if_t<std::is_same_v<const U, const DataT> && std::is_convertible_v<U*, element*>, int>;

 public:
  template <access::decorated IsDecorated>
  using accessor_ptr =
      multi_ptr<element, Target == target::constant_buffer ? addrspace::constant_space : addrspace_global, IsDecorated>;

  accessor() = default;
  SICKLE_ACCESSOR_CONSTRUCTORS(accessor, (), (nullptr, ))
  SICKLE_ACCESSOR_CONSTRUCTORS(accessor, (handler & group, ), (&group, ))

  accessor(const accessor& other) : state_(other.state_) {
    if (!detail::__sickle_on_device() && __builtin_expect(detail::capturing_group != nullptr, false))
      state_.place(detail::captured_address(*detail::capturing_group, state_.request));
  }
  template <typename U, access_mode OtherMode, access::placeholder OtherPlaceholder,
            std::enable_if_t<detail::accessor_converts<U, OtherMode, DataT, Mode> ||
                                 (std::is_same_v<U, DataT> && OtherMode == Mode),
                             int> = 0>
  accessor(const accessor<U, Dimensions, OtherMode, Target, OtherPlaceholder>& other)
      : state_(detail::state_access::of(other)) {}
  accessor& operator=(const accessor&) = default;
  using elements::operator=;

  bool is_placeholder() const { return (state_.request.identity & detail::access_placeholder) != 0; }
  id<rank> get_offset() const { return state_.offset; }

  auto get_pointer() const noexcept {
    if constexpr (Target == target::host_task) {
      return state_.array_start();
    } else if constexpr (Target == target::constant_buffer) {
      return constant_ptr<DataT>(const_cast<DataT*>(state_.array_start()));
    } else {
      return global_ptr<element>(state_.array_start());
    }
  }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(state_.array_start());
  }

  friend bool operator==(const accessor& lhs, const accessor& rhs) noexcept {
    return lhs.state_.request.identity == rhs.state_.request.identity;
  }
  friend bool operator!=(const accessor& lhs, const accessor& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::state_access;
  friend elements;
  friend detail::property_queries<accessor>;

  template <typename Buffer>
  accessor(detail::state_access, Buffer& source, handler* group, const range<rank>& extent, const id<rank>& offset,
           const property_list& properties)
      : state_(source, source.get_range(), extent, offset, Mode,
               (Target == target::host_task ? +detail::access_on_host : 0) |
                   (group == nullptr ? +detail::access_placeholder : 0),
               properties) {
    if (group != nullptr) state_.place(detail::require(*group, state_.request, state_.array_bytes()));
  }

  element* first_element() const { return state_.first; }
  const range<rank>& extent() const { return state_.extent; }
  const range<rank>& array_extent() const { return state_.array; }
  property_list properties() const { return state_.properties(); }

  detail::buffer_window<element, rank> state_;
};

#define SICKLE_DEDUCED(...) \
  accessor<T, Dimensions, detail::deduced_access<T, __VA_ARGS__>::mode, detail::deduced_access<T, __VA_ARGS__>::where>
SICKLE_ACCESSOR_GUIDES(accessor, SICKLE_DEDUCED)
#undef SICKLE_DEDUCED

template <typename DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
struct is_property_of<property::no_init, accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>> : std::true_type {};

}  // namespace sycl

template <typename DataT, int Dimensions, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder IsPlaceholder>
struct std::hash<sycl::accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>> : sycl::detail::accessor_hash {};
