// Which devices SYCL_DEVICE_FILTER and ONEAPI_DEVICE_SELECTOR allow.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sycl/info.hpp>

namespace sycl::detail {

class device_filter {
 public:
  /// Of each variable, in bytes.
  static constexpr std::size_t max_length = 4096;

  /// `backends` are the plugins at hand. Each variable that is set narrows the filter. Throws errc::invalid.
  device_filter(std::string_view sycl_device_filter, std::string_view oneapi_device_selector,
                const std::vector<std::string>& backends);

  bool allows(std::string_view backend, info::device_type type, unsigned number) const;
  /// False if no device of the backend could pass, so that its plugin need not be loaded.
  bool may_allow(std::string_view backend) const;
  /// The variables as they were set, or "".
  const std::string& description() const { return description_; }

  /// A field that is absent matches anything.
  struct term {
    std::optional<std::string> backend;
    std::optional<info::device_type> type;
    std::optional<unsigned> number;
  };

 private:
  std::vector<std::vector<term>> required_;  ///< A device must match some term of each list,
  std::vector<term> excluded_;               ///< and none of these.
  std::string description_;
};

}  // namespace sycl::detail
