// The part of lowering built-ins that is the same on every target.
#include "builtins.hpp"

#include "copies.hpp"
#include "derived_builtins.hpp"
#include "hints.hpp"
#include "logarithm.hpp"

#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace sickle {
namespace {

/// In the order of builtin_order and builtin_operation.
constexpr AtomicOrdering orderings[] = {AtomicOrdering::Monotonic, AtomicOrdering::Acquire, AtomicOrdering::Release,
                                        AtomicOrdering::AcquireRelease, AtomicOrdering::SequentiallyConsistent};
constexpr AtomicRMWInst::BinOp operations[] = {AtomicRMWInst::Xchg, AtomicRMWInst::Add, AtomicRMWInst::And,
                                               AtomicRMWInst::Or,   AtomicRMWInst::Xor, AtomicRMWInst::UMin,
                                               AtomicRMWInst::UMax, AtomicRMWInst::Min, AtomicRMWInst::Max};

/// The strongest order and the widest scope have the same number.
unsigned constant_or_strongest(Value* value) {
  constexpr auto strongest = unsigned(memory_scope::system);
  const auto* constant = dyn_cast<ConstantInt>(value);
  return constant ? constant->getLimitedValue(strongest) : strongest;
}

AtomicRMWInst::BinOp operation_of(const CallInst& call) {
  const auto* number = dyn_cast<ConstantInt>(call.getArgOperand(1));
  if (!number || number->uge(std::size(operations))) fail("an atomic operation is not a known constant");
  const AtomicRMWInst::BinOp operation = operations[number->getZExtValue()];
  if (!call.getType()->isFloatingPointTy() || operation == AtomicRMWInst::Xchg) return operation;
  if (operation == AtomicRMWInst::Add) return AtomicRMWInst::FAdd;
  return operation == AtomicRMWInst::UMin || operation == AtomicRMWInst::Min ? AtomicRMWInst::FMin
                                                                             : AtomicRMWInst::FMax;
}

}  // namespace

void builtin_lowering::run() {
  for (CallInst* call : instructions_of<CallInst>(kernel)) {
    const auto kind = builtin_called_by(*call);
    if (!kind) continue;
    builder.SetInsertPoint(call);
    replace_and_erase(*call, lower(*kind, *call));
  }
}

Value* builtin_lowering::lower(builtin kind, CallInst& call) {
  switch (kind) {
    case builtin::local_id:
    case builtin::local_size:
    case builtin::group_id:
    case builtin::group_count: return on_axis(kind, call.getArgOperand(0), call.getType());
    case builtin::sub_group_max_size: return sub_group_max_size();
    case builtin::sub_group_id: return sub_group_id();
    case builtin::sub_group_lane: return sub_group_lane();
    case builtin::sub_group_size:
    case builtin::sub_group_count: return sub_group_shape(kind);
    case builtin::may_point_to: {
      Value* space = builder.getInt32(int(memory_space::global));
      for (const memory_space other : {memory_space::local, memory_space::private_memory})
        space = builder.CreateSelect(points_to(call.getArgOperand(0), other), builder.getInt32(int(other)), space);
      return builder.CreateICmpEQ(space, call.getArgOperand(1));
    }
    case builtin::local_memory:
    case builtin::group_scratch: return builder.CreateAddrSpaceCast(group_memory(kind), call.getType());
    case builtin::group_barrier: barrier(memory_scope::work_group); return nullptr;
    case builtin::sub_group_barrier: barrier(memory_scope::sub_group); return nullptr;
    case builtin::group_sum: {
      const unsigned bits = 8 * cast<ConstantInt>(call.getArgOperand(1))->getZExtValue();
      const bool is_real = cast<ConstantInt>(call.getArgOperand(2))->isOne();
      Type* type = !is_real ? builder.getIntNTy(bits) : bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
      Value* sum = group_sum(builder.CreateLoad(type, call.getArgOperand(0)));
      if (sum) builder.CreateStore(sum, call.getArgOperand(0));
      return builder.getInt1(sum != nullptr);
    }
    case builtin::shuffle: {
      Value *value = call.getArgOperand(0), *lane = call.getArgOperand(1);
      if (value->getType()->isIntegerTy(32) || shuffles_64_bits()) return shuffle(value, lane);
      const auto half = [&](Value* bits) {
        return builder.CreateZExt(shuffle(builder.CreateTrunc(bits, builder.getInt32Ty()), lane), value->getType());
      };
      Value* low = half(value);
      return builder.CreateOr(low, builder.CreateShl(half(builder.CreateLShr(value, 32)), 32));
    }
    case builtin::ballot:
      return builder.CreateZExt(ballot(builder.CreateIsNotNull(call.getArgOperand(0))), call.getType());
    case builtin::trap:
    case builtin::on_device:
    case builtin::runs_in_chunks: fail(call.getCalledFunction()->getName() + " is left in the portable IR");
    case builtin::independent_iteration: return nullptr;
    default: return lower_atomic(kind, call);
  }
}

Value* builtin_lowering::on_axis(builtin kind, Value* axis, Type* type) {
  const auto along = [&](unsigned known) {
    if (kind == builtin::local_id) return builder.CreateZExt(local_id(known), type);
    return builder.CreateZExtOrTrunc(kind == builtin::local_size ? local_size(known) : geometry(kind, known), type);
  };
  return pick_axis(builder, axis, along);
}

