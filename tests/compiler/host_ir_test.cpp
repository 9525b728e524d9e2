// Kernels whose host IR holds something that a device would get wrong. Built at more than one -O level.
#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <optional>
#include <random>
#include <utility>
#include <variant>

#include <sycl/sycl.hpp>

namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

/// Runs `kernel` on each value in device memory, so that nothing about the values is known when compiling.
template <typename T, typename Kernel>
std::vector<T> updated(std::vector<T> values, Kernel kernel) {
  sycl::queue queue;
  {
    sycl::buffer<T> buffer(values.data(), values.size());
    queue.submit([&](sycl::handler& group) {
      sycl::accessor data(buffer, group);
      group.parallel_for(buffer.get_range(), [=](sycl::id<1> index) { kernel(data[index]); });
    });
  }
  return values;
}

template <typename T, typename Kernel>
T updated_one(T value, Kernel kernel) {
  return updated(std::vector<T>{value}, kernel)[0];
}

template <size_t Size>
using bytes = std::array<unsigned char, Size>;

template <size_t Size>
[[gnu::noinline]] bytes<Size> incremented(bytes<Size> value) {
  for (unsigned char& byte : value) ++byte;
  return value;
}

template <size_t Size>
void expect_guards_survive() {
  struct guarded {
    unsigned char before;
    bytes<Size> from, middle, to;
    unsigned char after;
  };
  guarded start{};
  std::memset(&start, 0xEE, sizeof start);
  std::iota(start.from.begin(), start.from.end(), 1);
  const bytes<Size> captured = start.from;
  const guarded end = updated_one(start, [=](guarded& value) {
    value.to = incremented(value.from);
    value.from = incremented(incremented(captured));
  });
  guarded expected = start;
  expected.to = incremented(start.from);
  expected.from = incremented(expected.to);
  EXPECT_EQ(std::memcmp(&end, &expected, sizeof end), 0) << Size << " bytes";
}

TEST(host_ir, structs_of_1_to_17_bytes_passed_by_value_leave_their_neighbours_alone) {
  []<size_t... Size>(std::index_sequence<Size...>) {
    (expect_guards_survive<Size + 1>(), ...);
  }(std::make_index_sequence<17>());
}

template <typename Signed, typename Unsigned>
struct arithmetic {
  char misaligner;
  Unsigned a, b;
  Unsigned results[16];

  void run() {
    const int count = int(b % 23);
    const Unsigned all[] = {a + b,
                            a - b,
                            a * b,
                            a / b,
                            a % b,
                            Unsigned(Signed(a) / Signed(b)),
                            Unsigned(Signed(a) % Signed(b)),
                            a << count * (sizeof a / 4),
                            a >> count * (sizeof a / 4),
                            Unsigned(Signed(a) >> count * (sizeof a / 4)),
                            Unsigned(a < b),
                            Unsigned(Signed(a) < Signed(b)),
                            Unsigned(a == b),
                            a & ~b,
                            Unsigned(Signed(short(a))),
                            a >= b ? a ^ b : a | b};
    for (int i = 0; i < 16; ++i) results[i] = all[i];
  }
};

template <typename Signed, typename Unsigned>
void expect_same_arithmetic() {
  std::mt19937_64 random(sizeof(Signed));  // NOLINT(bugprone-random-generator-seed): a failure should repeat.
  const auto draw = [&] {
    return Unsigned(Unsigned((__uint128_t{random()} << 64 | random()) >> random() % 120) *
                    Unsigned(random() % 2 ? 1 : -1));
  };
  std::vector<arithmetic<Signed, Unsigned>> cases(200);
  for (auto& operands : cases) operands = {0, draw(), Unsigned(draw() | Unsigned(2)), {}};
  cases[0].a = cases[0].b;
  const auto results = updated(cases, [](auto& operands) { operands.run(); });
  for (size_t i = 0; i < cases.size(); ++i) {
    cases[i].run();
    for (int j = 0; j < 16; ++j)
      ASSERT_TRUE(results[i].results[j] == cases[i].results[j]) << "case " << i << ", result " << j;
  }
}

TEST(host_ir, integers_of_128_bits_compute_as_on_the_host) { expect_same_arithmetic<__int128_t, __uint128_t>(); }

TEST(host_ir, integers_of_odd_widths_compute_as_on_the_host) {
  expect_same_arithmetic<_BitInt(24), unsigned _BitInt(24)>();
  expect_same_arithmetic<_BitInt(100), unsigned _BitInt(100)>();
}

