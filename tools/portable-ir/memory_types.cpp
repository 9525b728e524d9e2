// Takes types out of the description of memory, so that no target's own layout rules can apply to them.
#include "format.hpp"
#include "plain_types.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace sickle {
namespace {

void erase_type(GlobalVariable& variable) {
  const DataLayout& layout = variable.getDataLayout();
  const Align alignment = layout.getPreferredAlign(&variable);
  ArrayType* type =
      storage_type(variable.getContext(), layout.getTypeAllocSize(variable.getValueType()), alignment.value());
  Type* unit = type->getElementType();
  std::vector<Constant*> units;
  for (uint64_t i = 0; i < type->getNumElements(); ++i) {
    Constant* value = ConstantFoldLoadFromConst(variable.getInitializer(), unit,
                                                APInt(64, i * layout.getTypeAllocSize(unit)), layout);
    if (!value) return;
    units.push_back(isa<UndefValue>(value) ? Constant::getNullValue(unit) : value);
  }
  variable.setAlignment(alignment);
  variable.replaceInitializer(ConstantArray::get(type, units));
}

}  // namespace

ArrayType* storage_type(LLVMContext& context, uint64_t size, uint64_t alignment) {
  const uint64_t unit = MinAlign(size, std::min<uint64_t>(alignment, 8));
  return ArrayType::get(Type::getIntNTy(context, 8 * unit), std::max<uint64_t>(size / unit, 1));
}

void erase_memory_types(Module& module, function_ref<bool(const Type*)> is_unwanted) {
  const DataLayout& layout = module.getDataLayout();
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer() && is_unwanted(variable.getValueType())) erase_type(variable);

  for (Function& function : module) {
    for (AllocaInst* variable : instructions_of<AllocaInst>(function)) {
      const auto size = variable->getAllocationSize(layout);
      if (!size || !is_unwanted(variable->getAllocatedType())) continue;
      variable->setAllocatedType(storage_type(module.getContext(), *size, variable->getAlign().value()));
      variable->setOperand(0, ConstantInt::get(variable->getArraySize()->getType(), 1));
    }
    for (GetElementPtrInst* address : instructions_of<GetElementPtrInst>(function)) {
      if (!is_unwanted(address->getSourceElementType())) continue;
      IRBuilder<> builder(address);
      replace_and_erase(*address,
                        builder.CreatePtrAdd(address->getPointerOperand(), emitGEPOffset(&builder, layout, address), "",
                                             address->getNoWrapFlags()));
    }
  }
}

}  // namespace sickle
