// Turns libm calls and math intrinsics into scalar calls of float or double functions.
#include "device_math.hpp"

#include <portable-ir/math.hpp>

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace sickle {
namespace {

class call_mapper {
 public:
  call_mapper(CallInst& call, StringRef name, math_naming symbol_of)
      : call_(call), name_(name), symbol_of_(symbol_of), builder_(&call) {}

  void run() {
    const SmallVector<Value*> arguments(call_.args());
    const auto* vector = dyn_cast<FixedVectorType>(call_.getType());
    Value* result = vector ? PoisonValue::get(call_.getType()) : scalar(arguments);
    for (unsigned lane = 0; vector && lane < vector->getNumElements(); ++lane) {
      const auto element = [&](Value* value) {
        return value->getType()->isVectorTy() ? builder_.CreateExtractElement(value, lane) : value;
      };
      result = builder_.CreateInsertElement(result, scalar(map_to_vector(arguments, element)), lane);
    }
    if (result) replace_and_erase(call_, result);
  }

 private:
  Type* widened(Type* type) { return type->is16bitFPTy() ? builder_.getFloatTy() : type; }

  Value* scalar(ArrayRef<Value*> narrow) {
    auto arguments =
        map_to_vector(narrow, [&](Value* value) { return builder_.CreateFPExt(value, widened(value->getType())); });
    if (call_.getIntrinsicID() == Intrinsic::powi)
      arguments[1] = builder_.CreateSIToFP(arguments[1], arguments[0]->getType());
    Type* result = call_.getType()->getScalarType();
    // libdevice subtracts in assembly, which leaves constants to the driver, and that has been seen to misround them.
    if (name_ == "fdim") {
      Value* difference = builder_.CreateFSub(arguments[0], arguments[1]);
      Value* zero = Constant::getNullValue(difference->getType());
      return builder_.CreateFPTrunc(
          builder_.CreateSelect(builder_.CreateFCmpOLE(arguments[0], arguments[1]), zero, difference), result);
    }
    auto* type = signature_of(widened(result), arguments);
    const std::string symbol =
        symbol_of_({name_, type, type->getParamType(0)->isDoubleTy(),
                    isa<FPMathOperator>(call_) && call_.hasApproxFunc(), !call_.getCalledFunction()->isDeclaration()});
    if (symbol.empty()) return nullptr;
    FunctionCallee callee = call_.getModule()->getOrInsertFunction(symbol, type);
    mark_pure(*cast<Function>(callee.getCallee()));
    return builder_.CreateFPTrunc(builder_.CreateCall(callee, arguments), result);
  }

  CallInst& call_;
  StringRef name_;
  math_naming symbol_of_;
  IRBuilder<> builder_;
};

/// Empty for a function that is not for the library.
StringRef math_name_of(const Function& function) {
  if (StringRef name = function.getName(); name.consume_front(math_prefix))
    return name.consume_back("_f32") || name.consume_back("_f64") ? name : "";
  if (function.getIntrinsicID() == Intrinsic::powi) return "pow";
  const math_function* math = function.isDeclaration() ? math_function_of(function) : nullptr;
  return math && !math->is_instruction ? math->name : StringLiteral("");
}

}  // namespace

void map_math(Module& module, const machine& target, math_naming symbol_of) {
  // Small constant powers become products, which they no longer could inside the library's pow.
  if (any_of(module, [](const Function& function) { return function.getIntrinsicID() == Intrinsic::pow; }))
    target.optimize("function(instcombine<no-verify-fixpoint>)");

  for (Function* function : to_vector(make_pointer_range(module))) {
    const StringRef name = math_name_of(*function);
    if (name.empty()) continue;
    for (CallInst* call : calls_of(function)) {
      const bool becomes_products = call->getIntrinsicID() == Intrinsic::powi && isa<Constant>(call->getArgOperand(1));
      if (!becomes_products) call_mapper(*call, name, symbol_of).run();
    }
  }
}

}  // namespace sickle
