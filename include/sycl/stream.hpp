// sycl::stream: text output from kernels.
#pragma once

#include <sycl/detail/lanes.hpp>
#include <sycl/detail/stream_record.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/property_list.hpp>

namespace sycl {

#define SICKLE_MANIPULATOR(name) inline constexpr stream_manipulator name = stream_manipulator::name;
SICKLE_MANIPULATOR(flush)
SICKLE_MANIPULATOR(dec)
SICKLE_MANIPULATOR(hex)
SICKLE_MANIPULATOR(oct)
SICKLE_MANIPULATOR(noshowbase)
SICKLE_MANIPULATOR(showbase)
SICKLE_MANIPULATOR(noshowpos)
SICKLE_MANIPULATOR(showpos)
SICKLE_MANIPULATOR(endl)
SICKLE_MANIPULATOR(fixed)
SICKLE_MANIPULATOR(scientific)
SICKLE_MANIPULATOR(hexfloat)
SICKLE_MANIPULATOR(defaultfloat)
#undef SICKLE_MANIPULATOR

namespace detail {

struct stream_setting {
  stream_operand what;
  int value;
};

template <typename T>
inline constexpr bool is_stream_scalar = std::is_arithmetic_v<T> || std::is_same_v<T, half> || std::is_pointer_v<T> ||
                                         std::is_null_pointer_v<T> || is_index_scalar<T>;

}  // namespace detail

inline detail::stream_setting setprecision(int precision) { return {detail::stream_operand::precision, precision}; }
inline detail::stream_setting setw(int width) { return {detail::stream_operand::width, width}; }

/// Output that finds the buffer full is dropped.
class stream : public detail::handle<stream, detail::stream_record*>, public detail::property_queries<stream> {
  using operand = detail::stream_operand;

  /// A manipulator converts to one of these, which as a temporary ends with the statement, and takes it back then.
  class manipulation {
   public:
    manipulation(stream_manipulator which) : setting_{operand::manipulator, static_cast<int>(which)} {}
    manipulation(detail::stream_setting setting) : setting_(setting) {}
    manipulation(const manipulation&) = delete;
    manipulation& operator=(const manipulation&) = delete;
    ~manipulation() {
      if (changed_ != nullptr) changed_->append(record(operand::statement_end, 0));
    }

    void apply_to(const stream& out) {
      out.append(record(setting_.what, static_cast<std::uint64_t>(setting_.value)));
      if (!detail::is_flush(setting_.what, setting_.value)) changed_ = &out;
    }

   private:
    detail::stream_setting setting_;
    const stream* changed_ = nullptr;
  };

 public:
  stream(std::size_t total_size, std::size_t work_item_size, handler& group, const property_list& /*properties*/ = {})
      : handle(detail::attach_stream(group, capacity_for(total_size))),
        total_size_(total_size),
        work_item_size_(work_item_size) {}

  std::size_t size() const noexcept { return total_size_; }
  std::size_t get_size() const { return total_size_; }
  std::size_t get_work_item_buffer_size() const { return work_item_size_; }
  std::size_t get_max_statement_size() const { return work_item_size_; }

  template <typename T, std::enable_if_t<detail::is_stream_scalar<std::decay_t<const T>>, int> = 0>
  friend const stream& operator<<(const stream& out, const T& value) {
    return out.put<std::decay_t<const T>>(value);
  }
  friend const stream& operator<<(const stream& out, manipulation&& change) {
    change.apply_to(out);
    return out;  // NOLINT(bugprone-return-const-ref-from-parameter): SYCL's signature.
  }
  template <typename T, addrspace Space, access::decorated Decoration>
  friend const stream& operator<<(const stream& out, const multi_ptr<T, Space, Decoration>& pointer) {
    return out << static_cast<const void*>(pointer.get());
  }

  template <typename Container, std::enable_if_t<detail::is_container<Container>, int> = 0>
  friend const stream& operator<<(const stream& out, const Container& values) {
    return out.put_list(values, detail::lane_count<Container>);
  }
  template <typename Index, int Dimensions>
  friend const stream& operator<<(const stream& out, const detail::index_array<Index, Dimensions>& values) {
    return out.put_list(values, Dimensions);
  }

  template <int Dimensions, bool WithOffset>
  friend const stream& operator<<(const stream& out, const item<Dimensions, WithOffset>& it) {
    return out.put_fields("item(id: ", it.get_id(), ", range: ", it.get_range());
  }
  template <int Dimensions>
  friend const stream& operator<<(const stream& out, const nd_range<Dimensions>& space) {
    return out.put_fields("nd_range(global: ", space.get_global_range(), ", local: ", space.get_local_range());
  }
  template <int Dimensions>
  friend const stream& operator<<(const stream& out, const nd_item<Dimensions>& it) {
    return out.put_fields("nd_item(global: ", it.get_global_id(), ", local: ", it.get_local_id());
  }
  template <int Dimensions>
  friend const stream& operator<<(const stream& out, const h_item<Dimensions>& it) {
    return out.put_fields("h_item(global: ", it.get_global_id(), ", local: ", it.get_local_id());
  }
  template <int Dimensions>
  friend const stream& operator<<(const stream& out, const group<Dimensions>& g) {
    return out.put_fields("group(id: ", g.get_group_id(), ", size: ", g.get_local_range());
  }

