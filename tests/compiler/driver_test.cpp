// sycl++ as build files use it.
#include "workshop.hpp"

namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class driver : public workshop {
 protected:
  /// Prints 1 if the kernel ran from its image, and 0 if it ran as host code.
  static void write_app() {
    write_source("my app.cpp", program("q.single_task([=] { p[0] = sycl::ext::sickle::on_device(); });"));
  }
};

TEST_F(driver, every_optimization_level_runs_kernels_from_their_image) {
  write_app();
  for (const char* level : {"-O0", "-O1", "-O2", "-O3", "-Os", "-flto"}) {
    EXPECT_EQ(sycl({level, "-Wall", "-Wextra", "my app.cpp", "-o", "my app"}), "");
    EXPECT_EQ(output_of({"./my app"}), "1") << level;
  }
}

TEST_F(driver, debuggers_sanitizers_and_coverage_get_host_code) {
  write_app();
  for (const char* flag : {"-g", "-fsanitize=undefined", "--coverage", "-fprofile-instr-generate"}) {
    sycl({flag, "my app.cpp"});
    EXPECT_EQ(output_of({"./a.out"}), "0") << flag;
  }
  sycl({"-g", "-O2", "my app.cpp"});
  EXPECT_EQ(output_of({"./a.out"}), "1");
}

TEST_F(driver, host_instrumentation_stays_out_of_the_image) {
  write_source("app.cpp",
               "#include <cassert>\n" +
                   program("q.single_task([=] { assert(p[1]); p[0] = std::array{1, 2}.at(p[1]) / p[2] + 1; });"));
  sycl({"-c", "-save-temps", "-g", "-mavx2", "-fstack-protector-all", "-fsanitize=undefined,address", "--coverage",
        "-fprofile-instr-generate", "-finstrument-functions", "app.cpp"});
  const std::string ir = read("app-sycl.ll");
  EXPECT_THAT(ir, HasSubstr("sdiv"));
  for (const char* residue : {"ubsan", "asan", "gcov", "prof_", "instr", "optnone", "avx", "target-cpu", "ssp", "!dbg"})
    EXPECT_THAT(ir, Not(HasSubstr(residue)));
}

TEST_F(driver, an_object_has_debug_sections_only_with_g) {
  write_app();
  sycl({"-c", "my app.cpp", "-o", "plain.o"});
  sycl({"-c", "-g", "my app.cpp", "-o", "debug.o"});
  EXPECT_THAT(read("plain.o"), Not(HasSubstr(".debug_")));
  EXPECT_THAT(read("debug.o"), HasSubstr(".debug_info"));
}

TEST_F(driver, the_same_source_gives_the_same_object) {
  write_app();
  for (const char* object : {"1.o", "2.o"}) sycl({"-c", "-flto", "my app.cpp", "-o", object});
  EXPECT_TRUE(read("1.o") == read("2.o"));
}

TEST_F(driver, a_moved_installation_uses_its_own_files) {
  fs::create_directories("moved/bin");
  fs::copy(tool("sycl++"), "moved/bin");
  fs::create_directory_symlink(SICKLE_LIB_DIR, "moved/lib");
  fs::create_directory_symlink(SICKLE_BIN_DIR "/../include", "moved/include");
  write_app();
  EXPECT_THAT(output_of({"moved/bin/sycl++", "-###", "my app.cpp"}), Not(HasSubstr(SICKLE_LIB_DIR)));
  output_of({"moved/bin/sycl++", "my app.cpp"});
  EXPECT_EQ(output_of({"./a.out"}), "1");
}

TEST_F(driver, printing_the_commands_runs_none) {
  write_app();
  EXPECT_THAT(
      sycl({"-###", "my app.cpp", "-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "-Xsycl-target-backend",
            "--cuda-gpu-arch=sm_90"}),
      AllOf(HasSubstr("libsickle-clang.so"), HasSubstr("cubin:sm_90"), HasSubstr("-lsycl"), HasSubstr("-std=c++17")));
  EXPECT_FALSE(fs::exists("a.out"));
}

TEST_F(driver, macros_name_the_language_and_no_device) {
  write("empty.cpp", "");
  EXPECT_THAT(sycl({"-E", "-dM", "empty.cpp"}),
              AllOf(HasSubstr("__SYCL_SINGLE_SOURCE__ 1"), HasSubstr("SYCL_LANGUAGE_VERSION 202012L"),
                    HasSubstr("__cplusplus 201703L"), Not(HasSubstr("__SYCL_DEVICE_ONLY__")),
                    Not(HasSubstr("__NVPTX__")), Not(HasSubstr("__NO_MATH_ERRNO__"))));
  EXPECT_THAT(sycl({"-E", "-dM", "-std=c++20", "empty.cpp"}), HasSubstr("__cplusplus 202002L"));
  EXPECT_THAT(sycl({"-E", "-dM", "-fno-sycl", "empty.cpp"}), Not(HasSubstr("SYCL")));
}

TEST_F(driver, version_queries_and_c_files_pass_through) {
  EXPECT_THAT(sycl({"-v"}), HasSubstr("clang version 22"));
  write("plain.c", "int class = 1;");
  EXPECT_EQ(sycl({"-x", "c", "-c", "plain.c"}), "");
}

TEST_F(driver, the_headers_can_be_precompiled) {
  write("all.hpp", "#include <sycl/sycl.hpp>\n");
  sycl({"-xc++-header", "all.hpp", "-o", "all.pch"});
  write_source(
      "app.cpp",
      program(R"(q.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(8)]] {
    p[0] = item.get_sub_group().get_max_local_range()[0] * sycl::ext::sickle::on_device();
  });)"));
  EXPECT_EQ(sycl({"-include-pch", "all.pch", "app.cpp"}), "");
  EXPECT_EQ(output_of({"./a.out"}), "8");
}

