// The devices that a command line asks to compile for ahead of time.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sickle {

struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class target_set {
 public:
  /// The value of -fsycl-targets.
  void add_targets(std::string_view list);
  /// The value of --offload-arch or --cuda-gpu-arch.
  void add_architectures(std::string_view list);
  /// The argument after -Xsycl-target-backend.
  void add_back_end_options(const std::string& options);

  /// FORMAT:ARCHITECTURE for each code to make, with sycl-lower's names. A cubin follows its PTX.
  std::vector<std::string> codes() const;

 private:
  struct family {
    bool is_wanted = false;
    std::vector<std::string> architectures;

    void add(std::string_view architecture);
  };

  family nvidia_, amd_, x86_;
  bool wants_spirv_ = false;
};

}  // namespace sickle
