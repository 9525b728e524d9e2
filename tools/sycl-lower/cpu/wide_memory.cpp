// Loads, stores and atomics on strips.
#include "widener.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// Up to this many elements apart, it is faster to move the whole span and shuffle than to gather.
constexpr int64_t widest_spacing = 4;

int64_t size_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)).getFixedValue();
}

/// In the order of builtin_operation, after exchange.
constexpr Intrinsic::ID integer_reductions[] = {Intrinsic::vector_reduce_add,  Intrinsic::vector_reduce_and,
                                                Intrinsic::vector_reduce_or,   Intrinsic::vector_reduce_xor,
                                                Intrinsic::vector_reduce_umin, Intrinsic::vector_reduce_umax,
                                                Intrinsic::vector_reduce_smin, Intrinsic::vector_reduce_smax};

}  // namespace

bool widener::is_dense(const Instruction& access, const shapes& known) {
  const auto [kind, stride] = known[getLoadStorePointerOperand(&access)];
  const int64_t size = size_of(access);
  return kind != shape::varying && stride % size == 0 && std::abs(stride / size) <= widest_spacing;
}

Value* widener::access(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  if (access.isAtomic() || access.isVolatile() || !isPowerOf2_64(size_of(access)) ||
      !access.getDataLayout().typeSizeEqualsStoreSize(type))
    return lane_by_lane(access);

  Value* address = getLoadStorePointerOperand(&access);
  if (!is_dense(access, shapes_)) return scattered_access(access);
  // A guess seldom fails, so short code matters more there than fast code.
  const auto after_wrong_guess = [&] {
    return has_instruction(access) ? scattered_access(access) : lane_by_lane(access);
  };
  return either(holds(address), [&] { return dense_access(access); }, after_wrong_guess);
}

bool widener::has_instruction(const Instruction& access) const { return machine_.has_avx512() && size_of(access) >= 4; }

Value* widener::scattered_access(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const Align alignment = std::min(getLoadStoreAlignment(&access), Align(size_of(access)));
  Value *addresses = vector(getLoadStorePointerOperand(&access)), *active = mask;
  if (!has_instruction(access) && !isa<Constant>(mask)) {
    // LLVM would branch on each lane. It is faster to send the inactive ones to a spare word.
    if (!spare_word_) spare_word_ = add_variable(*builder.GetInsertBlock()->getParent(), builder.getInt64Ty());
    addresses = builder.CreateSelect(mask, addresses, builder.CreateVectorSplat(lanes_, spare_word_));
    active = nullptr;
  }
  CallInst* made = isa<LoadInst>(access)
                       ? builder.CreateMaskedGather(wide(type), addresses, alignment, active)
                       : builder.CreateMaskedScatter(vector(access.getOperand(0)), addresses, alignment, active);
  made->copyMetadata(access, LLVMContext::MD_tbaa);
  return made;
}

Value* widener::dense_access(Instruction& access) {
  Value* address = getLoadStorePointerOperand(&access);
  const int64_t stride = shapes_[address].stride, spacing = stride / size_of(access);
  Value* stored = isa<StoreInst>(access) ? access.getOperand(0) : nullptr;
  if (spacing == 0) {
    if (!stored) return builder.CreateVectorSplat(lanes_, copy(access, [&](Value* operand) { return base(operand); }));
    Value* idle = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, mask_bits(), builder.getTrue());
    Value* last = in_lane(stored, builder.CreateSub(ConstantInt::get(idle->getType(), lanes_ - 1), idle));
    return builder.CreateAlignedStore(last, base(address), getLoadStoreAlignment(&access));
  }
  if (spacing == 1) return block_access(access, base(address), stored ? vector(stored) : nullptr, mask);

  SmallVector<int> element_of_lane, lane_of_element(lanes_ * std::abs(spacing), int(lanes_));
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    element_of_lane.push_back((spacing > 0 ? lane : lanes_ - 1 - lane) * std::abs(spacing));
    lane_of_element[element_of_lane.back()] = lane;
  }
  Value* active = builder.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lane_of_element);
  Value* start = base(address);
  if (spacing < 0) start = builder.CreatePtrAdd(start, builder.getInt64(stride * (lanes_ - 1)));
  if (!stored) return builder.CreateShuffleVector(block_access(access, start, nullptr, active), element_of_lane);
  return block_access(access, start, builder.CreateShuffleVector(vector(stored), lane_of_element), active);
}

