// What rules have to work with.
#include "rule.hpp"

#include <chrono>
#include <thread>

namespace sickle::check {

using namespace std::chrono_literals;

const char* name_of(sickle_memory_kind kind) {
  static constexpr const char* names[] = {"device memory", "host memory", "shared memory", "pageable memory"};
  return names[kind];
}

std::vector<sickle_memory_kind> trial::memory_kinds() const {
  std::vector<sickle_memory_kind> kinds{SICKLE_MEMORY_DEVICE};
  if (has(SICKLE_HAS_HOST_MEMORY)) kinds.push_back(SICKLE_MEMORY_HOST);
  if (has(SICKLE_HAS_SHARED_MEMORY)) kinds.push_back(SICKLE_MEMORY_SHARED);
  return kinds;
}

const trial::loaded_kernel& trial::load(const kernel_record& record) {
  if (const auto known = kernels_.find(&record); known != kernels_.end()) return known->second;
  static std::map<sickle_device, const sickle_code_target*> best_targets;
  const sickle_code_target*& target = best_targets[device];
  if (!target) target = usable_targets(info).front();
  const std::string& code = code_for(*target, record);
  sickle_module& holder = modules_by_code_[&code];
  if (!holder) holder = module(target->format, code.data(), code.size());
  loaded_kernel loaded{holder, nullptr, {}};
  loaded.handle = kernel(holder, symbol_of(record), &loaded.info);
  return kernels_[&record] = loaded;
}

kernels::delay trial::slow_store(uint32_t* cell, uint32_t value, uint64_t stretch) {
  static std::map<sickle_device, uint64_t> known_rounds;
  uint64_t& rounds = known_rounds[device];
  if (rounds == 0) {
    uint32_t* spare = zeroed();
    const auto is_slow = [&](uint64_t tried) {
      const auto start = std::chrono::steady_clock::now();
      submit(first, kernels::delay{spare, tried, 1});
      read(first, spare, 1);
      return std::chrono::steady_clock::now() - start > 15ms;
    };
    // One slow run may be the driver's compiler, or a busy machine.
    uint64_t tried = 1 << 12;
    for (int slow_runs = 0; slow_runs < 3;) {
      expect(tried < uint64_t{1} << 36, "a kernel of ", tried, " dependent steps took no time");
      if (is_slow(tried)) {
        ++slow_runs;
      } else {
        slow_runs = 0;
        tried *= 2;
      }
    }
    rounds = tried;
  }
  load<kernels::delay>();
  return {cell, rounds * stretch, value};
}

void trial::poll(sickle_mark mark) {
  while (!is_done(mark)) std::this_thread::sleep_for(100us);
}

void trial::expect_refusal(sickle_status status, const std::string& what) const {
  expect(status != SICKLE_OK && status != SICKLE_NOT_READY, what, " returned status ", status);
  const char* explanation = plugin.last_error();
  expect(explanation && *explanation, what, " failed, but last_error gave no text");
}

}  // namespace sickle::check
