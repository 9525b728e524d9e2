// Fixes how every floating-point operation rounds, so that a kernel and its variants give the same bits.
#pragma once

#include <portable-ir/format.hpp>
#include <portable-ir/optimizer.hpp>

namespace sickle {

/// Whether its results would be the same however it were optimized, once settled. They would not if it may be
/// reordered, or calls math that a compiler and a library, or two libraries, work out differently.
bool is_reproducible(const llvm::Function& function, bool divides_exactly);

/// Takes now the liberties that the flags give, fusing products with sums above all, and leaves none for later. Only
/// the `afn` flag stays, for the target to pick its instructions by.
void settle_arithmetic(llvm::Function& function, optimizer& passes, bool has_fma);

}  // namespace sickle
