// Runs a random program through SYCL.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <sycl/queue.hpp>

#include "program.hpp"

namespace model {

/// Every sycl::exception that reached the program, thrown or through a handler.
class error_log {
 public:
  void add(const sycl::exception& error);
  std::vector<sycl::exception> errors() const;
  std::size_t count(std::string_view part_of_message = "") const;

 private:
  mutable std::mutex mutex_;
  std::vector<sycl::exception> errors_;
};

/// Queues of every sort on each device, leaving out those that cannot be made.
struct bench {
  bench();

  /// Each queue's handler and each host task holds this, so its use count tells whether any has leaked.
  const std::shared_ptr<error_log> log = std::make_shared<error_log>();
  std::vector<sycl::queue> queues;
};

/// Returns what went wrong, or "". An error is wrong only if what it excuses is passed off as a result.
std::string run(const program& next, bench place);

}  // namespace model
