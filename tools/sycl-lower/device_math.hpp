// Points math calls at a device's own library.
#pragma once

#include "machine.hpp"

namespace sickle {

struct math_call {
  llvm::StringRef name;  ///< libm's for double, or the NAME of __sickle_math_NAME_TYPE.
  llvm::FunctionType* type;
  bool is_double;
  bool may_approximate;
  bool has_fallback;  ///< It is a __sickle_math_ function, whose body serves if the library has nothing better.
};

/// Gives the library's symbol. It may be empty only for a call with a fallback.
using math_naming = llvm::function_ref<std::string(const math_call&)>;

void map_math(llvm::Module& module, const machine& target, math_naming symbol_of);

}  // namespace sickle
