// The tables of DPC++'s flags: harmless, spelled otherwise, or refused.
#include "dpcpp_flags.hpp"

#include "command_line.hpp"

#include <algorithm>

namespace sickle {
namespace {

/// Each stands for -fNAME and -fno-NAME.
constexpr patterns harmless_switches = {
    "sycl-allow-device-image-dependencies",
    "sycl-dead-args-optimization",
    "sycl-decompose-functor",
    "sycl-device-code-split*",
    "sycl-device-lib*",
    "sycl-device-obj=*",
    "sycl-disable-range-rounding",
    "sycl-early-optimizations",
    "sycl-embed-ir",
    "sycl-exp-range-rounding",
    "sycl-force-inline-kernel-lambda",
    "sycl-fp32-prec-sqrt",
    "sycl-id-queries-fit-in-int",
    "sycl-instrument-device-code",
    "sycl-libspirv*",
    "sycl-link-huge-device-code",
    "sycl-max-parallel-link-jobs=*",
    "sycl-optimize-non-user-code",
    "sycl-range-rounding=*",
    "sycl-rdc",
    "sycl-remove-unused-external-funcs",
    "sycl-unnamed-lambda",
    "sycl-use-bitcode",
    "sycl-use-footer",
    "cuda-flush-denormals-to-zero",
    "cuda-prec-sqrt",
    "cuda-short-ptr",
    "gpu-flush-denormals-to-zero",
    "gpu-inline-threshold=*",
    "gpu-rdc",
    "link-huge-device-code",
    "offload-fp32-prec-*",
    "preview-breaking-changes",
    "target-compile-fast",
    "target-export-symbols",
    "target-register-alloc-mode=*",
};

constexpr patterns harmless_flags = {
    "-fsycl-default-sub-group-size=auto",
    "--offload-compress*",
    "--offload-new-driver",
    "--rocm-path=*",
    "--rocm-device-lib-path=*",
    "-munsafe-fp-atomics",
    "-nocudalib",
    "-nogpulib",
    "-sycl-std=2020",
    "-sycl-std=2017",
    "-sycl-std=121",
    "-sycl-std=1.2.1",
    "-qopt-*",
    "-diag-disable=*",
    "-Rno-debug-disables-optimization",
    "-Wno-debug-disables-optimization",
    "-Wno-incorrect-sub-group-size",
    "-Wno-unknown-cuda-version",
    "-Wno-sycl-*",
};

constexpr std::pair<std::string_view, std::string_view> other_spellings[] = {
    {"-qopenmp", "-fopenmp"},
    {"-fiopenmp", "-fopenmp"},
    {"-qopenmp-simd", "-fopenmp-simd"},
    {"-ipo", "-flto"},
    {"-xHost", "-march=native"},
    {"-xhost", "-march=native"},
    {"-xSSE4.2", "-march=x86-64-v2"},
    {"-xAVX", "-march=sandybridge"},
    {"-xCORE-AVX2", "-march=x86-64-v3"},
    {"-xCORE-AVX512", "-march=x86-64-v4"},
    {"-xCOMMON-AVX512", "-march=x86-64-v4"},
    {"-fp-model=precise", "-ffp-model=precise"},
    {"-fp-model=strict", "-ffp-model=strict"},
    {"-fp-model=fast", "-ffp-model=fast"},
    {"-fp-model=fast=1", "-ffp-model=fast"},
    {"-fp-model=fast=2", "-ffp-model=aggressive"},
};

constexpr patterns library_flags = {"-qmkl*", "-qtbb", "-qdaal*", "-qipp*"};
constexpr patterns refused_flags = {"-fsycl*", "-fno-sycl*", "-sycl-std*", "-Xs*", "-fintelfpga", "-fp-model*"};

}  // namespace

bool is_among(patterns known, std::string_view flag) {
  return std::ranges::any_of(known, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? flag.starts_with(pattern.substr(0, pattern.size() - 1)) : flag == pattern;
  });
}

bool is_harmless(std::string_view flag) {
  return is_among(harmless_flags, flag) ||
         ((consume(flag, "-fno-") || consume(flag, "-f")) && is_among(harmless_switches, flag));
}

bool is_harmless_for_back_end(std::string_view flag) {
  return is_among({"-O*", "-g", "-cl-fast-relaxed-math", "-cl-mad-enable", "-cl-no-signed-zeros",
                   "-cl-denorms-are-zero", "-cl-intel-*", "-ze-opt-*", "-ze-intel-*"},
                  flag);
}

void check_device_only_flags(std::string_view carrier, const std::vector<std::string>& flags) {
  for (const std::string& flag : flags)
    if (!is_harmless(flag) && !is_among({"-O*", "-g*", "-W*", "-ffast-math"}, flag))
      throw usage_error(std::string(carrier) + ": host and device code come from one parse, so " + flag +
                        " cannot be for devices alone. Give it for both, or test __SYCL_DEVICE_ONLY__.");
}

std::string in_clangs_words(const std::string& argument) {
  for (const auto& [theirs, clangs] : other_spellings)
    if (argument == theirs) return std::string(clangs);
  if (is_among(library_flags, argument))
    throw usage_error(argument + " asks for one of Intel's libraries, which Sickle does not have. Link another by -l.");
  if (is_among(refused_flags, argument))
    throw usage_error("Sickle does not support " + argument + ". docs/compiler.md lists the flags that it takes.");
  return argument;
}

}  // namespace sickle
