// Reads the processor's identity and the process's limits.
#include "host/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace sickle::plugin {
namespace {

constexpr uint64_t unlimited = std::numeric_limits<uint64_t>::max();

/// The folders of this process's control group and of its ancestors, in both versions' hierarchies.
std::vector<std::string> control_groups(const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream list("/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(list, id, ':') && std::getline(list, controllers, ':') && std::getline(list, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::string root = "/sys/fs/cgroup/" + (controllers.empty() ? "" : controller);
    for (; path.starts_with('/'); path.erase(path.rfind('/'))) folders.push_back(root + path);
    folders.push_back(root);
  }
  return folders;
}

/// Both "max" and -1 mean no limit; the first does not parse, and the second is not positive.
uint64_t core_quota() {
  uint64_t cores = unlimited;
  for (const std::string& folder : control_groups("cpu")) {
    int64_t quota = 0, period = 0;
    if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
      std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
      std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) cores = std::min<uint64_t>(cores, (quota + period - 1) / period);
  }
  return cores;
}

uint64_t memory_quota() {
  uint64_t size = unlimited;
  for (const std::string& folder : control_groups("memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      if (uint64_t limit = 0; std::ifstream(folder + file) >> limit) size = std::min(size, limit);
    }
  }
  return size;
}

void count_cores(machine& found) {
  std::vector<cpu_set_t> mask(8);  // Linux takes up to 8192 CPUs.
  const std::size_t mask_size = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(getpid(), mask_size, mask.data()) != 0) return;
  const uint32_t allowed = CPU_COUNT_S(mask_size, mask.data());
  for (uint32_t cpu = 0, rank = 0; rank < allowed; ++cpu) {
    found.core_rank.push_back(rank);
    if (CPU_ISSET_S(cpu, mask_size, mask.data())) ++rank;
  }
  found.cores = std::min<uint64_t>(allowed, core_quota());
}

/// From the first processor's entry.
void identify_processor(machine& found) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string value = line.substr(colon + 2);
    if (line.starts_with("vendor_id")) found.vendor = value;
    if (line.starts_with("model name")) found.processor = value.substr(0, value.find_last_not_of(' ') + 1);
    if (line.starts_with("cpu MHz")) found.clock_mhz = std::strtoul(value.c_str(), nullptr, 10);
  }
  if (found.vendor == "GenuineIntel") found.vendor = "Intel", found.vendor_id = 0x8086;
  if (found.vendor == "AuthenticAMD") found.vendor = "AMD", found.vendor_id = 0x1022;
}

int isa_level() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 4;
  if (__builtin_cpu_supports("x86-64-v3")) return 3;
  return __builtin_cpu_supports("x86-64-v2") ? 2 : 1;
}

machine inspect() {
  machine found{.processor = "x86-64 processor", .vendor = "unknown", .isa_level = isa_level(), .core_rank = {}};
  identify_processor(found);
  count_cores(found);
  found.memory_size = std::min(uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), memory_quota());
  return found;
}

}  // namespace

uint64_t available_memory() {
  uint64_t kibibytes = 0, pages = 0, resident_pages = 0;
  std::ifstream system("/proc/meminfo");
  for (std::string word; system >> word && word != "MemAvailable:";) {
  }
  system >> kibibytes;
  // A control group's limit does not show there.
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  const uint64_t limit = this_machine().memory_size;
  return std::min(kibibytes << 10, limit - std::min(limit, resident_pages * sysconf(_SC_PAGESIZE)));
}

const machine& this_machine() {
  static const machine& found = *new machine(inspect());
  return found;
}

}  // namespace sickle::plugin
