// Runs sycl-lower on the embedded portable IR, and stands in for what the kernels' object file expects of libsycl.
#include "code.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

__thread const sycl::detail::host_work_item* sycl::detail::current_work_item;
void sickle_register_image(const sickle_image* /*image*/) {}
void sickle_unregister_image(const sickle_image* /*image*/) {}

namespace sickle::check {
namespace {

/// By sickle_code_format, and as sycl-lower spells them.
constexpr const char* format_names[] = {"portable IR", "host function", "x86-64", "ptx", "cubin", "amdgpu", "spirv"};

class memory_file {
 public:
  memory_file() = default;
  memory_file(const memory_file&) = delete;
  memory_file& operator=(const memory_file&) = delete;
  ~memory_file() { close(descriptor); }

  void write(const std::string& bytes) const { std::ofstream(path(), std::ios::binary) << bytes; }
  std::string read() const {
    std::ifstream file(path(), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const int descriptor = memfd_create("sycl-plugin-check", MFD_CLOEXEC);

 private:
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor); }
};

std::string lower(const sickle_code_target& target, const std::string& portable_ir) {
  if (target.format >= std::size(format_names)) throw std::runtime_error("sycl-lower makes no " + name_of(target));
  const std::string program = std::filesystem::canonical("/proc/self/exe").replace_filename("sycl-lower");
  const std::string format = std::string("--format=") + format_names[target.format];
  const std::string architecture = std::string("--arch=") + target.architecture;
  const std::string options = std::string("--options=") + target.options;
  const char* arguments[] = {program.c_str(), format.c_str(), architecture.c_str(), options.c_str(), "-o", "-", "-",
                             nullptr};

  const memory_file streams[3];
  streams[STDIN_FILENO].write(portable_ir);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream].descriptor, stream);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + program);
  if (int status = 0; waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("cannot make " + name_of(target) + ": " + streams[STDERR_FILENO].read());
  }
  return streams[STDOUT_FILENO].read();
}

}  // namespace

const std::string& code_for(const sickle_code_target& target, const kernel_record& kernel) {
  static std::map<std::pair<const sickle_code_target*, const void*>, std::string> made;
  const bool is_function = target.format == SICKLE_CODE_HOST_FUNCTION;
  std::string& code = made[{&target, is_function ? static_cast<const void*>(&kernel) : kernel.image}];
  if (!code.empty()) return code;
  if (is_function) return code.assign(reinterpret_cast<const char*>(&kernel.host_entry), sizeof kernel.host_entry);
  const std::string portable_ir(static_cast<const char*>(kernel.image->codes[0].data), kernel.image->codes[0].size);
  return code = target.format == SICKLE_CODE_PORTABLE_IR ? portable_ir : lower(target, portable_ir);
}

const char* symbol_of(const kernel_record& kernel) { return kernel.image->kernels[kernel.index].symbol; }

std::vector<const sickle_code_target*> usable_targets(const sickle_device_info& device) {
  std::vector<const sickle_code_target*> usable;
  std::string reasons;
  for (const sickle_code_target* target : std::span(device.targets, device.target_count)) {
    try {
      code_for(*target, kernels::record<kernels::step>());
      usable.push_back(target);
    } catch (const std::runtime_error& error) {
      // A machine that only runs programs has no ptxas, and the device takes PTX too.
      if (target->format != SICKLE_CODE_CUBIN) throw;
      reasons = error.what();
    }
  }
  if (usable.empty()) throw std::runtime_error("there is no code for any target of the device; " + reasons);
  return usable;
}

std::string name_of(const sickle_code_target& target) {
  const std::string format =
      target.format < std::size(format_names) ? format_names[target.format] : "format " + std::to_string(target.format);
  return *target.architecture ? format + " for " + target.architecture : format;
}

}  // namespace sickle::check
