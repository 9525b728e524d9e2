// sycl-lower: turns portable IR into code for one device.
#include "lowering.hpp"
#include "variant/variant.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral usage =
    R"(usage: sycl-lower --format=FORMAT [--arch=NAME] [--options=LIST] [--cuda-path=FOLDER]
                  [--kernel=SYMBOL --facts=LIST] -o OUTPUT INPUT

Turns the portable IR of a kernel image into code for a device. "-" is standard input or output.

  --format     x86-64, ptx, cubin, amdgpu, spirv or portable-ir; for cubin, INPUT may also be PTX
  --arch       such as x86-64-v3, sm_90 or gfx90a
  --options    a comma list of NAME or NAME=VALUE
  --cuda-path  the CUDA toolkit whose ptxas makes the cubin
  --kernel     makes a variant of this kernel alone; a line with its terms comes before the code
  --facts      what is known of the variant's launches, as a comma list of WORD:MASK:VALUE
)";

struct format {
  StringLiteral name;
  std::string (*lower)(Module&, const request&);  ///< Null where this build lacks the SDK.
  StringLiteral sdk;
  std::vector<StringRef> options;
};

#ifdef SICKLE_WITH_NVPTX
constexpr auto ptx_lowering = lower_to_ptx;
#else
constexpr auto ptx_lowering = nullptr;
#endif

#ifdef SICKLE_WITH_AMDGPU
constexpr auto amdgpu_lowering = lower_to_amdgpu;
#else
constexpr auto amdgpu_lowering = nullptr;
#endif

const format formats[] = {
    {"x86-64", lower_to_x86, "", {"work-items", "report", "check"}},
    {"strides", report_strides, "", {"kernel", "closure", "local", "groups"}},
    {"portable-ir", write_portable_ir, "", {}},
    {"ptx", ptx_lowering, "the CUDA toolkit", {"opencl"}},
    {"cubin", ptx_lowering, "the CUDA toolkit", {}},
    {"amdgpu", amdgpu_lowering, "the ROCm device library", {"code-object"}},
    {"spirv",
     lower_to_spirv,
     "",
     {"version", "sub-groups", "sub-group-size", "float-atomics", "no-fp16", "no-fp64", "no-atomic64"}},
};

struct command_line {
  request wanted;
  const format* kind = nullptr;
  StringRef input, output;
};

const format& format_named(StringRef name) {
  const auto* found =
      find_if(formats, [&](const format& candidate) { return name.equals_insensitive(candidate.name); });
  if (found == std::end(formats))
    fail("there is no format \"" + name + "\". The formats are " +
         join(map_range(formats, [](const format& known) { return known.name; }), ", ") + ".");
  if (!found->lower)
    fail("this Sickle cannot make " + name + ", because " + found->sdk + " was absent when it was built.");
  return *found;
}

command_line parse(ArrayRef<char*> arguments) {
  command_line line;
  for (size_t i = 0; i < arguments.size(); ++i) {
    StringRef argument = arguments[i];
    if (argument == "--help" || argument == "-h") {
      outs() << usage;
      std::exit(0);
    } else if (argument.consume_front("--format=")) {
      line.kind = &format_named(argument);
    } else if (argument.consume_front("--arch=")) {
      line.wanted.architecture = argument.lower();
    } else if (argument.consume_front("--cuda-path=")) {
      line.wanted.cuda_path = argument;
    } else if (argument.consume_front("--kernel=")) {
      line.wanted.kernel = argument;
    } else if (argument.consume_front("--facts=")) {
      line.wanted.facts = argument;
    } else if (argument.consume_front("--options=")) {
      for (const StringRef option : split(argument, ','))
        if (const auto [name, value] = option.trim().split('='); !name.empty()) line.wanted.options[name] = value;
    } else if (argument == "-o" && i + 1 < arguments.size()) {
      line.output = arguments[++i];
    } else if (line.input.empty() && (argument == "-" || !argument.starts_with("-"))) {
      line.input = argument;
    } else {
      fail("unexpected argument \"" + argument + "\"\n" + usage);
    }
  }
  if (!line.kind || line.input.empty() || line.output.empty())
    fail("a format, an input and an output are needed\n" + usage);
  if (line.wanted.kernel.empty() != line.wanted.facts.empty()) fail("a variant needs both --kernel and --facts");
  for (const StringRef option : line.wanted.options.keys())
    if (!is_contained(line.kind->options, option))
      fail(line.kind->name + " has no option \"" + option +
           "\". Its options: " + (line.kind->options.empty() ? "none" : join(line.kind->options, ", ")) + ".");
  return line;
}

