// What a rule of the plugin interface is to the check, and what rules have to work with.
#pragma once

#include <map>
#include <sstream>

#include "code.hpp"

namespace sickle::check {

template <typename... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream joined;
  (joined << ... << parts);
  return joined.str();
}

/// A rule is broken by throwing. The parts say what was seen instead.
template <typename... Parts>
void expect(bool holds, const Parts&... parts) {
  if (!holds) throw std::runtime_error(text(parts...));
}

template <typename T>
void expect_equal(const std::vector<T>& seen, const std::vector<T>& wanted, const std::string& what) {
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    expect(seen[index] == wanted[index], what, ": element ", index, " of ", wanted.size(), " is ", +seen[index],
           ", not ", +wanted[index]);
  }
}

/// Thrown by a rule that does not apply.
struct skipped : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A session with a lane, and the kernels on demand.
class trial : public session {
 public:
  using session::session;

  const sickle_lane first = lane();

  bool has(uint64_t ability) const { return (info.abilities & ability) != 0; }
  /// The kinds that the device can allocate.
  std::vector<sickle_memory_kind> memory_kinds() const;

  /// Device memory that is zero.
  template <typename T = uint32_t>
  T* zeroed(std::size_t count = 1) {
    void* memory = allocate(SICKLE_MEMORY_DEVICE, count * sizeof(T));
    fill(first, memory, count * sizeof(T), 1, 0);
    finish(first);
    return static_cast<T*>(memory);
  }

  struct loaded_kernel {
    sickle_module module;
    sickle_kernel handle;
    sickle_kernel_info info;
  };

  /// In the device's best format.
  template <typename Kernel>
  const loaded_kernel& load() {
    return load(kernels::record<Kernel>());
  }

  template <typename Kernel>
  void submit(sickle_lane on, const Kernel& closure, const geometry& shape = {}, sickle_mark done = nullptr) {
    launch(on, load<Kernel>().handle, shape, closure, done);
  }

  /// A kernel that stores `value` after about 20 ms, times `stretch`.
  kernels::delay slow_store(uint32_t* cell, uint32_t value, uint64_t stretch = 1);

  /// Waits without any call that lets the plugin use this thread.
  void poll(sickle_mark mark);

  /// The call must have failed, with a text.
  void expect_refusal(sickle_status status, const std::string& what) const;

 private:
  const loaded_kernel& load(const kernel_record& record);

  std::map<const std::string*, sickle_module> modules_by_code_;
  std::map<const kernel_record*, loaded_kernel> kernels_;
};

const char* name_of(sickle_memory_kind kind);

struct table_rule {
  const char* statement;
  void (*test)(const std::string& path);
};

struct device_rule {
  const char* statement;
  void (*test)(trial& run);
};

/// Each relies on those before it.
extern const std::vector<table_rule> table_rules;
extern const std::vector<device_rule> description_rules, memory_rules, kernel_rules, lane_rules, batch_rules;

}  // namespace sickle::check
