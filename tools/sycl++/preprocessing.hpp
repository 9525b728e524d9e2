// -E, whose output must hold all that a compilation reads: ccache hashes it, and distcc compiles it.
#pragma once

#include "process.hpp"

namespace sickle {

/// Runs `command`, which writes to the file `output`, or to the standard output if that is empty. Where
/// __SYCL_DEVICE_ONLY__ changes the text, both texts are written, under a test of it. Returns the exit status.
int preprocess_both_ways(const arguments& command, const std::string& output);

}  // namespace sickle
