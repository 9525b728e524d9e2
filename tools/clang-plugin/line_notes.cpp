#include "line_notes.hpp"

#include <portable-ir/source_lines.hpp>

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace sickle {

void note_source_lines(device_module& device, const source& program) {
  DenseSet<const DISubprogram*> users_scopes;
  for (const auto& [scope, function] : device.scopes)
    if (program.is_users(*function)) users_scopes.insert(scope);

  LLVMContext& context = device.module->getContext();
  const unsigned kind = context.getMDKindID(line_metadata);
  for (Function& function : *device.module) {
    for (Instruction& instruction : instructions(function)) {
      const bool notes_function = !function.hasMetadata(kind);
      if (!notes_function && !instruction.mayReadOrWriteMemory()) continue;
      const DILocation *innermost = nullptr, *outermost = nullptr;
      for (const DILocation* place = instruction.getDebugLoc(); place; place = place->getInlinedAt()) {
        if (!users_scopes.contains(place->getScope()->getSubprogram())) continue;
        outermost = place;
        if (!innermost && place->getLine() != 0) innermost = place;
      }
      if (innermost && instruction.mayReadOrWriteMemory())
        instruction.setMetadata(kind, source_line{innermost->getFilename(), innermost->getLine()}.node(context));
      if (outermost && notes_function) {
        const DISubprogram* scope = outermost->getScope()->getSubprogram();
        function.setMetadata(kind, source_line{scope->getFilename(), scope->getLine()}.node(context));
      }
    }
  }
}

}  // namespace sickle