/// Consecutive elements, of which only the active ones are touched. `values` is null for a load.
Value* widener::block_access(Instruction& access, Value* address, Value* values, Value* active) {
  const unsigned count = cast<FixedVectorType>(active->getType())->getNumElements();
  Type* type = FixedVectorType::get(getLoadStoreType(&access), count);
  const Align alignment = std::min(getLoadStoreAlignment(&access), Align(size_of(access)));
  const auto tagged = [&](Instruction* made) {
    if (count == lanes_) made->copyMetadata(access, LLVMContext::MD_tbaa);
    return made;
  };
  const auto whole = [&]() -> Value* {
    if (values) return tagged(builder.CreateAlignedStore(values, address, alignment));
    return tagged(builder.CreateAlignedLoad(type, address, alignment));
  };
  const auto masked = [&]() -> Value* {
    if (values) return tagged(builder.CreateMaskedStore(values, address, alignment, active));
    return tagged(builder.CreateMaskedLoad(type, address, alignment, active));
  };
  if (auto* known = dyn_cast<Constant>(active)) return known->isAllOnesValue() ? whole() : masked();
  // Before AVX-512, masked stores are slow, and narrow elements have no masked access at all.
  const bool is_native = machine_.has_avx512() || (machine_.has_avx2() && size_of(access) >= 4);
  if (count != lanes_ || machine_.has_avx512() || (is_native && !values)) return masked();
  return either(builder.CreateAndReduce(active), whole, masked);
}

/// Lanes that update one address combine their operands first, with the outcome of taking turns in order.
Value* widener::atomic_update(CallInst& call) {
  Value *address = call.getArgOperand(0), *operand = call.getArgOperand(2);
  const auto* operation = dyn_cast<ConstantInt>(call.getArgOperand(1));
  const auto is_uniform = [&](unsigned index) { return shapes_[call.getArgOperand(index)].is_uniform(); };
  if (!operation || operation->isZero() || operation->getValue().ugt(std::size(integer_reductions)) || !is_uniform(0) ||
      !is_uniform(3) || !is_uniform(4))
    return lane_by_lane(call);
  const bool adds = operation->isOne();
  Type* type = call.getType();
  Value *order = base(call.getArgOperand(3)), *scope = base(call.getArgOperand(4));

  if (type->isIntegerTy() && (adds || call.use_empty())) {
    const Intrinsic::ID reduction = integer_reductions[operation->getZExtValue() - 1];
    Value* parts = where_active(vector(operand), cast<Constant>(getReductionIdentity(reduction, type, {})));
    Value* found = builder.CreateCall(
        call.getCalledFunction(),
        {base(address), call.getArgOperand(1), builder.CreateUnaryIntrinsic(reduction, parts), order, scope});
    if (call.use_empty()) return nullptr;
    Value* running = parts;
    for (unsigned distance = 1; distance < lanes_; distance *= 2) {
      Value* earlier = builder.CreateShuffleVector(Constant::getNullValue(wide(type)), running,
                                                   createSequentialMask(lanes_ - distance, lanes_, 0));
      running = builder.CreateAdd(running, earlier);
    }
    return builder.CreateAdd(builder.CreateSub(running, parts), builder.CreateVectorSplat(lanes_, found));
  }
  if (!adds || !call.use_empty()) return lane_by_lane(call);

  Value* parts = where_active(vector(operand), ConstantFP::getNegativeZero(type));
  Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
  const std::string suffix = "_u" + std::to_string(type->getScalarSizeInBits());
  Value* first =
      call_function(builder, "__sickle_atomic_load" + suffix, bits, {base(address), builder.getInt32(0), scope});
  BasicBlock *before = builder.GetInsertBlock(), *retry = add_block(builder), *after = add_block(builder);
  builder.CreateBr(retry);
  builder.SetInsertPoint(retry);
  PHINode* expected = builder.CreatePHI(bits, 2);
  Value* sum = builder.CreateBitCast(builder.CreateFAddReduce(builder.CreateBitCast(expected, type), parts), bits);
  Value* found =
      call_function(builder, "__sickle_atomic_cas" + suffix, bits, {base(address), expected, sum, order, scope});
  expected->addIncoming(first, before);
  expected->addIncoming(found, retry);
  builder.CreateCondBr(builder.CreateICmpEQ(found, expected), after, retry);
  builder.SetInsertPoint(after);
  return nullptr;
}

}  // namespace sickle::cpu