Value* builtin_lowering::lower_atomic(builtin kind, CallInst& call) {
  const unsigned count = call.arg_size();
  AtomicOrdering ordering = orderings[constant_or_strongest(call.getArgOperand(count - 2))];
  const auto scope = memory_scope(constant_or_strongest(call.getArgOperand(count - 1)));
  // An atomic of the narrowest scopes on shared data is a common slip that other implementations forgive.
  const SyncScope::ID id = scope_id(kind == builtin::fence ? scope : std::max(scope, memory_scope::work_group));
  Value* address = call.getArgOperand(0);
  const auto alignment = [](Value* value) { return Align(value->getType()->getScalarSizeInBits() / 8); };
  const auto keep_only = [&](AtomicOrdering half) {
    if (ordering == AtomicOrdering::SequentiallyConsistent) return ordering;
    return isAtLeastOrStrongerThan(ordering, half) ? half : AtomicOrdering::Monotonic;
  };

  Instruction* atomic = nullptr;
  if (kind == builtin::fence) {
    if (ordering == AtomicOrdering::Monotonic || scope == memory_scope::work_item) return nullptr;
    atomic = builder.CreateFence(ordering, id);
  } else if (kind == builtin::atomic_load) {
    LoadInst* load = builder.CreateAlignedLoad(call.getType(), address, alignment(&call));
    load->setAtomic(keep_only(AtomicOrdering::Acquire), id);
    atomic = load;
  } else if (kind == builtin::atomic_store) {
    StoreInst* store = builder.CreateAlignedStore(call.getArgOperand(1), address, alignment(call.getArgOperand(1)));
    store->setAtomic(keep_only(AtomicOrdering::Release), id);
    atomic = store;
  } else if (kind == builtin::atomic_cas) {
    atomic = builder.CreateAtomicCmpXchg(address, call.getArgOperand(1), call.getArgOperand(2), alignment(&call),
                                         ordering, keep_only(AtomicOrdering::Acquire), id);
  } else {
    atomic =
        builder.CreateAtomicRMW(operation_of(call), address, call.getArgOperand(2), alignment(&call), ordering, id);
  }
  return kind == builtin::atomic_cas ? builder.CreateExtractValue(atomic, 0) : atomic;
}

Value* builtin_lowering::local_size(unsigned axis) {
  if (properties.local_size[axis] != 0) return builder.getInt32(properties.local_size[axis]);
  return builder.CreateZExtOrTrunc(geometry(builtin::local_size, axis), builder.getInt32Ty());
}

Value* builtin_lowering::local_id(unsigned axis) {
  const uint32_t size = properties.local_size[axis];
  if (size == 1) return builder.getInt32(0);
  Value* id = geometry(builtin::local_id, axis);
  if (auto* call = dyn_cast<CallInst>(id); call && size != 0) {
    const unsigned bits = id->getType()->getIntegerBitWidth();
    call->addRangeRetAttr(ConstantRange(APInt(bits, 0), APInt(bits, size)));
  }
  return builder.CreateZExtOrTrunc(id, builder.getInt32Ty());
}

Value* builtin_lowering::linear_id() {
  return linear_id_of(
      builder, [&](unsigned axis) { return local_id(axis); }, [&](unsigned axis) { return local_size(axis); });
}

Value* builtin_lowering::sub_group_id() {
  Value* id = linear_id();
  return builder.CreateUDiv(id, sub_group_max_size());
}

Value* builtin_lowering::sub_group_lane() {
  Value* id = linear_id();
  // Sizes are powers of two.
  return builder.CreateAnd(id, builder.CreateSub(sub_group_max_size(), builder.getInt32(1)));
}

SyncScope::ID builtin_lowering::scope_id(memory_scope scope) const {
  return kernel.getContext().getOrInsertSyncScopeID(scope_name(scope));
}

void specialize(Module& module, processor kind) {
  if (kind != processor::any)
    for (CallInst* call : calls_of(module.getFunction("__sickle_group_sum")))
      replace_and_erase(*call, ConstantInt::getFalse(module.getContext()));
  fold_pointer_tests(module, kind != processor::gpu);
  if (kind != processor::any) derive_sub_group_shape(module, kind == processor::cpu);
  if (kind != processor::cpu) {
    for (CallInst* call : calls_of(module.getFunction("__sickle_math_fma_f16")))
      call->setCalledFunction(Intrinsic::getOrInsertDeclaration(&module, Intrinsic::fma, call->getType()));
  }
  for (CallInst* call : calls_of(module.getFunction("__sickle_runs_in_chunks")))
    replace_and_erase(*call, ConstantInt::getBool(module.getContext(), kind == processor::cpu));
  if (kind == processor::gpu)
    for (Function* kernel : kernels_of(module)) choose_batch(*kernel);
  inline_hints(module, "find_constant");  // That one is for a variant to answer.
  for (Function* kernel : kernels_of(module)) read_closure_in_place(*kernel);
  for (CallInst* call : calls_of(module.getFunction("__sickle_trap")))
    call->setCalledFunction(Intrinsic::getOrInsertDeclaration(&module, Intrinsic::trap));
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    for (BasicBlock& block : function) SimplifyInstructionsInBlock(&block);
    removeUnreachableBlocks(function);
    if (function.getName().starts_with(math_prefix)) function.addFnAttr(Attribute::AlwaysInline);
    if (!function.getName().starts_with("__sickle_math_native_")) continue;
    for (Instruction& instruction : instructions(function)) {
      if (!isa<FPMathOperator>(instruction)) continue;
      instruction.setHasApproxFunc(true);
      instruction.setHasAllowReciprocal(true);
    }
  }
  if (kind != processor::cpu) return;
  expand_float_logarithms(module);
  // Alignment only helps a GPU to merge accesses. Here it would stand in the vectorizer's way.
  for (CallInst* hint : calls_of(module.getFunction("llvm.assume")))
    if (hint->hasOperandBundles()) hint->eraseFromParent();
}

}  // namespace sickle
