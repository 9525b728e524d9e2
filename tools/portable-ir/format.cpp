// Reads and writes the conventions of the portable IR.
#include "format.hpp"

#include <sycl/detail/image.h>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral closure_size_key = "sickle-closure-size";
constexpr StringLiteral needs_key = "sickle-needs";
constexpr StringLiteral sub_group_size_key = "sickle-sub-group-size";
constexpr StringLiteral local_size_keys[] = {"sickle-local-size-0", "sickle-local-size-1", "sickle-local-size-2"};

bool only_feeds_printf(const Instruction& instruction) {
  const auto is_printf = [](const Value* value) {
    const auto* call = dyn_cast<CallInst>(value);
    return call && call->getCalledOperand()->getName() == "printf";
  };
  return is_printf(&instruction) || (isa<FPExtInst>(instruction) && all_of(instruction.users(), is_printf));
}

uint32_t collect_needs(const Function& function, SmallPtrSetImpl<const Function*>& seen) {
  uint32_t needs = 0;
  if (!seen.insert(&function).second) return needs;
  const auto note = [&](const Type* type) {
    if (type->getScalarType()->isDoubleTy()) needs |= SICKLE_NEEDS_FP64;
    if (type->getScalarType()->isHalfTy()) needs |= SICKLE_NEEDS_FP16;
  };
  for (const Instruction& instruction : instructions(function)) {
    if (only_feeds_printf(instruction)) continue;
    note(instruction.getType());
    for (const Value* operand : instruction.operands()) {
      note(operand->getType());
      const auto* callee = dyn_cast<Function>(operand);
      if (!callee) continue;
      needs |= collect_needs(*callee, seen);
      if (builtin_of(*callee) >= builtin::atomic_load && callee->getName().ends_with("64"))
        needs |= SICKLE_NEEDS_ATOMIC64;
    }
  }
  return needs;
}

}  // namespace

std::optional<uint32_t> kernel_properties::group_size_within(uint32_t limit) const {
  const uint32_t size = SaturatingMultiply(local_size[0], SaturatingMultiply(local_size[1], local_size[2]));
  return size != 0 && size <= limit ? std::optional(size) : std::nullopt;
}

kernel_properties kernel_properties::of(const Function& kernel) {
  kernel_properties properties;
  properties.closure_size = kernel.getFnAttributeAsParsedInteger(closure_size_key);
  properties.closure_alignment = kernel.getParamAlign(0).valueOrOne().value();
  properties.needs = kernel.getFnAttributeAsParsedInteger(needs_key);
  properties.sub_group_size = kernel.getFnAttributeAsParsedInteger(sub_group_size_key);
  for (auto [size, key] : zip(properties.local_size, local_size_keys)) size = kernel.getFnAttributeAsParsedInteger(key);
  return properties;
}

void kernel_properties::attach_to(Function& kernel) const {
  const auto set = [&](StringRef key, uint64_t value) {
    kernel.removeFnAttr(key);
    if (value != 0) kernel.addFnAttr(key, std::to_string(value));
  };
  set(closure_size_key, closure_size);
  set(needs_key, needs);
  set(sub_group_size_key, sub_group_size);
  for (auto [size, key] : zip(local_size, local_size_keys)) set(key, size);

  AttrBuilder closure(kernel.getContext());
  closure.addAlignmentAttr(closure_alignment).addDereferenceableAttr(closure_size);
  closure.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly).addAttribute(Attribute::NoUndef);
  kernel.addParamAttrs(0, closure);
}

bool is_kernel(const Function& function) { return function.hasFnAttribute(closure_size_key); }

bool is_external(const Function& function) { return function.getName().starts_with(external_prefix); }

bool is_replaceable(const Function& function) {
  return function.getName().starts_with(math_prefix) || function.getName().starts_with(hint_prefix);
}

uint32_t needs_of(const Function& function) {
  SmallPtrSet<const Function*, 8> seen;
  return collect_needs(function, seen);
}

std::vector<Function*> kernels_of(Module& module) {
  std::vector<Function*> kernels;
  for (Function& function : module)
    if (is_kernel(function)) kernels.push_back(&function);
  return kernels;
}

std::optional<builtin> builtin_of(const Function& function) {
  StringRef name = function.getName();
  if (!name.consume_front(builtin_prefix)) return std::nullopt;
  for (const StringRef type : {"_u32", "_u64", "_f32", "_f64"}) name.consume_back(type);
  return StringSwitch<std::optional<builtin>>(name)
      .Case("on_device", builtin::on_device)
      .Case("runs_in_chunks", builtin::runs_in_chunks)
      .Case("independent_iteration", builtin::independent_iteration)
      .Case("trap", builtin::trap)
      .Case("group_variable", builtin::group_variable)
      .Case("device_global", builtin::device_global)
      .Case("local_id", builtin::local_id)
      .Case("local_size", builtin::local_size)
      .Case("group_id", builtin::group_id)
      .Case("group_count", builtin::group_count)
      .Case("sub_group_max_size", builtin::sub_group_max_size)
      .Case("sub_group_id", builtin::sub_group_id)
      .Case("sub_group_lane", builtin::sub_group_lane)
      .Case("sub_group_size", builtin::sub_group_size)
      .Case("sub_group_count", builtin::sub_group_count)
      .Case("may_point_to", builtin::may_point_to)
      .Case("local_memory", builtin::local_memory)
      .Case("group_scratch", builtin::group_scratch)
      .Case("group_barrier", builtin::group_barrier)
      .Case("sub_group_barrier", builtin::sub_group_barrier)
      .Case("group_sum", builtin::group_sum)
      .Case("shuffle", builtin::shuffle)
      .Case("ballot", builtin::ballot)
      .Case("fence", builtin::fence)
      .Case("atomic_load", builtin::atomic_load)
      .Case("atomic_store", builtin::atomic_store)
      .Case("atomic_cas", builtin::atomic_cas)
      .Case("atomic_rmw", builtin::atomic_rmw)
      .Default(std::nullopt);
}

std::optional<builtin> builtin_called_by(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() ? builtin_of(*call->getCalledFunction()) : std::nullopt;
}

bool calls_builtin(const Function& function, function_ref<bool(builtin)> wanted) {
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const auto kind = builtin_called_by(instruction);
    return kind && wanted(*kind);
  });
}

std::vector<CallInst*> calls_of(Function* callee) {
  std::vector<CallInst*> calls;
  if (!callee) return calls;
  for (const Use& use : callee->uses())
    if (auto* call = dyn_cast<CallInst>(use.getUser()); call && call->isCallee(&use)) calls.push_back(call);
  return calls;
}

void replace_and_erase(Instruction& instruction, Value* value) {
  if (!instruction.use_empty()) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

FunctionType* signature_of(Type* result, ArrayRef<Value*> arguments) {
  return FunctionType::get(result, map_to_vector(arguments, [](Value* value) { return value->getType(); }), false);
}

CallInst* call_function(IRBuilderBase& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name.str(), signature_of(result, arguments)), arguments);
}

AllocaInst* add_variable(Function& function, Type* type) {
  return new AllocaInst(type, function.getDataLayout().getAllocaAddrSpace(), "", function.getEntryBlock().begin());
}

}  // namespace sickle
