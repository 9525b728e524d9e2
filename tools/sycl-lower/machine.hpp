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

class machine {
 public:
  /// Makes the module this machine's.
  machine(llvm::Module& module, llvm::StringRef triple, llvm::StringRef chip, llvm::StringRef features = "");
  ~machine();

  llvm::TargetMachine& back_end() const { return *back_end_; }

  /// For a device that has no C library. Passes are named as `opt -passes` names them.
  void optimize(llvm::StringRef passes) const;
  /// Copies in what the module calls from a library of bitcode, whose functions' names have the prefix.
  void link(llvm::StringRef bitcode, llvm::StringRef prefix) const;
  /// For a back end that does not do this itself.
  void infer_address_spaces(unsigned generic_space) const;

  enum class output { text, object };
  std::string emit(output kind) const;

 private:
  llvm::Module& module_;
  std::unique_ptr<llvm::TargetMachine> back_end_;
};

}  // namespace sickle
