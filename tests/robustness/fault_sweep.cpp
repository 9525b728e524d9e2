// Fails each plugin call and each host allocation of some random programs in turn, each time in a new process.
// usage: fault_sweep [PROGRAMS [STRIDE [FIRST_SEED]]]
//        fault_sweep --only SEED KIND POSITION FROM_START, for a debugger
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>

#include <atomic>
#include <iostream>
#include <set>
#include <thread>

#include <sycl/ext/sickle/device_report.hpp>
#include <sycl/sycl.hpp>

#include "child.hpp"
#include "runner.hpp"
#include "simulation.hpp"

extern "C" const char __executable_start, etext;

namespace {

enum class fault { refusal, no_device_memory, loss, one_allocation, exhaustion };
constexpr std::array fault_names{"a refused call", "a call with no memory", "a lost device", "one failed allocation",
                                 "a host with no memory left"};
constexpr int never_reached = 77;

std::atomic<std::int64_t> allocations_before_failure{-1};
std::atomic<bool> has_allocation_failed{false};
bool exhausts_memory = false;
std::mutex exhaustion_mutex;  ///< So that it does not go on to take what libsycl gives up.
rlimit usual_limit;

rlim_t mapped_bytes() {
  std::array<char, 32> pages{};
  const int statm = open("/proc/self/statm", O_RDONLY);
  if (read(statm, pages.data(), pages.size() - 1) <= 0) std::abort();
  close(statm);
  return std::strtoul(pages.data(), nullptr, 10) * getpagesize();
}

/// Really so: no more address space, and nothing left in the heap. What it takes stays taken.
void exhaust_memory() {
  const std::scoped_lock lock{exhaustion_mutex};
  getrlimit(RLIMIT_AS, &usual_limit);
  // Until no other thread has mapped more meanwhile: a process that starts over its limit gains nothing by unmapping.
  // A mapping that the old limit let through may be counted late, but not after malloc has tried one of its own.
  for (rlimit reached{0, usual_limit.rlim_max}; mapped_bytes() > reached.rlim_cur;) {
    reached.rlim_cur = mapped_bytes();
    setrlimit(RLIMIT_AS, &reached);
    static void* volatile taken;
    for (std::size_t size = 1 << 26; size >= 16; size /= 2) do
        taken = std::malloc(size);
      while (taken != nullptr);
  }
}

bool is_in_libsycl(const void* code) {
  Dl_info library{};
  return dladdr(code, &library) != 0 && std::strstr(library.dli_fname, "libsycl.so") != nullptr;
}

/// The test's own allocations are not counted, nor, where only libsycl could make room again, other libraries'.
bool is_due(const void* caller) {
  if (allocations_before_failure < 0 || (caller >= &__executable_start && caller < &etext)) return false;
  return (!exhausts_memory || is_in_libsycl(caller)) && allocations_before_failure-- == 0;
}

void* allocate(std::size_t size, std::size_t alignment, const void* caller) {
  if (is_due(caller)) {
    if (exhausts_memory) exhaust_memory();
    has_allocation_failed = true;
    return nullptr;
  }
  void* block = nullptr;
  while (posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), size) != 0) {
    const std::scoped_lock lock{exhaustion_mutex};
    if (!exhausts_memory || is_in_libsycl(caller)) return nullptr;
    // The test itself must go on, and gets just enough.
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur += getpagesize();
    setrlimit(RLIMIT_AS, &limit);
  }
  return block;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc{}; }

void arm(fault kind, std::uint64_t position) {
  if (kind <= fault::loss) return simulation::fail_call(position, static_cast<simulation::fault>(kind));
  exhausts_memory = kind == fault::exhaustion;
  allocations_before_failure = position;
}

/// Returns what failed, or null.
const char* disarm() {
  allocations_before_failure = -1;
  if (!has_allocation_failed) return simulation::stop_failing();
  if (exhausts_memory) setrlimit(RLIMIT_AS, &usual_limit);
  return "operator new";
}

void require(bool holds, const std::string& rule) {
  if (holds) return;
  std::cout << "broken: " << rule << '\n';
  std::_Exit(1);
}

std::optional<unsigned> simulated_number(const sycl::queue& queue) {
  const std::string label = sycl::ext::sickle::device_label(queue.get_device());
  return label.starts_with("simulated") ? std::optional<unsigned>{label.back() - '0'} : std::nullopt;
}

/// In truth, or as libsycl must assume after a failed wait.
bool is_lost(const sycl::queue& queue) {
  if (const auto number = simulated_number(queue); number && simulation::is_lost(*number)) return true;
  try {
    sycl::queue{queue}.submit([](sycl::handler&) {});
    return false;
  } catch (const sycl::exception& error) {
    require(std::string_view{error.what()}.find("is lost") != std::string_view::npos, error.what());
    return true;
  }
}

/// Data that the failing program never touches: on a device alone, or on the host too.
class bystander {
 public:
  bystander(sycl::queue& queue, bool is_on_host_too) : queue_(queue), is_on_host_too_(is_on_host_too) {
    queue.fill(sycl::accessor{buffer_, sycl::write_only, sycl::no_init}, value).wait();
    if (is_on_host_too) buffer_.get_host_access(sycl::read_only);
  }

  void check() {
    try {
      require(std::ranges::count(buffer_.get_host_access(sycl::read_only), value) == length, "a bystander is intact");
    } catch (const sycl::exception& error) {
      require(!is_on_host_too_ && is_lost(queue_), std::string{"a bystander is not lost: "} + error.what());
    }
  }

 private:
  static constexpr int value = 1234, length = 16;
  sycl::queue queue_;
  bool is_on_host_too_;
  sycl::buffer<int> buffer_{length};
};

