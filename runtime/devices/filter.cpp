#include "runtime/devices/filter.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/diagnostics/error.hpp"

namespace sycl::detail {
namespace {

using info::device_type;
using term = device_filter::term;

constexpr std::array<std::pair<std::string_view, device_type>, 6> type_names{{{"cpu", device_type::cpu},
                                                                              {"gpu", device_type::gpu},
                                                                              {"acc", device_type::accelerator},
                                                                              {"accelerator", device_type::accelerator},
                                                                              {"fpga", device_type::accelerator},
                                                                              {"host", device_type::host}}};

/// Sickle's own backends are valid names even where they are not installed, so that one filter serves many machines.
struct known_backend {
  std::string_view name;
  std::string_view alias;
  std::optional<device_type> only_type;
};
constexpr std::array<known_backend, 5> known_backends{{{"cuda", "ext_oneapi_cuda", device_type::gpu},
                                                       {"hip", "ext_oneapi_hip", device_type::gpu},
                                                       {"level_zero", "ext_oneapi_level_zero", std::nullopt},
                                                       {"opencl", "opencl", std::nullopt},
                                                       {"host", "native_cpu", device_type::cpu}}};

std::optional<device_type> as_type(std::string_view field) {
  for (const auto& [name, type] : type_names)
    if (name == field) return type;
  return std::nullopt;
}

std::optional<unsigned> as_number(std::string_view field) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
  return error == std::errc{} && end == field.end() ? std::optional{number} : std::nullopt;
}

class term_parser {
 public:
  term_parser(std::string_view variable, std::string_view value, const std::vector<std::string>& backends)
      : setting_(text("{}=\"{}\"", variable, value)), backends_(backends) {
    if (value.size() > device_filter::max_length)
      fail(errc::invalid, "{} is {} bytes long, and may be at most {}: a term such as \"gpu\" covers many devices.",
           variable, value.size(), device_filter::max_length);
  }

  const std::string& setting() const { return setting_; }

  /// backend:type:number, in that order, each field optional.
  term parse(const std::string& input) const {
    const std::vector<std::string> fields = split_folded(input, ':');
    term result;
    int next = 0;  // The first of the three places that is still open.
    for (const std::string& field : fields) {
      if (next == 3) reject(text("\"{}\" goes on after its number; a term is backend:type:number", input));
      if (field.empty() || field == "*") {
        ++next;
      } else if (next == 0 && as_backend(field)) {
        result.backend = as_backend(field);
        next = 1;
      } else if (next <= 1 && as_type(field)) {
        result.type = as_type(field);
        next = 2;
      } else if (as_number(field)) {
        result.number = as_number(field);
        next = 3;
      } else {
        reject_field(field, next, fields.size() == 1);
      }
    }
    return result;
  }

 private:
  std::optional<std::string> as_backend(const std::string& field) const {
    if (std::ranges::find(backends_, field) != backends_.end()) return field;
    for (const known_backend& known : known_backends)
      if (field == known.name || field == known.alias) return std::string{known.name};
    return std::nullopt;
  }

  [[noreturn]] void reject_field(const std::string& field, int place, bool alone) const {
    const std::string backends = joined(backends_, ", ");
    constexpr std::string_view types = "cpu, gpu, acc, host";
    if (place == 0 && alone)
      reject(text("there is no backend or device type \"{}\". Backends here: {}. Types: {}", field, backends, types));
    if (place == 0) reject(text("there is no backend \"{}\". Backends here: {}", field, backends));
    if (place == 1) reject(text("\"{}\" is neither a device type nor a device number. Types: {}", field, types));
    reject(text("\"{}\" is not a device number; they count from 0, as sycl-ls shows", field));
  }

  [[noreturn]] void reject(const std::string& reason) const { fail(errc::invalid, "{}: {}.", setting_, reason); }

  std::string setting_;
  const std::vector<std::string>& backends_;
};

bool matches_kind(const term& wanted, std::string_view backend, std::optional<device_type> type) {
  if (wanted.backend && *wanted.backend != backend) return false;
  if (wanted.type == device_type::host) return backend == "host";
  return !wanted.type || !type || wanted.type == type;
}

}  // namespace

device_filter::device_filter(std::string_view sycl_device_filter, std::string_view oneapi_device_selector,
                             const std::vector<std::string>& backends) {
  std::vector<std::string> settings;
  const auto require = [&](std::vector<term> terms) {
    if (!terms.empty()) required_.push_back(std::move(terms));
  };

  const term_parser filter{"SYCL_DEVICE_FILTER", sycl_device_filter, backends};
  std::vector<term> terms;
  for (const std::string& input : split_folded(sycl_device_filter, ','))
    if (!input.empty()) terms.push_back(filter.parse(input));
  if (!terms.empty()) settings.push_back(filter.setting());
  require(std::exchange(terms, {}));

  // [!]backend:device,device;...
  const term_parser selector{"ONEAPI_DEVICE_SELECTOR", oneapi_device_selector, backends};
  for (const std::string& group : split_folded(oneapi_device_selector, ';')) {
    const bool excludes = group.starts_with('!');
    std::string backend;
    for (const std::string& input : split_folded(std::string_view{group}.substr(excludes ? 1 : 0), ',')) {
      if (input.empty()) continue;
      const std::size_t colon = input.find(':');
      if (colon != std::string::npos) backend = input.substr(0, colon + 1);
      (excludes ? excluded_ : terms).push_back(selector.parse(colon == std::string::npos ? backend + input : input));
    }
  }
  if (!terms.empty() || !excluded_.empty()) settings.push_back(selector.setting());
  require(std::move(terms));

  description_ = joined(settings, " and ");
}

bool device_filter::allows(std::string_view backend, device_type type, unsigned number) const {
  const auto matches = [&](const term& wanted) {
    return matches_kind(wanted, backend, type) && wanted.number.value_or(number) == number;
  };
  return std::ranges::none_of(excluded_, matches) &&
         std::ranges::all_of(required_, [&](const auto& terms) { return std::ranges::any_of(terms, matches); });
}

bool device_filter::may_allow(std::string_view backend) const {
  const auto known = std::ranges::find(known_backends, backend, &known_backend::name);
  const std::optional<device_type> type = known == known_backends.end() ? std::nullopt : known->only_type;
  const auto may_match = [&](const term& wanted) { return matches_kind(wanted, backend, type); };
  const auto matches_all = [&](const term& wanted) {
    return may_match(wanted) && !wanted.number && (!wanted.type || type);
  };
  return std::ranges::none_of(excluded_, matches_all) &&
         std::ranges::all_of(required_, [&](const auto& terms) { return std::ranges::any_of(terms, may_match); });
}

}  // namespace sycl::detail