TEST_F(driver, response_files_may_hold_our_flags) {
  write_app();
  write("flags", "-fsycl -fsycl-unnamed-lambda -fsycl-device-code-split=per_kernel --gcc-toolchain=\r\n@more\r\n");
  write("more", "-sycl-std=2020 'my app.cpp' -o my\\ app -MD -MF deps\r\n");
  sycl({"@flags"});
  EXPECT_EQ(output_of({"./my app"}), "1");
  EXPECT_THAT(read("deps"), HasSubstr("sycl/sycl.hpp"));
}

TEST_F(driver, what_it_lacks_is_refused_by_name) {
  write("loop", "@loop");
  const std::pair<command, std::string> refusals[] = {
      {{"-fsycl-device-only"}, "does not support -fsycl-device-only"},
      {{"-fsycl-targets=spir64_fpga"}, "no target \"spir64_fpga\""},
      {{"-fsycl-targets=amdgcn-amd-amdhsa"}, "--offload-arch=gfx90a"},
      {{"--offload-arch=hopper"}, "no architecture \"hopper\""},
      {{"-Xsycl-target-backend", "--fast"}, "\"--fast\" is not supported"},
      {{"-Xsycl-target-backend"}, "needs a value"},
      {{"-Xsycl-target-frontend", "-O2 -DWIDE"}, "-DWIDE cannot be for devices alone"},
      {{"-qmkl=parallel"}, "one of Intel's libraries"},
      {{"-fp-model", "consistent"}, "does not support -fp-model=consistent"},
      {{"@loop"}, "includes itself"}};
  for (const auto& [flags, message] : refusals) {
    const outcome result = try_sycl(flags);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.output, HasSubstr(message));
  }
}

TEST_F(driver, code_built_ahead_of_time_needs_no_sycl_lower) {
  fs::create_directory("lib");
  for (const fs::directory_entry& library : fs::directory_iterator(SICKLE_LIB_DIR))
    if (library.path().filename().string().starts_with("libsycl")) fs::copy(library, "lib");
  write_app();
  const command run_alone{"env", "LD_LIBRARY_PATH=lib", "./a.out"};
  sycl({"my app.cpp"});
  EXPECT_EQ(output_of(run_alone), "0");
  sycl({"my app.cpp", "-fsycl-targets=spir64_x86_64", "--offload-arch=x86-64,x86-64-v2,x86-64-v3,x86-64-v4"});
  EXPECT_EQ(output_of(run_alone), "1");
}

TEST_F(driver, one_object_holds_every_target_and_saves_each) {
  if (!can_lower_to("ptx") || !can_lower_to("amdgpu"))
    GTEST_SKIP() << "needs the CUDA toolkit and the ROCm device libraries";
  write_app();
  fs::create_directory("out");
  sycl({"-c", "my app.cpp", "-o", "out/app.o", "-save-temps=obj",
        "-fsycl-targets=nvptx64-nvidia-cuda,amd_gpu_gfx90a,spir64", "-Xsycl-target-backend=nvptx64-nvidia-cuda",
        "--cuda-gpu-arch=sm_90"});
  const std::string object = read("out/app.o");
  for (const std::string ending : {".bc", "-sm_90.ptx", "-sm_90.cubin", "-gfx90a.hsaco", ".spv"})
    EXPECT_NE(object.find(read("out/my app-sycl" + ending)), std::string::npos) << ending;
}

TEST_F(driver, an_architecture_that_ptxas_refuses_still_gets_ptx) {
  if (!can_lower_to("ptx")) GTEST_SKIP() << "needs the CUDA toolkit";
  write_app();
  fs::create_directories("toolkit/bin");
  fs::create_symlink("/bin/false", "toolkit/bin/ptxas");
  EXPECT_EQ(sycl({"-c", "my app.cpp", "-save-temps", "--offload-arch=sm_70", "--cuda-path=toolkit"}), "");
  EXPECT_THAT(read("my app-sycl-sm_70.ptx"), HasSubstr(".target sm_70"));
  EXPECT_FALSE(fs::exists("my app-sycl-sm_70.cubin"));
}

TEST_F(driver, kernels_take_the_device_only_branch) {
  write_source("app.cpp", R"(
    template <int N> void add(sycl::queue& q, int* p) {
    #ifndef __SYCL_DEVICE_ONLY__
      [] {}();
    #endif
      q.single_task([=] {
    #ifdef __SYCL_DEVICE_ONLY__
        p[0] += N;
    #else
        p[0] = *new int;
    #endif
      }).wait();
    })" + program("add<1>(q, p); add<20>(q, p);"));
  for (const char* flag : {"-O2", "-g"}) {
    sycl({flag, "app.cpp"});
    EXPECT_EQ(output_of({"./a.out"}), "21") << flag;
  }
}

TEST_F(driver, a_failed_assertion_says_where_and_stops_the_program) {
  write_source("app.cpp", "#include <cassert>\n" + program("q.single_task([=] { assert(p[0] == 1); });"));
  sycl({"app.cpp"});
  const outcome result = run({"./a.out"});
  EXPECT_NE(result.status, 0);
  EXPECT_THAT(result.output, AllOf(HasSubstr("app.cpp:2"), HasSubstr("p[0] == 1")));
}

}  // namespace
