// Which elements of a buffer an accessor covers, and how accessors ask libsycl for them.
#pragma once

#include <cstdint>

#include <sycl/buffer_allocator.hpp>
#include <sycl/detail/buffer_base.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/element_access.hpp>

namespace sycl {

namespace property {
struct no_init : detail::property_tag<detail::property_id::no_init> {};
}  // namespace property

inline constexpr property::no_init no_init;

namespace detail {

template <typename T>
inline constexpr access_mode default_mode = std::is_const_v<T> ? access_mode::read : access_mode::read_write;

template <typename T, access_mode Mode>
using accessed_type = std::conditional_t<Mode == access_mode::read, const T, T>;

/// Accessors convert by gaining or losing const when read-only, and from read_write to read.
template <typename From, access_mode FromMode, typename To, access_mode ToMode>
inline constexpr bool accessor_converts = std::is_same_v<const From, const To> && ToMode == access_mode::read &&
                                          (FromMode == access_mode::read || FromMode == access_mode::read_write);

enum access_flags : std::uint64_t {
  access_writes = 1,
  access_no_init = 2,   ///< As the program spelled it.
  access_discards = 4,  ///< Nothing in the buffer or sub-buffer needs its old value.
  access_on_host = 8,
  access_placeholder = 16,
  access_flag_limit = 32
};

/// An accessor's claim on a buffer. It owns nothing, so that closures stay cheap to copy and destroy.
struct access_request {
  buffer_state* root = nullptr;
  std::size_t byte_offset = 0;  ///< Of the sub-buffer.
  std::uint64_t identity = 0;   ///< access_flags, and above them a number that only copies of the accessor share.
};

SICKLE_API access_request request_access(const buffer_base& buffer, std::uint64_t flags);

/// The command group whose closure this thread is copying. Accessors learn their final address during that copy.
SICKLE_API extern __thread command_group* capturing_group;

/// The box of one accessor, inside its buffer or sub-buffer.
template <typename T, int Rank>
struct buffer_window {
  T* first = nullptr;
  range<Rank> extent;
  range<Rank> array;
  id<Rank> offset;
  access_request request;

  buffer_window() = default;
  template <typename U>
  explicit buffer_window(const buffer_window<U, Rank>& other)
      : first(other.first), extent(other.extent), array(other.array), offset(other.offset), request(other.request) {}

  buffer_window(const buffer_base& buffer, const range<Rank>& whole, const range<Rank>& box, const id<Rank>& start,
                access_mode mode, std::uint64_t flags, const property_list& properties)
      : extent(box), array(whole), offset(start) {
    for (int d = 0; d < Rank; ++d)
      if (box[d] > whole[d] || start[d] > whole[d] - box[d])
        raise(errc::invalid, "an accessor's range and offset reach past the end of its buffer");
    const bool skips_init = properties.has_property<property::no_init>();
    if (skips_init && mode == access_mode::read) raise(errc::invalid, "a read-only accessor cannot have no_init");
    const bool discards = skips_init || mode == access_mode::discard_write || mode == access_mode::discard_read_write;
    if (mode != access_mode::read) flags |= access_writes;
    if (skips_init) flags |= access_no_init;
    if (discards && box == whole) flags |= access_discards;
    request = request_access(buffer, flags);
  }

