// The plugin extensions behind libsycl's fast paths, for a test plugin: done slowly, over its own table, and counted.
#pragma once

#include <sycl/plugin.h>

#include <atomic>

struct fast_path_counts {
  std::atomic<long> batches_alive, batch_runs, batch_updates, pages_on_host;
  std::atomic<bool> refuses_updates;
};

/// Tests look this up in the plugin.
extern "C" __attribute__((visibility("default"))) fast_path_counts sickle_test_fast_paths;

/// The extension, or null. `plugin` queues the commands of a batch.
const void* fast_path_table(const sickle_plugin& plugin, const char* name);
