// sycl_ext_oneapi_sub_group_mask: one bit for each work-item of a sub-group, and the ballot that makes them.
#pragma once

#include <sycl/marray.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::ext::oneapi {

/// The bits from size() on are always 0.
class sub_group_mask {
 public:
  static constexpr std::size_t max_bits = 64;

  class reference {
   public:
    reference(const reference&) = default;
    reference& operator=(bool value) {
      mask_.set(place_, value);
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns the bit.
    reference& operator=(const reference& other) { return *this = bool(other); }
    operator bool() const { return mask_.test(place_); }
    bool operator~() const { return !bool(*this); }
    reference& flip() { return *this = ~*this; }

   private:
    friend sub_group_mask;
    reference(sub_group_mask& mask, id<1> place) : mask_(mask), place_(place) {}

    sub_group_mask& mask_;
    id<1> place_;
  };

  sub_group_mask() : sub_group_mask(0) {}
  sub_group_mask(unsigned long long bits) : size_(running_size()) { assign(bits); }
  template <typename T, std::size_t Count>
  sub_group_mask(const marray<T, Count>& words) : sub_group_mask() {
    insert_bits(words);
  }

  bool operator[](id<1> place) const { return test(place); }
  reference operator[](id<1> place) { return {*this, place}; }
  bool test(id<1> place) const { return (bits_ & bit(place)) != 0; }
  bool all() const { return count() == size_; }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return __builtin_popcountll(bits_); }
  std::uint32_t size() const { return size_; }
  id<1> find_low() const { return none() ? size_ : __builtin_ctzll(bits_); }
  id<1> find_high() const { return none() ? size_ : max_bits - 1 - __builtin_clzll(bits_); }

  template <typename T>
  void insert_bits(const T& bits, id<1> place = 0) {
    if constexpr (sycl::detail::is_container<T>) {
      for (std::size_t i = 0; i < bits.size(); ++i) insert_bits(bits[i], place[0] + i * 8 * sizeof bits[i]);
    } else {
      using word = sycl::detail::bits_t<T>;
      assign((bits_ & ~raised(word(-1), place[0])) | raised(word(bits), place[0]));
    }
  }
  template <typename T>
  void extract_bits(T& bits, id<1> place = 0) const {
    if constexpr (sycl::detail::is_container<T>) {
      for (std::size_t i = 0; i < bits.size(); ++i) extract_bits(bits[i], place[0] + i * 8 * sizeof bits[i]);
    } else {
      bits = static_cast<T>((*this >> place[0]).bits_);
    }
  }

  void set() { assign(~std::uint64_t{0}); }
  void set(id<1> place, bool value = true) { assign(value ? bits_ | bit(place) : bits_ & ~bit(place)); }
  void reset() { bits_ = 0; }
  void reset(id<1> place) { set(place, false); }
  void reset_low() { bits_ &= bits_ - 1; }
  void reset_high() { reset(find_high()); }
  void flip() { assign(~bits_); }
  void flip(id<1> place) { assign(bits_ ^ bit(place)); }

  bool operator==(const sub_group_mask& other) const { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask& other) const { return bits_ != other.bits_; }
  sub_group_mask operator~() const { return sub_group_mask(*this).assign(~bits_); }

#define SICKLE_MASK_OPERATOR(op, Operand, result)                            \
  sub_group_mask& operator op## = (Operand other) { return assign(result); } \
  friend sub_group_mask operator op(sub_group_mask mask, Operand other) { return mask op## = other; }
  SICKLE_MASK_OPERATOR(&, const sub_group_mask&, bits_& other.bits_)
  SICKLE_MASK_OPERATOR(|, const sub_group_mask&, bits_ | other.bits_)
  SICKLE_MASK_OPERATOR(^, const sub_group_mask&, bits_ ^ other.bits_)
  SICKLE_MASK_OPERATOR(<<, std::size_t, raised(bits_, other))
  SICKLE_MASK_OPERATOR(>>, std::size_t, other < max_bits ? bits_ >> other : 0)
#undef SICKLE_MASK_OPERATOR

 private:
  static std::uint32_t running_size() {
    const bool is_in_kernel = sycl::detail::__sickle_on_device() || sycl::detail::current_work_item != nullptr;
    return is_in_kernel ? sycl::detail::__sickle_sub_group_max_size() : max_bits;
  }
  static std::uint64_t raised(std::uint64_t bits, std::size_t places) { return places < max_bits ? bits << places : 0; }
  static std::uint64_t bit(id<1> place) { return raised(1, place[0]); }

  sub_group_mask& assign(std::uint64_t bits) {
    bits_ = bits & (bit(size_) - 1);
    return *this;
  }

  std::uint64_t bits_ = 0;
  std::uint32_t size_;
};

template <typename Group, std::enable_if_t<std::is_same_v<Group, sycl::sub_group>, int> = 0>
sub_group_mask group_ballot(Group /*g*/, bool predicate = true) {
  return sycl::detail::__sickle_ballot(predicate);
}

}  // namespace sycl::ext::oneapi
