// The memory behind a buffer and its sub-buffers, on the host and on each device that has used it.
#pragma once

#include <mutex>

#include <boost/intrusive/list_hook.hpp>

#include <sycl/detail/buffer_base.hpp>

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

struct device_state;

/// Its owner keeps it until the last command that uses it is complete.
class buffer_storage : public boost::intrusive::list_base_hook<> {
 public:
  buffer_storage(std::size_t size, std::size_t alignment, host_data origin, std::unique_ptr<host_allocator> allocator);
  buffer_storage(const buffer_storage&) = delete;
  buffer_storage& operator=(const buffer_storage&) = delete;
  ~buffer_storage();

  /// These two allocate on first use.
  char* host_address();
  /// For a device with its own memory. The address holds until unpin(), and then while committed commands use it.
  char* pin_on(executor& device);
  void unpin() { pins_.fetch_sub(1, std::memory_order_release); }
  /// Whether the program's own data is the host copy. It counts only until the host first needs one.
  void use_origin_in_place(bool allowed);
  /// Whether someone will want the contents on the host when the buffer goes.
  void set_owed(bool owed) { is_owed_ = owed; }

  void lock() { mutex_.lock(); }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }
  /// These two are access_tracker's, and need the lock. The caller schedules or runs `transfers`, in order.
  void prepare(const buffer_access& access, const queue_ref& queue, command& user,
               command_list<command_ref>& transfers);
  void commit(const buffer_access& access, const command_ref& user);

  /// Waits until the host may make the access. The caller ends it by finishing the command.
  command_ref acquire_on_host(const buffer_access& access);
  command_list<command_ref> users();
  /// That of a command which wrote it, or null.
  queue_ref last_queue();
  /// The program has let go of it. Returns its users.
  command_list<command_ref> close();

  bool was_written() const { return was_written_; }
  /// Whether the program must not go on while commands use the buffer, as it lent memory or an allocator.
  bool borrows_from_program() const { return origin_.address != nullptr || allocator_ != nullptr; }

  /// The rest is for resident_buffers.
  void fetch_if_owed(command_list<command_ref>& transfers);
  bool is_on(const device_state& device);
  bool is_allocating_here() const { return allocator_thread_ == std::this_thread::get_id(); }
  bool take_recent_use() { return was_used_.exchange(false, std::memory_order_relaxed); }
  bool has_resisted_eviction() const { return has_resisted_eviction_; }
  /// While the claim is held, the buffer is neither closed nor given to a device.
  std::unique_lock<std::mutex> claim_if_idle();
  /// Needs the claim. Frees its block on the device, once the host has all that was only there.
  bool evict(const device_state& device);

 private:
  struct device_block {
    executor* device;
    char* address;
  };

  char* allocate_on_host();
  char* device_address(executor& device);
  const device_block* block_on(const device_state& device) const;
  void forget_failed_transfers(const buffer_access& access);
  bool fetch_all_from(memory_id memory);
  const device_block* block_in(memory_id memory) const;
  command_ref make_transfer(std::size_t begin, std::size_t end, memory_id from, memory_id to, const queue_ref& queue);

  const std::size_t size_;
  const std::align_val_t alignment_;
  const host_data origin_;
  const std::unique_ptr<host_allocator> allocator_;
  std::atomic<bool> was_written_{false};
  std::atomic<bool> is_owed_{false};
  std::atomic<bool> was_used_{false};
  std::atomic<bool> has_resisted_eviction_{false};
  std::atomic<std::uint32_t> pins_{0};

  std::mutex allocation_mutex_;  ///< Held while a device allocates. Changing blocks_ takes both locks.
  bool is_resident_ = false;
  std::atomic<std::thread::id> allocator_thread_;
  /// One of blocks_, for reading with only a pin.
  std::atomic<const executor*> first_device_{nullptr};
  char* first_address_ = nullptr;

  spin_lock mutex_;  ///< Guards all below.
  access_tracker<command_ref> tracker_;
  bool origin_in_place_;
  std::atomic<char*> host_{nullptr};  ///< Set once, so it may be read without the lock.
  boost::container::small_vector<device_block, 1> blocks_;
};

}  // namespace sycl::detail
