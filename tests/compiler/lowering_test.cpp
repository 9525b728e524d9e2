// The code that sycl-lower makes for each target.
#include <map>
#include <regex>
#include <sstream>

#include "workshop.hpp"

namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string triad = R"(
  float *a = (float*)p, *b = a + 1, *c = a + 2, scale = p[3];
  q.parallel_for<class triad>(p[4], [=](sycl::id<1> i) { a[i] = b[i] + scale * c[i]; });)";

/// Uses every kind of built-in and library.
const std::string everything = triad + R"(
  q.submit([&](sycl::handler& h) {
    sycl::local_accessor<float> tile(64, h);
    h.parallel_for<class mixed>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
      static const char* const names[] = {"even", "odd"};
      const int id = item.get_local_id(0);
      int slots[8] = {};
      slots[p[id] & 7] = id;
      tile[id] = sycl::pow(sycl::sin(a[id]), b[id]) + sycl::erf(double(c[id])) + sycl::native::exp(a[id]) + slots[id & 7];
      sycl::group_barrier(item.get_group());
      const float sum = sycl::reduce_over_group(item.get_group(), tile[63 - id], sycl::plus<>());
      sycl::atomic_ref<float, sycl::memory_order::acq_rel, sycl::memory_scope::system>(a[0]).fetch_add(sum);
      assert(sum > 0 && sycl::detail::__sickle_may_point_to(((float**)p)[id], 1));
      p[id] = names[id % 2][1] + sycl::any_of_group(item.get_sub_group(), sum > a[id]);
      b[id] = sycl::reduce_over_group(item.get_group(), c[id], sycl::maximum<>());
      std::printf("%zu\n", size_t(id));
    });
  });)";

class lowering : public workshop {
 protected:
  /// Leaves the portable IR in app-sycl.bc.
  static void compile(const std::string& statements, const std::string& flag = "-O2") {
    write_source("app.cpp", "#include <cassert>\n" + program(statements));
    sycl({"-c", "-save-temps", flag, "app.cpp"});
  }

  static outcome try_lower(command flags, const std::string& input = "app-sycl.bc") {
    flags.insert(flags.begin(), {tool("sycl-lower"), "-o", "code", input});
    return run(flags);
  }

  /// Leaves it in the file `code` too.
  static std::string lower(const command& flags) {
    const outcome result = try_lower(flags);
    EXPECT_EQ(result.status, 0) << result.output;
    return read("code");
  }

  static std::string x86(const std::string& level = "x86-64-v4") {
    lower({"--format=x86-64", "--arch=" + level});
    return output_of({llvm_tool("llvm-objdump"), "-d", "--no-show-raw-insn", "code"});
  }

  static std::string spirv(const std::string& options) {
    lower({"--format=spirv", "--options=" + options});
    output_of({"spirv-val", "code"});
    return output_of({"spirv-dis", "code"});
  }
};

class cuda_lowering : public lowering {
 protected:
  void SetUp() override {
    if (!can_lower_to("ptx")) GTEST_SKIP() << "needs the CUDA toolkit";
  }

  static std::string ptx(const std::string& architecture = "sm_90") {
    return lower({"--format=ptx", "--arch=" + architecture});
  }
};

TEST_F(lowering, bad_requests_say_what_is_wrong_and_write_nothing) {
  compile(triad);
  write("newer.ll", "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"sickle.version\", i32 99}");
  write("other.ll", "declare void @f()");
  const std::tuple<command, std::string, std::string> refusals[] = {
      {{"--format=metal"}, "app-sycl.bc", "no format \"metal\""},
      {{"--format=x86-64", "--arch=z80"}, "app-sycl.bc", "no x86-64 level \"z80\""},
      {{"--format=x86-64", "--options=fast"}, "app-sycl.bc", "no option \"fast\""},
      {{"--format=spirv", "--options=version=9"}, "app-sycl.bc", "version cannot be \"9\""},
      {{"--format=x86-64"}, "absent.bc", "cannot read absent.bc"},
      {{"--format=x86-64"}, "app.cpp", "app.cpp is not portable IR"},
      {{"--format=x86-64"}, "other.ll", "other.ll is not portable IR"},
      {{"--format=x86-64"}, "newer.ll", "version 99"},
      {{}, "app-sycl.bc", "usage:"}};
  for (const auto& [flags, input, message] : refusals) {
    const outcome result = try_lower(flags, input);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.output, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists("code"));
  }
}

