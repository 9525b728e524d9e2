// Runs the scalar optimizer, and rewrites what the vectorizer has no rule for.
#include "preparation.hpp"

#include "vectorizer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

/// In instructions: a kernel past this takes in no more callees.
constexpr unsigned inlining_limit = 10000;
/// In elements: a copy or a fill of up to this many needs no loop.
constexpr uint64_t short_copy = 16;

void inline_calls(Function& kernel) {
  unsigned size = kernel.getInstructionCount();
  SmallVector<CallBase*> pending(ArrayRef<CallInst*>(instructions_of<CallInst>(kernel)));
  while (!pending.empty()) {
    CallBase* call = pending.pop_back_val();
    const Function* callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || call->isNoInline()) continue;
    size += callee->getInstructionCount();
    if (size > inlining_limit) return;
    InlineFunctionInfo info;
    if (InlineFunction(*call, info).isSuccess()) append_range(pending, info.InlinedCallSites);
  }
}

/// Of the first scalar in the private variable that `address` points into; else 0.
uint64_t private_element_size(const Value* address) {
  const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(address, 0));
  if (!variable) return 0;
  Type* type = variable->getAllocatedType();
  while (type->getNumContainedTypes() != 0) type = type->getContainedType(0);
  return fits_lane(type) ? PowerOf2Ceil(variable->getDataLayout().getTypeStoreSize(type).getFixedValue()) : 1;
}

/// Copies and fills that are short or private go element by element, which the lanes can do together.
void expand_copy(MemIntrinsic& copy) {
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  if (!length || length->isZero() || copy.isVolatile() || isa<MemMoveInst>(copy)) return;
  auto* transfer = dyn_cast<MemCpyInst>(&copy);
  const uint64_t private_size =
      std::max(private_element_size(copy.getDest()), transfer ? private_element_size(transfer->getSource()) : 0);
  Align element = std::min(copy.getDestAlign().valueOrOne(), Align(private_size != 0 ? private_size : 4));
  if (transfer) element = std::min(element, transfer->getSourceAlign().valueOrOne());
  element = commonAlignment(element, length->getZExtValue());
  const uint64_t count = length->getZExtValue() / element.value();
  if (count > short_copy && private_size == 0) return;

  BasicBlock *before = copy.getParent(), *rest = before->splitBasicBlock(&copy);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  IntegerType* type = builder.getIntNTy(element.value() * 8);
  const auto move = [&](Value* index, BasicBlock* /*after*/) {
    Value* value = nullptr;
    if (transfer) {
      value = builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, transfer->getSource(), index), element);
    } else {
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(copy).getValue(), type),
                                builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
    }
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, copy.getDest(), index), element);
  };
  if (count > short_copy) {
    repeat(builder, builder.getInt64(count), move);
  } else {
    for (uint64_t index = 0; index < count; ++index) move(builder.getInt64(index), nullptr);
  }
  builder.CreateBr(rest);
  copy.eraseFromParent();
}

/// The x86 ABI passes a pair of floats as a short vector. This takes apart the casts that the scalarizer leaves.
void expand_vector_cast(BitCastInst& cast) {
  auto *from = dyn_cast<FixedVectorType>(cast.getSrcTy()), *to = dyn_cast<FixedVectorType>(cast.getDestTy());
  if (!from == !to) return;
  FixedVectorType* vector = from ? from : to;
  IRBuilder<> builder(&cast);
  const unsigned bits = vector->getScalarSizeInBits();
  Type *piece = builder.getIntNTy(bits), *whole = builder.getIntNTy(bits * vector->getNumElements());
  Value* result = Constant::getNullValue(from ? whole : vector);
  for (uint64_t index = 0; index < vector->getNumElements(); ++index) {
    if (from) {
      Value* part = builder.CreateBitCast(builder.CreateExtractElement(cast.getOperand(0), index), piece);
      result = builder.CreateOr(builder.CreateShl(builder.CreateZExt(builder.CreateFreeze(part), whole), index * bits),
                                result);
    } else {
      Value* part = builder.CreateLShr(builder.CreateBitCast(cast.getOperand(0), whole), index * bits);
      part = builder.CreateBitCast(builder.CreateTrunc(part, piece), vector->getElementType());
      result = builder.CreateInsertElement(result, part, index);
    }
  }
  replace_and_erase(cast, builder.CreateBitCast(result, cast.getDestTy()));
}

/// The loads and stores of a variable, if nothing else sees its address and each is aligned to its size.
std::optional<SmallVector<Instruction*>> plain_accesses(AllocaInst& variable) {
  SmallVector<Instruction*> accesses, pending{&variable};
  SmallPtrSet<const Value*, 16> addresses{&variable};
  while (!pending.empty()) {
    Instruction* address = pending.pop_back_val();
    for (User* user : address->users()) {
      auto* use = cast<Instruction>(user);
      if (isa<GetElementPtrInst, PHINode, SelectInst>(use)) {
        if (addresses.insert(use).second) pending.push_back(use);
      } else if (isa<LoadInst>(use) || (isa<StoreInst>(use) && use->getOperand(0) != address)) {
        Type* type = getLoadStoreType(use);
        const uint64_t size = variable.getDataLayout().getTypeStoreSize(type);
        if (!fits_lane(type) || !isPowerOf2_64(size) ||
            std::min(getLoadStoreAlignment(use), variable.getAlign()) < size)
          return std::nullopt;
        accesses.push_back(use);
      } else if (!isa<ICmpInst>(use)) {
        return std::nullopt;
      }
    }
  }
  for (const Value* address : addresses)
    for (const Value* operand : cast<User>(address)->operands())
      if (operand->getType()->isPointerTy() && !addresses.contains(operand)) return std::nullopt;
  return accesses;
}

