// sycl::device, and choosing one by a selector.
#pragma once

#include <type_traits>

#include <sycl/backend.hpp>
#include <sycl/info.hpp>

namespace sycl {
namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };
namespace experimental {
enum class architecture : int;
enum class arch_category : int;
}  // namespace experimental
}  // namespace ext::oneapi

namespace detail {

template <typename Selector>
using if_selector = std::enable_if_t<std::is_invocable_r_v<int, const Selector&, const device&>, int>;

/// The allowed device with the highest score. `wanted` describes it, for the error when there is none.
SICKLE_API const device_state* select_device(int (*score)(const void*, const device&), const void* selector,
                                             const char* wanted);

template <typename Selector, typename = void>
inline constexpr const char* wanted_by = "device that the selector accepts";
template <typename Selector>
inline constexpr const char* wanted_by<Selector, std::void_t<typename Selector::describes_itself>> = Selector::wanted;

template <typename Selector>
const device_state* select_device(const Selector& selector) {
  const Selector* const address = &selector;  // The selector may be a function, which no void* can point to.
  const auto score = [](const void* erased, const device& candidate) -> int {
    return (**static_cast<const Selector* const*>(erased))(candidate);
  };
  return select_device(score, &address, wanted_by<Selector>);
}

/// Tells libsycl that the program can hold code for devices other than the host.
SICKLE_API bool note_device_compiler();
#ifdef __SYCL_SINGLE_SOURCE__
inline const bool device_compiler_noted = note_device_compiler();
#endif

}  // namespace detail

class SICKLE_API device : public detail::handle<device, const detail::device_state*> {
 public:
  device();
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit device(const Selector& selector) : handle(detail::select_device(selector)) {}

  backend get_backend() const noexcept;
  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  platform get_platform() const;
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const;

  template <typename Param>
  typename Param::return_type get_info() const;

#define SICKLE_CREATE_SUB_DEVICES(property, Argument)                                  \
  template <info::partition_property Property,                                         \
            std::enable_if_t<Property == info::partition_property::property, int> = 0> \
  std::vector<device> create_sub_devices(Argument argument) const {                    \
    return property(argument);                                                         \
  }
  SICKLE_CREATE_SUB_DEVICES(partition_equally, std::size_t)
  SICKLE_CREATE_SUB_DEVICES(partition_by_counts, const std::vector<std::size_t>&)
  SICKLE_CREATE_SUB_DEVICES(partition_by_affinity_domain, info::partition_affinity_domain)
#undef SICKLE_CREATE_SUB_DEVICES

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture wanted) const;
  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category wanted) const;
  bool ext_oneapi_can_access_peer(const device& peer,
                                  ext::oneapi::peer_access wanted = ext::oneapi::peer_access::access_supported) const;
  void ext_oneapi_enable_peer_access(const device& peer) const;
  void ext_oneapi_disable_peer_access(const device& peer) const;

  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

 private:
  friend detail::state_access;
  device(detail::state_access, const detail::device_state* state) : handle(state) {}

  std::vector<device> partition_equally(std::size_t count) const;
  std::vector<device> partition_by_counts(const std::vector<std::size_t>& counts) const;
  std::vector<device> partition_by_affinity_domain(info::partition_affinity_domain domain) const;
};

}  // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::handle_hash {};