  std::size_t array_bytes() const { return array.size() * sizeof(T); }
  T* array_start() const { return first - linearize(offset, array); }
  void place(void* start) { first = static_cast<T*>(start) + linearize(offset, array); }
  property_list properties() const {
    return (request.identity & access_no_init) != 0 ? property_list{no_init} : property_list{};
  }
};

/// The box of an accessor that names none: the whole buffer, or its first element in zero dimensions.
template <int Dimensions, int Rank>
range<Rank> default_extent(const range<Rank>& whole) {
  if constexpr (Dimensions == 0) {
    return range<1>(whole[0] == 0 ? 0 : 1);
  } else {
    return whole;
  }
}

/// A parameter that takes the tags of one mode and target.
template <access_mode Mode, target Target>
struct tag_for {
  tag_for(mode_tag_t<Mode>) {}
  tag_for(mode_target_tag_t<Mode, Target>) {}
};

/// The mode and target that a tag among an accessor's arguments names.
template <typename T, typename... Arguments>
struct deduced_access {
  static constexpr access_mode mode = default_mode<T>;
  static constexpr target where = target::device;
};
template <typename T, typename First, typename... Rest>
struct deduced_access<T, First, Rest...> : deduced_access<T, Rest...> {};
template <typename T, access_mode Mode, target Target, typename... Rest>
struct deduced_access<T, mode_target_tag_t<Mode, Target>, Rest...> {
  static constexpr access_mode mode = Mode;
  static constexpr target where = Target;
};
template <typename T, access_mode Mode, typename... Rest>
struct deduced_access<T, mode_tag_t<Mode>, Rest...> : deduced_access<T, mode_target_tag_t<Mode, target::device>> {};

struct accessor_hash {
  template <typename Accessor>
  std::size_t operator()(const Accessor& accessor) const noexcept {
    return state_access::of(accessor).request.identity;
  }
};

}  // namespace detail
}  // namespace sycl

// The constructors that accessor and host_accessor share. Both lists end in a comma if they are not empty. Each
// constructor ends in the class's own one from (state_access, buffer, [handler,] extent, offset, properties).
#define SICKLE_LIST(...) __VA_ARGS__
#define SICKLE_ACCESSOR_CONSTRUCTOR(name, parameters, arguments)                                              \
  template <typename U, typename AllocatorT, if_element<U> = 0>                                               \
  name(buffer<U, rank, AllocatorT>& source, SICKLE_LIST parameters const property_list& properties = {})      \
      : name(detail::state_access{}, source, SICKLE_LIST arguments, properties) {}                            \
  template <typename U, typename AllocatorT, if_element<U> = 0>                                               \
  name(buffer<U, rank, AllocatorT>& source, SICKLE_LIST parameters tag, const property_list& properties = {}) \
      : name(detail::state_access{}, source, SICKLE_LIST arguments, properties) {}
#define SICKLE_ACCESSOR_CONSTRUCTORS(name, parameters, arguments)                                                      \
  SICKLE_ACCESSOR_CONSTRUCTOR(name, parameters,                                                                        \
                              (SICKLE_LIST arguments detail::default_extent<Dimensions>(source.get_range()), {}))      \
  SICKLE_ACCESSOR_CONSTRUCTOR(name, (SICKLE_LIST parameters range<rank> extent, ), (SICKLE_LIST arguments extent, {})) \
  SICKLE_ACCESSOR_CONSTRUCTOR(name, (SICKLE_LIST parameters range<rank> extent, id<rank> offset, ),                    \
                              (SICKLE_LIST arguments extent, offset))

// Deduction from a buffer and any arguments. A braced property list deduces nothing, so each length needs a guide.
#define SICKLE_ACCESSOR_GUIDE(name, result, declared, parameters, types)          \
  template <typename T, int Dimensions, typename AllocatorT SICKLE_LIST declared> \
  name(buffer<T, Dimensions, AllocatorT>& SICKLE_LIST parameters)->result(SICKLE_LIST types);
#define SICKLE_ACCESSOR_GUIDES(name, result)                                                                    \
  SICKLE_ACCESSOR_GUIDE(name, result, (, typename... A), (, const A&...), (A...))                               \
  SICKLE_ACCESSOR_GUIDE(name, result, (, typename A), (, const A&, const property_list&), (A))                  \
  SICKLE_ACCESSOR_GUIDE(name, result, (, typename A, typename B), (, const A&, const B&, const property_list&), \
                        (A, B))                                                                                 \
  SICKLE_ACCESSOR_GUIDE(name, result, (, typename A, typename B, typename C),                                   \
                        (, const A&, const B&, const C&, const property_list&), (A, B, C))                      \
  SICKLE_ACCESSOR_GUIDE(name, result, (, typename A, typename B, typename C, typename D),                       \
                        (, const A&, const B&, const C&, const D&, const property_list&), (A, B, C, D))
