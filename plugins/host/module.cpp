// Modules: a shared object loaded from memory, or one function of the program itself.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "common/driver.hpp"
#include "common/elf.hpp"
#include "host/command.hpp"
#include "host/work_group.hpp"

struct sickle_module_t {
  std::unique_ptr<void, decltype([](void* library) { dlclose(library); })> library;
  sickle_host_entry only_entry = nullptr;
  std::mutex mutex;
  std::map<sickle_host_entry, sickle_kernel_t> kernels;
};

namespace sickle::plugin {
namespace {

/// dlopen returns an earlier library that had the same path, and descriptors get reused. So each load spells the path
/// in its own way. It does not go through "self", which a debugger would take for its own process.
std::string unique_path(int descriptor) {
  static std::atomic<uint64_t> loads;
  std::string path = std::filesystem::canonical("/proc/self").string() + "/fd/";
  for (uint64_t bits = ++loads; bits != 0; bits >>= 1) path += bits & 1 ? "./" : "/";
  return path + std::to_string(descriptor);
}

/// Numbered above the standard streams: where the program has closed those, its output must not land in the code.
int make_memory_file() {
  const int made = memfd_create("sycl-kernels", MFD_CLOEXEC);
  if (made < 0 || made > STDERR_FILENO) return made;
  const int moved = fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(made);
  return moved;
}

void* load_library(std::span<const std::byte> code) {
  require_whole_elf(code);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(make_memory_file(), "w"), fclose);
  if (!file || fwrite(code.data(), 1, code.size(), file.get()) != code.size() || fflush(file.get()) != 0) {
    fail(SICKLE_FAILED, "cannot put the kernels in a memory file: ", std::strerror(errno));
  }
  void* library = dlopen(unique_path(fileno(file.get())).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(SICKLE_INVALID_CODE, "the x86-64 kernels do not load: ", dlerror());
  return library;
}

}  // namespace

sickle_module module_load(sickle_context /*context*/, sickle_device /*device*/, sickle_code_format format,
                          std::span<const std::byte> code) {
  auto module = std::make_unique<sickle_module_t>();
  if (format == SICKLE_CODE_X86_64) {
    module->library.reset(load_library(code));
  } else if (format == SICKLE_CODE_HOST_FUNCTION) {
    if (code.size() == sizeof module->only_entry) std::memcpy(&module->only_entry, code.data(), code.size());
    if (!module->only_entry) fail(SICKLE_INVALID_CODE, "the code of a host function is one pointer, not null");
  } else {
    fail(SICKLE_UNSUPPORTED, "the host takes x86-64 code and host functions, not code of format ", format);
  }
  return module.release();
}

std::span<const std::byte> module_binary(sickle_module /*module*/) {
  fail(SICKLE_UNSUPPORTED, "the host's code is native already");
}

sickle_kernel module_kernel(sickle_module module, const char* symbol, sickle_kernel_info& info) {
  const auto entry =
      module->library ? reinterpret_cast<sickle_host_entry>(dlsym(module->library.get(), symbol)) : module->only_entry;
  if (!entry) fail(SICKLE_INVALID_ARGUMENT, "the module has no kernel ", symbol);
  info.max_group_size = max_group_size;
  const std::lock_guard lock(module->mutex);
  return &module->kernels.try_emplace(entry, entry).first->second;
}

void module_destroy(sickle_module module) { delete module; }

}  // namespace sickle::plugin
