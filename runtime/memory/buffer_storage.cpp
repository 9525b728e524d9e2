#include "runtime/memory/buffer_storage.hpp"

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observation.hpp"
#include "runtime/memory/copy_plan.hpp"
#include "runtime/memory/resident_buffers.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/fork.hpp"
#include "runtime/scheduler/perform.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl::detail {
namespace {

bool has_failed(const command_ref& producer) { return loss_of(*producer) != nullptr; }

}  // namespace

buffer_storage::buffer_storage(std::size_t size, std::size_t alignment, host_data origin,
                               std::unique_ptr<host_allocator> allocator)
    : size_(size),
      alignment_{std::max(alignment, buffer_alignment)},
      origin_(std::move(origin)),
      allocator_(std::move(allocator)),
      tracker_(size, origin_.address != nullptr),
      origin_in_place_(origin_.usable_in_place && origin_.address != nullptr) {
  const observed_call call{call_kind::make_buffer, this, size};
}

buffer_storage::~buffer_storage() {
  for (const device_block& block : blocks_) {
    block.device->memory().deallocate(SICKLE_MEMORY_DEVICE, block.address, size_);
    --block.device->memory().deferred_blocks;
  }
  if (host_ == nullptr || host_ == origin_.address) return;
  if (allocator_) {
    allocator_->deallocate(host_);
  } else {
    ::operator delete(host_, alignment_);
  }
}

command_list<command_ref> buffer_storage::close() {
  is_owed_ = false;
  if (is_resident_) {
    const std::scoped_lock lock{allocation_mutex_};
    for (const device_block& block : blocks_) ++block.device->memory().deferred_blocks;
    resident_buffers::get().remove(*this);
  }
  return users();
}

void buffer_storage::use_origin_in_place(bool allowed) {
  const std::scoped_lock lock{mutex_};
  origin_in_place_ = allowed && origin_.usable_in_place && origin_.address != nullptr;
}

char* buffer_storage::allocate_on_host() {
  if (host_ != nullptr) return host_;
  void* address = nullptr;
  if (origin_in_place_) {
    address = const_cast<void*>(origin_.address);
  } else if (allocator_) {
    address = allocator_->allocate();
  } else if (size_ <= PTRDIFF_MAX) {
    address = ::operator new(size_, alignment_, std::nothrow);
  }
  if (address == nullptr) fail(errc::memory_allocation, "cannot allocate {} bytes of host memory for a buffer", size_);
  return host_ = static_cast<char*>(address);
}

const buffer_storage::device_block* buffer_storage::block_in(memory_id memory) const {
  const auto found =
      std::ranges::find_if(blocks_, [&](const device_block& block) { return block.device->buffer_memory() == memory; });
  return found == blocks_.end() ? nullptr : &*found;
}

const buffer_storage::device_block* buffer_storage::block_on(const device_state& device) const {
  const auto found = std::ranges::find_if(
      blocks_, [&](const device_block& block) { return &block.device->device().root() == &device.root(); });
  return found == blocks_.end() ? nullptr : &*found;
}

char* buffer_storage::host_address() {
  if (char* const known = host_.load(std::memory_order_acquire)) return known;
  return [this]() __attribute__((noinline)) -> char* {
    const std::scoped_lock lock{mutex_};
    return size_ == 0 ? nullptr : allocate_on_host();
  }();
}

/// Either this sees that evict has cleared first_device_, or evict sees the pin.
[[gnu::noinline]] char* buffer_storage::pin_on(executor& device) {
  ++pins_;
  was_used_.store(true, std::memory_order_relaxed);
  if (first_device_ == &device) return first_address_;
  try {
    return size_ == 0 ? nullptr : device_address(device);
  } catch (...) {
    unpin();
    throw;
  }
}

char* buffer_storage::device_address(executor& device) {
  const std::scoped_lock allocation_lock{allocation_mutex_};
  if (block_in(device.buffer_memory()) == nullptr) {
    if (!std::exchange(is_resident_, true)) resident_buffers::get().add(*this);
    allocator_thread_ = std::this_thread::get_id();
    const auto forget_thread = [](buffer_storage* self) { self->allocator_thread_ = std::thread::id{}; };
    const std::unique_ptr<buffer_storage, decltype(forget_thread)> allocating{this};
    char* const allocated = static_cast<char*>(device.memory().allocate_or_throw(size_));
    const std::scoped_lock lock{mutex_};
    blocks_.push_back({&device, allocated});
  }
  char* const address = block_in(device.buffer_memory())->address;
  if (first_device_ == nullptr) {
    first_address_ = address;
    first_device_ = &device;
  }
  return address;
}

/// Null if the two memories are one.
command_ref buffer_storage::make_transfer(std::size_t begin, std::size_t end, memory_id from, memory_id to,
                                          const queue_ref& queue) {
  const device_block* const source_block = block_in(from);
  const device_block* const target_block = block_in(to);
  const char* const source = source_block != nullptr     ? source_block->address
                             : from == memory_id::origin ? static_cast<const char*>(origin_.address)
                                                         : allocate_on_host();
  char* const target = target_block != nullptr ? target_block->address : allocate_on_host();
  if (source_block == nullptr && target_block == nullptr && source == target) return {};

  const device_block* const block = source_block != nullptr ? source_block : target_block;
  const auto kind = [](const device_block* side) {
    return side != nullptr ? SICKLE_MEMORY_DEVICE : SICKLE_MEMORY_PAGEABLE;
  };
  command_ref transfer = command::make(block != nullptr ? block->device : nullptr, queue);
  set_copy(*transfer,
           contiguous_copy(target + begin, kind(target_block), source + begin, kind(source_block), end - begin));
  if (active_observer != nullptr) [[unlikely]]
    observe_transfer(*transfer, this, begin, end);
  return transfer;
}

