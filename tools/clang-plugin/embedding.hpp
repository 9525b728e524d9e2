// Puts a kernel image into the host module.
#pragma once

#include "source.hpp"

namespace sickle {

struct image_request {
  struct target {
    std::string format;  ///< As sycl-lower names it.
    std::string architecture;
  };
  std::vector<target> targets;  ///< Beside the portable IR.
  std::string lower;            ///< The path of sycl-lower.
  std::string cuda_path;
  std::string temporaries;  ///< If not empty, how the names of the files to keep begin.
  bool prefers_host_code = false;
};

/// Points the kernels' records at the image, and registers it for the life of the program or library.
/// For SYCL_EXTERNAL functions, defines the symbols by which other files find the image instead.
void embed_image(llvm::Module& host, const llvm::Module& portable, llvm::ArrayRef<kernel> kernels,
                 const image_request& request, const source& program);

}  // namespace sickle
