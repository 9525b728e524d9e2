// What sycl-lower is asked for, and the function that answers for each format.
#pragma once

#include <portable-ir/format.hpp>

#include <llvm/ADT/StringMap.h>

#include <string>

namespace sickle {

struct request {
  std::string architecture;
  llvm::StringMap<std::string> options;
  std::string cuda_path;

  /// An option's value, which must be among those allowed. The first is the default.
  llvm::StringRef choice(llvm::StringRef option, llvm::ArrayRef<llvm::StringRef> allowed) const;
};

/// Prints the message and ends the program.
[[noreturn]] void fail(const llvm::Twine& message);

std::string lower_to_x86(llvm::Module& module, const request& request);
std::string lower_to_ptx(llvm::Module& module, const request& request);
std::string lower_to_amdgpu(llvm::Module& module, const request& request);
std::string lower_to_spirv(llvm::Module& module, const request& request);
std::string assemble_ptx(llvm::StringRef ptx, const request& request);

}  // namespace sickle
