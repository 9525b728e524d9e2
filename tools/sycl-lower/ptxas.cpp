// Assembles PTX with the CUDA toolkit's ptxas.
#include "linker.hpp"

#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace sickle {
namespace {

std::string find_ptxas(const request& request) {
  const auto in_toolkit = [](const std::string& toolkit) {
    return sys::findProgramByName("ptxas", {toolkit + "/bin"});
  };
  if (!request.cuda_path.empty())
    if (const auto found = in_toolkit(request.cuda_path)) return *found;
  if (const auto toolkit = sys::Process::GetEnv("CUDA_PATH"))
    if (const auto found = in_toolkit(*toolkit)) return *found;
  if (const auto found = sys::findProgramByName("ptxas")) return *found;
  if (const auto found = in_toolkit(SICKLE_CUDA_PATH)) return *found;
  fail("a cubin needs the CUDA toolkit's ptxas. Name the toolkit with --cuda-path or CUDA_PATH, or ask for PTX.");
}

}  // namespace

std::string assemble_ptx(StringRef ptx, const request& request) {
  if (request.architecture.empty()) fail("a cubin is for one architecture. Name it, as in --arch=sm_90.");
  const std::string ptxas = find_ptxas(request);
  const temporary_file input(ptx), output, messages;
  std::string failure;
  if (sys::ExecuteAndWait(ptxas, {ptxas, "-arch", request.architecture, "-o", output.path(), input.path()},
                          std::nullopt, {StringRef(), messages.path(), messages.path()}, 0, 0, &failure) != 0)
    fail(ptxas + " failed: " + messages.read() + failure);
  return output.read();
}

}  // namespace sickle
