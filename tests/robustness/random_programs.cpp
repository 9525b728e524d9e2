// Seeded random programs, on all the devices that the filter allows, give the results of serial execution.
// usage: random_programs [COUNT [FIRST_SEED]]
#include <chrono>
#include <iostream>

#include "child.hpp"
#include "runner.hpp"
#include "simulation.hpp"

namespace {

constexpr int skipped = 77;

/// Nothing is made to fail here, so any error is wrong.
bool passes(const model::program& next, model::bench& place) {
  restart_watchdog();
  std::string wrong = model::run(next, place);
  if (place.log->count() != 0) wrong = place.log->errors().front().what();
  if (!wrong.empty()) std::cout << wrong << '\n';
  return wrong.empty();
}

/// Threads and lanes do not repeat themselves, so a program has many chances to fail.
child_result retry(const model::program& suspect) {
  return run_in_child([&] {
    model::bench place;
    for (int chance = 0; chance < 30; ++chance)
      if (!passes(suspect, place)) return 1;
    return 0;
  });
}

/// Drops ever shorter stretches of steps, and repeats, for as long as the program still fails.
model::program shrink(model::program failing, child_result& failure) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{20};
  const auto adopt_if_failing = [&](const model::program& smaller) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    const child_result result = retry(smaller);
    if (result.status == 0) return false;
    failing = smaller;
    failure = result;
    return true;
  };
  for (std::size_t stretch = failing.steps.size() / 2; stretch != 0; stretch /= 2)
    for (std::size_t first = 0; first + stretch <= failing.steps.size();) {
      model::program smaller = failing;
      smaller.steps.erase(smaller.steps.begin() + first, smaller.steps.begin() + first + stretch);
      if (!adopt_if_failing(smaller)) first += stretch;
    }
  for (std::size_t number = 0; number < failing.steps.size(); ++number) {
    model::program smaller = failing;
    if (std::exchange(smaller.steps[number].repeats, 1) != 1) adopt_if_failing(smaller);
  }
  return failing;
}

}  // namespace

int main(int argc, char** argv) {
  const model::word count = argc > 1 ? std::stoul(argv[1]) : 100, first_seed = argc > 2 ? std::stoul(argv[2]) : 0;
  auto& seed = shared_with_children<model::word>();
  child_result result = run_in_child([&] {
    model::bench place;
    if (place.queues.empty()) return place.log->count() == 0 ? skipped : 1;
    for (seed = first_seed; seed != first_seed + count; ++seed)
      if (!passes(model::generate(seed), place)) return 1;
    std::cout << count << " programs passed on " << place.queues.size() << " queues, with " << simulation::batches_run()
              << " simulated batches\n";
    return 0;
  });
  if (result.status == 0 || result.status == skipped) {
    std::cout << result.output;
    return result.status;
  }
  std::cout << "FAILED at seed " << seed << ": " << result.output << std::flush;
  const model::program shrunken = shrink(model::generate(seed), result);
  std::cout << "Shrunken: " << model::describe(shrunken) << '\n' << result.output;
  return 1;
}
