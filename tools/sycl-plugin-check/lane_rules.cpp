// Rules for the order of commands, and for marks. A slow kernel gives a wrong plugin the time to show itself.
#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "rule.hpp"

namespace sickle::check {
namespace {

using namespace std::chrono_literals;
using kernels::step;

void check_order(trial& run) {
  uint32_t* cells = run.zeroed(5);
  run.load<step>();
  const auto slow_store = [&](int index, uint32_t value) {
    run.submit(run.first, run.slow_store(cells + index, value));
  };
  slow_store(0, 10);
  run.submit(run.first, step{cells, 1});
  slow_store(1, 20);
  run.copy(run.first, cells + 2, cells + 1, sizeof *cells);
  slow_store(3, 30);
  run.fill(run.first, cells + 3, 1, sizeof *cells, 31);
  uint32_t chain = 0;
  for (uint32_t index = 1; index <= 2000; ++index) {
    run.submit(run.first, step{cells + 4, index});
    chain = step::apply(chain, index);
  }
  run.finish(run.first);
  expect_equal(run.read(run.first, cells, 5), {step::apply(10, 1), 20, 20, 31, chain},
               "results that depend on the order of kernels, copies and fills");
}

/// `wait` gets a mark behind a slow kernel. Another lane then looks, with nothing to hold it back.
template <typename Wait>
void expect_waits(trial& run, Wait wait) {
  const sickle_lane observer = run.lane();
  const sickle_mark done = run.mark();
  uint32_t* cells = run.zeroed(2);
  uint32_t value = 0;
  for (const std::string_view carrier : {"launch", "record", "copy", "fill"}) {
    run.submit(run.first, run.slow_store(cells, ++value), {}, carrier == "launch" ? done : nullptr);
    if (carrier == "record") SICKLE_CALL(run, record, run.first, done);
    if (carrier == "copy") run.copy(run.first, cells + 1, cells, sizeof *cells, done);
    if (carrier == "fill") run.fill(run.first, cells + 1, 1, sizeof *cells, value, done);
    wait(done, observer);
    const std::vector<uint32_t> wanted(carrier == "copy" || carrier == "fill" ? 2 : 1, value);
    expect_equal(run.read(observer, cells, wanted.size()), wanted, text("the results before the mark of a ", carrier));
    SICKLE_CALL(run, mark_wait, done);
    expect(run.is_done(done), "mark_query says SICKLE_NOT_READY after mark_wait");
  }
}

void check_finish(trial& run) {
  expect_waits(run, [&](sickle_mark /*done*/, sickle_lane /*observer*/) { run.finish(run.first); });
}

void check_mark_query(trial& run) {
  expect_waits(run, [&](sickle_mark done, sickle_lane /*observer*/) { run.poll(done); });
}

void check_mark_wait(trial& run) {
  expect_waits(run, [&](sickle_mark done, sickle_lane /*observer*/) { SICKLE_CALL(run, mark_wait, done); });
}

void check_await(trial& run) {
  expect_waits(run, [&](sickle_mark done, sickle_lane observer) { SICKLE_CALL(run, await, observer, done); });
}

void check_await_is_passed_on(trial& run) {
  const sickle_lane between = run.lane();
  const sickle_mark passed_on = run.mark();
  expect_waits(run, [&](sickle_mark done, sickle_lane /*observer*/) {
    SICKLE_CALL(run, await, between, done);
    SICKLE_CALL(run, record, between, passed_on);
    SICKLE_CALL(run, mark_wait, passed_on);
  });
}

void check_idle_lane(trial& run) {
  const sickle_lane idle = run.lane();
  const sickle_mark done = run.mark();
  run.finish(idle);
  SICKLE_CALL(run, record, idle, done);
  run.poll(done);
  SICKLE_CALL(run, await, idle, done);
  run.finish(idle);
}

void check_await_outlives_recording(trial& run) {
  const sickle_lane waiting = run.lane();
  uint32_t* cells = run.zeroed(2);
  run.load<step>();
  sickle_lane source = nullptr;
  sickle_mark done = nullptr;
  SICKLE_CALL(run, lane_create, run.context, run.device, &source);
  SICKLE_CALL(run, mark_create, run.context, run.device, 0, &done);
  run.submit(source, run.slow_store(cells, 5), {}, done);
  run.submit(waiting, run.slow_store(cells + 1, 1, 4));
  SICKLE_CALL(run, await, waiting, done);
  run.submit(waiting, step{cells, 1});
  SICKLE_CALL(run, mark_wait, done);
  SICKLE_CALL(run, lane_destroy, source);
  // If the await now looked at this recording, the lane would wait for itself.
  SICKLE_CALL(run, record, waiting, done);
  SICKLE_CALL(run, mark_wait, done);
  SICKLE_CALL(run, mark_destroy, done);
  expect_equal(run.read(waiting, cells, 1), {step::apply(5, 1)}, "the result behind the await");
}

/// `act` must return while a slow kernel runs. On a busy machine the kernel may end first, so it is made ever slower.
template <typename Act>
void expect_does_not_wait(trial& run, const std::string& what, Act act) {
  uint32_t* cell = run.zeroed();
  const sickle_mark before = run.mark(), slow = run.mark();
  for (uint64_t stretch = 1; stretch <= 64; stretch *= 4) {
    run.submit(run.first, run.slow_store(cell, 1, 0), {}, before);
    run.submit(run.first, run.slow_store(cell, 2, stretch), {}, slow);
    act(before, slow);
    const bool has_waited = run.is_done(slow);
    run.finish(run.first);
    if (!has_waited) return;
  }
  expect(false, "a slow kernel was always done by the end of ", what);
}

void check_queueing_does_not_wait(trial& run) {
  const sickle_lane other = run.lane();
  const uint64_t upload_size = std::min<uint64_t>(run.info.pageable_upload_limit, 1 << 16);
  const std::vector<uint8_t> pageable(upload_size);
  auto* cells = run.zeroed(upload_size / sizeof(uint32_t) + 2);
  run.load<step>();
  expect_does_not_wait(run, "its own launch", [](sickle_mark /*before*/, sickle_mark /*slow*/) {});
  expect_does_not_wait(run, "an await",
                       [&](sickle_mark /*before*/, sickle_mark slow) { SICKLE_CALL(run, await, other, slow); });
  const uint32_t depth = run.info.lane_depth == 0 ? 1000 : std::min(run.info.lane_depth, 1000U);
  expect_does_not_wait(run, "launches within lane_depth", [&](sickle_mark /*before*/, sickle_mark /*slow*/) {
    for (uint32_t queued = 2; queued < depth; ++queued) run.submit(run.first, step{cells, 1});
  });
  const auto expect_prompt = [&](const std::string& what, auto queue) {
    expect_does_not_wait(run, what, [&](sickle_mark /*before*/, sickle_mark /*slow*/) { queue(); });
  };
  for (const sickle_memory_kind kind : run.memory_kinds()) {
    auto* memory = static_cast<uint32_t*>(run.allocate(kind, 2 * sizeof(uint32_t)));
    expect_prompt(text("a fill of ", name_of(kind)), [&] { run.fill(run.first, memory, 2, sizeof *memory, 1); });
    expect_prompt(text("a copy to ", name_of(kind)), [&] { run.copy(run.first, memory, cells, sizeof *memory); });
    expect_prompt(text("a copy within ", name_of(kind)),
                  [&] { run.copy(run.first, memory, memory + 1, sizeof *memory); });
  }
  if (upload_size != 0) {
    expect_prompt("an upload within pageable_upload_limit",
                  [&] { run.copy(run.first, cells, pageable.data(), upload_size); });
  }
}

void check_wait_is_for_the_mark_alone(trial& run) {
  expect_does_not_wait(run, "a wait for the command before it",
                       [&](sickle_mark before, sickle_mark /*slow*/) { SICKLE_CALL(run, mark_wait, before); });
}

void check_progress(trial& run) {
  if (!run.has(SICKLE_HAS_HOST_MEMORY)) throw skipped("the device has no host memory to show it in");
  auto* cell = new (run.allocate(SICKLE_MEMORY_HOST, sizeof(uint32_t))) uint32_t{0};
  run.submit(run.first, step{cell, 1});
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (__atomic_load_n(cell, __ATOMIC_ACQUIRE) == 0) {
    expect(std::chrono::steady_clock::now() < deadline, "a kernel had not run after 10 seconds");
    std::this_thread::sleep_for(1ms);
  }
}

void check_times(trial& run) {
  if (!run.has(SICKLE_HAS_TIMED_MARKS)) throw skipped("the device has no timed marks");
  const auto now = [] {
    return int64_t(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  };
  constexpr int64_t tolerance = 5'000'000;  // For a device's clock that is matched to the host's on a busy machine.
  const sickle_mark marks[] = {run.mark(SICKLE_MARK_TIMED), run.mark(SICKLE_MARK_TIMED), run.mark(SICKLE_MARK_TIMED)};
  uint32_t* cell = run.zeroed();
  const kernels::delay slow = run.slow_store(cell, 1, 2);
  for (int recording = 0; recording < 2; ++recording) {
    int64_t earliest = now();
    run.submit(run.first, slow, {}, marks[0]);
    run.fill(run.first, cell, 1, 1, 0, marks[1]);
    SICKLE_CALL(run, record, run.first, marks[2]);
    run.finish(run.first);
    const int64_t latest = now();
    for (const sickle_mark mark : marks) {
      uint64_t start = 0, end = 0;
      SICKLE_CALL(run, mark_times, mark, &start, &end);
      expect(start <= end && int64_t(start) >= earliest - tolerance && int64_t(end) <= latest + tolerance,
             "a command that ran between ", earliest, " and ", latest, " has the times ", start, " and ", end);
      expect(mark != marks[0] || end - start > 100'000, "a slow kernel took ", end - start, " ns");
      earliest = int64_t(end);
    }
  }
}

void check_threads(trial& run) {
  constexpr uint32_t threads = 4, steps = 500;
  uint32_t* cells = run.zeroed(threads);
  const sickle_kernel kernel = run.load<step>().handle;
  std::vector<uint32_t> wanted(threads);
  std::vector<std::future<void>> drivers;
  drivers.reserve(threads);
  for (uint32_t thread = 0; thread < threads; ++thread) {
    drivers.push_back(std::async(std::launch::async, [&, thread, lane = run.lane(), done = run.mark()] {
      for (uint32_t index = 1; index <= steps; ++index) {
        const bool is_marked = index % 50 == 0;
        run.launch(lane, kernel, {}, step{cells + thread, thread + index}, is_marked ? done : nullptr);
        wanted[thread] = step::apply(wanted[thread], thread + index);
        if (!is_marked) continue;
        auto other_waiter = std::async(std::launch::async, [&] { SICKLE_CALL(run, mark_wait, done); });
        run.finish(run.first);
        SICKLE_CALL(run, mark_wait, done);
        other_waiter.get();
      }
    }));
  }
  for (std::future<void>& driver : drivers) driver.get();
  expect_equal(run.read(run.first, cells, threads), wanted, "each thread's result");
}

}  // namespace

const std::vector<device_rule> lane_rules = {
    {"a lane runs its commands in order", check_order},
    {"lane_finish waits for the lane's commands", check_finish},
    {"mark_query reports a mark done only after its commands", check_mark_query},
    {"mark_wait returns only after the mark's commands", check_mark_wait},
    {"mark_wait does not wait for later commands", check_wait_is_for_the_mark_alone},
    {"a mark on an idle lane becomes done", check_idle_lane},
    {"await holds a lane until the mark is done", check_await},
    {"a mark behind an await stands for the awaited commands too", check_await_is_passed_on},
    {"await is for one recording, whatever becomes of its mark and lane", check_await_outlives_recording},
    {"queueing a command does not wait for earlier ones", check_queueing_does_not_wait},
    {"a command runs with no further call", check_progress},
    {"a timed mark gives its command's times on the host's clock", check_times},
    {"threads can share a kernel and wait for the same mark", check_threads},
};

}  // namespace sickle::check
