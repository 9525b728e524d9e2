// Removes or widens copies.
#include "copies.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace sickle {
namespace {

/// In bytes. The back end itself unrolls the shorter ones.
constexpr uint64_t long_copy = 128, widest_element = 16;

bool is_only_read(const Value& address, const MemCpyInst& filling) {
  return all_of(address.uses(), [&](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return is_only_read(*user, filling);
    if (const auto* copy = dyn_cast<MemCpyInst>(user)) return copy == &filling || &use == &copy->getRawSourceUse();
    return isa<LoadInst>(user) || user->isLifetimeStartOrEnd();
  });
}

}  // namespace

void read_closure_in_place(Function& kernel) {
  const DataLayout& layout = kernel.getDataLayout();
  const Align closure_alignment = kernel.getParamAlign(0).valueOrOne();
  for (MemCpyInst* copy : instructions_of<MemCpyInst>(kernel)) {
    auto* variable = dyn_cast<AllocaInst>(copy->getDest());
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    int64_t offset = 0;
    if (!variable || !length ||
        GetPointerBaseWithConstantOffset(copy->getSource(), offset, layout) != kernel.getArg(0) ||
        variable->getAllocationSize(layout) != TypeSize::getFixed(length->getZExtValue()) ||
        variable->getAlign() > commonAlignment(closure_alignment, offset) || !is_only_read(*variable, *copy))
      continue;
    copy->eraseFromParent();
    for (User* user : make_early_inc_range(variable->users()))
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    IRBuilder<> builder(variable);
    replace_and_erase(*variable, builder.CreateInBoundsPtrAdd(kernel.getArg(0), builder.getInt64(offset)));
  }
}

void expand_long_copies(Function& function) {
  for (MemIntrinsic* copy : instructions_of<MemIntrinsic>(function)) {
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    const auto* transfer = dyn_cast<MemCpyInst>(copy);
    if (!length || length->getZExtValue() < long_copy || copy->isVolatile() || isa<MemMoveInst>(copy)) continue;
    Align element = std::min(copy->getDestAlign().valueOrOne(), Align(widest_element));
    if (transfer) element = std::min(element, transfer->getSourceAlign().valueOrOne());
    element = commonAlignment(element, length->getZExtValue());

    IRBuilder<> builder(copy);
    Type* word = builder.getIntNTy(8 * std::min<uint64_t>(element.value(), 4));
    Type* type = element > 4 ? FixedVectorType::get(word, element.value() / 4) : word;
    const auto [place, index] = SplitBlockAndInsertSimpleForLoop(
        builder.getInt32(length->getZExtValue() / element.value()), copy->getIterator());
    builder.SetInsertPoint(place);
    Value* value = nullptr;
    if (transfer) {
      value = builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, transfer->getSource(), index), element);
    } else {
      value =
          builder.CreateBitCast(builder.CreateVectorSplat(element.value(), cast<MemSetInst>(copy)->getValue()), type);
    }
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, copy->getDest(), index), element);
    copy->eraseFromParent();
  }
}

}  // namespace sickle
