// Ranks the advice of all the rules, and has those that concern the host's part.
#include "advice.hpp"

#include <optional>
#include <ostream>

#include "reports.hpp"

namespace sickle::inspect {
namespace {

bool is_kernel(const command* made) { return made != nullptr && made->kind == command_kind::kernel; }

/// A wait between two kernels, where the host is left with no result to look at.
class needless_waits final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    thread_state& thread = threads_[next.call.thread];
    if (next.is_wait()) {
      ++waits_[&place_of(next)].count;
      if (!thread.wait) thread.wait = next.call;
      return;
    }
    if (next.commands.empty() && next.call.kind == call_kind::load_kernel) return;
    if (thread.wait) judge(std::exchange(thread, {}), next);
    for (const command& made : next.commands) {
      const bool stays_on_device = made.kind == command_kind::kernel || made.kind == command_kind::fill ||
                                   made.kind == command_kind::transfer || made.kind == command_kind::prefetch ||
                                   (made.kind == command_kind::copy && made.way == direction::on_device);
      thread.concerns_host |= !stays_on_device;
      thread.shares = std::max(thread.shares, made.shares);
      thread.has_kernel |= is_kernel(&made);
      thread.busy_until = std::max(thread.busy_until, made.result->end);
      if (made.queue != nullptr) thread.queue = made.queue;
    }
  }

  void conclude(std::vector<advice>& found) override {
    for (const auto& [where, total] : waits_) {
      if (total.needless < min_repeats || 2 * total.needless < total.count) continue;
      const char* const removal =
          total.keeps_order ? "Remove it: the queue keeps the kernels in order."
                            : "Give the event to the next kernel, or use one in-order queue, and remove the wait.";
      found.push_back(
          {total.idle, where->spelled(), "needless-wait",
           text("the host waits here between two kernels {}, and the device stands idle until the next arrives",
                counted(total.needless, "time")),
           text("{}{}", removal, total.shares ? " Keep it if the host reads the kernels' shared memory here." : "")});
    }
  }

 private:
  /// A host that reads a large shared block takes longer than this.
  static constexpr uint64_t glance = 20'000;

  struct thread_state {
    std::optional<call_note> wait;
    const void* queue = nullptr;
    uint64_t busy_until = 0;
    sharing shares = sharing::none;
    bool has_kernel = false;
    bool concerns_host = false;
  };
  struct tally {
    uint64_t count = 0;
    uint64_t needless = 0;
    double idle = 0;
    bool keeps_order = true;
    bool shares = false;
  };

  void judge(const thread_state& before, const step& next) {
    if (!before.wait || !before.has_kernel || before.concerns_host || !is_kernel(next.own())) return;
    const uint64_t pause = next.call.began - before.wait->ended;
    if (before.shares == sharing::small_block || (before.shares == sharing::large_blocks && pause > glance)) return;
    tally& total = waits_[&source.place_of(before.wait->site)];
    ++total.needless;
    total.keeps_order &= next.own()->order == queue_order::in_order && next.own()->queue == before.queue;
    total.shares |= before.shares != sharing::none;
    if (next.commands.size() == 1 && before.busy_until != 0)
      total.idle += std::max(0.0, 1.0 * next.own()->result->start - before.busy_until - pause);
  }

  std::unordered_map<uint32_t, thread_state> threads_;
  std::map<const place*, tally> waits_;
};

