#include "runtime/kernels/module_builder.hpp"

#include <span>

#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/disk_cache.hpp"
#include "runtime/kernels/external_functions.hpp"
#include "runtime/kernels/lowering.hpp"
#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {
namespace {

std::span<const sickle_code_target* const> targets_of(const device_state& device) {
  return {device.info.targets, device.info.target_count};
}

std::string_view bytes_of(const sickle_image_code& code) { return {static_cast<const char*>(code.data), code.size}; }

bool is_exact(const sickle_image_code& code, const sickle_code_target& target) {
  return code.format == target.format && std::string_view{code.options} == target.options &&
         std::string_view{code.architecture} == target.architecture;
}

bool is_final(const sickle_image_code& code) {
  return code.format == SICKLE_CODE_CUBIN || code.format == SICKLE_CODE_X86_64 || code.format == SICKLE_CODE_AMDGPU;
}

/// Only a driver that compiles its input can adapt code that was made for another architecture.
bool is_adaptable(const sickle_image_code& code, const sickle_code_target& target) {
  return code.format == target.format && std::string_view{code.options} == target.options &&
         (code.format == SICKLE_CODE_PTX || code.format == SICKLE_CODE_SPIRV || code.format == SICKLE_CODE_PORTABLE_IR);
}

template <typename Matches>
std::vector<const sickle_image_code*> embedded_code(const device_state& device, const sickle_image& image,
                                                    Matches matches) {
  std::vector<const sickle_image_code*> found;
  for (const sickle_code_target* target : targets_of(device))
    for (const sickle_image_code& code : std::span{image.codes, image.code_count})
      if (matches(code, *target)) found.push_back(&code);
  return found;
}

/// Variants must round as the code that they stand in for does, and an x86-64 level decides whether there is an FMA.
const sickle_code_target* variant_target(const device_state& device, const sickle_image_code& code) {
  for (const sickle_code_target* target : targets_of(device))
    if (is_exact(code, *target) && can_lower_to(target->format)) return target;
  return lowering_target(device);
}

/// Loads the code that `produce` makes, or what the cache has under the same `recipe`.
template <typename Produce>
sickle_module load_through_cache(executor& device, const sickle_image& image, sickle_code_format format,
                                 const std::string& recipe, Produce produce) {
  const std::string key = cache_key(device, {std::begin(image.digest), std::end(image.digest)}, format, recipe);
  const sickle_module cached = load_from_cache(device, key);
  return cached != nullptr ? cached : load_into_cache(device, key, format, produce());
}

built_module load_embedded(executor& device, const sickle_image& image, const sickle_image_code& code) {
  const sickle_module module =
      is_final(code) ? load_module(device, code.format, bytes_of(code))
                     : load_through_cache(device, image, code.format, text("embedded {}", digest_of(bytes_of(code))),
                                          [&] { return std::string{bytes_of(code)}; });
  return {module, code.format, variant_target(device.device(), code)};
}

built_module load_lowered(executor& device, const sickle_image& image, const sickle_code_target& target) {
  return {load_through_cache(device, image, target.format, lowering_recipe(target),
                             [&] { return lower(bytes_of(image.codes[0]), target); }),
          target.format, &target};
}

}  // namespace

const sickle_code_target* lowering_target(const device_state& device) {
  for (const sickle_code_target* target : targets_of(device))
    if (can_lower_to(target->format)) return target;
  return nullptr;
}

std::string cache_key(const executor& device, const std::string& identity, sickle_code_format format,
                      const std::string& recipe) {
  const sickle_device_info& info = device.info();
  return text("{}|{}|{}|{}|{}|{}", identity, format, recipe, device.backend().name(), info.name, info.driver_version);
}

sickle_module load_from_cache(executor& device, const std::string& key) {
  const std::optional<cached_code> cached = read_cached_code(key);
  sickle_module module = nullptr;
  const bool is_loaded =
      cached && device.backend()->module_load(device.context(), device.device().handle, cached->format,
                                              cached->bytes.data(), cached->bytes.size(), &module) == SICKLE_OK;
  return is_loaded ? module : nullptr;
}

sickle_module load_into_cache(executor& device, const std::string& key, sickle_code_format format,
                              std::string_view code) {
  const sickle_module module = load_module(device, format, code);
  const void* binary = nullptr;
  std::uint64_t size = 0;
  if (device.backend()->module_binary(module, &binary, &size) == SICKLE_OK) {
    write_cached_code(key, SICKLE_CODE_NATIVE, {static_cast<const char*>(binary), size});
  } else {
    write_cached_code(key, format, code);
  }
  return module;
}

sickle_module load_module(executor& device, sickle_code_format format, std::string_view code) {
  sickle_module module = nullptr;
  device.backend().check(device.backend()->module_load(device.context(), device.device().handle, format, code.data(),
                                                       code.size(), &module),
                         "load kernels");
  return module;
}

bool has_final_code(const device_state& device, const sickle_image& image) {
  return std::ranges::any_of(embedded_code(device, image, is_exact), [](const auto* code) { return is_final(*code); });
}

bool can_build_module(const device_state& device, const sickle_image& image) {
  if (!libraries_of(image).empty()) return lowering_target(device) != nullptr;
  return lowering_target(device) != nullptr || !embedded_code(device, image, is_exact).empty() ||
         !embedded_code(device, image, is_adaptable).empty();
}

built_module build_module(executor& device, const sickle_image& own) {
  std::optional<joined_image> joined_with_libraries;
  const sickle_image& image = libraries_of(own).empty() ? own : joined_with_libraries.emplace(own).get();
  std::vector<std::function<built_module()>> ways;
  const auto add_embedded = [&](auto matches) {
    for (const sickle_image_code* code : embedded_code(device.device(), image, matches))
      ways.emplace_back([&, code] { return load_embedded(device, image, *code); });
  };
  add_embedded(is_exact);
  if (const sickle_code_target* const target = lowering_target(device.device()))
    ways.emplace_back([&, target] { return load_lowered(device, image, *target); });
  add_embedded(is_adaptable);

  if (ways.empty())
    fail(errc::kernel_not_supported,
         "{} has no code for {} ({}), and there is no {} to make it: install that, or build with -fsycl-targets for "
         "this device",
         image.kernels[0].name, device.device().label(), device.info().name, lowering_tool_path());
  std::vector<std::string> failures;
  for (const auto& way : ways) {
    try {
      return way();
    } catch (const exception& error) {
      failures.emplace_back(error.what());
    }
  }
  fail(errc::build, "cannot build the file of {} for {}: {}", image.kernels[0].name, device.device().label(),
       joined(failures, "\n"));
}

}  // namespace sycl::detail