TEST_F(lowering, the_portable_ir_has_only_plain_integers) {
  compile(R"(struct three { char bytes[3]; };
    q.single_task([=] {
      *(three*)p = [](three value) { return value; }(*(three*)(p + 4));
      *(__int128*)(p + 8) *= p[1];
    });)");
  EXPECT_THAT(read("app-sycl.ll"), AllOf(HasSubstr("store i16"), Not(ContainsRegex(" i(24|128)"))));
}

TEST_F(lowering, x86_uses_the_full_vector_width_at_any_optimization_level) {
  for (const char* level : {"-O0", "-O2"}) {
    compile(triad, level);
    EXPECT_THAT(x86("x86-64-v4"), ContainsRegex("vfmadd[0-9]+ps[^\n]*zmm")) << level;
    EXPECT_THAT(x86("x86-64-v3"), AllOf(ContainsRegex("vfmadd[0-9]+ps[^\n]*ymm"), Not(HasSubstr("zmm")))) << level;
  }
}

TEST_F(lowering, x86_vectorizes_math_across_the_work_items_of_a_group) {
  compile(R"(float* x = (float*)p;
    q.parallel_for(sycl::nd_range<1>(64, p[1]), [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      x[i] = sycl::exp(x[i]) + sycl::pow(sycl::sqrt(x[i]), sycl::log(x[i]));
    });)");
  // exp and log are inline, and exp ends by scaling a whole vector.
  EXPECT_THAT(x86(), AllOf(ContainsRegex("vscalefps[^\n]*zmm"), Not(HasSubstr("expf")), Not(HasSubstr("logf")),
                           HasSubstr("_ZGVeN16vv_powf"), ContainsRegex("vsqrtps[^\n]*zmm")));
}

TEST_F(lowering, x86_skips_a_masked_store_when_no_lane_is_active) {
  compile(
      "q.parallel_for(p[1], [=](sycl::id<1> i) { if (i[0] >= size_t{1} << 32) p[i[0] - (size_t{1} << 32)] = 1; });");
  EXPECT_THAT(x86(), AllOf(HasSubstr("{%k"), HasSubstr("kortest")));
}

TEST_F(cuda_lowering, a_triad_reads_its_closure_in_place_and_its_data_as_global) {
  compile(triad);
  const std::string code = ptx();
  const std::regex memory_or_math(R"(\b(ld|st|fma|mul|add)\.(?!param|wide|lo|s64|s32)[a-z]+)");
  const std::vector<std::string> found(std::sregex_token_iterator(code.begin(), code.end(), memory_or_math), {});
  EXPECT_THAT(found, testing::ElementsAre("ld.global", "ld.global", "fma.rn", "st.global"));
  EXPECT_THAT(code, Not(HasSubstr(".local")));
}

TEST_F(cuda_lowering, a_closure_whose_address_is_needed_stays_off_the_stack) {
  compile(R"(struct { int values[32]; } table{};
    q.single_task([=] { p[0] = (p[1] ? table.values : p)[p[2]]; });)");
  EXPECT_THAT(ptx("sm_80"), AllOf(HasSubstr(".version 7.7"), Not(HasSubstr(".local"))));
}

TEST_F(cuda_lowering, a_captured_struct_is_copied_only_if_it_is_changed_and_then_not_by_bytes) {
  const auto kernel = [](const std::string& change) {
    return "struct table { int values[400]; } all{}; const auto pick = [=](table own) { " + change +
           " p[0] = own.values[p[1]]; }; q.single_task([=] { pick(all); });";
  };
  compile(kernel(""));
  EXPECT_THAT(ptx(), Not(HasSubstr(".local")));
  compile(kernel("own.values[p[2]] = 1;"));
  EXPECT_THAT(ptx(), AllOf(HasSubstr("st.local"), Not(HasSubstr("st.local.b8"))));
}

