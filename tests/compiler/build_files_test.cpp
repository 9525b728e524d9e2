// sycl++ under the flags and the tools of build files that were written for DPC++.
#include "workshop.hpp"

namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class build_files : public workshop {
 protected:
  /// Its kernel stores `value` from a branch and a header that only the device parse reads, times its sub-group size.
  static void write_app(const std::string& value) {
    write("device only.hpp", "#define VALUE " + value + "\n");
    write_source("app.cpp", R"(
      #ifdef __SYCL_DEVICE_ONLY__
      #include "device only.hpp"
      #else
      #define VALUE 0
      #endif
    )" + program(R"(
      q.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1> item)
          [[intel::reqd_sub_group_size(8)]] [[intel::kernel_args_restrict]] [[intel::max_work_group_size(1, 1, 64)]] {
        p[0] = VALUE * item.get_sub_group().get_max_local_range()[0];
      });)"));
  }

  /// The commands that clang would run.
  static std::string plan(command flags, const std::string& compiler = tool("sycl++")) {
    write("empty.cpp", "");
    flags.insert(flags.begin(), {compiler, "-###", "-Werror", "empty.cpp"});
    return output_of(flags);
  }
};

TEST_F(build_files, tuning_flags_change_nothing) {
  const command base{"-c", "-fsycl-targets=spir64_gen"};
  command tuned = base;
  tuned.insert(tuned.end(),
               {"-fsycl-device-code-split=per_kernel", "-fno-sycl-rdc", "-fsycl-device-lib=all", "-sycl-std=2020",
                "-fgpu-inline-threshold=99999", "-fcuda-flush-denormals-to-zero", "-Xcuda-ptxas", "--maxrregcount=64",
                "-ftarget-register-alloc-mode=pvc:large", "-Xsycl-target-frontend", "-O3", "-Xs-device pvc", "-Xs",
                "-device 12.60.7 -options '-ze-opt-large-register-file -cl-mad-enable'",
                "--offload-arch=bmg_g21,native", "--gcc-toolchain="});
  EXPECT_EQ(plan(tuned), plan(base));
}

TEST_F(build_files, intels_spellings_mean_what_clangs_do) {
  EXPECT_EQ(plan({"-c", "-qopenmp", "-xCORE-AVX2", "-ipo", "-fp-model", "precise"}),
            plan({"-c", "-fopenmp", "-march=x86-64-v3", "-flto", "-ffp-model=precise"}));
}

TEST_F(build_files, icpx_optimizes_unless_it_is_told_a_level_or_to_debug) {
  fs::create_symlink(tool("sycl++"), "icpx");
  EXPECT_THAT(plan({"-fsycl"}, "./icpx"), HasSubstr("\"-O2\""));
  for (const char* flag : {"-g", "-O1"}) EXPECT_THAT(plan({"-fsycl", flag}, "./icpx"), Not(HasSubstr("\"-O2\"")));
}

TEST_F(build_files, a_gcc_toolchain_that_is_not_there_gives_way_to_the_systems) {
  write("app.cpp", "#include <cstdlib>\n");
  EXPECT_THAT(sycl({"-c", "app.cpp", "--gcc-toolchain=no/such gcc"}), HasSubstr("there is no folder no/such gcc"));
  fs::create_directory("gcc");
  EXPECT_THAT(try_sycl({"-c", "app.cpp", "--gcc-toolchain=gcc"}).output, HasSubstr("'cstdlib' file not found"));
}

TEST_F(build_files, preprocessed_source_compiles_to_the_same_kernel) {
  write_app("3");
  sycl({"-E", "app.cpp", "-o", "app.ii"});
  EXPECT_TRUE(sycl({"-E", "app.cpp"}) == read("app.ii"));
  fs::remove("device only.hpp");
  EXPECT_EQ(sycl({"app.ii", "-Werror"}), "");
  EXPECT_EQ(output_of({"./a.out"}), "24");
  EXPECT_EQ(sycl({"-x", "c++-cpp-output", "-fsyntax-only", "app.ii", "-Werror"}), "");
}

TEST_F(build_files, source_that_is_the_same_for_devices_is_preprocessed_as_by_clang) {
  write("plain.cpp", "#define SEVEN 7\nint x = SEVEN;\n");
  EXPECT_EQ(sycl({"-E", "-P", "plain.cpp"}), output_of({llvm_tool("clang++"), "-E", "-P", "plain.cpp"}));
  write("plain.cpp", "#error not today\n");
  const outcome failure = try_sycl({"-E", "plain.cpp"});
  EXPECT_EQ(failure.status, 1);
  EXPECT_THAT(failure.output, HasSubstr("1 error generated"));
}

TEST_F(build_files, ccache_and_dependency_files_follow_what_only_devices_read) {
  const auto compile = [] {
    output_of({"env", "CCACHE_DIR=cache", "CCACHE_STATSLOG=statistics", "ccache", tool("sycl++"), "-fsycl", "-MMD",
               "-c", "app.cpp"});
    sycl({"app.o"});
    return output_of({"./a.out"});
  };
  write_app("1");
  EXPECT_EQ(compile(), "8");
  EXPECT_THAT(read("app.d"), AllOf(HasSubstr("device\\ only.hpp"), Not(HasSubstr("sycl.hpp"))));
  write_app("2");
  EXPECT_EQ(compile(), "16");
  EXPECT_THAT(read("statistics"), Not(HasSubstr("cache_hit")));
  EXPECT_EQ(compile(), "16");
  EXPECT_THAT(read("statistics"), HasSubstr("cache_hit"));
}

TEST_F(build_files, a_local_vec_with_no_initializer_starts_as_zeros) {
  write_source("app.cpp", R"(
    template <typename T> T made() { T returned; return returned; }
    struct maker { int operator()() const { return [] { sycl::int2 nested; return nested[1]; }(); } };
  )" + program(R"(
    q.single_task([=] { sycl::int4 in_kernel; p[0] = in_kernel[3]; }).wait();
    p[0] |= made<sycl::int16>()[9] | maker()();)"));
  // That flag fills all else that is uninitialized with ones and zeros.
  sycl({"-ftrivial-auto-var-init=pattern", "app.cpp"});
  EXPECT_EQ(output_of({"./a.out"}), "0");
}

TEST_F(build_files, openmp_and_a_separate_device_link_leave_kernels_whole) {
  write_source("app.cpp", program(R"(
    #pragma omp parallel for num_threads(2)
    for (int i = 0; i < 4; ++i) q.single_task([=] { p[i + 1] = sycl::ext::sickle::on_device(); }).wait();
    p[0] = p[1] + p[2] + p[3] + p[4];)"));
  sycl({"-c", "-fopenmp", "app.cpp"});
  sycl({"-fsycl", "-fsycl-link", "app.o", "-o", "device.o"});
  sycl({"-r", "app.o", "device.o", "-o", "both.o"});
  sycl({"-fopenmp", "both.o"});
  EXPECT_EQ(output_of({"./a.out"}), "4");
}

}  // namespace
