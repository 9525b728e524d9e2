// Copies of structs, which C++ makes freely and which cost a GPU dearly.
#pragma once

#include "lowering.hpp"

namespace sickle {

/// A struct that is copied out of the closure and then only read, as a parameter is, is read in place.
void read_closure_in_place(llvm::Function& kernel);

/// Long copies and fills become loops over the widest elements that their alignment allows, and not over bytes.
void expand_long_copies(llvm::Function& function);

}  // namespace sickle
