// Rewrites the built-ins that need nothing of their own from a target.
#include "derived_builtins.hpp"

#include "builtins.hpp"

#include <portable-ir/math.hpp>

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace sickle {
namespace {

Value* group_size(IRBuilder<>& builder) {
  Value* size = builder.getInt32(1);
  for (const unsigned axis : {0, 1, 2})
    size = builder.CreateNUWMul(ask(builder, "local_size", builder.getInt32(axis)), size);
  return size;
}

std::optional<memory_space> space_of(const Value* object) {
  if (isa<AllocaInst>(object)) return memory_space::private_memory;
  if (const auto* variable = dyn_cast<GlobalVariable>(object))
    return variable->isConstant() ? memory_space::global : memory_space::local;
  // The only parameter of a kernel is the closure, and the host can point only at global memory.
  if (const auto* load = dyn_cast<LoadInst>(object);
      load && isa<Argument>(getUnderlyingObject(load->getPointerOperand(), 0)))
    return memory_space::global;
  if (const auto* call = dyn_cast<CallInst>(object); call && builtin_called_by(*call)) return memory_space::local;
  return std::nullopt;
}

}  // namespace

CallInst* ask(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments, Type* result) {
  CallInst* call = call_function(builder, builtin_prefix + name, result ? result : builder.getInt32Ty(), arguments);
  mark_pure(*call->getCalledFunction());
  return call;
}

Value* pick_axis(IRBuilderBase& builder, Value* axis, function_ref<Value*(unsigned)> along) {
  if (const auto* constant = dyn_cast<ConstantInt>(axis)) return along(constant->getLimitedValue(2));
  Value* result = along(2);
  for (const unsigned known : {1, 0})
    result = builder.CreateSelect(builder.CreateICmpEQ(axis, builder.getInt32(known)), along(known), result);
  return result;
}

Value* linear_id_of(IRBuilderBase& builder, function_ref<Value*(unsigned)> id, function_ref<Value*(unsigned)> size) {
  Value* linear = id(2);
  for (const unsigned axis : {1, 0}) {
    Value* start = builder.CreateNUWMul(linear, size(axis));
    linear = builder.CreateNUWAdd(start, id(axis));
  }
  return linear;
}

void derive_sub_group_shape(Module& module, bool tests_rows) {
  for (CallInst* call : calls_of(module.getFunction("__sickle_sub_group_count"))) {
    IRBuilder<> builder(call);
    Value* last = builder.CreateSub(group_size(builder), builder.getInt32(1));
    replace_and_erase(
        *call, builder.CreateNUWAdd(builder.CreateUDiv(last, ask(builder, "sub_group_max_size")), builder.getInt32(1)));
  }
  for (CallInst* call : calls_of(module.getFunction("__sickle_sub_group_size"))) {
    IRBuilder<> builder(call);
    Value* full = ask(builder, "sub_group_max_size");
    Value* before = builder.CreateNUWMul(ask(builder, "sub_group_id"), full);
    Value* size = builder.CreateBinaryIntrinsic(Intrinsic::umin, full, builder.CreateSub(group_size(builder), before));
    if (tests_rows) {
      Value* width = ask(builder, "local_size", builder.getInt32(0));
      Value* rest = builder.CreateAnd(width, builder.CreateSub(full, builder.getInt32(1)));
      size = builder.CreateSelect(builder.CreateIsNull(rest), full, size);
    }
    replace_and_erase(*call, size);
  }
}

void make_sub_groups_single(Module& module) {
  derive_sub_group_shape(module);
  for (Function* kernel : kernels_of(module)) {
    for (CallInst* call : instructions_of<CallInst>(*kernel)) {
      IRBuilder<> builder(call);
      const auto kind = builtin_called_by(*call);
      if (kind == builtin::sub_group_max_size) replace_and_erase(*call, builder.getInt32(1));
      if (kind == builtin::sub_group_lane) replace_and_erase(*call, builder.getInt32(0));
      if (kind == builtin::sub_group_barrier) call->eraseFromParent();
      if (kind == builtin::shuffle) replace_and_erase(*call, call->getArgOperand(0));
      if (kind == builtin::ballot)
        replace_and_erase(*call, builder.CreateZExt(builder.CreateIsNotNull(call->getArgOperand(0)), call->getType()));
    }
  }
}

void fold_pointer_tests(Module& module, bool must_answer) {
  for (CallInst* call : calls_of(module.getFunction("__sickle_may_point_to"))) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(call->getArgOperand(0), objects, nullptr, 0);
    const auto spaces = map_to_vector(objects, space_of);
    IRBuilder<> builder(call);
    if (const auto space = !spaces.empty() && all_equal(spaces) ? spaces[0] : std::nullopt)
      replace_and_erase(*call, builder.CreateICmpEQ(call->getArgOperand(1), builder.getInt32(int(*space))));
    else if (must_answer)
      replace_and_erase(*call, builder.getTrue());
  }
}

}  // namespace sickle
