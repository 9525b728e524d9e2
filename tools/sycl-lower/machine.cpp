// Drives LLVM's optimizer, linker and code generator.
#include "machine.hpp"

#include <portable-ir/optimizer.hpp>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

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

bool is_known_chip(StringRef triple, StringRef chip) {
  const Triple parsed(triple);
  return std::unique_ptr<MCSubtargetInfo>(target_of(parsed).createMCSubtargetInfo(parsed, "", ""))
      ->isCPUStringValid(chip);
}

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

void machine::link(StringRef bitcode) const {
  auto library = getLazyBitcodeModule({bitcode, "device library"}, module_.getContext());
  if (!library) fail("cannot read the device library: " + toString(library.takeError()));
  (*library)->setTargetTriple(module_.getTargetTriple());
  (*library)->setDataLayout(module_.getDataLayout());
  Linker::linkModules(module_, std::move(*library), Linker::LinkOnlyNeeded,
                      [](Module& module, const StringSet<>& added) {
                        for (const StringRef name : added.keys())
                          if (GlobalValue* value = module.getNamedValue(name); value && !value->isDeclaration())
                            value->setLinkage(GlobalValue::InternalLinkage);
                      });
}

std::string machine::emit(output kind) const {
  for (Function& function : module_) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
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

Function& change_signature(Function& kernel, ArrayRef<Type*> parameters, function_ref<Value*(Function&)> closure) {
  Function* entry = Function::Create(FunctionType::get(kernel.getReturnType(), parameters, false),
                                     Function::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->addFnAttrs(AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->splice(entry->end(), &kernel);
  kernel.getArg(0)->replaceAllUsesWith(closure(*entry));
  kernel.eraseFromParent();
  return *entry;
}

Type* closure_type(const Function& kernel) {
  const kernel_properties properties = kernel_properties::of(kernel);
  const uint64_t unit = std::min<uint64_t>(properties.closure_alignment, 8);
  return ArrayType::get(Type::getIntNTy(kernel.getContext(), 8 * unit), properties.closure_size / unit);
}

}  // namespace sickle
