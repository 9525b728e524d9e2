// Seeded random programs over sub-buffers, queues and devices give the results of running them one command at a time.
#include <random>
#include <thread>

#include "common.hpp"

namespace {

constexpr std::size_t block = 32, blocks = 6, buffer_count = 3, size = block * blocks;

constexpr unsigned mix(unsigned target, unsigned source, unsigned salt) { return target * 31 + source * 7 + salt; }

class random_program {
 public:
  random_program(unsigned seed, const std::vector<sycl::queue>& queues) : random_(seed), queues_(queues) {
    for (std::vector<unsigned>& values : model_) {
      values.resize(size);
      for (unsigned& value : values) value = random_();
    }
    actual_ = model_;
    for (std::vector<unsigned>& values : actual_) buffers_.emplace_back(values);
  }

  void run(int steps) {
    while (steps-- > 0) step();
    buffers_.clear();
    EXPECT_EQ(actual_, model_);
  }

 private:
  struct region {
    sycl::buffer<unsigned> buffer;
    unsigned* model;
  };

  std::size_t pick(std::size_t count) { return random_() % count; }

  region pick_region(std::size_t buffer, std::size_t length) {
    const std::size_t offset = block * pick(blocks - length / block + 1);
    return {length == size ? buffers_[buffer] : sycl::buffer{buffers_[buffer], sycl::id{offset}, sycl::range{length}},
            model_[buffer].data() + offset};
  }

  void step() {
    const std::size_t length = block * (1 + pick(blocks)), first = pick(buffer_count);
    region target = pick_region(first, length),
           source = pick_region((first + 1 + pick(buffer_count - 1)) % buffer_count, length);
    sycl::queue& queue = queues_[pick(queues_.size())];
    const unsigned salt = random_();

    switch (pick(8)) {
      case 0: {
        const sycl::host_accessor seen{source.buffer, sycl::read_only};
        EXPECT_TRUE(std::equal(seen.begin(), seen.end(), source.model));
        return;
      }
      case 1:
        queue.fill(sycl::accessor{target.buffer, sycl::write_only, sycl::no_init}, salt);
        std::fill_n(target.model, length, salt);
        return;
      case 2:
        queue.copy(sycl::accessor{source.buffer, sycl::read_only}, sycl::accessor{target.buffer, sycl::write_only});
        std::copy_n(source.model, length, target.model);
        return;
      default: break;
    }
    const bool on_host = pick(4) == 0;
    const sycl::event event = queue.submit([&](sycl::handler& group) {
      const sycl::accessor out{target.buffer, group};
      const sycl::accessor in{source.buffer, group, sycl::read_only};
      const auto update = [=](sycl::id<1> i) { out[i] = mix(out[i], in[i], salt); };
      if (!on_host) return group.parallel_for(length, update);
      group.host_task([=] {
        std::this_thread::sleep_for(std::chrono::microseconds{salt % 200});
        for (std::size_t i = 0; i < length; ++i) update(i);
      });
    });
    if (pick(16) == 0) event.wait();
    for (std::size_t i = 0; i < length; ++i) target.model[i] = mix(target.model[i], source.model[i], salt);
  }

  std::mt19937 random_;
  std::vector<sycl::queue> queues_;
  std::array<std::vector<unsigned>, buffer_count> model_, actual_;
  std::vector<sycl::buffer<unsigned>> buffers_;
};

TEST(random_programs, match_serial_execution_while_threads_share_the_queues) {
  std::vector<sycl::queue> queues;
  for (const sycl::device& device : sycl::device::get_devices()) {
    queues.emplace_back(device);
    queues.emplace_back(device, sycl::property::queue::in_order{});
    queues.emplace_back(sycl::context{device}, device);
  }
  constexpr unsigned thread_count = 3;
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (unsigned first_seed = 0; first_seed < thread_count; ++first_seed)
    threads.emplace_back([&queues, first_seed] {
      for (unsigned seed = first_seed; seed < 90; seed += thread_count) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        random_program{seed, queues}.run(80);
      }
    });
}

}  // namespace
