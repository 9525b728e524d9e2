// What the AST knows about a module's functions and variables, and the IR does not.
#pragma once

#include <portable-ir/format.hpp>

#include <llvm/ADT/DenseMap.h>

#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class Decl;
}  // namespace clang

namespace sickle {

/// What kernel attributes ask for.
struct requirements {
  std::vector<uint32_t> local_size;  ///< Axis 0 first.
  uint32_t sub_group_size = 0;
  uint64_t aspects = 0;
  bool lists_aspects = false;  ///< The function itself has device_has, perhaps with none.

  /// A caller's own sizes win over its callees'.
  void inherit(const requirements& callee) {
    if (local_size.empty()) local_size = callee.local_size;
    if (sub_group_size == 0) sub_group_size = callee.sub_group_size;
    aspects |= callee.aspects;
  }
};

struct device_global {
  llvm::GlobalVariable* object;  ///< In the host module.
  uint64_t size;
};

/// Or a SYCL_EXTERNAL function that this file defines, which has no record.
struct kernel {
  llvm::GlobalVariable* record = nullptr;  ///< In the host module, like the entry.
  llvm::Function* entry = nullptr;
  std::string name;
  std::string symbol;
  const clang::Decl* declaration = nullptr;  ///< Of its lambda, functor or name.
  std::string identity;                      ///< The same in another parse, even one that skips other lambdas.
  std::string closure_layout;                ///< Only for comparing.
  std::vector<uint32_t> pointer_offsets;
  std::vector<std::string> imports;  ///< The host symbols of the functions that it calls in other files.
  bool has_mutable_closure = false;
  kernel_properties properties;
  requirements required;
  uint64_t group_variable_size = 0;
  std::vector<device_global> device_globals;

  bool has_variables() const { return group_variable_size != 0 || !device_globals.empty(); }
};

enum class variable_kind { constant, writable, dynamically_initialized, per_thread, per_device, undefined };

/// A place in a function of the host module.
struct frame {
  const llvm::Function* function;
  unsigned line;
  unsigned column;
};

class source {
 public:
  /// Takes clang's links to the AST out of the module.
  source(clang::CompilerInstance& compiler, llvm::Module& module, bool contracts_freely);

  std::vector<kernel> kernels() const;
  std::vector<kernel> exports() const;

  /// Gives each specialization_id a key that its copy in a kernel image shares.
  void assign_specialization_keys() const;

  std::string name_of(const llvm::GlobalValue& value) const;
  variable_kind kind_of(const llvm::GlobalVariable& variable) const;
  requirements requirements_of(const llvm::Function& function) const;
  /// Warns of what `flattened`, with its callees' attributes, needs beyond the device_has of `function`.
  void check_listed_aspects(const llvm::Function& function, const llvm::Function& flattened, uint64_t inherited) const;
  bool is_in_standard_library(const llvm::Function& function) const;
  bool is_sycl_external(const llvm::Function& function) const;
  /// -fsanitize=unreachable takes that attribute out of the IR.
  bool never_returns(const llvm::Function& function) const;
  /// By the user's wish; -O0 puts the same attribute on everything.
  bool is_never_inlined(const llvm::Function& function) const;

  /// Whether a product may fuse with a sum in another expression, as it would under nvcc.
  bool may_contract(const llvm::Function& function) const;
  /// Whether `this` points at a class that asks for more alignment than its members' types need, as vec does.
  bool is_method_of_aligned_class(const llvm::Function& function) const;

  /// Neither Sickle's nor from a system header.
  bool is_users(const llvm::Function& function) const;

  /// An error at the user's line nearest to the fault, which is the first frame.
  void report(const std::string& problem, llvm::ArrayRef<frame> call_chain) const;
  /// `problem` goes on from the kernel's name.
  void report(const kernel& subject, const std::string& problem) const;
  void report(const std::string& problem) const;
  bool has_errors() const;

 private:
  clang::CompilerInstance& compiler_;
  llvm::Module& module_;
  bool contracts_freely_;
  llvm::DenseMap<const llvm::GlobalValue*, const clang::Decl*> declarations_;
};

}  // namespace sickle
