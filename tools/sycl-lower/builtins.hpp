// Replaces calls of the device built-ins, asking the target only for what differs among targets.
#pragma once

#include "lowering.hpp"

#include <llvm/IR/IRBuilder.h>

namespace sickle {

/// Numbered as in <sycl/detail/builtins.hpp>.
enum class memory_scope { work_item, sub_group, work_group, device, system };
enum class memory_space { global, local, private_memory };

/// One for each kernel. Its functions add code where `builder` stands.
class builtin_lowering {
 public:
  explicit builtin_lowering(llvm::Function& kernel, const kernel_properties& properties)
      : kernel(kernel), properties(properties), builder(kernel.getContext()) {}
  virtual ~builtin_lowering() = default;

  void run();

 protected:
  /// local_id, local_size, group_id or group_count, as an integer of any width.
  virtual llvm::Value* geometry(builtin kind, unsigned axis) = 0;
  virtual llvm::Value* sub_group_max_size() = 0;
  virtual llvm::Value* sub_group_id();
  virtual llvm::Value* sub_group_lane();
  /// sub_group_size or sub_group_count. specialize() leaves them only for processor::any.
  virtual llvm::Value* sub_group_shape(builtin /*kind*/) { return nullptr; }
  /// Over the work-group. Null where the library's own shuffles and barriers serve as well.
  virtual llvm::Value* group_sum(llvm::Value* /*value*/) { return nullptr; }
  /// The space is not global. specialize() leaves such tests only for processor::gpu.
  virtual llvm::Value* points_to(llvm::Value* /*pointer*/, memory_space /*space*/) { return nullptr; }
  /// local_memory or group_scratch, in any address space.
  virtual llvm::Value* group_memory(builtin kind) = 0;
  virtual void barrier(memory_scope scope) = 0;
  /// Of 32 bits, unless shuffles_64_bits().
  virtual llvm::Value* shuffle(llvm::Value* value, llvm::Value* lane) = 0;
  virtual bool shuffles_64_bits() const { return false; }
  virtual llvm::Value* ballot(llvm::Value* predicate) = 0;
  /// LLVM's name for it on this target.
  virtual llvm::StringRef scope_name(memory_scope scope) const = 0;

  llvm::Value* local_size(unsigned axis);
  llvm::Value* linear_id();
  llvm::SyncScope::ID scope_id(memory_scope scope) const;

  llvm::Function& kernel;
  const kernel_properties properties;
  llvm::IRBuilder<> builder;

 private:
  llvm::Value* lower(builtin kind, llvm::CallInst& call);
  llvm::Value* local_id(unsigned axis);
  llvm::Value* on_axis(builtin kind, llvm::Value* axis, llvm::Type* type);
  llvm::Value* lower_atomic(builtin kind, llvm::CallInst& call);
};

/// `any` is for code that a driver compiles further, for a chip that we do not know.
enum class processor { cpu, gpu, any };

/// The first step on every target: lowers what needs no knowledge of the kernel, and drops the code that this rules
/// out.
void specialize(llvm::Module& module, processor kind);

}  // namespace sickle
