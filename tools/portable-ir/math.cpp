// The table of math functions.
#include "math.hpp"

using namespace llvm;

namespace sickle {
namespace {

constexpr math_function math_functions[] = {
    {"ceil", Intrinsic::ceil, true},
    {"copysign", Intrinsic::copysign, true},
    {"fabs", Intrinsic::fabs, true},
    {"floor", Intrinsic::floor, true},
    {"fma", Intrinsic::fma, true},
    {"fmax", Intrinsic::maxnum, true},
    {"fmin", Intrinsic::minnum, true},
    {"rint", Intrinsic::rint, true},
    {"nearbyint", Intrinsic::rint, true},
    {"roundeven", Intrinsic::rint, true},
    {"sqrt", Intrinsic::sqrt, true},
    {"trunc", Intrinsic::trunc, true},
    {"acos", Intrinsic::acos},
    {"asin", Intrinsic::asin},
    {"atan", Intrinsic::atan},
    {"atan2", Intrinsic::atan2},
    {"cos", Intrinsic::cos},
    {"cosh", Intrinsic::cosh},
    {"exp", Intrinsic::exp},
    {"exp10", Intrinsic::exp10},
    {"exp2", Intrinsic::exp2},
    {"ldexp", Intrinsic::ldexp},
    {"scalbn", Intrinsic::ldexp},
    {"log", Intrinsic::log},
    {"log10", Intrinsic::log10},
    {"log2", Intrinsic::log2},
    {"pow", Intrinsic::pow},
    {"round", Intrinsic::round},
    {"sin", Intrinsic::sin},
    {"sinh", Intrinsic::sinh},
    {"tan", Intrinsic::tan},
    {"tanh", Intrinsic::tanh},
    {"acosh"},
    {"asinh"},
    {"atanh"},
    {"cbrt"},
    {"erf"},
    {"erfc"},
    {"expm1"},
    {"fdim"},
    {"fmod"},
    {"hypot"},
    {"ilogb"},
    {"lgamma"},
    {"log1p"},
    {"logb"},
    {"nextafter"},
    {"remainder"},
    {"tgamma"},
};

}  // namespace

const math_function* math_function_of(const Function& function) {
  if (function.arg_empty()) return nullptr;
  const Type* type = function.getArg(0)->getType();
  StringRef name = function.getName();
  if (!function.isIntrinsic() && !type->isDoubleTy() && !(type->isFloatTy() && name.consume_back("f"))) return nullptr;
  const auto* found = find_if(math_functions, [&](const math_function& entry) {
    return function.isIntrinsic() ? entry.intrinsic == function.getIntrinsicID() : entry.name == name;
  });
  return found == std::end(math_functions) ? nullptr : found;
}

void mark_pure(Function& function) {
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setNoSync();
  function.setSpeculatable();
  function.setNotConvergent();
}

}  // namespace sickle
