// Any two filters are refused as invalid, or load the plugin of every device that they allow.
#include "runtime/devices/filter.hpp"

#include <sycl/exception.hpp>

#include "input.hpp"

void try_input(std::string_view input) {
  using sycl::info::device_type;
  const std::string_view sycl_device_filter = take_field(input, '\0');
  try {
    const sycl::detail::device_filter filter{sycl_device_filter, input, {"cuda", "host", "mychip", "opencl"}};
    const std::pair<const char*, device_type> devices[] = {{"cuda", device_type::gpu},
                                                           {"host", device_type::cpu},
                                                           {"opencl", device_type::cpu},
                                                           {"opencl", device_type::gpu},
                                                           {"mychip", device_type::accelerator}};
    for (const auto& [backend, type] : devices)
      for (unsigned number = 0; number < 2; ++number)
        require(!filter.allows(backend, type, number) || filter.may_allow(backend));
  } catch (const sycl::exception& error) {
    require(error.code() == sycl::errc::invalid);
  }
}