TEST(host_ir, integer_idioms_that_llvm_turns_into_intrinsics_work) {
  using results = std::array<uint64_t, 14>;
  const auto compute = [](results& all) {
    const uint64_t a = all[0], b = all[1];
    const auto x = uint32_t(a), y = uint32_t(b);
    int64_t wide = 0;
    int32_t narrow = 0;
    uint64_t sum = 0;
    __int128_t huge = 0;
    all = {__builtin_mul_overflow(int64_t(a), int64_t(b), &wide),
           uint64_t(wide),
           __builtin_sub_overflow(int32_t(x), int32_t(y), &narrow),
           __builtin_add_overflow(a, b, &sum),
           __builtin_add_overflow(__int128_t(a) << 63, __int128_t(b) << 63, &huge),
           __builtin_bswap64(a),
           __builtin_bitreverse32(x),
           std::rotl(x, int(y)),
           std::rotr(a, int(y)),
           uint64_t((a > b) - (a < b)),
           x > y ? x - y : 0,
           uint64_t(std::popcount(a)),
           uint64_t(std::countr_zero(y)),
           uint64_t(std::div(int(x), 7).rem)};
  };
  std::vector<results> cases{{3, 64}, {~uint64_t{4}, ~uint64_t{0} / 3}, {0x1234567880000000, 0x10000000005}, {7, 7}};
  const auto found = updated(cases, compute);
  for (results& all : cases) compute(all);
  EXPECT_THAT(found, ElementsAreArray(cases));
}

TEST(host_ir, bit_fields_keep_their_neighbours) {
  struct [[gnu::packed]] fields {
    unsigned low : 5;
    int middle : 14;
    unsigned high : 5;
    unsigned char next;
  };
  const fields end = updated_one(fields{31, -100, 17, 0xEE}, [](fields& value) { value.middle *= 3; });
  EXPECT_THAT((std::array<int, 4>{end.low, end.middle, end.high, end.next}), ElementsAre(31, -300, 17, 0xEE));
}

int exchange_with_neighbour(int* __restrict slots, sycl::nd_item<1> item) {
  const size_t own = item.get_local_id(0);
  slots[own] = 0;
  sycl::group_barrier(item.get_group());
  if (own == 1) slots[0] = 42;
  sycl::group_barrier(item.get_group());
  return slots[0];
}

TEST(host_ir, a_restrict_pointer_sees_what_another_work_item_wrote_before_a_barrier) {
  std::array<int, 2> seen{};
  {
    sycl::buffer buffer(seen);
    sycl::queue().submit([&](sycl::handler& group) {
      sycl::accessor out(buffer, group);
      sycl::local_accessor<int> slots(2, group);
      group.parallel_for(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> item) {
        out[item.get_local_id(0)] = exchange_with_neighbour(&slots[0], item);
      });
    });
  }
  EXPECT_THAT(seen, ElementsAre(42, 42));
}

TEST(host_ir, a_pointer_whose_origin_shows_is_in_one_space) {
  std::array<int, 3> spaces{};
  {
    sycl::buffer buffer(spaces);
    sycl::queue().submit([&](sycl::handler& group) {
      sycl::accessor out(buffer, group);
      sycl::local_accessor<int> local(1, group);
      group.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
        const auto spaces_of = [](const int* pointer) {
          using sycl::detail::__sickle_may_point_to;
          return __sickle_may_point_to(pointer, 0) + 2 * __sickle_may_point_to(pointer, 1) +
                 4 * __sickle_may_point_to(pointer, 2);
        };
        const int own = out[0];
        out[0] = spaces_of(&out[1]);
        out[1] = spaces_of(&local[0]);
        out[2] = spaces_of(&own);
      });
    });
  }
  EXPECT_THAT(spaces, ElementsAre(1, 2, 4));
}

TEST(host_ir, work_items_do_not_share_their_private_arrays) {
  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 0);
  const auto shuffle = [](int& value) {
    int slots[4] = {};
    slots[value % 4] = value;
    value = slots[value / 4 % 4];
  };
  const std::vector<int> results = updated(values, shuffle);
  for (int& value : values) shuffle(value);
  EXPECT_EQ(results, values);
}

int destroyed = 0;
struct with_destructor {
  int values[3];
  ~with_destructor() { ++destroyed; }
};
const with_destructor constant_with_destructor{{4, 5, 6}};
constexpr const char* words[] = {"zero", "one", "two"};
const float third = 1.0F / 3;
const float two_thirds = 2 * third;