TEST_F(cuda_lowering, ptx_has_the_lowest_version_that_its_architecture_allows) {
  compile(triad);
  EXPECT_THAT(ptx("sm_70"), HasSubstr(".version 6.3\n.target sm_70"));
  EXPECT_THAT(ptx("sm_90"), HasSubstr(".version 7.8\n.target sm_90"));
  EXPECT_THAT(ptx("sm_999"), HasSubstr(".target sm_121"));
}

TEST_F(cuda_lowering, every_built_in_assembles_and_atomics_keep_their_order_and_scope) {
  compile(everything);
  for (const char* architecture : {"sm_50", "sm_70", "sm_90"}) {
    write("old.ptx", ptx(architecture));
    EXPECT_EQ(try_lower({"--format=cubin", "--arch=sm_90"}, "old.ptx").output, "") << architecture;
  }
  EXPECT_THAT(ptx(), AllOf(ContainsRegex("fence.acq_rel.sys.*atom.sys.add.f32.*fence.ac"), HasSubstr("ld.shared"),
                           HasSubstr("vprintf"), HasSubstr("{37, 108, 117, 10") /* %lu */, HasSubstr("__assertfail")));
  EXPECT_THAT(
      lower({"--format=ptx", "--arch=sm_90", "--options=opencl"}),
      AllOf(ContainsRegex(".ptr .shared .align 128 sycl_mixed_1_param_2"), Not(HasSubstr("sycl_triad_0_param_1"))));
}

TEST_F(cuda_lowering, an_update_of_device_scope_is_atomic_for_the_host_only_in_the_strongest_order) {
  compile(R"(q.single_task([=] {
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> counter(p[0]);
    counter.fetch_add(2, sycl::memory_order::seq_cst);
    counter.fetch_max(3);
  });)");
  EXPECT_THAT(ptx(), AllOf(ContainsRegex("fence.sc.gpu.*atom.sys.add"), Not(HasSubstr("atom.sys.max"))));
}

TEST_F(cuda_lowering, fast_math_reaches_the_device_only_when_asked) {
  const std::string kernel = "float* x = (float*)p; q.single_task([=] { x[0] = sycl::sin(x[0]) / x[1]; });";
  compile(kernel);
  EXPECT_THAT(ptx(), AllOf(HasSubstr("div.rn"), Not(HasSubstr("sin.approx"))));
  compile(kernel, "-ffast-math");
  EXPECT_THAT(ptx(), AllOf(HasSubstr("div.approx"), HasSubstr("sin.approx")));
  compile("float* x = (float*)p; q.single_task([=] { x[0] = sycl::pow(x[0], x[1]); });", "-ffast-math");
  EXPECT_THAT(ptx(), AllOf(ContainsRegex("lg2.approx.ftz.*ex2.approx.ftz"), Not(HasSubstr("fma"))));
}

TEST_F(cuda_lowering, products_fuse_across_expressions_unless_that_is_forbidden) {
  const auto kernel = [](const std::string& pragma) {
    return "float* x = (float*)p; q.single_task([=] {\n" + pragma +
           "\nconst float product = x[0] * x[1]; x[0] = product + x[2]; });";
  };
  compile(kernel(""));
  EXPECT_THAT(ptx(), HasSubstr("fma.rn"));
  compile(kernel(""), "-ffp-contract=on");
  EXPECT_THAT(ptx(), HasSubstr("mul.rn"));
  compile(kernel("#pragma clang fp contract(off)"));
  EXPECT_THAT(ptx(), HasSubstr("mul.rn"));
}

TEST_F(cuda_lowering, the_elements_of_a_vec_load_together) {
  compile(R"(auto* v = (sycl::float4*)p; auto* w = (sycl::float2*)p; float* x = (float*)p;
    q.parallel_for(p[1], [=](sycl::id<1> i) { x[i] = v[i].x() + v[i].y() + v[i].z() + v[i].w() + w[i].x() + w[i].y(); });)");
  EXPECT_THAT(ptx(), AllOf(HasSubstr("ld.global.v4"), HasSubstr("ld.global.v2")));
}