[[gnu::noinline]] void buffer_storage::forget_failed_transfers(const buffer_access& access) {
  tracker_.forget_failed_transfers(access, has_failed);
}

void buffer_storage::prepare(const buffer_access& access, const queue_ref& queue, command& user,
                             command_list<command_ref>& transfers) {
  if (is_raised(alert::failure)) [[unlikely]]
    forget_failed_transfers(access);
  const auto transfer = [&](std::size_t begin, std::size_t end, memory_id from, memory_id to,
                            const command_ref& after) {
    command_ref copy = make_transfer(begin, end, from, to, queue);
    if (!copy) return after;
    access_tracker<command_ref>::add(copy->predecessors, after);
    if (after) copy->read_from(*after);
    return transfers.emplace_back(std::move(copy));
  };
  tracker_.prepare(access, user.predecessors, transfer, [&](const command_ref& source) { user.read_from(*source); });
}

void buffer_storage::commit(const buffer_access& access, const command_ref& user) {
  if (access.writes) was_written_.store(true, std::memory_order_relaxed);
  tracker_.commit(access, user, user->predecessors);
}

command_ref buffer_storage::acquire_on_host(const buffer_access& access) {
  refuse_if_forked();
  const observed_call call{call_kind::access_buffer, this};
  if (active_observer != nullptr) [[unlikely]]
    observe_host_access(this, access);
  host_address();
  command_ref holder = command::make(nullptr);
  command_list<command_ref> transfers;
  access_tracker<command_ref>::snapshot earlier;
  {
    const std::scoped_lock lock{mutex_};
    prepare(access, {}, *holder, transfers);
    if (access.writes && (holder->source_count != 0 || holder->trouble)) earlier = tracker_.save(access);
    commit(access, holder);
  }
  for (const command_ref& transfer : transfers) run_here(*transfer);
  wait_for_predecessors(*holder);
  if (!holder->trouble || !holder->trouble->loss) return holder;

  if (access.writes) {
    const std::scoped_lock lock{mutex_};
    tracker_.undo(access, holder, std::move(earlier));
  }
  finish(*holder);
  std::rethrow_exception(holder->trouble->loss);
}

command_list<command_ref> buffer_storage::users() {
  const std::scoped_lock lock{mutex_};
  return tracker_.users();
}

queue_ref buffer_storage::last_queue() {
  const std::scoped_lock lock{mutex_};
  for (const command_ref& writer : tracker_.writers())
    if (writer->queue) return writer->queue;
  return {};
}

void buffer_storage::fetch_if_owed(command_list<command_ref>& transfers) {
  const std::scoped_lock lock{mutex_};
  if (is_owed_ && was_written())
    prepare({0, size_, memory_id::host, false, false}, {}, *command::make(nullptr), transfers);
}

bool buffer_storage::is_on(const device_state& device) {
  const std::scoped_lock lock{mutex_};
  return block_on(device) != nullptr;
}

std::unique_lock<std::mutex> buffer_storage::claim_if_idle() {
  if (pins_ != 0 || !users().empty()) return {};
  return std::unique_lock{allocation_mutex_, std::try_to_lock};
}

/// Returns whether all went well.
bool buffer_storage::fetch_all_from(memory_id memory) {
  command_list<command_ref> transfers;
  bool has_host_memory = true;
  try {
    const std::scoped_lock lock{mutex_};
    forget_failed_transfers({0, size_, memory, false, false});
    if (tracker_.users().empty())
      for (const buffer_access& read : tracker_.reads_to_vacate(memory, has_failed))
        prepare(read, {}, *command::make(nullptr), transfers);
  } catch (...) {  // The program's allocator may throw anything.
    has_host_memory = false;
  }
  for (const command_ref& transfer : transfers) run_here(*transfer);
  return has_host_memory && std::ranges::none_of(transfers, has_failed);
}

bool buffer_storage::evict(const device_state& device) {
  const executor* const first = first_device_.exchange(nullptr);
  const device_block* const found = block_on(device);
  if (pins_ != 0 || found == nullptr) {
    first_device_ = first;
    return false;
  }
  const device_block block = *found;
  const memory_id memory = block.device->buffer_memory();
  has_resisted_eviction_ = !fetch_all_from(memory);
  memory_pool& pool = block.device->memory();
  {
    const std::scoped_lock lock{mutex_};
    if (!tracker_.users().empty()) return false;  // The host has begun to use it.
    forget_failed_transfers({0, size_, memory, false, false});
    if (!tracker_.reads_to_vacate(memory, has_failed).empty()) return false;
    tracker_.vacate(memory);
    ++pool.deferred_blocks;
    blocks_.erase(blocks_.begin() + (found - blocks_.data()));
  }
  pool.deallocate(SICKLE_MEMORY_DEVICE, block.address, size_);
  --pool.deferred_blocks;
  return true;
}

}  // namespace sycl::detail
