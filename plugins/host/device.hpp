// The host device, or a part of it.
#pragma once

#include <cstdint>

#include "host/affinity.hpp"

struct sickle_device_t {
  uint32_t thread_limit = UINT32_MAX;              ///< How many threads may run one of its commands.
  const sickle::plugin::cpu_mask* cpus = nullptr;  ///< Where they may run; null for anywhere.
};
