// Copies what kernels reach out of the host module.
#pragma once

#include "source.hpp"

#include <memory>

namespace sickle {

struct device_module {
  std::unique_ptr<llvm::Module> module;
  /// The host's, for each global here that has one.
  llvm::DenseMap<const llvm::GlobalValue*, const llvm::GlobalValue*> originals;
  /// The host's function for each scope that a line of this module may lie in.
  llvm::DenseMap<const llvm::DISubprogram*, const llvm::Function*> scopes;
};

/// Inlines and simplifies in one way at every -O level, and fills in what the kernels require.
/// What a kernel may not use is left as a declaration.
device_module extract(const llvm::Module& host, const source& program, std::vector<kernel>& kernels);

/// Turns a module that breaks no restriction into portable IR, and fills in what the kernels need.
void make_portable(llvm::Module& module, std::vector<kernel>& kernels);

}  // namespace sickle