/// Where it can, this interleaves the lanes' copies, so that one index in all of them is one vector.
void copy_for_lanes(AllocaInst& variable, unsigned lanes) {
  const DataLayout& layout = variable.getDataLayout();
  const uint64_t size = alignTo(variable.getAllocationSize(layout).value_or(TypeSize::getZero()), variable.getAlign());
  IRBuilder<> builder(&variable);
  AllocaInst* all = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size * lanes));
  all->setAlignment(std::max(variable.getAlign(), Align(64)));
  const auto own_part = [&](uint64_t part) {
    return builder.CreateNUWMul(builder.CreateZExt(lane_index(builder, lanes), builder.getInt64Ty()),
                                builder.getInt64(part));
  };
  const auto accesses = plain_accesses(variable);
  if (!accesses) return replace_and_erase(variable, builder.CreateInBoundsPtrAdd(all, own_part(size)));

  const auto size_of = [&](const Instruction* access) {
    return layout.getTypeStoreSize(getLoadStoreType(access)).getFixedValue();
  };
  uint64_t granule = 1;
  for (const Instruction* access : *accesses) granule = std::max(granule, size_of(access));
  for (Instruction* access : *accesses) {
    builder.SetInsertPoint(access);
    Use& address = access->getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, all);
    Value* within = size_of(access) == granule ? builder.getInt64(0) : builder.CreateAnd(offset, granule - 1);
    Value* row = builder.CreateMul(builder.CreateSub(offset, within), builder.getInt64(lanes));
    address = builder.CreatePtrAdd(builder.CreatePtrAdd(all, builder.CreateAdd(row, within)), own_part(granule));
    if (auto* load = dyn_cast<LoadInst>(access)) load->setAlignment(Align(size_of(access)));
    if (auto* store = dyn_cast<StoreInst>(access)) store->setAlignment(Align(size_of(access)));
  }
  replace_and_erase(variable, all);
}

}  // namespace

BasicBlock* add_block(IRBuilderBase& builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

void repeat(IRBuilderBase& builder, Value* end, function_ref<void(Value*, BasicBlock*)> body) {
  BasicBlock *before = builder.GetInsertBlock(), *header = add_block(builder), *after = add_block(builder);
  Constant *zero = ConstantInt::get(end->getType(), 0), *one = ConstantInt::get(end->getType(), 1);
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  if (end == one) {
    body(zero, after);
    builder.CreateBr(after);
  } else {
    PHINode* index = builder.CreatePHI(end->getType(), 2);
    index->addIncoming(zero, before);
    body(index, after);
    Value* next = builder.CreateAdd(index, one, "", true, true);
    index->addIncoming(next, builder.GetInsertBlock());
    builder.CreateCondBr(builder.CreateICmpULT(next, end), header, after);
  }
  builder.SetInsertPoint(after);
}

void simplify_kernel(Function& kernel, const target& machine) {
  inline_calls(kernel);
  machine.passes.run(kernel,
                     "sroa<modify-cfg>,early-cse,jump-threading,simplifycfg,instcombine<no-verify-fixpoint>,"
                     "loop-mssa(loop-rotate,licm<allowspeculation>),"
                     "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg,"
                     "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg");
}

void drop_hints(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(instruction);
    if ((intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) ||
        builtin_called_by(*instruction) == builtin::independent_iteration) {
      instruction->eraseFromParent();
    } else {
      instruction->setMetadata(LLVMContext::MD_alias_scope, nullptr);
      instruction->setMetadata(LLVMContext::MD_noalias, nullptr);
    }
  }
}

void prepare_for_lanes(Function& function, unsigned lanes, const target& machine) {
  drop_hints(function);
  // Splitting the first block must not leave a variable behind it.
  for (AllocaInst* variable : instructions_of<AllocaInst>(function))
    if (variable->isStaticAlloca()) variable->moveBefore(function.getEntryBlock().begin());
  for (MemIntrinsic* copy : instructions_of<MemIntrinsic>(function)) expand_copy(*copy);
  const auto has_vector = [](const Instruction& instruction) { return instruction.getType()->isVectorTy(); };
  const auto stores_vector = [](const StoreInst* store) { return store->getValueOperand()->getType()->isVectorTy(); };
  if (any_of(instructions(function), has_vector) || any_of(instructions_of<StoreInst>(function), stores_vector)) {
    for (BitCastInst* cast : instructions_of<BitCastInst>(function)) expand_vector_cast(*cast);
    machine.passes.run(function, "scalarizer<load-store>,instsimplify,adce");
  }
  for (AllocaInst* variable : instructions_of<AllocaInst>(function))
    if (variable->isStaticAlloca()) copy_for_lanes(*variable, lanes);
  machine.passes.run(function, "simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
}

uint64_t private_size(const Function& function) {
  uint64_t total = 0;
  for (const Instruction& instruction : instructions(function))
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      total += variable->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero()) +
               variable->getAlign().value();
  return total;
}

}  // namespace sickle::cpu
