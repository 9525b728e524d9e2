// Runs the strips of a work-group in loops, one loop from each barrier to the next.
#pragma once

#include "target.hpp"

namespace sickle::cpu {

/// The parameters of a function that runs a strip. One that runs a work-group has those before `record`.
namespace parameter {
enum : unsigned {
  closure,
  group,
  local_memory,
  group_scratch,
  record,  ///< The strip's own storage, which only split_at_barriers uses.
  column,  ///< The strip's place in its row.
  y,
  z,
  count,  ///< Of its work-items.
};
}

struct strip_grid {
  std::array<llvm::Value*, 3> extents;  ///< In work-items, as i32.
  unsigned lanes;
};

/// Ends the function in which `builder` stands with code that runs every strip. `strip` is of no further use.
/// Gives what rules that out, if anything does, and has then added nothing but variables.
llvm::StringRef split_at_barriers(llvm::Function& strip, llvm::IRBuilderBase& builder, const strip_grid& grid,
                                  const target& machine);

}  // namespace sickle::cpu
