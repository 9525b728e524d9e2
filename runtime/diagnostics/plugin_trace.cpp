#include "runtime/diagnostics/plugin_trace.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/devices/plugin.hpp"
#include "runtime/diagnostics/text.hpp"

namespace sycl::detail {
namespace {

enum trace_flags { traces_discovery = 1, traces_calls = 2 };

int wanted_traces() {
  static const int wanted = [] {
    const char* const variable = std::getenv("SYCL_PI_TRACE");
    if (variable == nullptr) return 0;
    char* end = nullptr;
    const long level = std::strtol(variable, &end, 10);
    if (*end == 0 && level >= -1 && level <= 3) return static_cast<int>(level);
    log_warning(
        text("SYCL_PI_TRACE=\"{}\" is ignored: it takes 1 for discovery, 2 for calls or -1 for both", variable));
    return 0;
  }();
  return wanted;
}

template <typename Axes>
std::string triple(const Axes& axes) {
  return text("{}x{}x{}", axes[0], axes[1], axes[2]);
}

template <typename T>
std::string spelled(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return text("{}", static_cast<const void*>(value));
  } else {
    return text("{}", value);
  }
}
std::string spelled(const char* symbol) { return symbol; }
std::string spelled(const sickle_launch* launch) {
  return text("{{kernel {}, groups {}, local size {}, local memory {}}}", spelled(launch->kernel),
              triple(launch->group_count), triple(launch->local_size), launch->local_memory_size);
}
std::string spelled(const sickle_copy* copy) {
  return text("{{{} bytes from {} to {}}}", triple(copy->extent), copy->source, copy->destination);
}
std::string spelled(const sickle_fill* fill) {
  return text("{{{} x {} bytes at {} with {:#x}}}", fill->count, fill->element_size, fill->destination, fill->value);
}

/// A pointer to a writable handle or number is a result.
template <typename T>
std::string spelled_after(T value, sickle_status status) {
  using pointee = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<pointee> && !std::is_const_v<pointee>) {
    if (status == SICKLE_OK) return "-> " + spelled(*value);
  }
  return spelled(value);
}

[[gnu::noinline]] void log_call(const sickle_plugin& table, const char* function,
                                std::initializer_list<std::string> arguments, sickle_status status) {
  const std::string outcome = status == SICKLE_OK          ? "ok"
                              : status == SICKLE_NOT_READY ? "not ready"
                                                           : text("status {}", status);
  log_trace(text("{}: {}({}): {}", table.name, function, joined(arguments, ", "), outcome));
}

/// A table's functions take no context, so each traced plugin needs functions of its own.
constexpr std::size_t slot_count = 8;
std::array<sickle_plugin, slot_count> originals;
std::size_t used_slots = 0;

template <auto Member, typename Function>
struct traced;

template <auto Member, typename... Arguments>
struct traced<Member, sickle_status (*)(Arguments...)> {
  static inline const char* name;

  [[gnu::noinline]] static sickle_status call(const sickle_plugin& table, Arguments... arguments) {
    const sickle_status status = (table.*Member)(arguments...);
    log_call(table, name, {spelled_after(arguments, status)...}, status);
    return status;
  }

  template <std::size_t Slot>
  static sickle_status call_in_slot(Arguments... arguments) {
    return call(originals[Slot], arguments...);
  }

  template <std::size_t... Slot>
  static void install(sickle_plugin& table, const char* function, std::index_sequence<Slot...> /*slots*/) {
    static constexpr std::array by_slot{&call_in_slot<Slot>...};
    name = function;
    if (table.*Member != nullptr) table.*Member = by_slot[used_slots];
  }
};

}  // namespace

void trace_discovery(std::string_view message) {
  if ((wanted_traces() & traces_discovery) != 0) log_trace(message);
}

void trace_calls(sickle_plugin& table) {
  if ((wanted_traces() & traces_calls) == 0) return;
  if (used_slots == slot_count)
    return log_warning(
        text("SYCL_PI_TRACE follows {} plugins, and not {}: choose with SYCL_DEVICE_FILTER", slot_count, table.name));
  originals[used_slots] = table;
#define SICKLE_TRACE(function)                                                          \
  traced<&sickle_plugin::function, decltype(table.function)>::install(table, #function, \
                                                                      std::make_index_sequence<slot_count>());
  SICKLE_REQUIRED_CALLS(SICKLE_TRACE)
  SICKLE_TRACE(mark_times)
#undef SICKLE_TRACE
  ++used_slots;
}

}  // namespace sycl::detail
