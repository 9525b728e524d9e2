// Runs LLD in this process.
#include "linker.hpp"

#include <lld/Common/Driver.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>

using namespace llvm;

LLD_HAS_DRIVER(elf)

// LLD refers to these for link-time optimization, which we never ask of it.
extern "C" __attribute__((used, retain)) void sickle_omitted_back_end() {}
PassPluginLibraryInfo getPollyPluginInfo() { return {}; }

namespace sickle {

temporary_file::temporary_file(StringRef content) {
  int descriptor = -1;
  SmallString<128> path;
  if (const std::error_code error = sys::fs::createTemporaryFile("sycl-lower", "", descriptor, path))
    fail("cannot create a temporary file (check TMPDIR): " + error.message());
  path_ = path.str();
  sys::RemoveFileOnSignal(path_);
  raw_fd_ostream(descriptor, true) << content;
}

temporary_file::~temporary_file() { consumeError(errorCodeToError(sys::fs::remove(path_))); }

std::string temporary_file::read() const {
  const auto content = MemoryBuffer::getFile(path_);
  if (!content) fail("cannot read " + path_ + ": " + content.getError().message());
  return (*content)->getBuffer().str();
}

std::string link_shared_object(StringRef object, ArrayRef<std::string> libraries) {
  const temporary_file input(object), output;
  std::vector<const char*> arguments{"ld.lld",      "-shared", "--no-undefined",      "--as-needed",       "-Bsymbolic",
                                     "--threads=1", "-o",      output.path().c_str(), input.path().c_str()};
  for (const std::string& library : libraries) arguments.push_back(library.c_str());
  std::string messages;
  raw_string_ostream stream(messages);
  if (!lld::elf::link(arguments, stream, stream, false, false)) fail("cannot link the kernels:\n" + messages);
  return output.read();
}

}  // namespace sickle