TEST(host_ir, constants_keep_their_values) {
  const auto results = updated(std::vector{0, 1, 2}, [](int& value) {
    static const short table[] = {100, 200, 300};
    value = constant_with_destructor.values[value] + table[value] + int(std::lround(1500 * two_thirds));
  });
  EXPECT_THAT(results, ElementsAre(1104, 1205, 1306));
}

TEST(host_ir, constants_may_point_at_constants) {
  const auto results =
      updated(std::vector{0, 1, 2}, [](int& value) { value = words[value][1] + int(std::strlen(words[value])); });
  EXPECT_THAT(results, ElementsAre('e' + 4, 'n' + 3, 'w' + 3));
}

TEST(host_ir, the_c_librarys_helpers_for_numbers_work) {
  const auto results = updated(std::vector<float>{0, 12, -INFINITY}, [](float& value) {
    const float checked = value == 0 ? std::nanf("") : value;
    value = float(finitef(checked) != 0 ? ffs(int(checked)) : (isnanf(checked) != 0 ? 10 : isinff(checked)));
  });
  EXPECT_THAT(results, ElementsAre(10, 3, -1));
}

TEST(host_ir, the_c_librarys_helpers_for_text_work) {
  using text = std::array<char, 12>;
  const text result = updated_one(text{'a', 'b', 0, '.', '.', '.', '.', '.', '.', '.', '.', '.'}, [](text& value) {
    std::strcpy(&value[3], value.data());  // NOLINT(clang-analyzer-security.insecureAPI.strcpy): it is what is tested.
    std::strncpy(&value[6], std::strchr(value.data(), 'b'), 3);
    value[10] = char('0' + strnlen(value.data(), 9));
  });
  EXPECT_THAT(result, ElementsAre('a', 'b', 0, 'a', 'b', 0, 'b', 0, 0, '.', '2', '.'));
}

TEST(host_ir, noexcept_and_checked_access_work) {
  const auto results = updated(std::vector{1, 2}, [](int& value) noexcept {
    const std::array<int, 3> table{10, 20, 30};
    const std::optional<int> found = value > 0 ? std::optional(table.at(value)) : std::nullopt;
    assert(found.has_value());
    value = found.value();  // NOLINT(bugprone-unchecked-optional-access): the check inside it is what is tested.
  });
  EXPECT_THAT(results, ElementsAre(20, 30));
}

TEST(host_ir, complex_numbers_work) {
  using number = std::complex<float>;
  using results = std::array<number, 20>;
  const auto compute = [](results& all) {
    const number z = all[0], w = all[1];
    all = {z * w,          z / w,         std::exp(z),   std::log(z),  std::sqrt(z),
           std::pow(z, w), std::sin(z),   std::cos(z),   std::tan(z),  std::sinh(z),
           std::cosh(z),   std::tanh(z),  std::asin(z),  std::acos(z), std::atan(z),
           std::asinh(z),  std::acosh(z), std::atanh(z), std::proj(z), number(std::abs(z), std::arg(z))};
  };
  std::vector<results> cases;
  for (const number z : {number(0.5, 1.25), number(-2, 0.75), number(-0.25, -0.875), number(3, -2)})
    cases.push_back({z, number(1.5, -0.5)});
  const auto found = updated(cases, compute);
  for (size_t i = 0; i < cases.size(); ++i) {
    compute(cases[i]);
    for (size_t j = 0; j < cases[i].size(); ++j)
      EXPECT_LT(std::abs(found[i][j] - cases[i][j]), 1e-5F * std::abs(cases[i][j]))
          << "case " << i << ", function " << j;
  }
}

TEST(host_ir, complex_infinities_survive_products_and_quotients) {
  using results = std::array<std::complex<float>, 3>;
  const results found = updated_one(results{{{INFINITY, INFINITY}, {0, 1}, {0, 0}}},
                                    [](results& all) { all = {all[0] * all[1], all[1] / all[2], all[1] / all[0]}; });
  EXPECT_TRUE(std::isinf(std::abs(found[0])));
  EXPECT_TRUE(std::isinf(std::abs(found[1])));
  EXPECT_EQ(std::abs(found[2]), 0);
}

TEST(host_ir, random_distributions_work) {
  const auto draw = [](float& value) {
    std::minstd_rand engine(unsigned(value) * 7919);
    value = std::uniform_real_distribution<float>()(engine) + float(std::uniform_int_distribution(0, 99)(engine));
  };
  std::vector<float> values{1, 2, 3, 4};
  const std::vector<float> results = updated(values, draw);
  for (float& value : values) draw(value);
  EXPECT_THAT(results, testing::Pointwise(testing::FloatEq(), values));
}

