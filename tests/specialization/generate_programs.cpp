// Writes a program of random kernels with aliased pointers, changing arguments and barriers, free of races and
// undefined behaviour: generate_programs SEED COUNT.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace {

using text = std::string;

class kernel_writer {
 public:
  kernel_writer(unsigned seed, int number)
      : random_(seed * 1000 + number), number_(number), math_((seed + number + 3) % 4) {}

  text write() {
    const text type = pick({"float", "float", "double", "std::uint8_t", "short"});
    return "{ using T = " + type + ";\nrunner<T>().run(" + std::to_string(number_) +
           ", [](sycl::handler& h, const arguments<T> p) {\n" + expand(forms[number_ % std::size(forms)]) + "}); }\n";
  }

 private:
  /// # is a statement that touches element i alone, $ one without a loop or a branch, and @ a value.
  static constexpr const char* forms[] = {
      "h.parallel_for(p.n, [=](std::size_t i) {\n$$});",
      "h.parallel_for(p.groups(), [=](sycl::nd_item<1> item) {\nconst int i = item.get_global_id(0);\n"
      "if (i < p.n) {\n$if (p.in[i] > 50) p.b[i] = p.c[i];\n}\n});",
      "sycl::local_accessor<T> left{group_size, h}, right{group_size, h};\n"
      "h.parallel_for(p.groups(), [=](sycl::nd_item<1> item) {\n"
      "const int i = item.get_global_id(0), own = item.get_local_id(0), other = own ^ (p.step % 7 + 1);\n"
      "#left[own] = p.a[i], right[other] = fit<T>(@);\n#group_barrier(item.get_group());\n"
      "const float seen = p.b[i - own + other] + left[other] * right[own];\ngroup_barrier(item.get_group());\n"
      "p.a[i] = fit<T>(seen + @);\n#group_barrier(item.get_group());\n"
      "const T again = p.b[i - own + other];\ngroup_barrier(item.get_group());\np.c[i] = again;\n});",
      "sycl::local_accessor<T> tile{group_size, h};\n"
      "h.parallel_for(p.groups(), [=](sycl::nd_item<1> item) {\n"
      "const int i = item.get_global_id(0), own = item.get_local_id(0);\ntile[own] = "
      "p.a[i];\ngroup_barrier(item.get_group());\n"
      "const float most = sycl::reduce_over_group(item.get_group(), float(p.b[i]), sycl::maximum<>());\n"
      "p.c[i] = fit<T>(tile[own ^ 37] * most + item.get_group(0));\nif (own % 3 == 0) p.b[i] = p.in[i];\n});",

      "h.set_specialization_constant<rounds>(p.shift + 3);\n"
      "h.parallel_for(sycl::range<2>(p.n / 50, 50), [=](sycl::item<2> item, sycl::kernel_handler constants) {\n"
      "const std::size_t i = item.get_linear_id();\n"
      "for (int k = 0; k < constants.get_specialization_constant<rounds>(); ++k) {\n#}\n#});",
      "h.parallel_for(p.n, sycl::reduction(p.total, sycl::plus<T>()), [=](std::size_t i, auto& sum) {\n"
      "sum += fit<T>(@);\n});",
      "h.parallel_for_work_group(p.groups().get_group_range(), sycl::range<1>(group_size), [=](sycl::group<1> g) {\n"
      "T tile[group_size];\nfloat chosen = 0;\ng.parallel_for_work_item([&](sycl::h_item<1> item) {\n"
      "const std::size_t i = item.get_global_id(0);\n#tile[i % group_size] = p.a[i];\n"
      "if (int(i % group_size) == p.step % 9) chosen = @;\n});\n"
      "tile[0] = fit<T>(chosen + tile[1]);\ng.parallel_for_work_item([&](sycl::h_item<1> item) {\n"
      "const std::size_t i = item.get_global_id(0);\np.b[i] = fit<T>(tile[i * 5 % group_size] * chosen);\n#});\n});"};

  unsigned below(unsigned end) { return random_() % end; }
  text pick(const std::vector<text>& choices) { return choices[below(choices.size())]; }

  text expand(const text& pattern) {
    text result;
    for (const char letter : pattern)
      result += letter == '#' ? statement() : letter == '$' ? assignment() : letter == '@' ? value() : text(1, letter);
    return result;
  }

  text assignment() {
    const text target = pick({"p.a[i]", "p.b[i]", "p.c[i]", "p.a[i]", "p.b[i]", "(*p.hidden)[i]"});
    return target + expand(" = fit<T>(@);\n");
  }

  text statement() {
    const text series =
        "{ float x = @;\nfor (int j = 1; j < p.n % 6; ++j) { const float y = x * p.scale; x = y + 0.3f * j; }\n"
        "p.a[i] = fit<T>(x); }\n";
    return expand(pick({"$", "$$", "if (@ > 30) $", "for (int j = 0; j < p.n % 5; ++j) $", series}));
  }

  text value() {
    if (depth_ == 3 || (depth_ != 0 && below(3) == 0))
      return "float(" +
             pick({"p.a[i]", "p.b[i]", "p.c[i]", "p.in[i]", "p.in[i]", "p.in[i + p.shift]", "(*p.hidden)[i]", "p.scale",
                   "p.step", "p.n * 0.01f", "int(i) % (p.n / 100)"}) +
             ")";
    std::vector<text> choices{"@ + @",
                              "@ - @",
                              "@ * p.scale + @",
                              "@ - p.scale * @",
                              "p.scale * (p.n * 0.003f) + @",
                              "sycl::fmin(@, @)",
                              "(sycl::float2(@, 2) * p.scale + sycl::float2(@))[0]"};
    // Some targets make no variants of a kernel with these.
    if (math_ >= 2)
      choices.insert(choices.end(), {"@ / (sycl::fabs(@) + 1)", "sycl::sqrt(sycl::fabs(@))", "sycl::exp(p.scale) * @"});
    if (math_ == 3)
      choices.insert(choices.end(),
                     {"sycl::sin(@) * 50", "sycl::pow(p.scale, 1.3f) * @", "@ * sycl::native::cos(p.scale)",
                      "sycl::native::divide(@, p.scale)", "@ * sycl::rsqrt(float(p.n))", "@ * sycl::tanh(p.scale)",
                      "sycl::pow(sycl::fabs(@) + 1, p.scale)"});
    ++depth_;
    const text result = "(" + expand(pick(choices)) + ")";
    --depth_;
    return result;
  }

  std::mt19937 random_;
  const int number_;
  const unsigned math_;
  unsigned depth_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::fputs("usage: generate_programs SEED COUNT\n", stderr);
    return 2;
  }
  std::puts("#include \"random_program.hpp\"\nusing namespace random_program;\nint main() {\nexit_without_device();");
  for (int number = 0; number < std::strtol(arguments[2], nullptr, 10); ++number)
    std::puts(kernel_writer(std::strtoul(arguments[1], nullptr, 10), number).write().c_str());
  std::puts("}");
}
