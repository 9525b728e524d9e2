// Reads the machine's topology from sysfs.
#include "host/affinity.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "common/error.hpp"
#include "host/device.hpp"
#include "host/machine.hpp"

namespace sickle::plugin {
namespace {

thread_local const cpu_mask* unconfined = nullptr;

std::string word_in(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// Text that is the same for the CPUs of one domain. Empty if the CPU is in none.
std::string domain_of(uint32_t cpu, uint32_t level) {
  const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(cpu) + (level != 0 ? "/cache" : "");
  std::error_code absent;
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (level == 0 && entry.filename().string().starts_with("node")) return entry.filename();
    if (level != 0 && word_in(entry / "level") == std::to_string(level) && word_in(entry / "type") != "Instruction")
      return word_in(entry / "shared_cpu_list");
  }
  return {};
}

struct division {
  std::vector<sickle_device> parts;
  std::vector<uint32_t> compute_units;
};

division divided(const sickle_device_t& parent, uint32_t level) {
  cpu_mask allowed{};
  if (parent.cpus) {
    allowed = *parent.cpus;
  } else if (sched_getaffinity(getpid(), sizeof allowed, allowed.data()) != 0) {
    return {};
  }
  std::vector<std::pair<std::string, cpu_mask>> domains;
  for (uint32_t cpu = 0; cpu < 8 * sizeof allowed; ++cpu) {
    if (!CPU_ISSET_S(cpu, sizeof allowed, allowed.data())) continue;
    const std::string name = domain_of(cpu, level);
    if (name.empty()) return {};
    auto domain = std::ranges::find_if(domains, [&](const auto& known) { return known.first == name; });
    if (domain == domains.end()) domain = domains.emplace(domain, name, cpu_mask{});
    CPU_SET_S(cpu, sizeof allowed, domain->second.data());
  }
  division made;
  for (const auto& [name, cpus] : domains) {
    const uint32_t units = std::min<uint32_t>(CPU_COUNT_S(sizeof cpus, cpus.data()), this_machine().cores);
    made.parts.push_back(new sickle_device_t{units, new cpu_mask(cpus)});
    made.compute_units.push_back(units);
  }
  return made;
}

void divide(sickle_device parent, uint32_t level, const sickle_device** parts, const uint32_t** compute_units,
            uint32_t* count) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::pair<sickle_device, uint32_t>, division>;
  const std::lock_guard lock(mutex);
  auto found = known.find({parent, level});
  if (found == known.end()) found = known.emplace(std::pair{parent, level}, divided(*parent, level)).first;
  *parts = found->second.parts.data();
  *compute_units = found->second.compute_units.data();
  *count = found->second.parts.size();
}

}  // namespace

// If the process has lost those CPUs since, the command runs where it is.
confinement::confinement(const cpu_mask& cpus)
    : before_{},
      has_moved_(sched_getaffinity(0, sizeof before_, before_.data()) == 0 &&
                 sched_setaffinity(0, sizeof cpus, cpus.data()) == 0) {
  if (has_moved_) unconfined = &before_;
}

confinement::~confinement() {
  if (has_moved_) sched_setaffinity(0, sizeof before_, before_.data());
  unconfined = nullptr;
}

void confinement::exempt(pthread_t started) {
  if (unconfined) pthread_setaffinity_np(started, sizeof *unconfined, unconfined->data());
}

const sickle_affinity_extension affinity_table{sizeof(sickle_affinity_extension), guarded<divide>};

}  // namespace sickle::plugin
