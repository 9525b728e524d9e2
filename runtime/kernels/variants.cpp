#include "runtime/kernels/variants.hpp"

#include <charconv>
#include <cstdlib>
#include <sstream>

#include "runtime/diagnostics/error.hpp"
#include "runtime/kernels/background.hpp"
#include "runtime/kernels/disk_cache.hpp"
#include "runtime/kernels/external_functions.hpp"
#include "runtime/kernels/lowering.hpp"
#include "runtime/kernels/module_builder.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/shutdown.hpp"

namespace sycl::detail {
namespace {

/// In work-items. Since one may be long, a launch counts for no less than a share of this.
constexpr std::uint64_t worthwhile_on_gpu = 1 << 20, worthwhile_on_cpu = 1 << 24;
constexpr std::uint64_t most_launches_on_gpu = 8, most_launches_on_cpu = 256;
/// sycl-lower's terms for a kernel that can have no variant.
constexpr std::string_view refusal = "0";

bool is_eager() {
  static const bool eager = [] {
    const char* const setting = std::getenv("SYCL_SPECIALIZE");
    if (setting == nullptr || *setting == '\0' || strcasecmp(setting, "background") == 0) return false;
    if (strcasecmp(setting, "eager") == 0) return true;
    fail(errc::invalid, "SYCL_SPECIALIZE=\"{}\": the choices are background and eager", setting);
  }();
  return eager;
}

std::uint64_t worthwhile_for(const launch_limits& limits) {
  if (is_eager()) return 0;
  return limits.is_cpu ? worthwhile_on_cpu : worthwhile_on_gpu;
}

std::string list_key(const executor& device, const sickle_code_target& target, const kernel_record& record) {
  return cache_key(device, identity_of(*record.image), target.format,
                   text("variants of {} {}", description_of(record).symbol, lowering_recipe(target)));
}

}  // namespace

std::uint64_t least_specialized_work(const launch_limits& limits) {
  if (is_eager()) return 0;
  // A CPU's driver does its own vectorizing, and constants hinder that as often as they help.
  return limits.is_cpu && !limits.runs_in_chunks ? UINT64_MAX : 2048;
}

kernel_variants::kernel_variants(executor& device, const loaded_kernel& generic, const sickle_code_target& target,
                                 const kernel_record& record)
    : device_(device),
      generic_(generic),
      target_(target),
      symbol_(description_of(record).symbol),
      key_(list_key(device, target, record)),
      policy_(worthwhile_for(generic.limits)) {}

bool kernel_variants::are_stored(const executor& device, const sickle_code_target& target,
                                 const kernel_record& record) {
  return read_cached_code(list_key(device, target, record)).has_value();
}

void kernel_variants::read_list() {
  std::call_once(has_read_list_, [&] {
    const std::scoped_lock lock{mutex_};
    std::istringstream list{read_cached_code(key_).value_or(cached_code{}).bytes};
    for (std::string terms; std::getline(list, terms);) add(terms, nullptr);
  });
}

void kernel_variants::load_all() {
  read_list();
  for (variant& each : known()) load_stored(each);
}

std::uint64_t kernel_variants::merging_for(const launch_geometry& geometry, launch_kind kind) const {
  if (is_eager()) return merging_word(geometry, kind, 0);
  return generic_.limits.is_cpu ? 0 : merging_word(geometry, kind, generic_.limits.compute_units);
}

void kernel_variants::specialize(launch_action& action, const launch_view& launch, std::uint64_t work,
                                 const sickle_image& image) {
  read_list();
  if (choose(action, launch) || !takes_orders_.load(std::memory_order_relaxed)) return;

  std::unique_lock lock{mutex_};
  if (was_used_.exchange(false, std::memory_order_relaxed)) policy_.note_use();
  const launch_limits& limits = generic_.limits;
  const std::uint64_t share = worthwhile_for(limits) / (limits.is_cpu ? most_launches_on_cpu : most_launches_on_gpu);
  std::optional<launch_facts> facts = policy_.observe(launch, std::max(work, share));
  if (policy_.is_finished()) takes_orders_ = false;
  if (!facts) return;
  // The image's library may be unloaded before the job runs.
  if (!portable_ir_) portable_ir_ = device_.kernels().keep_portable_ir(image);
  lock.unlock();

  if (is_eager()) {
    build(*std::move(facts), *portable_ir_);
    choose(action, launch);
    return;
  }
  try {
    run_in_background([this, facts = *std::move(facts)] { build(facts, *portable_ir_); });
  } catch (const std::system_error&) {
    takes_orders_ = false;  // No thread can be had.
  }
}

bool kernel_variants::choose(launch_action& action, const launch_view& launch) {
  for (variant& candidate : known()) {
    if (!candidate.guard.hold_for(launch) || candidate.is_lost.load(std::memory_order_relaxed)) continue;
    const loaded_kernel* code = candidate.code.load(std::memory_order_acquire);
    if (code == nullptr) code = load_stored(candidate);
    const auto [width, height, depth] = action.geometry.local_size;
    if (code == nullptr || std::uint64_t{width} * height * depth > code->limits.max_group_size ||
        action.local_memory_size + code->static_local_memory_size > device_.info().local_memory_size)
      continue;
    action.kernel = code;
    std::uint64_t& groups = action.geometry.group_count[0];
    groups = (groups + candidate.merged_groups - 1) / candidate.merged_groups;
    was_used_.store(true, std::memory_order_relaxed);
    return true;
  }
  return false;
}

const loaded_kernel* kernel_variants::load_stored(variant& wanted) {
  const std::scoped_lock lock{mutex_};
  if (wanted.code == nullptr && !wanted.is_lost) {
    wanted.code = describe(load_from_cache(device_, key_ + wanted.terms));
    wanted.is_lost = wanted.code == nullptr;
    if (wanted.is_lost) store();
  }
  return wanted.code;
}

const loaded_kernel* kernel_variants::describe(sickle_module module) const {
  return device_.kernels().stand_in_for(generic_, module, symbol_);
}

void kernel_variants::build(launch_facts facts, const std::string& portable_ir) noexcept try {
  const auto is_covered = [&] {
    return std::ranges::any_of(known(),
                               [&](const variant& each) { return !each.is_lost && each.guard.follow_from(facts); });
  };
  if (is_covered() || known().size() == most_variants) return;
  if (known().size() >= most_exact_variants)
    for (const variant& earlier : known()) facts.include(earlier.guard);

  const std::string output = lower(portable_ir, target_, {"--kernel=" + symbol_, "--facts=" + facts.to_text()});
  const std::string terms = output.substr(0, output.find('\n'));
  const loaded_kernel* code = nullptr;
  // Launches that differ only in what the kernel ignores may have been ordered twice.
  if (is_covered()) return;
  unless_exiting([&] {
    if (terms != refusal) {
      code = describe(load_into_cache(device_, key_ + terms, target_.format, output.substr(terms.size() + 1)));
      if (code == nullptr) fail(errc::build, "its module does not hold it");
      // For an exit from another thread than the main one. This may have been the first use of the driver's compiler.
      static std::once_flag has_compiled;
      std::call_once(has_compiled, drain_before_drivers_exit);
    }
    const std::scoped_lock lock{mutex_};
    add(terms, code);
    store();
  });
} catch (const std::exception& error) {
  takes_orders_ = false;
  log_warning(text("{} is not specialized, and runs as it is: {}", generic_.name, error.what()));
}

void kernel_variants::add(const std::string& terms, const loaded_kernel* code) {
  const std::size_t count = count_.load(std::memory_order_relaxed);
  if (count == most_variants ||
      std::ranges::any_of(known(), [&](const variant& each) { return each.terms == terms && !each.is_lost; }))
    return;
  variant& added = variants_[count];
  added.terms = terms;
  std::from_chars(terms.data(), terms.data() + terms.size(), added.merged_groups);
  const std::optional<launch_facts> guard = launch_facts::from_text(terms.substr(terms.find(' ') + 1));
  added.is_lost = !guard;
  added.guard = guard.value_or(launch_facts{});
  added.code = code;
  count_.store(count + 1, std::memory_order_release);
  if (terms == refusal || count + 1 == most_variants) takes_orders_ = false;
}

void kernel_variants::store() {
  std::string list;
  for (const variant& each : known())
    if (!each.is_lost || each.terms == refusal) list += each.terms + "\n";
  write_cached_code(key_, target_.format, list);
}

}  // namespace sycl::detail
