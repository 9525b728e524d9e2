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
  std::string kernel, facts;  ///< Of a variant; otherwise empty.

  /// An option's value, which must be among those allowed. The first is the default.
  llvm::StringRef choice(llvm::StringRef option, llvm::ArrayRef<llvm::StringRef> allowed) const;
};

/// Prints the message and ends the program.
[[noreturn]] void fail(const llvm::Twine& message);

/// The input may be several bitcode files, one after another: the kernels, and then what they call.
std::vector<llvm::StringRef> split_bitcode_files(llvm::StringRef input);
void join_external_functions(llvm::Module& kernels, std::vector<std::unique_ptr<llvm::Module>> libraries);

std::string write_portable_ir(llvm::Module& module, const request& request);
std::string lower_to_x86(llvm::Module& module, const request& request);
std::string lower_to_ptx(llvm::Module& module, const request& request);
std::string lower_to_amdgpu(llvm::Module& module, const request& request);
std::string lower_to_spirv(llvm::Module& module, const request& request);
/// Says in JSON, for one launch of one kernel, how well neighbouring work-items of a GPU would share cache lines.
std::string report_strides(llvm::Module& module, const request& request);
std::string assemble_ptx(llvm::StringRef ptx, const request& request);

}  // namespace sickle
