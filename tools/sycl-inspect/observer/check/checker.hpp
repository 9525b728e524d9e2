// The observer for checking, and what it keeps of each launch.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "arena.hpp"
#include "ordering.hpp"

namespace sickle::inspect {

/// The elements that one captured accessor may reach. Axis 0 varies fastest, and counts bytes.
struct accessor_box {
  uint32_t word;
  std::uintptr_t first;
  uint64_t extent[3];
  uint64_t pitch[2];
  site_id buffer_made_at;

  uint64_t size() const { return extent[0] * extent[1] * extent[2]; }
  uint64_t span() const {
    return size() == 0 ? 0 : extent[0] + (extent[1] - 1) * pitch[0] + (extent[2] - 1) * pitch[1];
  }
  bool holds(std::uintptr_t address, uint64_t length) const;
};

struct checked_launch : check::launch {
  command_number number = 0;
  party act{};
  std::vector<address_range> local_arrays;
  std::vector<accessor_box> accessors;
  std::vector<std::uintptr_t> words;  ///< Of the closure, up to check::max_closure_words.
  uint64_t closure_size = 0;
  std::vector<check::reach> reach_of_words;
  /// A refused read gives a zero, so a null pointer after that is no news.
  mutable std::atomic<bool> has_faulted = false;
};

/// Gives a launch the functions that its kernel calls.
void connect_kernel_hooks(check::launch& launch);

/// Makes the host plugin's one device into two, a GPU and a CPU, with the checker's memory and checked kernels.
void adapt_host_plugin(sickle_plugin& table);
/// Runs `work` behind all that the checked devices have been given, which they run one command at a time.
void run_in_turn(std::function<void()> work);

class checker final : public recorder {
 public:
  explicit checker(const std::string& folder);
  static checker& get() { return *instance_; }

  void adapt(sickle_plugin& table) override;
  void entered(observed_call& call) override;
  void left(const observed_call& call) override;
  void overran(const void* address, std::size_t size) override;
  command_number submitted(const observed_command& command) override;
  void starting(command_number number, std::span<const sickle_copy> copies, bool on_host) override;
  void ran_on_host(command_number /*number*/, std::span<const sickle_copy> /*copies*/) override {}

  /// For the command that this thread is giving to the plugin.
  std::shared_ptr<checked_launch> starting_launch(const sickle_launch& launch);
  /// In the launch's turn, just before it.
  void prepare(checked_launch& launch);
  /// Once no command uses the block.
  void release(block& freed);

  /// Records that a command uses bytes of USM, and reports any earlier use that is not ordered with it.
  void stamp(command_number number, block& used, std::uintptr_t address, uint64_t size, party act,
             const char* file = "");
  void report(const finding_note& finding, const char* file = "", const char* other_file = "");
  [[noreturn]] void report_and_end(const finding_note& finding);

  arena memory;

 private:
  void note_free(const void* address);
  void check_copy_side(command_number number, const void* first, const uint64_t (&extent)[3],
                       const uint64_t (&pitch)[2], party act);
  void find_accessors(const observed_command& command, checked_launch& launch);
  /// Whether every command that may have used the block before is ordered with this one. Needs the lock.
  bool add_user(block& used, command_number number);
  bool are_ordered(command_number one, command_number other);
  command_number number_of_stamp(uint32_t stamp) const;

  static inline checker* instance_ = nullptr;

  std::mutex mutex_;  ///< Guards all below, and the users of blocks.
  ordering order_;
  std::unordered_map<const void*, site_id> buffers_;
  std::unordered_map<command_number, std::shared_ptr<checked_launch>> launches_;
  std::set<std::tuple<fault, site_id, site_id, uint32_t, std::string, site_id>> reported_;
};

/// A finding about `size` bytes at `address`, in or near a block.
finding_note finding_in(fault what, party culprit, const block& near, std::uintptr_t address, uint64_t size);

}  // namespace sickle::inspect
