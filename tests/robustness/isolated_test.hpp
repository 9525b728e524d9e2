// GoogleTest rules that each run in a process of their own, on the simulated GPUs and the host.
#pragma once

#include <sycl/ext/sickle/device_report.hpp>
#include <sycl/sycl.hpp>

#include "child.hpp"
#include "errors.hpp"
#include "simulation.hpp"

#define ISOLATED_TEST(suite, rule)                \
  void suite##_##rule();                          \
  TEST(suite, rule) {                             \
    const child_result result = run_in_child([] { \
      suite##_##rule();                           \
      return testing::Test::HasFailure() ? 1 : 0; \
    });                                           \
    EXPECT_EQ(result.status, 0) << result.output; \
  }                                               \
  void suite##_##rule()

inline sycl::device gpu(std::size_t number = 0) {
  return sycl::device::get_devices(sycl::info::device_type::gpu).at(number);
}

/// A queue that keeps the messages of its asynchronous errors.
class watched_queue : public sycl::queue {
 public:
  explicit watched_queue(const sycl::device& device = gpu(), const sycl::property_list& properties = {})
      : watched_queue(device, properties, std::make_shared<std::vector<std::string>>()) {}

  /// Those since the last call.
  std::vector<std::string> errors() {
    wait_and_throw();
    return std::exchange(*messages_, {});
  }

 private:
  watched_queue(const sycl::device& device, const sycl::property_list& properties,
                const std::shared_ptr<std::vector<std::string>>& messages)
      : sycl::queue(
            device,
            [messages](const sycl::exception_list& errors) {
              for (const std::exception_ptr& error : errors) {
                try {
                  std::rethrow_exception(error);
                } catch (const std::exception& known) {
                  messages->emplace_back(known.what());
                }
              }
            },
            properties),
        messages_(messages) {}

  std::shared_ptr<std::vector<std::string>> messages_;
};

using cell = sycl::buffer<int>;

inline sycl::event set(sycl::queue& queue, cell target, int value) {
  return queue.fill(sycl::accessor{target, sycl::write_only, sycl::no_init}, value);
}

inline sycl::event add(sycl::queue& queue, cell target, cell source) {
  return queue.submit([&](sycl::handler& group) {
    const sycl::accessor to{target, group};
    const sycl::accessor from{source, group, sycl::read_only};
    group.single_task<class add_cells>([=] { to[0] += from[0]; });
  });
}

inline int value_of(cell source) { return source.get_host_access(sycl::read_only)[0]; }
