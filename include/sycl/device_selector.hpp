// The standard device selectors.
#pragma once

#include <sycl/device.hpp>

namespace sycl {

/// The base of SYCL 1.2.1 selectors.
class SICKLE_API device_selector {
 public:
  virtual ~device_selector() = default;
  virtual int operator()(const device& candidate) const = 0;
  device select_device() const { return device{*this}; }
};

namespace detail {

/// Higher for a device that comes earlier in get_devices(); negative for one that cannot run this program.
SICKLE_API int default_score(const device& candidate);

template <info::device_type Type>
struct type_selector {
  using describes_itself = void;
  static constexpr const char* wanted = Type == info::device_type::cpu           ? "CPU"
                                        : Type == info::device_type::gpu         ? "GPU"
                                        : Type == info::device_type::accelerator ? "accelerator"
                                                                                 : "device";

  int operator()(const device& candidate) const {
    const bool matches = Type == info::device_type::all || candidate.get_info<info::device::device_type>() == Type;
    return matches ? default_score(candidate) : -1;
  }
  device select_device() const { return device{*this}; }
};

class SICKLE_API aspect_selector {
 public:
  using describes_itself = void;
  static constexpr const char* wanted = "device with the aspects asked for";

  aspect_selector(const std::vector<aspect>& required, const std::vector<aspect>& denied);
  int operator()(const device& candidate) const;

 private:
  std::uint64_t required_ = 0;  // A bit for each aspect.
  std::uint64_t denied_ = 0;
};

}  // namespace detail

using default_selector = detail::type_selector<info::device_type::all>;
using cpu_selector = detail::type_selector<info::device_type::cpu>;
using gpu_selector = detail::type_selector<info::device_type::gpu>;
using accelerator_selector = detail::type_selector<info::device_type::accelerator>;

inline constexpr default_selector default_selector_v;
inline constexpr cpu_selector cpu_selector_v;
inline constexpr gpu_selector gpu_selector_v;
inline constexpr accelerator_selector accelerator_selector_v;

SICKLE_API detail::aspect_selector aspect_selector(const std::vector<aspect>& required,
                                                   const std::vector<aspect>& denied = {});
template <typename... Aspects>
detail::aspect_selector aspect_selector(aspect first, Aspects... more) {
  return {{first, more...}, {}};
}
template <aspect... Aspects>
detail::aspect_selector aspect_selector() {
  return {{Aspects...}, {}};
}

}  // namespace sycl
