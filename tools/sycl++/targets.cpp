// Reads DPC++'s names for targets and architectures.
#include "targets.hpp"

#include "command_line.hpp"
#include "dpcpp_flags.hpp"

#include <algorithm>
#include <sstream>

namespace sickle {
namespace {

std::vector<std::string> lower_case_items(std::string_view list) {
  std::string text(list);
  for (char& letter : text) letter = letter == ',' ? ' ' : char(std::tolower(static_cast<unsigned char>(letter)));
  return split_words(text);
}

/// The x86-64 level that has an instruction set, as Intel's CPU compiler names those.
std::string_view level_of(std::string_view instruction_set) {
  if (is_among({"sse4.2", "avx", "corei7*", "westmere", "sandybridge", "ivybridge"}, instruction_set))
    return "x86-64-v2";
  if (is_among({"avx2", "core-avx2", "broadwell", "coffeelake", "alderlake", "skylake"}, instruction_set))
    return "x86-64-v3";
  if (is_among({"avx512", "skylake-avx512", "skylakeavx512", "skx", "cascadelake", "icelake*", "sapphirerapids",
                "graniterapids"},
               instruction_set))
    return "x86-64-v4";
  return instruction_set;
}

constexpr patterns intel_gpus = {"bdw",  "skl",  "kbl",  "cfl",  "apl",  "bxt",  "glk",  "whl",  "aml",
                                 "cml",  "icl*", "ehl",  "jsl",  "tgl*", "rkl",  "adl*", "rpl*", "dg1",
                                 "dg2*", "acm*", "ats*", "pvc*", "mtl*", "arl*", "bmg*", "lnl*", "ptl*"};

}  // namespace

void target_set::family::add(std::string_view architecture) {
  is_wanted = true;
  if (std::ranges::find(architectures, architecture) == architectures.end()) architectures.emplace_back(architecture);
}

void target_set::add_targets(std::string_view list) {
  for (const std::string& item : lower_case_items(list)) {
    std::string_view name = item;
    if (consume(name, "nvidia_gpu_")) {
      nvidia_.add(name);
    } else if (consume(name, "amd_gpu_")) {
      amd_.add(name);
    } else if (name.starts_with("nvptx64")) {
      nvidia_.is_wanted = true;
    } else if (name.starts_with("amdgcn")) {
      amd_.is_wanted = true;
    } else if (name.starts_with("spir64_x86_64") || name.starts_with("x86_64") || name == "native_cpu") {
      x86_.is_wanted = true;
    } else if (name == "spir64" || name == "spirv64" || name.starts_with("spir64-") || name.starts_with("spirv64-") ||
               name.starts_with("spir64_gen") || name.starts_with("intel_gpu_")) {
      wants_spirv_ = true;
    } else {
      throw usage_error(
          "-fsycl-targets: there is no target \"" + item +
          "\". The targets are nvptx64-nvidia-cuda, amdgcn-amd-amdhsa, spir64, spir64_gen, spir64_x86_64, "
          "native_cpu, nvidia_gpu_*, amd_gpu_* and intel_gpu_*.");
    }
  }
}

void target_set::add_architectures(std::string_view list) {
  for (const std::string& name : lower_case_items(list)) {
    if (name.starts_with("sm_")) {
      nvidia_.add(name);
    } else if (name.starts_with("gfx")) {
      amd_.add(name);
    } else if (level_of(name).starts_with("x86-64")) {
      x86_.add(level_of(name));
    } else if (is_among(intel_gpus, name)) {
      wants_spirv_ = true;
    } else if (name != "native") {  // The machine's own devices get their code at first use.
      throw usage_error("there is no architecture \"" + name + "\". Name one such as sm_90, gfx90a or x86-64-v3.");
    }
  }
}

void target_set::add_back_end_options(const std::string& options) {
  const std::vector<std::string> words = split_words(options);
  for (size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i];
    if (consume(word, "--cuda-gpu-arch=") || consume(word, "--offload-arch=") || consume(word, "-march=")) {
      add_architectures(word);
    } else if (is_among({"-device", "-revision_id", "-device_options"}, word) && i + 1 < words.size()) {
      ++i;  // An Intel GPU, whose driver compiles the SPIR-V.
    } else if (word.find(' ') != std::string_view::npos) {
      add_back_end_options(words[i]);  // A quoted list, as after -options.
    } else if (!is_among({"-options", "-internal_options"}, word) && !is_harmless_for_back_end(word)) {
      throw usage_error(
          "-Xsycl-target-backend: \"" + words[i] +
          "\" is not supported. It takes --cuda-gpu-arch=, --offload-arch=, -march=, -device and tuning flags.");
    }
  }
}

std::vector<std::string> target_set::codes() const {
  std::vector<std::string> codes;
  if (nvidia_.is_wanted && nvidia_.architectures.empty()) codes.emplace_back("ptx:sm_50");
  for (const std::string& name : nvidia_.architectures) codes.insert(codes.end(), {"ptx:" + name, "cubin:" + name});
  if (amd_.is_wanted && amd_.architectures.empty())
    throw usage_error("code for AMD is for one architecture. Name it, as in --offload-arch=gfx90a.");
  for (const std::string& name : amd_.architectures) codes.push_back("amdgpu:" + name);
  if (x86_.is_wanted && x86_.architectures.empty()) codes.insert(codes.end(), {"x86-64:x86-64-v3", "x86-64:x86-64-v4"});
  for (const std::string& name : x86_.architectures) codes.push_back("x86-64:" + name);
  if (wants_spirv_) codes.emplace_back("spirv:");
  return codes;
}

}  // namespace sickle
