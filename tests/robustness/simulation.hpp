// The controls of the simulated plugin, for a test that links it.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace simulation {

enum class fault {
  refusal,    ///< The call fails, and the device goes on.
  no_memory,  ///< The same, with SICKLE_OUT_OF_MEMORY.
  loss        ///< The call's device drops its work and its memory, and fails every call from then on.
};

/// Makes one call fail: the next after `calls_before` more.
void fail_call(std::uint64_t calls_before, fault kind);
/// The same, counting only the calls of one function.
void fail_call_of(const char* function, std::uint64_t calls_before, fault kind);
/// Ends the plan. Returns the name of the function that failed, or null if the call was never reached.
const char* stop_failing();

/// Lets each device hold so many blocks of device memory, whatever their size.
void limit_blocks(std::size_t count);
inline constexpr std::size_t no_limit = -1;
bool is_lost(unsigned device);
std::size_t live_blocks(unsigned device);
std::uint64_t batches_run();

}  // namespace simulation
#pragma GCC visibility pop
