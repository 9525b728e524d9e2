// The device memory behind a sycl::stream.
#pragma once

#include <memory>
#include <vector>

#include <sycl/detail/stream_record.hpp>

#include "runtime/scheduler/command.hpp"

namespace sycl::detail {

class stream_buffer {
 public:
  /// Empty, with room for `capacity` records after the one that counts them.
  stream_buffer(executor& device, std::size_t capacity);

  stream_record* records() const { return records_.get(); }
  /// Writes the contents to standard output. The kernel has finished.
  void print() const;

 private:
  executor* device_;
  std::size_t capacity_;
  std::shared_ptr<stream_record> records_;
};

/// A host command that follows `kernel`, prints its streams, and takes its place as the event and in profiles.
command_ref make_stream_printer(const command_ref& kernel, std::vector<stream_buffer> streams);

}  // namespace sycl::detail