void check_errors(const model::error_log& log, fault kind) {
  const sycl::errc expected =
      kind == fault::refusal || kind == fault::loss ? sycl::errc::runtime : sycl::errc::memory_allocation;
  for (const sycl::exception& error : log.errors()) {
    const std::string_view message = error.what();
    const auto says = [&](std::string_view part) { return message.find(part) != std::string_view::npos; };
    if (kind == fault::exhaustion && says(std::strerror(EAGAIN))) continue;  // A plugin has no room for a thread.
    require(says("planned") || says("out of memory") || says("cannot allocate"),
            "the cause is named: " + std::string{message});
    const bool is_aftermath = says("is lost, with") || says("not written back");
    require(error.code() == (is_aftermath ? sycl::errc::runtime : expected), "the code fits: " + std::string{message});
  }
}

/// The devices that are not lost run another program with no error, and then hold no memory.
void check_survivors(const model::program& next) {
  model::bench survivors;
  require(survivors.log->count() == survivors.log->count(" los"), "only a lost device refuses a queue");
  std::erase_if(survivors.queues, is_lost);
  const std::size_t refusals = survivors.log->count();
  const std::string wrong = model::run(next, survivors);
  require(wrong.empty() && survivors.log->count() == refusals, "the next program runs well: " + wrong);

  simulation::limit_blocks(0);
  for (const sycl::queue& queue : survivors.queues) {
    const std::optional<unsigned> number = simulated_number(queue);
    if (!number) continue;
    require(sycl::malloc_device(1 << 20, queue) == nullptr, "a full device gives no memory");
    require(simulation::live_blocks(*number) == 0, "no memory is left on a device");
  }
}

struct trial {
  model::word seed;
  fault kind;
  std::uint64_t position;
  bool includes_start_up;
};

using function_name = std::array<char, 32>;

int attempt(const trial& plan, function_name& failed_function) {
  model::program next =
      model::generate(plan.seed, {.max_threads = 1, .max_repeats = 40, .copies_pointers_to_buffers = false});
  std::weak_ptr<model::error_log> log;
  {
    if (plan.includes_start_up) arm(plan.kind, plan.position);
    model::bench place;
    log = place.log;
    std::vector<bystander> bystanders;
    if (plan.includes_start_up) {
      next.steps.resize(4);
    } else {
      for (std::size_t index = 0; index < place.queues.size(); index += 2)
        bystanders.emplace_back(place.queues[index], index % 4 == 0);
      arm(plan.kind, plan.position);
    }
    const std::string wrong = model::run(next, place);
    const char* const failed = disarm();
    require(wrong.empty(), wrong);
    if (failed == nullptr) return never_reached;
    std::snprintf(failed_function.data(), failed_function.size(), "%s", failed);

    for (bystander& each : bystanders) each.check();
    check_errors(*place.log, plan.kind);
    next.steps.resize(8);
  }
  check_survivors(next);
  for (restart_watchdog(); !log.expired();) std::this_thread::yield();  // Else a closure or a queue has leaked.
  return 0;
}

}  // namespace

// NOLINTBEGIN(misc-new-delete-overloads)
void* operator new(std::size_t size) { return or_throw(allocate(size, 1, __builtin_return_address(0))); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return allocate(size, 1, __builtin_return_address(0));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return or_throw(allocate(size, static_cast<std::size_t>(alignment), __builtin_return_address(0)));
}
void* operator new(std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return allocate(size, static_cast<std::size_t>(alignment), __builtin_return_address(0));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }
// NOLINTEND(misc-new-delete-overloads)

int main(int argc, char** argv) {
  if (function_name unused; argc == 6) {
    const auto number = [&](int index) { return static_cast<model::word>(std::stoul(argv[index])); };
    return attempt({number(2), static_cast<fault>(number(3)), number(4), number(5) != 0}, unused);
  }
  const model::word program_count = argc > 1 ? std::stoul(argv[1]) : 1;
  const std::uint64_t stride = argc > 2 ? std::stoul(argv[2]) : 1;
  const model::word first_seed = argc > 3 ? std::stoul(argv[3]) : 0;
  auto& failed_function = shared_with_children<function_name>();
  std::set<std::string> failed_functions;
  std::size_t trial_count = 0;

  const auto sweep = [&](trial plan) {
    for (;; plan.position += stride, ++trial_count) {
      const child_result result = run_in_child([&] { return attempt(plan, failed_function); });
      if (result.status == never_reached) return true;
      if (result.status != 0) {
        std::cout << "FAILED with " << fault_names[static_cast<int>(plan.kind)] << " (--only " << plan.seed << ' '
                  << static_cast<int>(plan.kind) << ' ' << plan.position << ' ' << plan.includes_start_up << "):\n"
                  << result.output;
        return false;
      }
      failed_functions.insert(failed_function.data());
    }
  };
  bool is_clean = true;
  for (std::size_t number = 0; number < fault_names.size(); ++number) {
    const auto kind = static_cast<fault>(number);
    // AddressSanitizer has taken its address space long before.
    if (kind == fault::exhaustion && __has_feature(address_sanitizer)) continue;
    if (first_seed == 0) is_clean &= sweep({0, kind, 0, true});
    for (model::word seed = first_seed; seed != first_seed + program_count; ++seed)
      is_clean &= sweep({seed, kind, seed % stride, false});
  }
  std::cout << trial_count << " faults were injected, in";
  for (const std::string& name : failed_functions) std::cout << ' ' << name;
  std::cout << '\n';
  return is_clean && trial_count != 0 ? 0 : 1;
}
