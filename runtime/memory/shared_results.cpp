#include "runtime/memory/shared_results.hpp"

#include <cstring>
#include <span>

#include <sycl/handler.hpp>
#include <sycl/reduction.hpp>

#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t max_result_size = 256;

}  // namespace

void note_reduction_variable(const void* address) { shared_results::get().note_reduction(address); }

shared_results& shared_results::get() {
  static constinit shared_results instance;
  return instance;
}

bool shared_results::wants(const executor& device, sickle_memory_kind kind, std::size_t size) const {
  return kind == SICKLE_MEMORY_SHARED && size <= max_result_size && device.placement() != nullptr &&
         count_ < entries_.size();
}

void shared_results::add(const executor& device, const void* page) {
  const std::scoped_lock lock{lock_};
  if (count_ < entries_.size()) entries_[count_++] = {reinterpret_cast<std::uintptr_t>(page), &device};
}

void shared_results::remove(const void* address) {
  if (count_ == 0) return;
  const std::scoped_lock lock{lock_};
  entry* const found = find(reinterpret_cast<std::uintptr_t>(address));
  if (found == nullptr) return;
  place(*found, placement::migrating);  // The driver may hand the page out again.
  *found = entries_[--count_];
  update_watching();
}

void shared_results::note_reduction(const void* address) {
  if (count_ == 0) return;
  const std::scoped_lock lock{lock_};
  entry* const found = find(reinterpret_cast<std::uintptr_t>(address));
  if (found == nullptr || found->where == placement::migrating) return;
  ++found->expected_uses;
  is_watching_.store(true, std::memory_order_relaxed);
}

void shared_results::examine(const launch_geometry& geometry, const closure& function) {
  const bool is_one_group = std::ranges::max(geometry.group_count) == 1;
  const std::scoped_lock lock{lock_};
  for (std::size_t offset = 0; offset + sizeof(void*) <= function.type().size; offset += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(function.data()) + offset, sizeof word);
    entry* const found = find(word);
    if (found == nullptr || found->where == placement::migrating) continue;
    if (found->expected_uses != 0) {
      --found->expected_uses;
      place(*found, placement::on_host);
    } else if (!is_one_group && found->where == placement::on_host) {
      place(*found, placement::migrating);
    }
  }
  update_watching();
}

shared_results::entry* shared_results::find(std::uintptr_t address) {
  const std::span live{entries_.data(), count_};
  const auto found = std::ranges::find(live, address & ~(page_size - 1), &entry::page);
  return found == live.end() ? nullptr : &*found;
}

/// This is only advice, so a failure changes no result.
void shared_results::place(entry& result, placement where) {
  const bool keeps = where == placement::on_host;
  if (keeps != (result.where == placement::on_host))
    result.device->placement()->keep_on_host(result.device->device().handle, reinterpret_cast<const void*>(result.page),
                                             page_size, keeps ? 1 : 0);
  result.where = where;
}

void shared_results::update_watching() {
  const auto needs_watching = [](const entry& each) {
    return each.where == placement::on_host || (each.where == placement::undecided && each.expected_uses != 0);
  };
  is_watching_.store(std::ranges::any_of(std::span{entries_.data(), count_}, needs_watching),
                     std::memory_order_relaxed);
}

}  // namespace sycl::detail
