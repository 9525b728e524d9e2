// The buffers that have had memory on a device, the longest unused first.
#pragma once

#include <mutex>
#include <vector>

#include <boost/intrusive/list.hpp>

#include "runtime/memory/buffer_storage.hpp"

namespace sycl::detail {

class resident_buffers {
 public:
  static resident_buffers& get();

  void add(buffer_storage& buffer);
  void remove(buffer_storage& buffer);

  /// Moves an idle buffer from the device to the host. Returns whether there was one.
  bool evict_one(const device_state& device);
  /// Adds the commands that keep the next few buffers from being evicted. Returns whether any buffer may yet be.
  bool add_users(const device_state& device, std::vector<command_ref>& users);

  /// Starts copying to the host what is owed and lies only on a device.
  void bring_all_home();

 private:
  std::mutex mutex_;  ///< Comes before a buffer's own lock, and after its allocation lock.
  boost::intrusive::list<buffer_storage> buffers_;
};

}  // namespace sycl::detail
