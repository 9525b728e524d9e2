// What the test plugin has seen of the fast paths.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "api/common.hpp"
#include "fast_path_tables.hpp"

/// Null on any other device, or with the optimizations off.
inline fast_path_counts* counts() {
  const char* const folder = std::getenv("SYCL_PLUGIN_PATH");
  const char* const setting = std::getenv("SYCL_OPTIMIZATIONS");
  if (folder == nullptr || (setting != nullptr && setting == std::string{"none"})) return nullptr;
  void* const plugin = dlopen((std::string{folder} + "/libsycl-plugin-discrete.so").c_str(), RTLD_NOW | RTLD_NOLOAD);
  return plugin == nullptr ? nullptr : static_cast<fast_path_counts*>(dlsym(plugin, "sickle_test_fast_paths"));
}

/// Repeats `step` until it has surely been learnt. Where batches can be counted, until some have run, as a busy
/// machine may put that off.
template <typename Step>
void repeat_until_replayed(Step step) {
  fast_path_counts* const seen = counts();
  const long wanted = seen == nullptr ? 0 : seen->batch_runs + 20;
  const auto is_replayed = [&] { return seen == nullptr || seen->batch_runs >= wanted; };
  for (unsigned turn = 0; turn < 1000 || (turn < 2'000'000 && !is_replayed()); ++turn) step(turn);
  EXPECT_TRUE(is_replayed());
}