std::unique_ptr<Module> read_file(MemoryBufferRef input, LLVMContext& context) {
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIR(input, problem, context);
  const StringRef name = input.getBufferIdentifier();
  if (!module) fail(name + " is not portable IR: " + problem.getMessage());
  const auto* version = mdconst::dyn_extract_or_null<ConstantInt>(module->getModuleFlag(version_flag));
  if (!version) fail(name + " is not portable IR. sycl++ -save-temps leaves that in a file that ends in -sycl.bc.");
  if (version->getZExtValue() > portable_ir_version)
    fail(name + " is portable IR of version " + Twine(version->getZExtValue()) + ", and this Sickle reads up to " +
         Twine(portable_ir_version) + ". Install a newer one.");
  if (verifyModule(*module, &errs())) fail(name + " is damaged.");
  return module;
}

Module& read_portable_ir(MemoryBufferRef input) {
  // These are left for the system to free, which is faster.
  static auto* context = new LLVMContext;
  std::vector<std::unique_ptr<Module>> files;
  for (const StringRef file : split_bitcode_files(input.getBuffer()))
    files.push_back(read_file({file, input.getBufferIdentifier()}, *context));
  static Module* kernels = files.front().release();
  files.erase(files.begin());
  join_external_functions(*kernels, std::move(files));
  return *kernels;
}

/// What the lowering gave is final in every format but cubin.
std::string assemble([[maybe_unused]] const command_line& line, std::string code) {
#ifdef SICKLE_WITH_NVPTX
  if (line.kind->name == "cubin") return assemble_ptx(code, line.wanted);
#endif
  return code;
}

std::string lower(const command_line& line, MemoryBufferRef input) {
  if (line.kind->name == "cubin" && input.getBuffer().starts_with("//")) return assemble(line, input.getBuffer().str());
  Module& module = read_portable_ir(input);
  if (!line.wanted.kernel.empty()) variant::keep_only_kernel(module, line.wanted.kernel);
  const std::string code = assemble(line, line.kind->lower(module, line.wanted));
  return line.wanted.kernel.empty() ? code : variant::terms_of(module) + "\n" + code;
}

}  // namespace

StringRef request::choice(StringRef option, ArrayRef<StringRef> allowed) const {
  const auto given = options.find(option);
  if (given == options.end()) return allowed.front();
  if (!is_contained(allowed, given->second))
    fail("the option " + option + " cannot be \"" + given->second + "\". It takes " + join(allowed, ", ") + ".");
  return given->second;
}

void fail(const Twine& message) {
  errs() << "sycl-lower: " << message << "\n";
  sys::RunInterruptHandlers();
  std::_Exit(1);
}

}  // namespace sickle

int main(int count, char** arguments) {
  using namespace sickle;
  install_fatal_error_handler([](void*, const char* reason, bool) { fail(reason); });
  const command_line line = parse(ArrayRef(arguments, count).drop_front());
  const auto input = MemoryBuffer::getFileOrSTDIN(line.input);
  if (!input) fail("cannot read " + line.input + ": " + input.getError().message());

  const std::string code = lower(line, **input);
  if (Error error = writeToOutput(line.output, [&](raw_ostream& stream) {
        stream << code;
        stream.flush();
        return Error::success();
      }))
    fail("cannot write " + toString(std::move(error)));
}
