// One of LLVM's back ends, set up for one chip.
#pragma once

#include "lowering.hpp"

#include <memory>

namespace llvm {
class TargetMachine;
}

/// Starts up the back end that LLVM calls `name`.
#define SICKLE_START_BACK_END(name)   \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##Target();     \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##AsmPrinter()

namespace sickle {

bool is_known_chip(llvm::StringRef triple, llvm::StringRef chip);

class machine {
 public:
  /// Makes the module this machine's.
  machine(llvm::Module& module, llvm::StringRef triple, llvm::StringRef chip, llvm::StringRef features = "");
  ~machine();

  llvm::TargetMachine& back_end() const { return *back_end_; }

  /// For a device that has no C library. Passes are named as `opt -passes` names them.
  void optimize(llvm::StringRef passes) const;
  /// Copies in what the module calls from a library of bitcode.
  void link(llvm::StringRef bitcode) const;

  enum class output { text, object };
  std::string emit(output kind) const;

 private:
  llvm::Module& module_;
  std::unique_ptr<llvm::TargetMachine> back_end_;
};

/// A function of another type that takes over the kernel's name, attributes and body. `closure` is called at the top of
/// that body, for what stands in for the kernel's parameter.
llvm::Function& change_signature(llvm::Function& kernel, llvm::ArrayRef<llvm::Type*> parameters,
                                 llvm::function_ref<llvm::Value*(llvm::Function&)> closure);

/// Has the size and alignment of the kernel's closure.
llvm::Type* closure_type(const llvm::Function& kernel);

}  // namespace sickle
