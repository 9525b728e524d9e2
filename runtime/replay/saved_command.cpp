#include "runtime/replay/saved_command.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/devices/plugin.hpp"

namespace sycl::detail {

void saved_command::assign(const sickle_launch& launch) {
  const auto* const bytes = static_cast<const std::byte*>(launch.closure);
  closure_.assign(bytes, bytes + launch.closure_size);
  call_ = launch;
}

sickle_batch_command saved_command::view() {
  auto* const launch = std::get_if<sickle_launch>(&call_);
  if (launch != nullptr) launch->closure = closure_.data();
  return {sizeof(sickle_batch_command), launch, std::get_if<sickle_copy>(&call_), std::get_if<sickle_fill>(&call_)};
}

sickle_status saved_command::queue(const plugin& backend, sickle_lane native) {
  const sickle_batch_command call = view();
  if (call.launch != nullptr) return backend->launch(native, call.launch, nullptr);
  return call.copy != nullptr ? backend->copy(native, call.copy, nullptr) : backend->fill(native, call.fill, nullptr);
}

bool saved_command::is_alike(const saved_command& other) const {
  if (call_.index() != other.call_.index()) return false;
  const auto* const launch = std::get_if<sickle_launch>(&call_);
  return launch == nullptr || launch->kernel == std::get<sickle_launch>(other.call_).kernel;
}

bool saved_command::has_arguments_of(const saved_command& other) const {
  if (const auto* const launch = std::get_if<sickle_launch>(&call_)) {
    const auto& theirs = std::get<sickle_launch>(other.call_);
    return std::ranges::equal(launch->group_count, theirs.group_count) &&
           std::ranges::equal(launch->local_size, theirs.local_size) &&
           launch->local_memory_size == theirs.local_memory_size && closure_.size() == other.closure_.size() &&
           std::memcmp(closure_.data(), other.closure_.data(), closure_.size()) == 0;
  }
  if (const auto* const copy = std::get_if<sickle_copy>(&call_)) {
    const auto& theirs = std::get<sickle_copy>(other.call_);
    return copy->destination == theirs.destination && copy->source == theirs.source &&
           copy->extent[0] == theirs.extent[0];
  }
  return std::memcmp(&std::get<sickle_fill>(call_), &std::get<sickle_fill>(other.call_), sizeof(sickle_fill)) == 0;
}

}  // namespace sycl::detail
