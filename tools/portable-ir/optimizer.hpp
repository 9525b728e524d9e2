// Runs LLVM's passes, named as `opt -passes` names them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class LoopInfo;
class Module;
class TargetLibraryInfoImpl;
class TargetMachine;
}  // namespace llvm

namespace sickle {

/// With no library known, no pass invents a call or deletes an allocation.
llvm::TargetLibraryInfoImpl no_library(const llvm::Module& module);

/// Keeps no analysis between runs, so the caller may change the IR freely. Functions with optnone stay as they are.
class optimizer {
 public:
  /// May change metadata only.
  using loop_hook = void (*)(llvm::Function&, llvm::LoopInfo&);

  /// `machine` may be null.
  optimizer(llvm::TargetMachine* machine, const llvm::TargetLibraryInfoImpl& library,
            loop_hook before_vectorizer = nullptr);
  ~optimizer();

  void run(llvm::Module& module, llvm::StringRef passes);
  void run(llvm::Function& function, llvm::StringRef passes);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace sickle