TEST_F(cuda_lowering, a_hierarchical_kernel_has_shared_variables_and_only_the_barriers_that_it_needs) {
  compile(R"(q.submit([&](sycl::handler& h) {
    h.parallel_for_work_group(sycl::range(2, 2), sycl::range(8, 4), [=](sycl::group<2> g) {
      int tile[8][4];
      sycl::private_memory<int, 2> own{g};
      g.parallel_for_work_item([&](sycl::h_item<2> i) { tile[i.get_local_id(0)][i.get_local_id(1)] = own(i) = p[i.get_global_id(1)]; });
      g.parallel_for_work_item([&](sycl::h_item<2> i) { p[i.get_global().get_linear_id()] = tile[own(i)][1]; });
    }); });)");
  EXPECT_THAT(ptx(), AllOf(HasSubstr("group_variable[128]"), ContainsRegex("st.shared.*bar.sync.*ld.shared"),
                           Not(ContainsRegex("bar.sync.*bar.sync")), Not(HasSubstr(".local"))));
}

/// Facts as libsycl would write them, of words that are wholly known.
std::string exactly(const std::map<unsigned, std::uint64_t>& words) {
  std::ostringstream list;
  for (const auto& [word, value] : words) list << std::hex << word << ":ffffffffffffffff:" << value << ",";
  return list.str();
}

/// A range of 2^20 in groups of 256, which may merge by 2 or 4. The kernel's captures start at word 0xf.
const std::string large_range =
    "--facts=" + exactly({{0, 256}, {1, 1}, {2, 1}, {3, 4096}, {6, 0x15}, {0xb, 0}, {0xe, 1 << 20}});

TEST_F(cuda_lowering, a_variant_loads_vectors_where_it_knows_alignment_and_says_what_it_relied_on) {
  compile(triad);
  const auto variant = [](const std::string& facts) {
    return lower({"--format=ptx", "--arch=sm_90", "--kernel=sycl_triad_0", large_range + facts});
  };
  EXPECT_THAT(variant("f:f:0,10:f:0,11:ffffffffffffffff:1234567840400000,12:f:0,13:2c0:2c0"),
              AllOf(testing::StartsWith("4 "), HasSubstr(",11:ffffffff:40400000,"), HasSubstr("0f40400000"),
                    HasSubstr("ld.global.nc.v4"), HasSubstr("st.global.v4")));
  EXPECT_THAT(variant("f:f:4,10:f:0,12:f:0,13:2c0:0"),
              AllOf(testing::StartsWith("4 "), Not(HasSubstr(".nc")), Not(HasSubstr(".v4"))));
}

TEST_F(cuda_lowering, a_variant_leaves_approximate_math_on_its_constants_to_the_chip) {
  compile(
      "float x = p[0], *y = (float*)p; q.parallel_for<class k>(p[1], [=](size_t i) { y[i] = sycl::native::sin(x); });");
  EXPECT_THAT(lower({"--format=ptx", "--arch=sm_90", "--kernel=sycl_k_0", large_range + "10:ffffffff:40400000"}),
              AllOf(HasSubstr(",10:ffffffff:40400000"), ContainsRegex("%dynamic_smem_size.*sin.approx")));
  EXPECT_THAT(lower({"--format=x86-64", "--kernel=sycl_k_0", large_range + "10:ffffffff:40400000"}),
              testing::StartsWith("0\n"));
}

TEST_F(cuda_lowering, a_variant_has_specialization_constants_as_constants) {
  write_source("app.cpp",
               "constexpr sycl::specialization_id<int> factor{3};\n" + program(R"(q.submit([&](sycl::handler& h) {
    h.parallel_for<class k>(p[1], [=](size_t i, sycl::kernel_handler values) { p[i] *= values.get_specialization_constant<factor>(); }); });)"));
  sycl({"-c", "-save-temps", "app.cpp"});
  std::smatch key;
  const std::string ir = read("app-sycl.ll");
  ASSERT_TRUE(std::regex_search(ir, key, std::regex(R"(inttoptr \(i64 (-?\d+))")));
  // The table starts at word 0x13: one entry, the end of the list, and the value.
  const std::string table =
      exactly({{7, 40}, {8, 0x10}, {0x13, std::stoll(key[1])}, {0x14, 32}, {0x15, 0}, {0x16, 0}, {0x17, 7777}});
  EXPECT_THAT(lower({"--format=ptx", "--arch=sm_90", "--kernel=sycl_k_0", large_range + table + "f:f:0"}),
              AllOf(ContainsRegex("mul.lo.s32[^;]*7777"), Not(HasSubstr("ld.global.nc")), Not(HasSubstr("constants"))));
}

