// Builds the two sides of a call between files.
#include "external_calls.hpp"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace sickle {
namespace {

/// The arguments, and then the members of the result.
class call_frame {
 public:
  call_frame(Function& side, FunctionType* signature)
      : builder(BasicBlock::Create(side.getContext(), "", &side)),
        result_(signature->getReturnType()),
        first_result_(signature->getNumParams()) {
    SmallVector<Type*> members(signature->params());
    if (result_->isStructTy())
      append_range(members, result_->subtypes());
    else if (!result_->isVoidTy())
      members.push_back(result_);
    type = StructType::get(side.getContext(), members);
  }

  void store(unsigned index, Value* value) {
    builder.CreateStore(value, builder.CreateStructGEP(type, address, index));
  }
  Value* load(unsigned index) {
    return builder.CreateLoad(type->getElementType(index), builder.CreateStructGEP(type, address, index));
  }

  void store_result(Value* result) {
    for (unsigned i = first_result_; i < type->getNumElements(); ++i)
      store(i, result_->isStructTy() ? builder.CreateExtractValue(result, i - first_result_) : result);
  }

  /// Null for void.
  Value* load_result() {
    Value* result = result_->isVoidTy() ? nullptr : PoisonValue::get(result_);
    for (unsigned i = first_result_; i < type->getNumElements(); ++i)
      result = result_->isStructTy() ? builder.CreateInsertValue(result, load(i), i - first_result_) : load(i);
    return result;
  }

  IRBuilder<> builder;
  StructType* type = nullptr;
  Value* address = nullptr;

 private:
  Type* result_;
  unsigned first_result_;
};

Function& declare_entry(Module& module, const Twine& symbol) {
  LLVMContext& context = module.getContext();
  auto& entry = *cast<Function>(
      module.getOrInsertFunction(symbol.str(), Type::getVoidTy(context), PointerType::get(context, 0)).getCallee());
  entry.setDoesNotThrow();
  entry.setConvergent();
  return entry;
}

}  // namespace

void define_as_import(Function& function) {
  call_frame frame(function, function.getFunctionType());
  frame.address = frame.builder.CreateAlloca(frame.type);
  for (Argument& argument : function.args()) frame.store(argument.getArgNo(), &argument);
  frame.builder.CreateCall(&declare_entry(*function.getParent(), external_prefix + function.getName()), frame.address);
  frame.builder.CreateRet(frame.load_result());
}

Function& add_export(Function& function, StringRef symbol) {
  Function& entry = declare_entry(*function.getParent(), symbol);
  // Several files may hold the same instance of a template.
  entry.setLinkage(GlobalValue::WeakODRLinkage);
  call_frame frame(entry, function.getFunctionType());
  frame.address = entry.getArg(0);
  SmallVector<Value*> arguments;
  for (unsigned i = 0; i < function.arg_size(); ++i) arguments.push_back(frame.load(i));
  CallInst* call = frame.builder.CreateCall(&function, arguments);
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  frame.store_result(call);
  frame.builder.CreateRetVoid();
  return entry;
}

}  // namespace sickle