TEST(host_ir, a_distribution_of_doubles_draws_twice_from_a_large_engine) {
  if (!sycl::device().has(sycl::aspect::fp64)) GTEST_SKIP() << "the device lacks double";
  const auto draw = [](double& value) {
    std::mt19937 engine(static_cast<unsigned>(value));
    value = std::uniform_real_distribution<double>()(engine);
  };
  double expected = 5;
  draw(expected);
  EXPECT_DOUBLE_EQ(updated_one(5.0, draw), expected);
}

TEST(host_ir, a_variant_can_be_visited) {
  const auto results = updated(std::vector{1, 2}, [](int& value) {
    using either = std::variant<char, int>;
    value = std::visit([](auto held) { return int(sizeof held); }, value == 1 ? either('a') : either(value));
  });
  EXPECT_THAT(results, ElementsAre(1, 4));
}

TEST(host_ir, libm_functions_with_two_results_work) {
  using results = std::array<float, 9>;
  const auto compute = [](results& all) {
    const float x = all[0];
    int exponent = 0, quotient = 0;
    float whole = 0;
    const float fraction = std::frexp(x, &exponent), part = std::modf(x, &whole),
                rest = std::remquo(x, 1.5F, &quotient);
    all = {fraction,
           float(exponent),
           part,
           whole,
           rest,
           float(quotient % 8),
           float(std::lround(x)),
           float(std::lrint(x)),
           std::fmod(x * 1e20F, 7.0F)};
  };
  std::vector<results> cases{{10.5F}, {-3.75F}, {0.0F}, {2.5F}};
  const auto found = updated(cases, compute);
  for (results& all : cases) compute(all);
  EXPECT_THAT(found, ElementsAreArray(cases));
}

/// Dense enough to fill vector registers, where another library than the scalar one does the work.
template <typename T, typename Function>
void expect_within_3_ulp(T low, T high, Function function) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure should repeat.
  std::vector<T> inputs(50000);
  for (T& x : inputs) x = std::uniform_real_distribution(low, high)(random);
  const std::vector<T> results = updated(inputs, [=](T& x) { x = function(x); });
  for (size_t i = 0; i < inputs.size(); ++i) {
    const long double exact = function(static_cast<long double>(inputs[i]));
    ASSERT_LE(std::abs(results[i] - exact), std::ldexp(3.0L, std::ilogb(exact) + 1 - std::numeric_limits<T>::digits))
        << inputs[i];
  }
}

template <typename T>
void expect_accurate_exponentials_and_logarithms() {
  expect_within_3_ulp<T>(-80, 80, [](auto x) { return std::exp(x); });
  expect_within_3_ulp<T>(-120, 120, [](auto x) { return std::exp2(x); });
  expect_within_3_ulp<T>(0.01, 4, [](auto x) { return std::log(x); });
  expect_within_3_ulp<T>(0.01, 4, [](auto x) { return std::log2(x); });
}

TEST(host_ir, vectorized_exponentials_and_logarithms_are_within_3_ulp) {
  expect_accurate_exponentials_and_logarithms<float>();
  expect_within_3_ulp<float>(1e-44, 1e-37, [](auto x) { return std::log(x); });
  if (sycl::device().has(sycl::aspect::fp64)) expect_accurate_exponentials_and_logarithms<double>();
}

struct shape {
  int sides = 0;
  virtual int corners() const { return sides; }
};
struct square : virtual shape {
  explicit square(int count) { sides = count; }
};

TEST(host_ir, polymorphic_objects_may_be_made_and_read) {
  EXPECT_EQ(updated_one(4, [](int& value) { value = square(value + 1).sides; }), 5);
}

TEST(host_ir, each_work_item_has_its_own_mutable_members) {
  struct counter {
    mutable int calls = 0;
    void operator()(int& value) const { value += ++calls; }
  };
  EXPECT_THAT(updated(std::vector{10}, counter()), ElementsAre(11));
}

TEST(host_ir, on_device_hides_host_code) {
  const auto where = [](int& value) { value = sycl::ext::sickle::on_device() ? 1 : int(std::to_string(value).size()); };
  int on_host = 100;
  where(on_host);
  EXPECT_EQ(on_host, 3);
  EXPECT_EQ(updated_one(100, where), 1);
}

TEST(host_ir, printf_prints) {
  testing::internal::CaptureStdout();
  updated_one(7, [](int& value) {
    std::printf("%d %.2f %s %lld %zu%%\n", value, float(value) / 2, "text", value * 1000000000LL, sizeof value);
  });
  std::fflush(stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7 3.50 text 7000000000 4%\n");
}

}  // namespace
