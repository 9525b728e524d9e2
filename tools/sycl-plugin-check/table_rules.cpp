// Rules for the table, and for what a plugin says of its devices.
#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>

#include "rule.hpp"

namespace sickle::check {
namespace {

#define SICKLE_ENTRY(member) \
  std::pair { #member, offsetof(sickle_plugin, member) }
constexpr std::pair<const char*, std::size_t> required_entries[] = {
    SICKLE_ENTRY(last_error),    SICKLE_ENTRY(extension),      SICKLE_ENTRY(devices),
    SICKLE_ENTRY(device_info),   SICKLE_ENTRY(context_create), SICKLE_ENTRY(context_destroy),
    SICKLE_ENTRY(allocate),      SICKLE_ENTRY(deallocate),     SICKLE_ENTRY(module_load),
    SICKLE_ENTRY(module_binary), SICKLE_ENTRY(module_kernel),  SICKLE_ENTRY(module_destroy),
    SICKLE_ENTRY(lane_create),   SICKLE_ENTRY(lane_destroy),   SICKLE_ENTRY(lane_finish),
    SICKLE_ENTRY(launch),        SICKLE_ENTRY(copy),           SICKLE_ENTRY(fill),
    SICKLE_ENTRY(record),        SICKLE_ENTRY(await),          SICKLE_ENTRY(mark_create),
    SICKLE_ENTRY(mark_destroy),  SICKLE_ENTRY(mark_query),     SICKLE_ENTRY(mark_wait)};
#undef SICKLE_ENTRY

bool has_entry(const sickle_plugin& plugin, std::size_t offset) {
  void* entry = nullptr;
  if (offset + sizeof entry <= plugin.size)
    std::memcpy(&entry, reinterpret_cast<const char*>(&plugin) + offset, sizeof entry);
  return entry != nullptr;
}

void check_version(const std::string& path) {
  const uint32_t version = open_plugin(path).version;
  expect(version == SICKLE_PLUGIN_VERSION, "it is ", version, ", and this Sickle takes ", SICKLE_PLUGIN_VERSION);
}

void check_entries(const std::string& path) {
  const sickle_plugin& plugin = open_plugin(path);
  std::string missing;
  for (const auto& [name, offset] : required_entries) {
    if (!has_entry(plugin, offset)) missing += text(missing.empty() ? "" : ", ", name);
  }
  expect(missing.empty(), "null, or beyond the table's size of ", plugin.size, ": ", missing);
}

void check_name(const std::string& path) {
  const char* given = open_plugin(path).name;
  const std::string name = given ? given : "";
  expect(!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos, '"',
         name, "\" is not made of lower-case letters, digits and underscores");
  const std::string file = std::filesystem::path(path).filename();
  expect(file == "libsycl-plugin-" + name + ".so", "the name is \"", name, "\", but the file is ", file);
}

void check_unknown_extension(const std::string& path) {
  expect(!open_plugin(path).extension("no such extension"), "it returned a table");
}

void check_description(trial& run) {
  const sickle_device_info& info = run.info;
  expect(info.size == sizeof info, "it changed the struct's size to ", info.size);
  expect(info.type <= SICKLE_DEVICE_ACCELERATOR, "type is ", info.type);
#define SICKLE_EXPECT_SET(member) expect(bool(info.member), #member " is not set")
  SICKLE_EXPECT_SET(platform_name);
  SICKLE_EXPECT_SET(platform_vendor);
  SICKLE_EXPECT_SET(platform_version);
  SICKLE_EXPECT_SET(name);
  SICKLE_EXPECT_SET(vendor);
  SICKLE_EXPECT_SET(version);
  SICKLE_EXPECT_SET(driver_version);
  SICKLE_EXPECT_SET(target_count);
  SICKLE_EXPECT_SET(sub_group_size_count);
  SICKLE_EXPECT_SET(compute_units);
  SICKLE_EXPECT_SET(global_memory_size);
  SICKLE_EXPECT_SET(max_allocation_size);
  SICKLE_EXPECT_SET(max_group_size);
  SICKLE_EXPECT_SET(concurrent_lanes);
#undef SICKLE_EXPECT_SET
  expect(info.max_closure_size >= sizeof(kernels::echo), "max_closure_size is only ", info.max_closure_size);
  expect(info.local_memory_size > SICKLE_GROUP_SCRATCH_SIZE, "local_memory_size is only ", info.local_memory_size);
  for (int axis = 0; axis < 3; ++axis) {
    expect(info.max_local_size[axis] != 0 && info.max_group_count[axis] != 0, "axis ", axis, " has a limit of 0");
  }
  for (const uint32_t size : std::span(info.sub_group_sizes, info.sub_group_size_count)) {
    expect(std::has_single_bit(size) && size <= 64, "the sub-group size ", size, " is no power of two up to 64");
  }
  for (const sickle_code_target* target : std::span(info.targets, info.target_count)) {
    expect(target->size >= sizeof *target && target->architecture && target->options, "a code target is incomplete");
  }
  expect(!run.has(SICKLE_HAS_TIMED_MARKS) || has_entry(run.plugin, offsetof(sickle_plugin, mark_times)),
         "the device has SICKLE_HAS_TIMED_MARKS, but the table has no mark_times");
}

/// Gives `fill` a struct that claims to end at `size`, as an older runtime would.
template <typename Struct, typename Fill>
void expect_size_is_respected(std::size_t size, const char* function, Fill fill) {
  constexpr unsigned char guard = 0xa5;
  alignas(Struct) unsigned char storage[sizeof(Struct)] = {};
  std::fill(storage + size, std::end(storage), guard);
  std::memcpy(storage, &size, sizeof size);
  fill(reinterpret_cast<Struct*>(storage));
  expect(std::all_of(storage + size, std::end(storage), [](unsigned char byte) { return byte == guard; }), function,
         " wrote past the ", size, " bytes that it was given");
}

void check_struct_sizes(trial& run) {
  expect_size_is_respected<sickle_device_info>(
      offsetof(sickle_device_info, lane_depth), "device_info",
      [&](sickle_device_info* info) { SICKLE_CALL(run, device_info, run.device, info); });
  expect_size_is_respected<sickle_kernel_info>(
      offsetof(sickle_kernel_info, private_memory_size), "module_kernel", [&](sickle_kernel_info* info) {
        sickle_kernel kernel = nullptr;
        SICKLE_CALL(run, module_kernel, run.load<kernels::step>().module, symbol_of(kernels::record<kernels::step>()),
                    &kernel, info);
      });
}

void check_native_handles(trial& run) {
  const auto* native = static_cast<const sickle_native_extension*>(run.plugin.extension(SICKLE_EXTENSION_NATIVE));
  if (!native) throw skipped("the plugin has no such extension");
  const auto handles = [&] {
    std::vector<uintptr_t> found(3);
    require_ok(run.plugin, native->device(run.device, found.data()), "device");
    require_ok(run.plugin, native->context(run.context, run.device, &found[1]), "context");
    require_ok(run.plugin, native->lane(run.first, &found[2]), "lane");
    return found;
  };
  expect_equal(handles(), handles(), "the device's, context's and lane's handles, asked for twice");
}

}  // namespace

const std::vector<table_rule> table_rules = {
    {"the library loads, and sickle_plugin_entry returns a table", [](const std::string& path) { open_plugin(path); }},
    {"the table has this interface's version", check_version},
    {"the table has every required function", check_entries},
    {"the table's name is the one in the file's name", check_name},
    {"an unknown extension is null", check_unknown_extension},
};

const std::vector<device_rule> description_rules = {
    {"device_info describes the device in full", check_description},
    {"nothing is written past a struct's size", check_struct_sizes},
    {"native handles do not change", check_native_handles},
};

}  // namespace sickle::check
