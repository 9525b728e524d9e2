// Loads, stores and atomics on strips.
#include "widener.hpp"

#include "../vectorization.hpp"

#include <llvm/Analysis/ValueTracking.h>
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

Instruction* note_active_lane(Instruction* access) {
  access->setMetadata(has_active_lane, MDNode::get(access->getContext(), {}));
  return access;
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
  if (!is_dense(access, shapes_))
    return ++scattered_ > most_scattered ? lane_by_lane(access) : scattered_access(access);
  if (records_.contains(&access) || find_record(access)) return record_access(access);
  return either(holds(address), [&] { return dense_access(access); }, [&] { return after_wrong_guess(access); });
}

/// A guess seldom fails, so short code matters more here than fast code.
Value* widener::after_wrong_guess(Instruction& access) {
  return has_instruction(access) ? scattered_access(access) : lane_by_lane(access);
}

/// Looks ahead for accesses to the other fields of a small record, such as a float4, so that all can move at once.
bool widener::find_record(Instruction& first) {
  const int64_t size = size_of(first), spacing = shapes_[getLoadStorePointerOperand(&first)].stride / size;
  if (spacing < 2) return false;
  const auto place_of = [](const Instruction& access) {
    int64_t offset = 0;
    const Value* object =
        GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&access), offset, access.getDataLayout());
    return std::pair(object, offset);
  };
  const auto [object, start] = place_of(first);
  SmallVector<Instruction*> fields(spacing);
  for (Instruction* next = &first; next && is_contained(fields, nullptr); next = next->getNextNode()) {
    if (next->getOpcode() == first.getOpcode() && getLoadStoreType(next) == getLoadStoreType(&first) &&
        !next->isAtomic() && !next->isVolatile() && !records_.contains(next)) {
      const auto [other, offset] = place_of(*next);
      const int64_t field = (offset - start) / size;
      if (other == object && offset >= start && start + field * size == offset && field < spacing && !fields[field]) {
        fields[field] = next;
        continue;
      }
    }
    // Loads move up to the first, and stores down to the last.
    if (next->mayHaveSideEffects() || (isa<StoreInst>(first) && next->mayReadFromMemory())) return false;
  }
  if (is_contained(fields, nullptr)) return false;
  for (Instruction* field : fields) records_[field] = {fields};
  return true;
}

Value* widener::record_access(Instruction& access) {
  const SmallVector<Instruction*> fields = records_[&access].fields;
  Instruction& first = *fields.front();
  Value* address = getLoadStorePointerOperand(&first);
  const auto block = [&](Value* values) {
    return block_access(first, base(address), values,
                        builder.CreateShuffleVector(mask, createReplicatedMask(fields.size(), lanes_)));
  };
  const auto interleaved = [&](function_ref<Value*(unsigned)> field) {
    const auto parts = map_to_vector(seq<unsigned>(fields.size()), field);
    return builder.CreateShuffleVector(concatenateVectors(builder, parts), createInterleaveMask(lanes_, fields.size()));
  };
  if (isa<StoreInst>(access)) {
    if (any_of(fields, [&](const Instruction* field) { return access.comesBefore(field); })) return nullptr;
    const auto one_by_one = [&]() -> Value* {
      for (Instruction* field : fields) after_wrong_guess(*field);
      return nullptr;
    };
    const auto stored = [&](unsigned field) { return vector(fields[field]->getOperand(0)); };
    return either(holds(address), [&] { return block(interleaved(stored)); }, one_by_one);
  }
  if (&access == &first) {
    // The later fields have no addresses yet.
    const auto gathered = [&](unsigned field) {
      return scattered_access(first, builder.CreatePtrAdd(vector(address), builder.getInt64(field * size_of(first))));
    };
    records_[&first].loaded =
        either(holds(address), [&] { return block(nullptr); }, [&] { return interleaved(gathered); });
  }
  const unsigned field = find(fields, &access) - fields.begin();
  return builder.CreateShuffleVector(records_[&first].loaded, createStrideMask(field, fields.size(), lanes_));
}

bool widener::has_instruction(const Instruction& access) const { return machine_.has_avx512() && size_of(access) >= 4; }

Value* widener::scattered_access(Instruction& access, Value* addresses) {
  Type* type = getLoadStoreType(&access);
  const Align alignment = std::min(getLoadStoreAlignment(&access), Align(size_of(access)));
  const bool is_own_address = !addresses;
  if (is_own_address) addresses = vector(getLoadStorePointerOperand(&access));
  Value* active = mask;
  if (!has_instruction(access) && !isa<Constant>(mask)) {
    // LLVM would branch on each lane. It is faster to send the inactive ones to a spare word.
    if (!spare_word_) spare_word_ = add_variable(*builder.GetInsertBlock()->getParent(), builder.getInt64Ty());
    addresses = builder.CreateSelect(mask, addresses, builder.CreateVectorSplat(lanes_, spare_word_));
    active = nullptr;
  }
  CallInst* made = isa<LoadInst>(access)
                       ? builder.CreateMaskedGather(wide(type), addresses, alignment, active)
                       : builder.CreateMaskedScatter(vector(access.getOperand(0)), addresses, alignment, active);
  if (is_own_address) made->copyMetadata(access, LLVMContext::MD_tbaa);
  return note_active_lane(made);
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
    return note_active_lane(made);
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

/// Only for lanes that lie close together, whether or not a guess at that holds.
Value* widener::prefetch(CallInst& call) {
  constexpr int64_t line = 64, most_lines = 4;
  const auto [kind, stride] = shapes_[call.getArgOperand(0)];
  if (kind == shape::varying || stride < 0 || stride * lanes_ > most_lines * line) return nullptr;
  for (int64_t offset = 0; offset == 0 || offset < stride * lanes_; offset += line) {
    Value* address = builder.CreatePtrAdd(base(call.getArgOperand(0)), builder.getInt64(offset));
    copy(call, [&](Value* operand) { return operand == call.getArgOperand(0) ? address : operand; });
  }
  return nullptr;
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
    Value* total = builder.CreateUnaryIntrinsic(reduction, parts);
    CallInst* found =
        builder.CreateCall(call.getCalledFunction(), {base(address), call.getArgOperand(1), total, order, scope});
    found->copyMetadata(call);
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
  CallInst* found =
      call_function(builder, "__sickle_atomic_cas" + suffix, bits, {base(address), expected, sum, order, scope});
  found->copyMetadata(call);
  expected->addIncoming(first, before);
  expected->addIncoming(found, retry);
  builder.CreateCondBr(builder.CreateICmpEQ(found, expected), after, retry);
  builder.SetInsertPoint(after);
  return nullptr;
}

}  // namespace sickle::cpu
