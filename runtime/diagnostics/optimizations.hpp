// SYCL_OPTIMIZATIONS, which turns fast paths off in order to measure them or to rule them out.
#pragma once

#include <bitset>
#include <string_view>

namespace sycl::detail {

enum class optimization { replay, staging, pool, placement, specialization };
using optimization_set = std::bitset<5>;

/// Starts from all, and applies each of `all`, `none`, `NAME` and `-NAME` in turn. Throws errc::invalid.
optimization_set parse_optimizations(std::string_view setting);

/// The variable is read once. Throws errc::invalid if it is bad.
bool is_enabled(optimization which);

}  // namespace sycl::detail
