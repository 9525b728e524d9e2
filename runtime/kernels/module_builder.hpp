// Gets a kernel image onto a device by the cheapest way that gives the best code.
#pragma once

#include <string>
#include <string_view>

#include <sycl/detail/image.h>
#include <sycl/plugin.h>

namespace sycl::detail {

class executor;
struct device_state;

struct built_module {
  sickle_module native;
  sickle_code_format format;                 ///< Of the code that it came from.
  const sickle_code_target* variant_target;  ///< What to lower its kernels' variants to. Null without sycl-lower.
};

sickle_module load_module(executor& device, sickle_code_format format, std::string_view code);

/// The best of the device's that sycl-lower can make, or null.
const sickle_code_target* lowering_target(const device_state& device);

/// For code of the device's that `recipe` makes from the image with that identity.
std::string cache_key(const executor& device, const std::string& identity, sickle_code_format format,
                      const std::string& recipe);
/// Null if the cache has nothing that loads.
sickle_module load_from_cache(executor& device, const std::string& key);
sickle_module load_into_cache(executor& device, const std::string& key, sickle_code_format format,
                              std::string_view code);

/// Whether it holds code that the device loads with no compiler.
bool has_final_code(const device_state& device, const sickle_image& image);
bool can_build_module(const device_state& device, const sickle_image& image);

/// In order: embedded code for this very architecture, the portable IR through the cache and sycl-lower, embedded code
/// for another architecture. Throws errc::build or errc::kernel_not_supported.
built_module build_module(executor& device, const sickle_image& own);

}  // namespace sycl::detail
