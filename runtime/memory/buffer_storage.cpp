#include "runtime/memory/buffer_storage.hpp"

#include <unordered_set>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observation.hpp"
#include "runtime/memory/copy_plan.hpp"
#include "runtime/scheduler/perform.hpp"
#include "runtime/scheduler/queue_state.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl::detail {
namespace {

/// The buffers that have memory on a device. Its lock comes before any buffer's.
struct resident_buffers {
  std::mutex mutex;
  std::unordered_set<buffer_storage*> all;

  static resident_buffers& get() {
    static auto* const instance = new resident_buffers;
    return *instance;
  }
};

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
  if (!blocks_.empty()) {
    resident_buffers& resident = resident_buffers::get();
    const std::scoped_lock lock{resident.mutex};
    resident.all.erase(this);
  }
  for (const device_block& block : blocks_) {
    block.device->memory().deallocate(SICKLE_MEMORY_DEVICE, block.address, size_);
    if (is_release_deferred_) --block.device->memory().deferred_blocks;
  }
  if (host_ == nullptr || host_ == origin_.address) return;
  if (allocator_) {
    allocator_->deallocate(host_);
  } else {
    ::operator delete(host_, alignment_);
  }
}

void buffer_storage::note_deferred_release() {
  is_release_deferred_ = true;
  for (const device_block& block : blocks_) ++block.device->memory().deferred_blocks;
}

void buffer_storage::use_origin_in_place(bool allowed) {
  const std::scoped_lock lock{mutex_};
  origin_in_place_ = allowed && origin_.usable_in_place && origin_.address != nullptr;
}

char* buffer_storage::host_address() {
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

char* buffer_storage::address_in(executor* device) {
  if (size_ == 0) return nullptr;
  if (device != nullptr && device->buffer_memory() != memory_id::host)
    return first_device_.load(std::memory_order_acquire) == device ? first_address_ : device_address(*device);
  if (char* const known = host_.load(std::memory_order_acquire)) return known;
  const std::scoped_lock lock{mutex_};
  return host_address();
}

char* buffer_storage::device_address(executor& device) {
  const std::scoped_lock allocation_lock{allocation_mutex_};
  if (const device_block* const block = block_in(device.buffer_memory())) return block->address;
  char* const address = static_cast<char*>(device.memory().allocate_or_throw(size_));
  {
    const std::scoped_lock lock{mutex_};
    blocks_.push_back({&device, address});
  }
  if (blocks_.size() == 1) {
    first_address_ = address;
    first_device_.store(&device, std::memory_order_release);
    resident_buffers& resident = resident_buffers::get();
    const std::scoped_lock resident_lock{resident.mutex};
    resident.all.insert(this);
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
                                                         : host_address();
  char* const target = target_block != nullptr ? target_block->address : host_address();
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

void buffer_storage::prepare(const buffer_access& access, const queue_ref& queue,
                             command_list<command_ref>& predecessors, command_list<command_ref>& transfers) {
  if (loss_) [[unlikely]] {
    if (!access.discards || access.end - access.begin != size_) std::rethrow_exception(loss_);
    loss_ = nullptr;
  }
  tracker_.prepare(access, predecessors,
                   [&](std::size_t begin, std::size_t end, memory_id from, memory_id to, const command_ref& after) {
                     command_ref transfer = make_transfer(begin, end, from, to, queue);
                     if (!transfer) return after;
                     access_tracker<command_ref>::add(transfer->predecessors, after);
                     return transfers.emplace_back(std::move(transfer));
                   });
}

void buffer_storage::commit(const buffer_access& access, const command_ref& user) {
  if (access.writes) was_written_.store(true, std::memory_order_relaxed);
  tracker_.commit(access, user, user->predecessors);
}

command_ref buffer_storage::acquire_on_host(const buffer_access& access) {
  const observed_call call{call_kind::access_buffer, this};
  if (active_observer != nullptr) [[unlikely]]
    observe_host_access(this, access);
  address_in(nullptr);
  command_ref holder = command::make(nullptr);
  command_list<command_ref> transfers;
  {
    const std::scoped_lock lock{mutex_};
    prepare(access, {}, holder->predecessors, transfers);
    commit(access, holder);
  }
  std::exception_ptr failure;
  for (const command_ref& transfer : transfers) {
    run_here(*transfer);
    if (transfer->failure) failure = transfer->failure;
  }
  wait_for_predecessors(*holder);
  if (!failure) return holder;

  {
    const std::scoped_lock lock{mutex_};
    loss_ = failure;
  }
  finish(*holder);
  std::rethrow_exception(failure);
}

command_list<command_ref> buffer_storage::users() {
  const std::scoped_lock lock{mutex_};
  return tracker_.users();
}

void buffer_storage::bring_all_home() {
  command_list<command_ref> transfers, unused;
  {
    resident_buffers& resident = resident_buffers::get();
    const std::scoped_lock resident_lock{resident.mutex};
    for (buffer_storage* buffer : resident.all) {
      const std::scoped_lock lock{buffer->mutex_};
      if (buffer->is_owed_ && buffer->was_written() && !buffer->loss_)
        buffer->prepare({0, buffer->size_, memory_id::host, false, false}, {}, unused, transfers);
    }
  }
  std::ranges::for_each(transfers, schedule);
}

}  // namespace sycl::detail
