// A mark is a point on a lane's timeline.
#pragma once

#include "host/command.hpp"

struct sickle_mark_t {
  sickle::plugin::timeline_point point;
  bool is_timed = false;
  sickle::plugin::time_span times{};  ///< Written by the thread that runs the command.
};