/// The program's own work between two kernels, while the device has nothing to do.
class host_time final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    if (next.call.depth == 1) {
      thread_state& thread = threads_[next.call.thread];
      const uint64_t idle_from = std::max(thread.latest.ended, busy_until_);
      const uint64_t idle = next.call.began - std::min(idle_from, next.call.began);
      thread.idle += idle;
      if (idle >= thread.longest) {
        thread.longest = idle;
        thread.around = {&source.place_of(thread.latest.site), &place_of(next)};
      }
      if (is_kernel(next.own())) {
        if (thread.kernel_time != 0) judge(thread);
        thread = {};
        thread.kernel_time = next.own()->result->duration();
        thread.kernel_place = &place_of(next);
      }
      thread.latest = next.call;
    }
    for (const command& made : next.commands) busy_until_ = std::max(busy_until_, made.result->end);
  }

  void conclude(std::vector<advice>& found) override {
    for (const auto& [kernel_place, total] : gaps_) {
      if (total.dwarfing < min_repeats || 2 * total.dwarfing < total.count) continue;
      found.push_back(
          {total.idle, total.around.first->spelled(), "host-time",
           text("from here to {} the host works for {} at a time with the device idle, after a kernel of {}",
                total.around.second->spelled(), spelled_time(total.idle / total.dwarfing),
                spelled_time(total.kernel_time / total.dwarfing)),
           "Move that work into a kernel (a sum or a maximum is a sycl::reduction), do it less often, or "
           "submit the next kernel before it."});
    }
  }

 private:
  static constexpr uint64_t dwarfing_ratio = 4;
  static constexpr uint64_t shortest_gap = 50'000;

  struct thread_state {
    call_note latest{};
    const place* kernel_place = nullptr;
    uint64_t kernel_time = 0;
    uint64_t idle = 0;
    uint64_t longest = 0;
    std::pair<const place*, const place*> around;
  };
  struct tally {
    uint64_t count = 0;
    uint64_t dwarfing = 0;
    double idle = 0;
    double kernel_time = 0;
    std::pair<const place*, const place*> around;
    int votes = 0;  ///< For `around`, which thus comes to be the majority's.
  };

  void judge(const thread_state& thread) {
    tally& total = gaps_[thread.kernel_place];
    ++total.count;
    if (thread.idle < shortest_gap || thread.idle < dwarfing_ratio * thread.kernel_time) return;
    ++total.dwarfing;
    total.idle += thread.idle;
    total.kernel_time += thread.kernel_time;
    if (total.votes == 0) total.around = thread.around;
    total.votes += total.around == thread.around ? 1 : -1;
  }

  uint64_t busy_until_ = 0;
  std::unordered_map<uint32_t, thread_state> threads_;
  std::map<const place*, tally> gaps_;
};

}  // namespace

void write_advice(recordings& all, std::ostream& output, bool shows_all) {
  std::vector<advice> found;
  double run_time = 0;
  for (recording& source : all) {
    rules applied;
    applied.push_back(std::make_unique<needless_waits>(source));
    applied.push_back(std::make_unique<host_time>(source));
    add_memory_rules(source, applied);
    add_kernel_rules(source, applied);
    // Starting the driver and compiling are not the program's doing.
    uint64_t first_call = 0, excluded = source.hashing_time;
    source.for_each_step([&](const step& next) {
      if (first_call == 0 && next.own() != nullptr) first_call = next.call.ended;
      if (first_call != 0 && next.call.kind == call_kind::load_kernel) excluded += next.duration();
      for (const auto& each : applied) each->follow(next);
    });
    for (const auto& each : applied) each->conclude(found);
    if (first_call != 0) run_time += std::max(1.0, 1.0 * source.ended - first_call - excluded);
  }

  std::ranges::sort(found, std::greater{}, &advice::cost);
  const std::size_t hidden =
      shows_all ? 0 : std::erase_if(found, [&](const advice& each) { return each.cost < run_time / 100; });
  for (const advice& each : found)
    output << text("{}: {} ({:.0f}%): {} [{}]\n  {}\n\n", each.where, spelled_time(each.cost),
                   std::min(100.0, 100 * each.cost / std::max(run_time, 1.0)), each.problem, each.tag, each.remedy);
  output << text("sycl-inspect: {} for {} of work{}\n", found.empty() ? "no advice" : counted(found.size(), "finding"),
                 spelled_time(run_time), hidden == 0 ? "" : text("; --all shows {} more, under 1% each", hidden));
}

}  // namespace sickle::inspect
