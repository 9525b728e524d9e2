// What sycl::stream prints.
#include <sstream>

#include "kernels/harness.hpp"

namespace {

/// What command(handler, stream) has printed by the time its event completes.
template <typename Command>
std::string printed(std::size_t total_size, Command command) {
  testing::internal::CaptureStdout();
  test_queue().submit([&](sycl::handler& h) { command(h, sycl::stream(total_size, 256, h)); }).wait();
  return testing::internal::GetCapturedStdout();
}

TEST(stream, prints_each_kind_of_operand) {
  const std::string text = printed(1024, [](sycl::handler& h, const sycl::stream& out) {
    h.parallel_for(1, [=](sycl::item<1> it) {
      out << "text longer than one record " << 'c' << true << -7 << ' ' << ~0ULL << ' ' << 1.5F << sycl::endl;
      sycl::uchar2 bytes{65, 66};
      out << bytes << bytes.swizzle<1, 0>() << sycl::half(0.25F) << sycl::range{2, 3} << it
          << static_cast<int*>(nullptr);
    });
  });
  EXPECT_EQ(text,
            "text longer than one record ctrue-7 18446744073709551615 1.5\n"
            "{65, 66}{66, 65}0.25{2, 3}item(id: {0}, range: {1})0");
}

TEST(stream, manipulators_hold_until_the_end_of_their_statement) {
  const std::string text = printed(1024, [](sycl::handler& h, const sycl::stream& out) {
    h.single_task([=] {
      out << sycl::hex << sycl::showbase << 255 << ' ' << short(-1) << sycl::oct << ' ' << 8 << sycl::endl;
      out << 255 << sycl::showpos << sycl::fixed << sycl::setprecision(2) << 1.0F << sycl::endl;
      out << sycl::setw(3) << 1 << sycl::id{2, 3} << sycl::flush << sycl::scientific << 1234.5F;
      out << ' ' << sycl::hex << 16 << sycl::endl << 17 << ' ';
      out << 18 << ' ' << 0.5F;
    });
  });
  EXPECT_EQ(text, "0xff 0xffff 010\n255+1.00\n  1{  2,   3}1.234500e+03 10\n11 18 0.5");
}

TEST(stream, work_items_do_not_mix_between_flushes) {
  std::istringstream text(printed(4096, [](sycl::handler& h, const sycl::stream& out) {
    h.parallel_for(sycl::nd_range<1>{111, 37}, [=](sycl::nd_item<1> it) {
      out << it.get_global_id(0);
      it.barrier();
      out << "=" << it.get_global_id(0) << "\n";
    });
  }));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  EXPECT_THAT(lines, testing::UnorderedElementsAreArray(
                         table(111, [](int i) { return std::to_string(i) + "=" + std::to_string(i); })));
}

TEST(stream, keeps_all_that_fits_and_drops_the_rest) {
  const std::string text = printed(100, [](sycl::handler& h, const sycl::stream& out) {
    h.single_task([=] {
      for (int i = 0; i < 100; ++i) out << "a";
      for (int i = 0; i < 10000; ++i) out << "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";
    });
  });
  EXPECT_THAT(text, testing::MatchesRegex("a{100}b{0,3500}"));
}

TEST(stream, drops_a_vec_that_does_not_fit_whole) {
  const std::string text = printed(4, [](sycl::handler& h, const sycl::stream& out) {
    h.single_task([=] {
      for (int i = 0; i < 100; ++i) out << sycl::int8{1};
    });
  });
  EXPECT_THAT(text, testing::MatchesRegex("([{](1, ){7}1[}])+"));
}

TEST(stream, is_printed_before_the_kernels_buffers_are_released) {
  testing::internal::CaptureStdout();
  after(std::vector<int>{7}, [](sycl::handler& h, const auto& cells) {
    const sycl::stream out(64, 64, h);
    h.single_task([=] { out << cells[0]; });
  });
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7");
}

TEST(stream, is_refused_in_a_host_task) {
  const auto command = [](sycl::handler& h) { h.host_task([out = sycl::stream(64, 64, h)] { out << 1; }); };
  EXPECT_THROW(test_queue().submit(command), sycl::exception);
}

}  // namespace
