// Rids a copied function of what clang emitted for the host's sake.
#pragma once

namespace llvm {
class Function;
}

namespace sickle {

/// Drops unwinding, instrumentation and errno. With `throws_trap`, a throw becomes a trap.
void remove_host_residue(llvm::Function& function, bool throws_trap);

/// Replaces a call that has become one of long double math on constants. True if it found any.
bool fold_long_double_math(llvm::Function& function);

/// <random> works out its scale factors with long double, in a loop of one or two rounds. True if it found such a loop.
bool ask_to_unroll_long_double_loops(llvm::Function& function);

}  // namespace sickle
