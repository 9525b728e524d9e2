// Runs a second compiler inside the first, and pairs the kernels that the two found.
#include "device_parse.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <map>

using namespace clang;

namespace sickle {
namespace {

constexpr StringRef device_macro = "__SYCL_DEVICE_ONLY__";

/// A header that only the device parse reads must be in the dependency file too. That lists what __has_include found.
void share_dependencies(const SourceManager& read, Preprocessor& host) {
  PPCallbacks* listeners = host.getPPCallbacks();
  for (unsigned i = 0; listeners && i < read.local_sloc_entry_size(); ++i) {
    const SrcMgr::SLocEntry& entry = read.getLocalSLocEntry(i);
    if (!entry.isFile() || entry.getFile().getIncludeLoc().isInvalid()) continue;
    if (const OptionalFileEntryRef file = entry.getFile().getContentCache().OrigEntry)
      listeners->HasInclude({}, file->getName(), false, file, entry.getFile().getFileCharacteristic());
  }
}

}  // namespace

bool tests_device_macro(CompilerInstance& compiler) {
  // The lexer enters a name in the table only when it meets it outside a skipped block.
  IdentifierTable& names = compiler.getPreprocessor().getIdentifierTable();
  return names.find(device_macro) != names.end() && !names.get(device_macro).hasMacroDefinition();
}

bool parse_for_device(CompilerInstance& host_compiler) {
  auto invocation = std::make_shared<CompilerInvocation>(host_compiler.getInvocation());
  invocation->getPreprocessorOpts().addMacroDef(device_macro);
  invocation->getCodeGenOpts().PassBuilderCallbacks.clear();
  invocation->getCodeGenOpts().CoverageNotesFile.clear();
  invocation->getDependencyOutputOpts() = DependencyOutputOptions();
  invocation->getDiagnosticOpts().IgnoreWarnings = true;
  invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
  FrontendInputFile& input = invocation->getFrontendOpts().Inputs[0];
  const SourceManager& sources = host_compiler.getSourceManager();
  if (input.getFile() == "-")
    input = FrontendInputFile(sources.getBufferOrFake(sources.getMainFileID()), input.getKind());

  CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(host_compiler.getVirtualFileSystemPtr());
  compiler.createDiagnostics();
  compiler.setVerboseOutputStream(llvm::nulls());
  EmitLLVMOnlyAction action;
  if (!compiler.ExecuteAction(action)) return false;
  share_dependencies(compiler.getSourceManager(), host_compiler.getPreprocessor());
  return true;
}

std::vector<kernel> match_kernels(ArrayRef<kernel> of_host, ArrayRef<kernel> of_device, const source& host) {
  std::multimap<StringRef, const kernel*> candidates;
  for (const kernel& candidate : of_device) candidates.emplace(candidate.identity, &candidate);

  std::vector<kernel> matched;
  for (const kernel& wanted : of_host) {
    const auto found = candidates.lower_bound(wanted.identity);
    if (found == candidates.end() || found->first != wanted.identity) {
      host.report(wanted, "is not submitted when " + device_macro.str() + " is defined, so it has no device code");
      continue;
    }
    if (found->second->closure_layout != wanted.closure_layout)
      host.report(wanted, "has other captures or members when " + device_macro.str() +
                              " is defined. They must be the same, in the same order");
    matched.push_back(*found->second);
    matched.back().record = wanted.record;
    candidates.erase(found);
  }
  return matched;
}

}  // namespace sickle
