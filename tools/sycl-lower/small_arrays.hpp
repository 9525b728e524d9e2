// Ids, ranges and vecs are arrays that short loops go over, and the portable IR still has both.
#pragma once

#include <string>

namespace sickle {

/// Passes that turn them into values, and leave other loops in the form that they were written in.
inline std::string dissolve_small_arrays() {
  const std::string round =
      "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg,sroa<modify-cfg>,early-cse,";
  return "simplifycfg," + round + round + "instsimplify,adce";
}

}  // namespace sickle
