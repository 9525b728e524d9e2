// The memory behind a buffer and its sub-buffers, on the host and on each device that has used it.
#pragma once

#include <mutex>

#include <sycl/detail/buffer_base.hpp>

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

/// Its owner keeps it until the last command that uses it is complete.
class buffer_storage {
 public:
  buffer_storage(std::size_t size, std::size_t alignment, host_data origin, std::unique_ptr<host_allocator> allocator);
  buffer_storage(const buffer_storage&) = delete;
  buffer_storage& operator=(const buffer_storage&) = delete;
  ~buffer_storage();

  /// Where a device, or the host if that is null, finds the buffer. Allocates on first use.
  char* address_in(executor* device);
  /// Whether the program's own data is the host copy. It counts only until the host first needs one.
  void use_origin_in_place(bool allowed);
  /// Whether someone will want the contents on the host when the buffer goes.
  void set_owed(bool owed) { is_owed_ = owed; }

  void lock() { mutex_.lock(); }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }
  /// These two are access_tracker's, and need the lock. The caller schedules or runs `transfers`, in order.
  void prepare(const buffer_access& access, const queue_ref& queue, command_list<command_ref>& predecessors,
               command_list<command_ref>& transfers);
  void commit(const buffer_access& access, const command_ref& user);

  /// Waits until the host may make the access. The caller ends it by finishing the command.
  command_ref acquire_on_host(const buffer_access& access);
  command_list<command_ref> users();

  bool was_written() const { return was_written_; }
  /// Whether the program must not go on while commands use the buffer, as it lent memory or an allocator.
  bool borrows_from_program() const { return origin_.address != nullptr || allocator_ != nullptr; }
  /// Tells each device's pool of a block that waits to be freed.
  void note_deferred_release();

  /// Starts copying to the host what is owed and lies only on a device.
  static void bring_all_home();

 private:
  struct device_block {
    executor* device;
    char* address;
  };

  char* host_address();
  char* device_address(executor& device);
  const device_block* block_in(memory_id memory) const;
  command_ref make_transfer(std::size_t begin, std::size_t end, memory_id from, memory_id to, const queue_ref& queue);

  const std::size_t size_;
  const std::align_val_t alignment_;
  const host_data origin_;
  const std::unique_ptr<host_allocator> allocator_;
  std::atomic<bool> was_written_{false};
  std::atomic<bool> is_owed_{false};
  bool is_release_deferred_ = false;

  std::mutex allocation_mutex_;  ///< Held while a device allocates. Changing blocks_ takes both locks.
  /// The first of blocks_, for reading without the lock.
  std::atomic<const executor*> first_device_{nullptr};
  char* first_address_ = nullptr;

  spin_lock mutex_;  ///< Guards all below.
  access_tracker<command_ref> tracker_;
  bool origin_in_place_;
  std::atomic<char*> host_{nullptr};  ///< Set once, so it may be read without the lock.
  boost::container::small_vector<device_block, 1> blocks_;
  std::exception_ptr loss_;  ///< Why the host's copy is wrong, until all of it is overwritten.
};

}  // namespace sycl::detail
