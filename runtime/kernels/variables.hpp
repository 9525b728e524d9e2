// What a launch must supply for the variables that its kernel declares: local memory, and device_globals.
#pragma once

#include <mutex>
#include <vector>

#include <sycl/handler.hpp>

namespace sycl::detail {

class executor;

/// Never destroyed.
class kernel_variables {
 public:
  /// Null for a kernel that has none.
  static kernel_variables* of(const kernel_record& record, executor& device);

  /// It comes before the launch's local accessors.
  std::size_t local_memory_size() const { return local_memory_size_; }
  /// The kernel's closure, with room for what complete() adds.
  const closure_type& widen(const closure_type& type);
  void complete(void* closure) const;

 private:
  std::size_t local_memory_size_ = 0;
  std::vector<void*> device_globals_;
  std::once_flag widened_;
  closure_type wide_type_{};
  std::size_t pointers_offset_ = 0;
};

}  // namespace sycl::detail