 private:
  friend detail::property_queries<stream>;
  static property_list properties() { return {}; }

  /// A character may take three records: its own, a manipulator, and the end of that. The count must fit 32 bits.
  static constexpr std::size_t capacity_for(std::size_t total_size) {
    return 3 * detail::smaller(total_size, std::size_t{1} << 29) + 64;
  }

  static detail::stream_record record(operand what, std::uint64_t value) {
    const std::uint64_t work_item = detail::group_linear_id() * detail::local_linear_size() + detail::local_linear_id();
    return {value, work_item << 8 | static_cast<std::uint8_t>(what)};
  }

  /// Appends a record, and claims `following` more. Returns where those start.
  /// Drivers take long over a kernel with many branches, and this is in it once for each operand.
  std::size_t append(detail::stream_record first, std::size_t following = 0) const {
    using namespace detail;
    const std::size_t capacity = capacity_for(total_size_);
    auto* const claimed = reinterpret_cast<std::uint32_t*>(state_);
    // Once the buffer is full the count stops, so it never wraps around.
    const bool has_room = __sickle_atomic_load_u32(claimed, order_relaxed, scope_device) < capacity;
    const auto wanted = static_cast<std::uint32_t>(smaller(1 + following, capacity)) * has_room;
    const std::size_t at =
        std::size_t{1} + __sickle_atomic_rmw_u32(claimed, atomic_op_add, wanted, order_relaxed, scope_device);
    if (at <= capacity) state_[at] = first;
    return at + 1;
  }

  void put_text(operand what, const char* text) const {
    std::size_t length = 0;
    while (text[length] != '\0') ++length;
    const std::size_t at = append(record(what, length), detail::records_for_text(length)),
                      end = capacity_for(total_size_) + 1;
    if (at >= end) return;
    char* const room = reinterpret_cast<char*>(state_ + at);
    length = detail::smaller(length, (end - at) * sizeof(detail::stream_record));
    for (std::size_t i = 0; i < length; ++i) room[i] = text[i];
  }

  template <typename T>
  static detail::stream_record record_for(T value) {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      return record(operand::address, reinterpret_cast<std::uintptr_t>(value));
    } else if constexpr (std::is_enum_v<T>) {
      return record_for(+value);
    } else if constexpr (std::is_integral_v<T>) {
      constexpr operand what = std::is_same_v<T, bool> ? operand::boolean
                               : sizeof(T) == 1        ? operand::character
                               : std::is_unsigned_v<T> ? operand::natural
                               : sizeof(T) == 2        ? operand::int16
                               : sizeof(T) == 4        ? operand::int32
                                                       : operand::int64;
      return record(what, static_cast<std::uint64_t>(value));
    } else if constexpr (sizeof(T) <= sizeof(float)) {
      return record(operand::float32, __builtin_bit_cast(std::uint32_t, static_cast<float>(value)));
    } else {
      return record(operand::float64, __builtin_bit_cast(std::uint64_t, static_cast<double>(value)));
    }
  }

  template <typename T>
  const stream& put(T value) const {
    if constexpr (std::is_same_v<T, const char*> || std::is_same_v<T, char*>) {
      put_text(operand::text, value);
    } else {
      append(record_for(value));
    }
    return *this;
  }

  template <typename Values>
  const stream& put_list(const Values& values, int count) const {
    const std::size_t at = append(record(operand::list, count), count);
    if (at + count > capacity_for(total_size_) + 1) return *this;
    using element = std::decay_t<decltype(values[0])>;
    // Bytes in a vec are numbers, not characters.
    using shown = std::conditional_t<sizeof(element) == 1 && !std::is_same_v<element, bool>, int, element>;
    for (int i = 0; i < count; ++i) state_[at + i] = record_for(static_cast<shown>(values[i]));
    return *this;
  }

  template <typename First, typename Second>
  const stream& put_fields(const char* opening, const First& first, const char* between, const Second& second) const {
    put_text(operand::punctuation, opening);
    *this << first;
    put_text(operand::punctuation, between);
    *this << second;
    put_text(operand::punctuation, ")");
    return *this;
  }

  std::size_t total_size_;
  std::size_t work_item_size_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::stream> : sycl::detail::handle_hash {};
