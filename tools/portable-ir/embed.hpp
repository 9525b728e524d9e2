// Carries a file inside the program.
#pragma once

#include <llvm/ADT/StringRef.h>

/// Defines name(), which gives the bytes that the file had at build time.
#define SICKLE_EMBED(name, path)                                                                               \
  asm(".pushsection .rodata\n.balign 8\n" #name "_begin:\n.incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name##_begin[], name##_end[];                    \
  static llvm::StringRef name() { return {name##_begin, size_t(name##_end - name##_begin)}; }
