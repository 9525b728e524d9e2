// Decides which threads run which lanes: the workers, and the threads that wait.
#pragma once

#include <array>

#include "host/timeline.hpp"

/// Never freed, only reused, with its positions running on. So a point stays meaningful after its lane is destroyed.
struct sickle_lane_t : sickle::plugin::timeline {
  sickle_lane_t(std::atomic<uint64_t>& listed_lanes, uint64_t bit) : listed_lanes(listed_lanes), bit(bit) {}

  /// Workers look only at listed lanes. A lane is listed from its first command until it has been idle for a while.
  alignas(sickle::plugin::false_sharing_range) std::atomic<uint64_t>& listed_lanes;
  const uint64_t bit;

  /// What a worker saw when one last looked. Only a hint, so workers may overwrite each other.
  struct alignas(sickle::plugin::false_sharing_range) {
    std::atomic<uint64_t> queued, done, looked_at, changed_at;
  } seen{};
};

namespace sickle::plugin {

/// There is up to one worker for each core. At any moment a worker is working, watching the listed lanes, or asleep.
/// While a lane is listed and a worker is free, one watches or at least dozes: it sleeps with a short timeout. That is
/// why queueing on a listed lane needs to wake nobody.
class thread_pool {
 public:
  /// Never destroyed, so that it serves static destructors, and its threads may outlive main.
  static thread_pool& instance();

  sickle_lane create_lane();
  void destroy_lane(sickle_lane lane);

  /// Sees to it that the command just published on the lane gets run.
  static void announce(sickle_lane_t& lane) {
    if ((lane.listed_lanes.load() & lane.bit) == 0) instance().list(lane);
  }

  /// Returns once the point is reached, having run what it could of the commands that lead there, and no others.
  void wait(timeline_point goal);

 private:
  class helper;
  class waiter;
  class worker;

  struct lane_block {
    alignas(false_sharing_range) std::atomic<uint64_t> listed = 0;
    std::atomic<lane_block*> next = nullptr;
    std::array<sickle_lane, 64> lanes{};
  };

  template <typename Visit>
  void for_each_listed_lane(Visit visit);
  uint32_t count_listed_lanes();
  void list(sickle_lane_t& lane);

  /// Whether one more worker can be awake and still leave a core to the program.
  bool has_spare_core() const { return awake_.load() + 1 < cores_; }
  bool is_crowded() const { return awake_.load() + busy_waiters_.load() > cores_; }

  void recruit(uint64_t units);
  void keep_watch(bool is_urgent);
  void wake(uint32_t count);
  void start_worker();

  const uint32_t cores_ = this_machine().cores;
  lane_block first_block_;

  alignas(false_sharing_range) std::atomic<uint32_t> awake_ = 0;  ///< Workers that work or watch.
  std::atomic<uint32_t> watching_ = 0;
  std::atomic<bool> dozing_ = false;
  alignas(false_sharing_range) std::atomic<uint32_t> busy_waiters_ = 0;
  std::atomic<uint32_t> calls_ = 0;  ///< Counts calls for workers, so that none falls asleep just as one is made.

  alignas(false_sharing_range) std::mutex mutex_;
  std::condition_variable sleepers_;
  uint32_t started_ = 0;
  uint32_t wake_ups_ = 0;  ///< Granted, already counted as watching, and not yet taken by a sleeper.
  lane_block* last_block_ = &first_block_;
  std::size_t lanes_in_last_block_ = 0;
  std::vector<sickle_lane> unused_lanes_;
};

}  // namespace sickle::plugin
