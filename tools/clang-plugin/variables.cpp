// Finds each kernel's group variables and device_globals, and numbers them.
#include "variables.hpp"

#include <portable-ir/math.hpp>
#include <portable-ir/variables.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace sickle {
namespace {

/// Of each variable, so that a kernel can load whole vectors, and of the local memory behind them all.
constexpr uint64_t least_alignment = 16, block_alignment = 128;

std::vector<CallInst*> calls_to(builtin kind, Function& function) {
  std::vector<CallInst*> calls = instructions_of<CallInst>(function);
  erase_if(calls, [&](const CallInst* call) { return builtin_called_by(*call) != kind; });
  return calls;
}

uint64_t number_at(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

/// A variable that only the device parse uses is missing from the host's module, and lies in another context.
GlobalVariable* counterpart_in(Module& host, const GlobalVariable& variable, uint64_t size) {
  if (GlobalVariable* known = host.getNamedGlobal(variable.getName())) return known;
  Constant* value = nullptr;
  if (variable.hasInitializer()) {
    auto* original = const_cast<Constant*>(variable.getInitializer());
    std::vector<uint8_t> bytes(size);
    for (uint64_t at = 0; at < size && !original->isNullValue(); ++at) {
      const auto* byte = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
          original, Type::getInt8Ty(variable.getContext()), APInt(64, at), variable.getDataLayout()));
      if (byte) bytes[at] = byte->getZExtValue();
    }
    value = ConstantDataArray::get(host.getContext(), bytes);
  }
  auto* copy = new GlobalVariable(host, ArrayType::get(Type::getInt8Ty(host.getContext()), size), false,
                                  variable.getLinkage(), value, variable.getName());
  copy->setAlignment(variable.getAlign());
  copy->setVisibility(variable.getVisibility());
  if (variable.hasComdat()) copy->setComdat(host.getOrInsertComdat(variable.getName()));
  return copy;
}

void gather(device_module& device, const source& program, Module& host, kernel& owner) {
  Function& entry = *device.module->getFunction(owner.symbol);
  const std::vector<CallInst*> group_calls = calls_to(builtin::group_variable, entry);
  const std::vector<CallInst*> global_calls = calls_to(builtin::device_global, entry);
  if (group_calls.empty() && global_calls.empty()) return;

  DenseMap<const Value*, uint64_t> places;
  uint64_t end = 0;
  for (const CallInst* call : group_calls) {
    if (!isa<GlobalVariable>(call->getArgOperand(0)))
      return program.report(
          owner, "cannot choose among work_group_static variables at run time: choose among their addresses");
    const uint64_t offset = alignTo(end, std::max(number_at(*call, 2), least_alignment));
    if (places.try_emplace(call->getArgOperand(0), offset).second) end = offset + number_at(*call, 1);
  }
  owner.group_variable_size = alignTo(end, block_alignment);
  for (const CallInst* call : global_calls) {
    const auto* variable = cast<GlobalVariable>(call->getArgOperand(0));
    if (!places.try_emplace(variable, owner.device_globals.size()).second) continue;
    const uint64_t size = host.getDataLayout().getTypeAllocSize(variable->getValueType());
    owner.device_globals.push_back(
        {counterpart_in(host, *cast<GlobalVariable>(device.originals.lookup(variable)), size), size});
  }

  Function& stand_in = declare_variables(entry, {owner.group_variable_size, uint32_t(owner.device_globals.size())});
  for (CallInst* call : concat<CallInst* const>(group_calls, global_calls)) {
    IRBuilder<> builder(call);
    const uint64_t place = places.at(call->getArgOperand(0));
    replace_and_erase(
        *call, builtin_called_by(*call) == builtin::device_global
                   ? builder.CreateCall(&stand_in, builder.getInt32(place))
                   : builder.CreateInBoundsPtrAdd(builder.CreateCall(&stand_in, builder.getInt32(group_variables_slot)),
                                                  builder.getInt64(place)));
  }
}

}  // namespace

void route_device_global(Function& function, GlobalVariable& variable) {
  convertUsersOfConstantsToInstructions(&variable, &function, false);
  const auto is_here = [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user && user->getFunction() == &function;
  };
  if (none_of(variable.uses(), is_here)) return;
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  CallInst* address = call_function(builder, builtin_prefix + "device_global", variable.getType(), &variable);
  mark_pure(*address->getCalledFunction());
  variable.replaceUsesWithIf(address, [&](const Use& use) { return is_here(use) && use.getUser() != address; });
}

void name_group_variables(Function& function) {
  for (CallInst* call : calls_to(builtin::group_variable, function)) {
    if (!isa<ConstantPointerNull>(call->getArgOperand(0))) continue;
    Constant* nothing = ConstantInt::getFalse(function.getContext());
    call->setArgOperand(
        0, new GlobalVariable(*function.getParent(), nothing->getType(), true, GlobalValue::PrivateLinkage, nothing));
  }
}

void gather_variables(device_module& device, const source& program, Module& host, std::vector<kernel>& kernels) {
  for (kernel& owner : kernels) gather(device, program, host, owner);
}

void place_variables_of_whole_kernels(Module& module, ArrayRef<kernel> kernels) {
  for (const kernel& each : kernels) {
    Function& entry = *module.getFunction(each.symbol);
    if (each.record && each.imports.empty() && each.has_variables()) place_variables(entry, demands_of(entry));
  }
  erase_placed_variables(module);
}

}  // namespace sickle
