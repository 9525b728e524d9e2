// Hooks into clang: watches the parse, then takes the kernels out before the host's first pass.
#include "attribute_watcher.hpp"
#include "embedding.hpp"
#include "extraction.hpp"
#include "restrictions.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace sickle {
namespace {

struct kernel_pass : llvm::PassInfoMixin<kernel_pass> {
  CompilerInstance* compiler;
  image_request request;
  bool owns_line_tables;

  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& host, llvm::ModuleAnalysisManager& /*analyses*/) const {
    const source program(*compiler, host);
    if (std::vector<kernel> kernels = program.kernels(); !kernels.empty()) {
      device_module device = extract(host, program, kernels);
      check_restrictions(device, program, kernels);
      if (!program.has_errors()) {
        make_portable(*device.module, kernels);
        embed_image(host, *device.module, kernels, request, program);
      }
    }
    if (owns_line_tables) llvm::StripDebugInfo(host);
    return llvm::PreservedAnalyses::none();
  }
};

/// Debuggers, sanitizers and coverage tools see only the code that the host compiler made.
bool is_built_for_inspection(const CompilerInstance& compiler) {
  const CodeGenOptions& options = compiler.getCodeGenOpts();
  const bool is_debugged =
      options.getDebugInfo() > llvm::codegenoptions::LocTrackingOnly && options.OptimizationLevel == 0;
  return is_debugged || !compiler.getLangOpts().Sanitize.empty() || options.hasProfileClangInstr() ||
         !options.CoverageDataFile.empty();
}

class plugin final : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  /// The arguments come from sycl++, as KEY=VALUE.
  bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
    for (const StringRef argument : arguments) {
      const auto [key, value] = argument.split('=');
      if (key == "lower") request_.lower = value;
      if (key == "cuda_path") request_.cuda_path = value;
      if (key == "target") request_.targets.push_back({value.split(':').first.str(), value.split(':').second.str()});
      if (key == "temporaries") {
        SmallString<128> path(value);
        llvm::sys::path::append(path, llvm::sys::path::stem(compiler.getFrontendOpts().Inputs[0].getFile()) + "-sycl");
        request_.temporaries = path.str();
      }
    }
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    if (compiler.getLangOpts().CPlusPlus) {
      watch_attributes(compiler.getPreprocessor());
      request_.prefers_host_code = is_built_for_inspection(compiler);

      CodeGenOptions& options = compiler.getCodeGenOpts();
      options.EmitDeclMetadata = true;
      options.ClearASTBeforeBackend = false;
      // Errors need lines even without -g.
      const bool owns_line_tables = options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo;
      if (owns_line_tables) options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
      options.PassBuilderCallbacks.emplace_back(
          [pass = kernel_pass{{}, &compiler, request_, owns_line_tables}](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback([pass](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
              passes.addPass(kernel_pass(pass));
            });
          });
    }
    return std::make_unique<ASTConsumer>();
  }

  image_request request_;
};

const FrontendPluginRegistry::Add<plugin> registration("sickle", "compiles SYCL kernels");

}  // namespace
}  // namespace sickle
