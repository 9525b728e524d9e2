// The observer that notes calls, commands and their times. Those for advice and for checking build on it.
#pragma once

#include <pthread.h>

#include <unordered_map>
#include <unordered_set>

#include "call_sites.hpp"

namespace sickle::inspect {

using sycl::detail::observed_call;
using sycl::detail::observed_command;
using sycl::detail::observed_kernel;

/// Never destroyed.
class recorder : public sycl::detail::observer {
 public:
  explicit recorder(const std::string& folder);

  void adapt(sickle_plugin& /*table*/) override {}
  void entered(observed_call& call) override;
  void left(const observed_call& call) override;
  void loaded(const observed_kernel& kernel) override { note_kernel(kernel, {}); }
  void depends_on(command_number earlier) override { this_thread().events.push_back(earlier); }
  void reserved_local_memory(std::size_t offset, std::size_t size) override {
    this_thread().local_arrays.push_back({offset, offset + size});
  }
  void overran(const void* /*address*/, std::size_t /*size*/) override {}
  command_number submitted(const observed_command& command) override { return note_command(command, sharing::none); }
  bool wants_times(const observed_command& command, const sickle_device_info& device) override;
  void starting(command_number number, std::span<const sickle_copy> copies, bool on_host) override;
  void ran_on_host(command_number number, std::span<const sickle_copy> copies) override;
  void ran_on_lane(command_number number, const void* lane, const sickle_device_info& device, uint64_t start,
                   uint64_t end) override;

  enum class timing { none, sampled, all } device_times = timing::none;
  notebook notes;
  call_sites sites{notes};

 protected:
  ~recorder() = default;

  struct open_call {
    call_kind kind;
    uint64_t began;
    site_id site;
    command_number last_before;  ///< The latest command of any thread when the call began.
    command_number own_command;
    std::size_t first_event;
    std::size_t first_local_array;
  };
  struct thread_state {
    uint32_t id;
    stack_memory stacks;
    std::vector<open_call> calls;
    /// Those of every command group that is open.
    std::vector<command_number> events;
    std::vector<address_range> local_arrays;
    std::vector<uint64_t> run_starts;

    /// Outside any call, one of no site.
    open_call innermost() const { return calls.empty() ? open_call{} : calls.back(); }
    std::span<const command_number> own_events() const { return std::span{events}.subspan(innermost().first_event); }
  };
  thread_state& this_thread() const;

  void note_kernel(const observed_kernel& kernel, std::string_view portable_ir_file);
  command_number note_command(const observed_command& command, sharing shares);

 private:
  /// Not a thread_local object, which the main thread would destroy before static destructors use libsycl.
  pthread_key_t thread_key_{};
  std::mutex mutex_;  ///< Guards all below.
  std::unordered_map<const void*, uint64_t> launch_counts_;
  std::unordered_set<const void*> lanes_;
};

direction direction_of(const sickle_copy& copy);

recorder* make_adviser(const std::string& folder);
recorder* make_checker(const std::string& folder);

}  // namespace sickle::inspect
