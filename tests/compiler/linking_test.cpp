// Kernels in archives, shared libraries and plugins.
#include "workshop.hpp"

namespace {

using testing::HasSubstr;

class linking : public workshop {
 protected:
  /// A function that runs a kernel named `same`, which writes `value` from its image.
  static void write_part(const std::string& name, int value) {
    write_source(name + ".cpp", "namespace { struct same { int* p; void operator()() const { p[0] += " +
                                    std::to_string(value) + " * sycl::ext::sickle::on_device(); } }; }\nvoid " + name +
                                    "(sycl::queue& q, int* p) { q.single_task<class name>(same{p}).wait(); }");
  }

  static void write_parts_and_main() {
    write_part("first", 1);
    write_part("second", 20);
    write_source("main.cpp", "void first(sycl::queue&, int*), second(sycl::queue&, int*);\n" +
                                 program("first(q, p); second(q, p);"));
    sycl({"-c", "-fPIC", "first.cpp", "second.cpp", "main.cpp"});
  }
};

TEST_F(linking, kernels_of_one_name_survive_every_way_of_linking) {
  write_parts_and_main();
  const auto expect_both_run = [](const std::string& how) { EXPECT_EQ(output_of({"./a.out"}), "21") << how; };

  EXPECT_EQ(sycl({"main.o", "first.o", "second.o", "-Wl,--gc-sections", "-s"}), "");
  expect_both_run("objects");

  output_of({llvm_tool("llvm-ar"), "rc", "libparts.a", "first.o", "second.o"});
  sycl({"main.o", "-L.", "-lparts"});
  expect_both_run("a static archive");

  output_of({"g++", "main.o", "libparts.a", "-L", SICKLE_LIB_DIR, "-lsycl", "-Xlinker",
             std::string("-rpath=") + SICKLE_LIB_DIR, "-Wl,--gc-sections,--as-needed"});
  output_of({"strip", "--strip-all", "a.out"});
  expect_both_run("g++, collected and stripped");

  sycl({"-shared", "first.o", "-o", "libfirst.so"});
  sycl({"-shared", "second.o", "-o", "libsecond.so"});
  sycl({"main.o", "./libfirst.so", "./libsecond.so"});
  expect_both_run("shared libraries");

  sycl({"-O2", "-flto=thin", "-ffunction-sections", "-fdata-sections", "main.o", "first.cpp", "second.cpp",
        "-Wl,--gc-sections,--icf=all"});
  expect_both_run("link-time optimization and folding");
}

TEST_F(linking, a_library_can_be_unloaded_and_another_take_its_place) {
  for (const std::string name : {"1", "20"}) {
    write_part("part", std::stoi(name));
    sycl({"-shared", "-fPIC", "part.cpp", "-o", name + ".so"});
  }
  write_source("main.cpp", "#include <dlfcn.h>\n" + program(R"(
    for (const char* file : {"./1.so", "./20.so", "./1.so"}) {
      void* library = dlopen(file, RTLD_NOW);
      reinterpret_cast<void (*)(sycl::queue&, int*)>(dlsym(library, "_Z4partRN4sycl5queueEPi"))(q, p);
      dlclose(library);
    })"));
  sycl({"main.cpp"});
  EXPECT_EQ(output_of({"./a.out"}), "22");
}

TEST_F(linking, plugins_of_a_program_without_sycl_keep_their_own_kernels_though_the_types_share_a_name) {
  write_source("plugin.cpp", R"(
    struct kernel { int* p; int unused[VALUE]; void operator()() const { *p = VALUE + unused[VALUE - 1]; } };
    extern "C" int answer() {
      sycl::queue q;
      int* p = sycl::malloc_shared<int>(1, q);
      q.single_task(kernel{p, {}}).wait();
      return *p;
    })");
  write("main.c", R"(
    #include <dlfcn.h>
    #include <stdio.h>
    int main(void) {
      for (int round = 0; round < 2; ++round) {
        void* plugins[] = {dlopen("./1.so", RTLD_NOW), dlopen("./20.so", RTLD_NOW)};
        for (int i = 0; i < 2; ++i) printf("%d ", ((int (*)(void))dlsym(plugins[i], "answer"))());
        for (int i = 0; i < 2; ++i) dlclose(plugins[i]);
      }
    })");
  output_of({"gcc", "main.c"});
  const std::string headers = SICKLE_BIN_DIR "/../include";
  for (const std::string& compiler : {tool("sycl++"), std::string("g++")}) {
    for (const std::string value : {"1", "20"})
      output_of({compiler, "-std=c++17", "-shared", "-fPIC", "-DVALUE=" + value, "plugin.cpp", "-o", value + ".so",
                 "-I", headers, "-L", SICKLE_LIB_DIR, "-lsycl"});
    EXPECT_EQ(output_of({"env", "LD_LIBRARY_PATH=" SICKLE_LIB_DIR, "./a.out"}), "1 20 1 20 ") << compiler;
  }
}

TEST_F(linking, an_external_function_comes_from_whichever_library_is_loaded) {
  write_source("main.cpp", "SYCL_EXTERNAL int far();\n" + program("q.single_task([=] { p[0] = far(); });"));
  sycl({"-c", "main.cpp", "-fsycl-targets=native_cpu"});
  for (const std::string value : {"1", "2"}) {
    write_source("far.cpp",
                 "SYCL_EXTERNAL int far() {\n#ifdef __SYCL_DEVICE_ONLY__\nreturn " + value + ";\n#endif\nreturn 0; }");
    sycl({"-shared", "-fPIC", "far.cpp", "-o", "libfar.so"});
    if (value == "1") sycl({"main.o", "./libfar.so"});
    EXPECT_EQ(output_of({"./a.out"}), value);
  }
  write("far.cpp", "int far() { return 0; }");
  EXPECT_THAT(try_sycl({"main.o", "far.cpp"}).output, HasSubstr("undefined symbol: far() (.sickle)"));
}

TEST_F(linking, recursion_across_files_is_an_error_at_first_use) {
  write_source("a.cpp", "SYCL_EXTERNAL int b(int); SYCL_EXTERNAL int a(int n) { return n ? b(n - 1) * 3 + 1 : 0; }");
  write_source("b.cpp", "SYCL_EXTERNAL int a(int); SYCL_EXTERNAL int b(int n) { return n ? a(n - 1) * 5 + 1 : 0; }");
  write_source("main.cpp", "SYCL_EXTERNAL int a(int);\n" + program("q.single_task([=] { p[0] = a(p[1]); });"));
  sycl({"a.cpp", "b.cpp", "main.cpp"});
  EXPECT_THAT(run({"./a.out"}).output, HasSubstr("calls itself by way of another file"));
}

}  // namespace
