#include "runtime/memory/copy_stager.hpp"

#include <condition_variable>
#include <cstring>
#include <optional>

#include "runtime/memory/copy_plan.hpp"
#include "runtime/scheduler/executor.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace sycl::detail {
namespace {

/// Smaller chunks cost more calls than the driver can take; larger ones leave the core's cache.
constexpr std::size_t chunk_size = 1 << 20;
constexpr std::size_t min_copy_size = 8 << 20;
/// Pinning all the chunks takes as long as staging saves on about this much.
constexpr std::size_t bytes_before_pinning = 128 << 20;

}  // namespace

/// Threads take chunks of the region as they come. One that starts after the end finds none, and touches nothing else.
class copy_stager::transfer {
 public:
  transfer(copy_stager& owner, sickle_lane native, const sickle_copy& region)
      : owner_(owner), backend_(owner.device_.backend()), native_(native), region_(region) {}

  void help() {
    {
      const std::scoped_lock lock{mutex_};
      if (next_offset_ >= region_.extent[0]) return;
      ++helper_count_;
    }
    if (stage taken; owner_.take(taken)) work(taken);
    const std::scoped_lock lock{mutex_};
    if (--helper_count_ == 0) helpers_left_.notify_one();
  }

  void lead(const stage& taken) {
    work(taken);
    std::unique_lock lock{mutex_};
    helpers_left_.wait(lock, [this] { return helper_count_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct piece {
    std::size_t offset;
    std::size_t size;
  };

  std::optional<piece> next_piece() {
    const std::size_t offset = next_offset_.fetch_add(chunk_size);
    if (offset >= region_.extent[0]) return std::nullopt;
    return piece{offset, std::min<std::size_t>(chunk_size, region_.extent[0] - offset)};
  }

  void work(const stage& taken) {
    const bool uploads = region_.destination_kind == SICKLE_MEMORY_DEVICE;
    std::array<std::optional<piece>, 2> in_flight;
    try {
      int side = 0;
      do {
        std::byte* const chunk = taken.chunks + side * chunk_size;
        if (const std::optional<piece> landed = in_flight[side]) {
          backend_.check(backend_->mark_wait(taken.marks[side]), "copy");
          if (!uploads) std::memcpy(destination(*landed), chunk, landed->size);
        }
        in_flight[side] = next_piece();
        if (const std::optional<piece> next = in_flight[side]) {
          if (uploads) std::memcpy(chunk, source(*next), next->size);
          queue(uploads
                    ? contiguous_copy(destination(*next), SICKLE_MEMORY_DEVICE, chunk, SICKLE_MEMORY_HOST, next->size)
                    : contiguous_copy(chunk, SICKLE_MEMORY_HOST, source(*next), SICKLE_MEMORY_DEVICE, next->size),
                taken.marks[side]);
        }
        side = 1 - side;
      } while (in_flight[0] || in_flight[1]);
    } catch (...) {
      next_offset_ = region_.extent[0];
      backend_->lane_finish(native_);  // The chunks must be idle before another copy has them.
      const std::scoped_lock lock{mutex_};
      failure_ = std::current_exception();
    }
    owner_.give_back(taken);
  }

  void* destination(const piece& part) const { return static_cast<std::byte*>(region_.destination) + part.offset; }
  const void* source(const piece& part) const { return static_cast<const std::byte*>(region_.source) + part.offset; }

  void queue(const copy_action& copy, sickle_mark mark) {
    const std::scoped_lock lock{lane_lock_};
    backend_.check(backend_->copy(native_, &copy.regions.front(), mark), "copy");
  }

  copy_stager& owner_;
  const plugin& backend_;
  const sickle_lane native_;
  const sickle_copy region_;
  std::atomic<std::size_t> next_offset_{0};
  spin_lock lane_lock_;

  std::mutex mutex_;  ///< Guards all below.
  std::condition_variable helpers_left_;
  std::size_t helper_count_ = 0;
  std::exception_ptr failure_;
};

bool copy_stager::try_copy(sickle_lane native, const sickle_copy& region) {
  const std::size_t size = region.extent[0];
  if (size < min_copy_size || !can_stage(device_, region)) return false;
  if (bytes_seen_.fetch_add(size) + size < bytes_before_pinning) return false;

  const auto shared = std::make_shared<transfer>(*this, native, region);
  stage taken;
  if (!take(taken)) return false;
  const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t wanted = std::min({std::max<std::size_t>(cores * 3 / 4, 2), max_threads, size / chunk_size});
  // Every thread has two chunks in flight.
  const std::size_t depth = device_.info().lane_depth;
  const std::size_t threads = depth == 0 ? wanted : std::min(wanted, depth / 2);
  try {
    for (std::size_t helper = 1; helper < threads; ++helper) worker_pool::get().post([shared] { shared->help(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the threads that it has will do.
  }
  shared->lead(taken);
  return true;
}

bool copy_stager::take(stage& taken) {
  std::unique_lock lock{mutex_};
  if (!idle_stages_.empty()) {
    taken = idle_stages_.back();
    idle_stages_.pop_back();
    return true;
  }
  if (stage_count_ == max_threads) return false;
  ++stage_count_;
  lock.unlock();
  if (make(taken)) return true;
  lock.lock();
  --stage_count_;
  return false;
}

void copy_stager::give_back(const stage& taken) {
  const std::scoped_lock lock{mutex_};
  idle_stages_.push_back(taken);
}

bool copy_stager::make(stage& made) {
  const plugin& backend = device_.backend();
  const sickle_device handle = device_.device().handle;
  std::size_t mark_count = 0;
  while (mark_count < made.marks.size() &&
         backend->mark_create(device_.context(), handle, 0, &made.marks[mark_count]) == SICKLE_OK)
    ++mark_count;
  void* chunks = nullptr;
  if (mark_count == made.marks.size() &&
      backend->allocate(device_.context(), handle, SICKLE_MEMORY_HOST, 2 * chunk_size, memory_pool::alignment,
                        &chunks) == SICKLE_OK) {
    made.chunks = static_cast<std::byte*>(chunks);
    return true;
  }
  while (mark_count != 0) backend->mark_destroy(made.marks[--mark_count]);
  return false;
}

}  // namespace sycl::detail
