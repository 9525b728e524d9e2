// Calls of SYCL_EXTERNAL functions in other files. They pass one pointer, to a frame that holds the result and the
// arguments, so that the host ABI's odd types never cross between files. Linking inlines both sides, and the frame
// goes.
#pragma once

#include <portable-ir/format.hpp>

namespace sickle {

/// Gives the declaration a body that calls the other file's entry.
void define_as_import(llvm::Function& function);

/// The entry that other files call. `symbol` has the external prefix.
llvm::Function& add_export(llvm::Function& function, llvm::StringRef symbol);

}  // namespace sickle