TEST_F(cuda_lowering, a_sum_of_bytes_loads_vectors) {
  compile(R"(auto* bytes = (unsigned char*)p;
    q.parallel_for<class k>(p[1], sycl::reduction(p, sycl::plus<>()), [=](size_t i, auto& sum) { sum += bytes[i]; });)");
  EXPECT_THAT(lower({"--format=ptx", "--arch=sm_90", "--kernel=sycl_k_0", large_range + exactly({{3, 16}}) + "11:f:0"}),
              HasSubstr("ld.global.v4"));
}

TEST_F(lowering, spirv_gets_no_narrow_counter_for_a_remainder_in_a_loop) {
  compile("q.single_task([=] { for (size_t i = p[0]; i < size_t(p[1]); i += p[2]) p[i % 32 + 3] += 1; });");
  EXPECT_THAT(spirv(""), HasSubstr("ulong_31"));
}

TEST_F(lowering, amd_code_objects_are_complete_and_take_the_closure_by_value) {
  if (!can_lower_to("amdgpu")) GTEST_SKIP() << "needs the ROCm device libraries";
  compile(everything);
  std::smatch closure_size;
  const std::string ir = read("app-sycl.ll");
  ASSERT_TRUE(std::regex_search(ir, closure_size, std::regex(R"(sycl_triad_0.*dereferenceable\((\d+)\))")));

  const std::tuple<std::string, std::string, std::string, std::string> targets[] = {
      {"gfx90a:sramecc+:xnack-", "4", "64", "2"},
      {"gfx942", "5", "64", "3"},
      {"gfx1100", "4", "32", "2"},
      {"gfx1100", "6", "32", "4"}};
  for (const auto& [chip, code_object, wave_size, abi_version] : targets) {
    SCOPED_TRACE(chip);
    lower({"--format=amdgpu", "--arch=" + chip, "--options=code-object=" + code_object});
    EXPECT_THAT(output_of({llvm_tool("llvm-readelf"), "--file-header", "--notes", "code"}),
                AllOf(ContainsRegex("ABI Version: +" + abi_version), HasSubstr("amdgcn-amd-amdhsa--" + chip),
                      ContainsRegex("offset: +0\n +.size: +" + closure_size.str(1) + "\n +.value_kind: +by_value"),
                      ContainsRegex("wavefront_size: " + wave_size), ContainsRegex("max_flat_workgroup_size: 1024"),
                      ContainsRegex("group_segment_fixed_size: 1024"), HasSubstr("hidden_hostcall_buffer"),
                      HasSubstr("sycl_triad_0.kd"), HasSubstr("sycl_mixed_1.kd")));
    EXPECT_EQ(output_of({llvm_tool("llvm-nm"), "--undefined-only", "code"}), "");
  }
}

TEST_F(lowering, spirv_is_valid_and_asks_only_for_what_the_device_has) {
  compile(everything);
  EXPECT_THAT(spirv("sub-groups=intel,sub-group-size=16,float-atomics"),
              AllOf(HasSubstr("SubgroupSize 16"), HasSubstr("OpSubgroupShuffleINTEL"), HasSubstr("OpAtomicFAddEXT"),
                    HasSubstr("OpGroupFAdd")));
  EXPECT_THAT(
      spirv("version=1.4,sub-groups=khr"),
      AllOf(HasSubstr("OpGroupNonUniformShuffle"), Not(HasSubstr("OpExtension \"SPV_E")), Not(HasSubstr("INTEL"))));
  EXPECT_THAT(spirv("sub-groups=none"), Not(ContainsRegex("Subgroup|OpGroup")));
  EXPECT_THAT(spirv("no-fp64"), AllOf(HasSubstr("sycl_triad_0"), Not(HasSubstr("sycl_mixed_1")),
                                      Not(HasSubstr("Float64")), Not(HasSubstr("OpTypePointer Generic"))));
}

}  // namespace
