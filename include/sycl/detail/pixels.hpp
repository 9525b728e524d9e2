// Reads, writes and samples the pixels of an image in ordinary memory, on the host and in kernels alike.
#pragma once

#include <cstdint>

#include <sycl/half.hpp>
#include <sycl/image_format.hpp>
#include <sycl/vec.hpp>

namespace sycl::detail {

/// Beyond this, a float cannot tell one pixel from the next.
inline constexpr std::size_t max_image_extent = 1 << 24;

/// Calls `use` with a value of the type of the format's four channels.
template <typename Use>
auto with_channel_type(image_format format, Use use) {
  switch (format) {
    case image_format::r8g8b8a8_sint: return use(std::int8_t{});
    case image_format::r16g16b16a16_sint: return use(std::int16_t{});
    case image_format::r32b32g32a32_sint: return use(std::int32_t{});
    case image_format::r16g16b16a16_unorm:
    case image_format::r16g16b16a16_uint: return use(std::uint16_t{});
    case image_format::r32b32g32a32_uint: return use(std::uint32_t{});
    case image_format::r16b16g16a16_sfloat: return use(half{});
    case image_format::r32g32b32a32_sfloat: return use(float{});
    default: return use(std::uint8_t{});
  }
}

/// An integer channel stands for a number from 0 to 1 when the program sees it as a real one.
template <typename Value, typename Channel>
Value from_channel(Channel channel) {
  if constexpr (std::is_integral_v<Channel> && !std::is_integral_v<Value>) {
    return static_cast<float>(channel) / static_cast<float>(std::numeric_limits<Channel>::max());
  } else {
    return static_cast<Value>(channel);
  }
}

/// Saturates, and rounds to the nearest.
template <typename Channel, typename Value>
Channel to_channel(Value value) {
  using limits = std::numeric_limits<Channel>;
  if constexpr (!std::is_integral_v<Channel>) {
    return static_cast<Channel>(value);
  } else if constexpr (std::is_integral_v<Value>) {
    const std::int64_t wide = value, highest = limits::max(), lowest = limits::is_signed ? -highest - 1 : 0;
    return static_cast<Channel>(wide < lowest ? lowest : wide > highest ? highest : wide);
  } else {
    const float real = value;
    if (real >= 1) return limits::max();
    return real > 0 ? static_cast<Channel>(__builtin_rintf(real * static_cast<float>(limits::max()))) : 0;
  }
}

/// Axis 0 is x, the first extent of an image's range, and varies fastest.
template <int Dimensions>
struct image_layout {
  image_format format;
  int extent[Dimensions];
  std::size_t pitch[Dimensions];  ///< Bytes from one pixel to the next along each axis.

  std::size_t size() const {
    std::size_t count = 1;
    for (const int length : extent) count *= static_cast<std::size_t>(length);
    return count;
  }
  std::size_t byte_size() const { return pitch[Dimensions - 1] * static_cast<std::size_t>(extent[Dimensions - 1]); }

  /// Outside the image, a read gives zeros and a write does nothing.
  template <typename Color, typename Coordinates>
  Color read(const std::byte* image, const Coordinates& place) const {
    Color color(0);
    if (const std::byte* const pixel = find(image, place)) {
      with_channel_type(format, [&](auto channel) {
        for (int c = 0; c < 4; ++c) {
          __builtin_memcpy(static_cast<void*>(&channel), pixel + c * sizeof channel, sizeof channel);
          color[c] = from_channel<typename Color::element_type>(channel);
        }
      });
    }
    return in_other_order(color);
  }

  template <typename Color, typename Coordinates>
  void write(std::byte* image, const Coordinates& place, const Color& given) const {
    const Color color = in_other_order(given);
    if (std::byte* const pixel = find(image, place)) {
      with_channel_type(format, [&](auto channel) {
        for (int c = 0; c < 4; ++c) {
          channel = to_channel<decltype(channel)>(color[c]);
          __builtin_memcpy(pixel + c * sizeof channel, &channel, sizeof channel);
        }
      });
    }
  }

  /// Integer colors cannot be blended, so they take the nearest pixel.
  template <typename Color>
  Color sample(const std::byte* image, const image_sampler& sampler, const vec<float, Dimensions>& place) const {
    constexpr bool is_real = !std::is_integral_v<typename Color::element_type>;
    const bool blends = is_real && sampler.filtering == filtering_mode::linear;
    int below[Dimensions], above[Dimensions];
    float nearness[Dimensions];  // To the pixel above.
    for (int axis = 0; axis < Dimensions; ++axis) {
      const float position = in_pixels(sampler, place[axis], axis) - (blends ? 0.5F : 0.0F);
      const float whole = __builtin_floorf(position);
      nearness[axis] = position - whole;
      below[axis] = addressed(sampler.addressing, static_cast<int>(whole), axis);
      above[axis] = addressed(sampler.addressing, static_cast<int>(whole) + 1, axis);
    }
    if (!blends) return read<Color>(image, below);

    vec<float, 4> sum(0);
    for (int corner = 0; corner < 1 << Dimensions; ++corner) {
      int pixel[Dimensions];
      float weight = 1;
      for (int axis = 0; axis < Dimensions; ++axis) {
        const bool is_above = (corner >> axis & 1) != 0;
        pixel[axis] = is_above ? above[axis] : below[axis];
        weight *= is_above ? nearness[axis] : 1 - nearness[axis];
      }
      sum += weight * read<vec<float, 4>>(image, pixel);
    }
    return sum.convert<typename Color::element_type>();
  }

 private:
  template <typename Byte, typename Coordinates>
  Byte* find(Byte* image, const Coordinates& place) const {
    for (int axis = 0; axis < Dimensions; ++axis) {
      if (place[axis] < 0 || place[axis] >= extent[axis]) return nullptr;
      image += static_cast<std::size_t>(place[axis]) * pitch[axis];
    }
    return image;
  }

  /// From the order in memory to red, green, blue and alpha, or back.
  template <typename Color>
  Color in_other_order(const Color& color) const {
    return format == image_format::b8g8r8a8_unorm ? Color(color[2], color[1], color[0], color[3]) : color;
  }

  /// The result is within a pixel of the image, even for NaN.
  float in_pixels(const image_sampler& sampler, float coordinate, int axis) const {
    const auto length = static_cast<float>(extent[axis]);
    if (sampler.coordinate == coordinate_normalization_mode::normalized) {
      if (sampler.addressing == addressing_mode::repeat) coordinate -= __builtin_floorf(coordinate);
      if (sampler.addressing == addressing_mode::mirrored_repeat)
        coordinate = __builtin_fabsf(coordinate - 2 * __builtin_rintf(coordinate / 2));
      coordinate *= length;
    }
    return __builtin_fminf(__builtin_fmaxf(coordinate, -1), length + 1);
  }

  int addressed(addressing_mode addressing, int index, int axis) const {
    const int length = extent[axis];
    if (addressing == addressing_mode::clamp) return index;
    if (addressing == addressing_mode::repeat)
      return index < 0 ? index + length : index >= length ? index - length : index;
    return index < 0 ? 0 : index >= length ? length - 1 : index;
  }
};

}  // namespace sycl::detail
