// What a kernel may not do is an error that gives the file, the line and the call chain.
#include "workshop.hpp"

namespace {

using testing::AllOf;
using testing::ContainsRegex;

struct fault {
  const char* name;
  const char* declarations;  ///< One line.
  const char* statement;     ///< It goes on line 2, in a function that the kernel calls.
  const char* message;
};

const fault faults[] = {
    {"allocate", "", "p[0] = (long)new int;", "allocate memory: operator new"},
    {"allocate_in_a_library", "#include <vector>", "((std::vector<float>*)p)->resize(p[1]);",
     "allocate memory: operator new, reached from std::vector<float>::resize"},
    {"call_malloc", "#include <cstdlib>", "p[0] = (long)std::malloc(4);", "allocate memory: malloc"},
    {"throw", "", "if (p[0]) throw 1;", "throw an exception"},
    {"recurse", "void helper(int* p);", "if (--p[0]) helper(p);", "recurse: helper"},
    {"call_through_a_pointer", "", "(*(void (**)())p)();", "call a virtual function, or through a function pointer"},
    {"call_a_virtual_function", "struct base { virtual void act(); };", "((base*)p)->act();",
     "call a virtual function, or through a function pointer"},
    {"store_a_function", "void other() {}", "*(void (**)())p = other;", "keep a pointer to a function: other"},
    {"use_a_mutable_global", "int counter = 1;", "p[0] = counter;", "use a .* not const .*: counter"},
    {"use_a_mutable_static", "", "static int calls; p[0] = ++calls;", "use a .* not const .*calls"},
    {"reach_a_mutable_global_through_a_constant", "int a, b; int* const both[] = {&a, &b};", "p[0] = *both[p[1]];",
     "use a .* not const .*: a"},
    {"use_a_dynamically_initialized_global", "#include <cmath>\n#line 1\nconst double pi = std::acos(-1.0);",
     "p[0] = pi;", "use a .* initialized at run time .*: pi"},
    {"use_a_dynamically_initialized_static", "", "static const int first = p[1]; p[0] = first;",
     "use a .* initialized at run time .*first"},
    {"keep_a_device_global_in_a_table",
     "#include <sycl/ext/oneapi/device_global/device_global.hpp>\n#line 1\n"
     "sycl::ext::oneapi::experimental::device_global<int> a, b; decltype(a)* const both[] = {&a, &b};",
     "p[0] = *both[p[1]];", "use a constant that holds the address of a device_global: a"},
    {"use_a_thread_local", "thread_local int own;", "p[0] = own;", "use a thread_local variable: own"},
    {"use_a_constant_from_another_file", "extern const int far;", "p[0] = far;",
     "use a constant .* its own source file: far"},
    {"call_another_file", "void far();", "far();", "call a function .* nor declared SYCL_EXTERNAL: far"},
    {"call_a_variadic_function", "int sum(int, ...) { return 0; }", "p[0] = sum(1, 2);",
     "call a variadic function other than printf: sum"},
    {"use_dynamic_cast", "struct a { virtual ~a(); }; struct b : a {};", "p[0] = !dynamic_cast<b*>((a*)p);",
     "use dynamic_cast or typeid"},
    {"use_long_double", "", "p[0] = p[1] * 0.1L;", "use long double or __float128"},
    {"use_assembly", "", "asm volatile(\"pause\");", "use inline assembly"},
    {"use_a_variable_length_array", "#pragma clang diagnostic ignored \"-Wvla\"",
     "int v[p[1]]; v[p[2]] = 1; p[0] = v[p[3]];", "have an array whose length is known only at run time"},
    {"convert_128_bits_to_float", "", "*(float*)p = *(__int128*)p;", "do this with an integer of .*"},
};

class a_kernel_cannot : public workshop, public testing::WithParamInterface<fault> {};

TEST_P(a_kernel_cannot, at_any_optimization_level) {
  const fault& tried = GetParam();
  write_source("blur.cpp", std::string(tried.declarations) + "\nvoid helper(int* p) { " + tried.statement +
                               " }\nvoid smooth(int* p) { helper(p); }\n" +
                               program("q.single_task([=] { smooth(p); });"));
  for (const char* level : {"-O0", "-O2"}) {
    const outcome result = try_sycl({"-c", level, "blur.cpp"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.output,
                AllOf(ContainsRegex(std::string("blur.cpp:2:[0-9]+: error: a kernel cannot ") + tried.message +
                                    ",( reached)? from helper, from smooth, from the lambda at blur.cpp:4\n"),
                      ContainsRegex("blur.cpp:3:[0-9]+: note: called here, by smooth")));
    EXPECT_FALSE(std::filesystem::exists("blur.o"));
  }
}

INSTANTIATE_TEST_SUITE_P(, a_kernel_cannot, testing::ValuesIn(faults),
                         [](const auto& info) { return info.param.name; });

class diagnostics : public workshop {
 protected:
  static std::string errors_of(const std::string& text) {
    write_source("app.cpp", text);
    const outcome result = try_sycl({"-c", "app.cpp"});
    EXPECT_EQ(result.status, 1);
    return result.output;
  }
};

TEST_F(diagnostics, a_closure_must_be_the_same_for_host_and_device) {
  EXPECT_THAT(errors_of(program(R"(int a = p[1], b = p[2];
    q.single_task([=] {
    #ifdef __SYCL_DEVICE_ONLY__
      p[0] = a;
    #else
      p[0] = b;
    #endif
    });)")),
              ContainsRegex("app.cpp:2:[0-9]+: error: .* has other captures or members when __SYCL_DEVICE_ONLY__"));
}

TEST_F(diagnostics, a_work_group_static_must_be_known_when_compiling) {
  EXPECT_THAT(errors_of("#include <sycl/ext/oneapi/work_group_static.hpp>\n"
                        "sycl::ext::oneapi::experimental::work_group_static<int> a, b;\n" +
                        program("q.single_task([=] { (p[1] ? a : b) = 3; });")),
              ContainsRegex("app.cpp:3:[0-9]+: error: .* cannot choose among work_group_static variables"));
}

TEST_F(diagnostics, a_kernel_must_be_there_for_the_device) {
  EXPECT_THAT(errors_of(program("\n#ifndef __SYCL_DEVICE_ONLY__\nq.single_task([] {});\n#endif")),
              ContainsRegex("app.cpp:3:[0-9]+: error: .* is not submitted when __SYCL_DEVICE_ONLY__"));
}

TEST_F(diagnostics, a_fault_in_the_device_only_branch_has_its_line) {
  EXPECT_THAT(errors_of(program("q.single_task([] {\n#ifdef __SYCL_DEVICE_ONLY__\nthrow 1;\n#endif\n});")),
              ContainsRegex("app.cpp:3:[0-9]+: error: a kernel cannot throw"));
}

TEST_F(diagnostics, an_external_function_keeps_the_rules_of_kernels) {
  EXPECT_THAT(
      errors_of("SYCL_EXTERNAL int* far() { return new int; }"),
      ContainsRegex("app.cpp:1:[0-9]+: error: a kernel cannot allocate memory: operator new, reached from far\n"));
}

TEST_F(diagnostics, device_has_warns_of_what_it_leaves_out) {
  write_source("app.cpp", "[[sycl::device_has(sycl::aspect::gpu)]] void helper() {}\n" + program(R"(
    q.single_task([=]() [[sycl::device_has(sycl::aspect::fp64)]] { p[0] = p[1] * 0.3; });
    q.single_task([=]() [[sycl::device_has()]] { p[0] = p[1] * 0.3; helper(); });)"));
  const outcome result = try_sycl({"-c", "app.cpp"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.output,
              AllOf(ContainsRegex("app.cpp:4:[0-9]+: warning: .* needs aspect::gpu and aspect::fp64, which"),
                    testing::HasSubstr("1 warning generated")));
}

TEST_F(diagnostics, attributes_check_their_arguments) {
  EXPECT_THAT(errors_of(program(R"(
    q.single_task([]() [[sycl::reqd_work_group_size(0)]] {});
    q.single_task([]() [[sycl::reqd_sub_group_size(-8)]] {});
    q.single_task([]() [[sycl::device_has(sycl::aspect(999))]] {});)")),
              AllOf(ContainsRegex("app.cpp:2:[0-9]+: error: ..sycl::reqd_work_group_size.. takes one to three sizes"),
                    ContainsRegex("app.cpp:3:[0-9]+: error: ..sycl::reqd_sub_group_size.. takes integer constants"),
                    ContainsRegex("app.cpp:4:[0-9]+: error: ..sycl::device_has.. takes values of sycl::aspect")));
}

}  // namespace
