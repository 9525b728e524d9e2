// SYCL_DEVICE_FILTER and ONEAPI_DEVICE_SELECTOR.
#include "runtime/devices/filter.hpp"

#include "errors.hpp"

namespace {

using sycl::detail::device_filter;
using sycl::info::device_type;

device_filter parse(const char* filter, const char* selector = "") {
  return {filter, selector, {"cuda", "host", "mychip", "opencl"}};
}

/// The devices of an imagined machine that pass.
std::string allowed(const char* filter, const char* selector = "") {
  const std::tuple<const char*, device_type, unsigned> machine[] = {
      {"cuda", device_type::gpu, 0},   {"cuda", device_type::gpu, 1},   {"host", device_type::cpu, 0},
      {"opencl", device_type::gpu, 0}, {"opencl", device_type::cpu, 1}, {"mychip", device_type::accelerator, 0}};
  const device_filter parsed = parse(filter, selector);
  std::string list;
  for (const auto& [backend, type, number] : machine) {
    if (!parsed.allows(backend, type, number)) continue;
    EXPECT_TRUE(parsed.may_allow(backend));
    list += (list.empty() ? "" : " ") + (backend + std::to_string(number));
  }
  return list;
}

constexpr const char* everything = "cuda0 cuda1 host0 opencl0 opencl1 mychip0";

TEST(filter, any_field_may_be_left_out) {
  EXPECT_EQ(allowed(""), everything);
  EXPECT_EQ(allowed("*"), everything);
  EXPECT_EQ(allowed("cuda"), "cuda0 cuda1");
  EXPECT_EQ(allowed("gpu"), "cuda0 cuda1 opencl0");
  EXPECT_EQ(allowed("*:gpu"), "cuda0 cuda1 opencl0");
  EXPECT_EQ(allowed("opencl:cpu"), "opencl1");
  EXPECT_EQ(allowed("cuda:1"), "cuda1");
  EXPECT_EQ(allowed("cuda::1"), "cuda1");
  EXPECT_EQ(allowed("1"), "cuda1 opencl1");
  EXPECT_EQ(allowed("gpu:0"), "cuda0 opencl0");
}

TEST(filter, fields_combine_by_and_and_terms_by_or) {
  EXPECT_EQ(allowed("opencl:gpu:1"), "");
  EXPECT_EQ(allowed("cuda:gpu:1,acc"), "cuda1 mychip0");
}

TEST(filter, case_spaces_and_line_ends_do_not_matter) {
  EXPECT_EQ(allowed(" CUDA : Gpu : 0 ,\tHost,\r\n"), "cuda0 host0");
}

TEST(filter, aliases_and_third_party_names_are_backends) {
  EXPECT_EQ(allowed("ext_oneapi_cuda:0,native_cpu,MyChip:accelerator"), "cuda0 host0 mychip0");
  EXPECT_EQ(allowed("*:host"), "host0");
}

TEST(filter, a_backend_of_ours_that_is_not_installed_matches_nothing) {
  EXPECT_EQ(allowed("ext_oneapi_level_zero,hip"), "");
}

TEST(filter, a_bad_term_is_quoted_with_the_choices) {
  const auto expect_error = [](const char* filter, const char* text) {
    EXPECT_THAT([&] { parse(filter); }, fails_with(sycl::errc::invalid, text));
  };
  expect_error(
      "cuad:gpu",
      R"(SYCL_DEVICE_FILTER="cuad:gpu": there is no backend "cuad". Backends here: cuda, host, mychip, opencl.)");
  expect_error("cuda:gpus", R"("gpus" is neither a device type nor a device number. Types: cpu, gpu, acc, host)");
  expect_error("gpu:cuda", R"("cuda" is not a device number)");
  expect_error("cuda:gpu:-1", R"("-1" is not a device number)");
  expect_error("cuda:gpu:99999999999", "is not a device number");
  expect_error("cuda:0:gpu", "goes on after its number");
  expect_error("{}", R"(no backend or device type "{}")");
}

TEST(filter, the_oneapi_selector_has_groups_lists_and_exclusions) {
  EXPECT_EQ(allowed("", "opencl:*"), "opencl0 opencl1");
  EXPECT_EQ(allowed("", "cuda:0,1;opencl:cpu"), "cuda0 cuda1 opencl1");
  EXPECT_EQ(allowed("", "opencl:gpu,cpu"), "opencl0 opencl1");
  EXPECT_EQ(allowed("", "*:gpu; !cuda:1"), "cuda0 opencl0");
  EXPECT_EQ(allowed("", "!cuda:*;!*:cpu"), "opencl0 mychip0");
  EXPECT_EQ(allowed("", "*:fpga"), "mychip0");
  EXPECT_THAT([] { parse("", "cuda:0.1"); }, fails_with(sycl::errc::invalid, R"(ONEAPI_DEVICE_SELECTOR="cuda:0.1")"));
}

TEST(filter, one_past_the_limit_is_refused_without_being_quoted) {
  const std::string longest = std::string(device_filter::max_length - 3, ',') + "gpu";
  EXPECT_EQ(allowed(longest.c_str()), allowed("gpu"));
  EXPECT_THAT([&] { parse("", (longest + ' ').c_str()); },
              fails_with(sycl::errc::invalid, "ONEAPI_DEVICE_SELECTOR is 4097 bytes long, and may be at most 4096"));
}

TEST(filter, a_device_must_pass_both_variables) { EXPECT_EQ(allowed("gpu", "opencl:*"), "opencl0"); }

TEST(filter, a_plugin_that_cannot_match_is_not_loaded) {
  EXPECT_FALSE(parse("host").may_allow("cuda"));
  EXPECT_FALSE(parse("cpu").may_allow("cuda"));
  EXPECT_FALSE(parse("gpu").may_allow("host"));
  EXPECT_FALSE(parse("", "!opencl:*").may_allow("opencl"));
  EXPECT_TRUE(parse("", "!opencl:gpu").may_allow("opencl"));
}

}  // namespace
