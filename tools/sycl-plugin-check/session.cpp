// Loads a plugin, and keeps the books of a session.
#include "session.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <map>

namespace sickle::check {

const sickle_plugin& open_plugin(const std::string& path) {
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) throw std::runtime_error(dlerror());
  const auto entry = reinterpret_cast<sickle_plugin_entry_function>(dlsym(library, "sickle_plugin_entry"));
  if (!entry) throw std::runtime_error("the library does not export sickle_plugin_entry");
  const sickle_plugin* plugin = entry(SICKLE_PLUGIN_VERSION);
  if (!plugin) throw std::runtime_error("sickle_plugin_entry returned no table");
  return *plugin;
}

void require_ok(const sickle_plugin& plugin, sickle_status status, const char* function) {
  if (status == SICKLE_OK) return;
  const char* text = plugin.last_error();
  throw std::runtime_error(function + (" returned status " + std::to_string(status)) + ": " + (text ? text : ""));
}

std::span<const sickle_device> devices_of(const sickle_plugin& plugin) {
  static auto& known = *new std::map<const sickle_plugin*, std::span<const sickle_device>>;
  if (!known.contains(&plugin)) {
    const sickle_device* devices = nullptr;
    uint32_t count = 0;
    require_ok(plugin, plugin.devices(&devices, &count), "devices");
    known[&plugin] = {devices, count};
  }
  return known[&plugin];
}

sickle_device_info describe(const sickle_plugin& plugin, sickle_device device) {
  sickle_device_info info{};
  info.size = sizeof info;
  require_ok(plugin, plugin.device_info(device, &info), "device_info");
  return info;
}

session::session(const sickle_plugin& plugin, sickle_device device)
    : plugin(plugin), device(device), info(describe(plugin, device)) {
  SICKLE_CALL(*this, context_create, &device, 1, &context);
}

void session::close() {
  for (sickle_lane lane : lanes_) finish(lane);
  for (sickle_mark mark : marks_) SICKLE_CALL(*this, mark_destroy, mark);
  for (sickle_lane lane : lanes_) SICKLE_CALL(*this, lane_destroy, lane);
  for (sickle_module module : modules_) SICKLE_CALL(*this, module_destroy, module);
  for (const allocation& block : allocations_) SICKLE_CALL(*this, deallocate, context, device, block.kind, block.begin);
  SICKLE_CALL(*this, context_destroy, context);
}

sickle_lane session::lane() {
  sickle_lane made = nullptr;
  SICKLE_CALL(*this, lane_create, context, device, &made);
  return lanes_.emplace_back(made);
}

sickle_mark session::mark(uint32_t flags) {
  sickle_mark made = nullptr;
  SICKLE_CALL(*this, mark_create, context, device, flags, &made);
  return marks_.emplace_back(made);
}

void* session::allocate(sickle_memory_kind kind, uint64_t size, uint64_t alignment) {
  void* made = nullptr;
  SICKLE_CALL(*this, allocate, context, device, kind, size, alignment, &made);
  allocations_.push_back({static_cast<std::byte*>(made), size, kind});
  return made;
}

sickle_module session::module(sickle_code_format format, const void* code, uint64_t size) {
  sickle_module made = nullptr;
  SICKLE_CALL(*this, module_load, context, device, format, code, size, &made);
  return modules_.emplace_back(made);
}

sickle_kernel session::kernel(sickle_module module, const char* symbol, sickle_kernel_info* info) {
  sickle_kernel found = nullptr;
  sickle_kernel_info found_info{};
  found_info.size = sizeof found_info;
  SICKLE_CALL(*this, module_kernel, module, symbol, &found, &found_info);
  if (info) *info = found_info;
  return found;
}

sickle_memory_kind session::kind_of(const void* pointer) const {
  for (const allocation& block : allocations_) {
    if (uintptr_t(pointer) - uintptr_t(block.begin) < block.size) return block.kind;
  }
  return SICKLE_MEMORY_PAGEABLE;
}

sickle_copy session::describe_copy(void* destination, const void* source, uint64_t size) const {
  return {sizeof(sickle_copy), destination,  source,       kind_of(destination),
          kind_of(source),     {size, 1, 1}, {size, size}, {size, size}};
}

void session::copy(sickle_lane lane, void* destination, const void* source, uint64_t size, sickle_mark mark) {
  const sickle_copy what = describe_copy(destination, source, size);
  SICKLE_CALL(*this, copy, lane, &what, mark);
}

void session::fill(sickle_lane lane, void* destination, uint64_t count, uint32_t element_size, uint32_t value,
                   sickle_mark mark) {
  const sickle_fill what{sizeof(sickle_fill), destination, count, element_size, value};
  SICKLE_CALL(*this, fill, lane, &what, mark);
}

bool session::is_done(sickle_mark mark) {
  const sickle_status status = plugin.mark_query(mark);
  if (status != SICKLE_NOT_READY) require_ok(plugin, status, "mark_query");
  return status == SICKLE_OK;
}

}  // namespace sickle::check
