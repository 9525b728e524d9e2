// Drives LLVM's optimizer, linker and code generator.
#include "machine.hpp"

#include <portable-ir/optimizer.hpp>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>

using namespace llvm;

namespace sickle {
namespace {

const Target& target_of(const Triple& triple) {
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) fail(problem);
  return *target;
}

void fail_on_error(const DiagnosticInfo* diagnostic, void* /*context*/) {
  if (diagnostic->getSeverity() != DS_Error) return;
  std::string text;
  raw_string_ostream stream(text);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  fail(text);
}

}  // namespace

machine::machine(Module& module, StringRef triple, StringRef chip, StringRef features) : module_(module) {
  const Triple parsed(triple);
  back_end_.reset(target_of(parsed).createTargetMachine(parsed, chip, features, TargetOptions(), Reloc::PIC_,
                                                        std::nullopt, CodeGenOptLevel::Aggressive));
  module.getContext().setDiagnosticHandlerCallBack(fail_on_error);
  module.setTargetTriple(parsed);
  module.setDataLayout(back_end_->createDataLayout());
}

machine::~machine() = default;

void machine::optimize(StringRef passes) const { optimizer(back_end_.get(), no_library(module_)).run(module_, passes); }

void machine::link(StringRef bitcode, StringRef prefix) const {
  if (none_of(module_, [&](const Function& function) { return function.getName().starts_with(prefix); })) return;
  auto library = getLazyBitcodeModule({bitcode, "device library"}, module_.getContext());
  if (!library) fail("cannot read the device library: " + toString(library.takeError()));
  (*library)->setTargetTriple(module_.getTargetTriple());
  (*library)->setDataLayout(module_.getDataLayout());
  // Our chip may be newer than the library, which guards its use of features by itself.
  for (Function& function : **library) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
  Linker::linkModules(module_, std::move(*library), Linker::LinkOnlyNeeded,
                      [](Module& module, const StringSet<>& added) {
                        for (const StringRef name : added.keys())
                          if (GlobalValue* value = module.getNamedValue(name); value && !value->isDeclaration())
                            value->setLinkage(GlobalValue::InternalLinkage);
                      });
}

void machine::infer_address_spaces(unsigned generic_space) const {
  legacy::PassManager passes;
  passes.add(createTargetTransformInfoWrapperPass(back_end_->getTargetIRAnalysis()));
  passes.add(createInferAddressSpacesPass(generic_space));
  passes.run(module_);
}

std::string machine::emit(output kind) const {
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(Triple(module_.getTargetTriple())));
  if (back_end_->addPassesToEmitFile(
          passes, stream, nullptr, kind == output::text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile))
    fail("LLVM cannot write code for " + module_.getTargetTriple().str());
  passes.run(module_);
  return std::string(code);
}

}  // namespace sickle
