#include "runtime/devices/plugin.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <ranges>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/diagnostics/plugin_trace.hpp"
#include "runtime/kernels/file.hpp"

namespace sycl::detail {
namespace {

constexpr std::string_view file_prefix = "libsycl-plugin-";
constexpr std::string_view file_suffix = ".so";

/// Null if the table has all the functions that are required.
const char* missing_function(const sickle_plugin& table) {
#define SICKLE_REQUIRE(function) \
  if (table.function == nullptr) return #function;
  SICKLE_REQUIRE(last_error)
  SICKLE_REQUIRE(extension)
  SICKLE_REQUIRED_CALLS(SICKLE_REQUIRE)
#undef SICKLE_REQUIRE
  return nullptr;
}

errc error_for(sickle_status status) {
  switch (status) {
    case SICKLE_OUT_OF_MEMORY: return errc::memory_allocation;
    case SICKLE_INVALID_ARGUMENT: return errc::invalid;
    case SICKLE_UNSUPPORTED: return errc::feature_not_supported;
    case SICKLE_INVALID_CODE: return errc::build;
    default: return errc::runtime;
  }
}

/// The loader's path may be relative, so it is resolved before the program can change directory.
[[gnu::constructor]] void remember_library_folder() { library_folder(); }

}  // namespace

const std::string& library_folder() {
  static const auto* const folder = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&find_plugins), &library);
    std::error_code ignored;
    return new std::string{std::filesystem::canonical(library.dli_fname, ignored).parent_path()};
  }();
  return *folder;
}

std::vector<plugin_file> find_plugins() {
  std::vector<std::string> folders;
  if (const char* const variable = secure_getenv("SYCL_PLUGIN_PATH")) {
    for (const auto folder : std::views::split(std::string_view{variable}, ':'))
      if (!folder.empty()) folders.emplace_back(folder.begin(), folder.end());  // Else it would mean ".".
  }
  folders.push_back(library_folder());

  std::map<std::string, std::string> paths;
  for (const std::string& folder : folders) {
    trace_discovery(text("looking for plugins in {}", folder));
    const std::optional<std::vector<std::string>> names = names_in(folder);
    if (!names) {
      if (errno == ENOMEM) throw std::bad_alloc{};
      log_warning(text("cannot look for plugins in \"{}\": {}", folder, std::strerror(errno)));
      continue;
    }
    for (const std::string& file : *names)
      if (file.starts_with(file_prefix) && file.ends_with(file_suffix))
        paths.emplace(file.substr(file_prefix.size(), file.size() - file_prefix.size() - file_suffix.size()),
                      std::filesystem::path{folder} / file);
  }

  std::vector<plugin_file> files;
  files.reserve(paths.size());
  for (const auto& [name, path] : paths) files.push_back({name, path});
  return files;
}

plugin::plugin(const plugin_file& file) : name_(file.name) {
  const auto reject = [&](const std::string& reason) { fail(errc::runtime, "{} is left out: {}", file.path, reason); };

  void* const library = dlopen(file.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) reject(dlerror());
  const auto entry = reinterpret_cast<sickle_plugin_entry_function>(dlsym(library, "sickle_plugin_entry"));
  if (entry == nullptr) reject("it does not export sickle_plugin_entry");
  const sickle_plugin* const table = entry(SICKLE_PLUGIN_VERSION);
  if (table == nullptr) reject(text("it refuses version {} of the plugin interface", SICKLE_PLUGIN_VERSION));

  std::memcpy(&table_, table, std::min(table->size, sizeof table_));
  if (table_.version != SICKLE_PLUGIN_VERSION)
    reject(text("it has version {} of the plugin interface, and this libsycl has version {}; rebuild it",
                table_.version, SICKLE_PLUGIN_VERSION));
  if (const char* const function = missing_function(table_)) reject(text("its table has no function {}", function));
  if (table_.name == nullptr || table_.name != name_)
    reject(text("its table is not named \"{}\", as its file is", name_));

  trace_discovery(text("loaded the plugin {} from {}", name_, file.path));
  if (active_observer != nullptr) active_observer->adapt(table_);
  trace_calls(table_);
}

std::string plugin::last_error() const {
  const char* const reason = table_.last_error();
  return reason == nullptr || *reason == 0 ? "the plugin gives no reason" : reason;
}

void plugin::raise(sickle_status status, const std::string& attempt) const {
  const exception described = error(status, attempt);
  if (status == SICKLE_DEVICE_LOST) throw device_lost_error{described.code(), described.what()};
  throw exception{described};
}

exception plugin::error(sickle_status status, const std::string& attempt) const {
  exception made{make_error_code(error_for(status)), text("{}: cannot {}: {}", name_, attempt, last_error())};
  if (const auto* const details = extension<sickle_native_details_extension>(SICKLE_EXTENSION_NATIVE_DETAILS))
    set_vendor_code(made, id(), details->last_error_code());
  return made;
}

}  // namespace sycl::detail
