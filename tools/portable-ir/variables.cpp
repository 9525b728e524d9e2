// Replaces the stand-ins for a kernel's variables with addresses.
#include "variables.hpp"

#include "math.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral variables_prefix = "sickle.variables.";
constexpr StringLiteral group_bytes_key = "sickle-group-bytes";
constexpr StringLiteral device_globals_key = "sickle-device-globals";
constexpr uint64_t pointer_size = 8;
constexpr uint64_t device_global_alignment = 16;

Value* local_memory_at(IRBuilder<>& builder, uint64_t offset) {
  CallInst* start = call_function(builder, builtin_prefix + "local_memory", builder.getPtrTy(), {});
  mark_pure(*start->getCalledFunction());
  return builder.CreateInBoundsPtrAdd(start, builder.getInt64(offset));
}

Value* pointer_in_closure(IRBuilder<>& builder, Function& kernel, uint64_t offset) {
  LoadInst* pointer = builder.CreateAlignedLoad(
      builder.getPtrTy(), builder.CreateInBoundsPtrAdd(kernel.getArg(0), builder.getInt64(offset)),
      Align(pointer_size));
  pointer->setMetadata(
      LLVMContext::MD_align,
      MDNode::get(kernel.getContext(), ConstantAsMetadata::get(builder.getInt64(device_global_alignment))));
  return pointer;
}

std::vector<CallInst*> calls_in(Function& kernel, const Twine& callee) {
  std::vector<CallInst*> calls = calls_of(kernel.getParent()->getFunction(callee.str()));
  erase_if(calls, [&](const CallInst* call) { return call->getFunction() != &kernel; });
  return calls;
}

}  // namespace

Function& declare_variables(Function& owner, variable_demand demand) {
  LLVMContext& context = owner.getContext();
  Function& stand_in =
      *Function::Create(FunctionType::get(PointerType::get(context, 0), Type::getInt32Ty(context), false),
                        Function::ExternalLinkage, variables_prefix + owner.getName(), owner.getParent());
  mark_pure(stand_in);
  stand_in.addFnAttr(group_bytes_key, std::to_string(demand.group_bytes));
  stand_in.addFnAttr(device_globals_key, std::to_string(demand.device_globals));
  return stand_in;
}

variable_demands demands_of(const Function& kernel) {
  variable_demands demands;
  SetVector<const Function*> owners;
  owners.insert(&kernel);
  for (size_t next = 0; next < owners.size(); ++next) {
    for (const Instruction& instruction : instructions(*owners[next])) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee) continue;
      if (is_external(*callee)) owners.insert(callee);
      if (StringRef owner = callee->getName(); owner.consume_front(variables_prefix))
        demands[owner.str()] = {callee->getFnAttributeAsParsedInteger(group_bytes_key),
                                uint32_t(callee->getFnAttributeAsParsedInteger(device_globals_key))};
    }
  }
  return demands;
}

void place_variables(Function& kernel, const variable_demands& demands) {
  const std::vector<CallInst*> of_accessors = calls_in(kernel, builtin_prefix + "local_memory");
  kernel_properties properties = kernel_properties::of(kernel);
  const uint64_t first_pointer = alignTo(properties.closure_size, pointer_size);
  uint64_t next_pointer = first_pointer, group_bytes = 0;
  for (const auto& [owner, demand] : demands) {
    for (CallInst* call : calls_in(kernel, variables_prefix + owner)) {
      IRBuilder<> builder(call);
      const int64_t slot = cast<ConstantInt>(call->getArgOperand(0))->getSExtValue();
      replace_and_erase(*call, slot == group_variables_slot
                                   ? local_memory_at(builder, group_bytes)
                                   : pointer_in_closure(builder, kernel, next_pointer + slot * pointer_size));
    }
    group_bytes += demand.group_bytes;
    next_pointer += demand.device_globals * pointer_size;
  }

  if (group_bytes != 0) {
    for (CallInst* call : of_accessors) {
      IRBuilder<> builder(call);
      replace_and_erase(*call, local_memory_at(builder, group_bytes));
    }
  }
  if (next_pointer != first_pointer) {
    properties.closure_alignment = std::max(properties.closure_alignment, pointer_size);
    properties.closure_size = alignTo(next_pointer, properties.closure_alignment);
    properties.attach_to(kernel);
  }
}

void erase_placed_variables(Module& module) {
  for (Function& function : make_early_inc_range(module))
    if (function.getName().starts_with(variables_prefix) && function.use_empty()) function.eraseFromParent();
}

}  // namespace sickle
