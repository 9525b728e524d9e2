// The rows of transfers.hpp, in standard SYCL 2020.
#include <memory>

#include <sycl/sycl.hpp>

#include "transfers.hpp"

namespace {

class sycl_device {
  auto own(unsigned* address) {
    const auto release = [this](unsigned* owned) { sycl::free(owned, queue_); };
    return std::unique_ptr<unsigned, decltype(release)>{address, release};
  }

 public:
  auto allocate(std::size_t count) { return own(sycl::malloc_device<unsigned>(count, queue_)); }
  auto allocate_shared(std::size_t count) { return own(sycl::malloc_shared<unsigned>(count, queue_)); }

  void copy(const unsigned* from, unsigned* to, std::size_t count) { queue_.copy(from, to, count).wait(); }
  void prefetch(const unsigned* values, std::size_t count) { queue_.prefetch(values, count * sizeof(unsigned)); }
  void increment(unsigned* values, std::size_t count) {
    queue_.parallel_for(count, [=](std::size_t i) { ++values[i]; });
  }
  void add_up(const unsigned* values, std::size_t count, unsigned* sum) {
    queue_.parallel_for(sycl::range{count}, sycl::reduction(sum, sycl::plus<>{}),
                        [=](sycl::id<1> i, auto& total) { total += values[i]; });
  }
  void wait() { queue_.wait(); }

 private:
  sycl::queue queue_{sycl::property::queue::in_order{}};
};

}  // namespace

TRANSFER_ROWS(sycl_device)
