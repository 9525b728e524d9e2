// Hooks into clang: watches the parse, then takes the kernels out before the host's first pass.
#include "attribute_watcher.hpp"
#include "default_vectors.hpp"
#include "device_parse.hpp"
#include "embedding.hpp"
#include "extraction.hpp"
#include "line_notes.hpp"
#include "restrictions.hpp"
#include "variables.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace sickle {
namespace {

struct host_parse {
  llvm::Module& module;
  const source& program;
  std::vector<kernel> kernels;
  image_request request;

  /// `chosen` are its own kernels, or the device parse's versions of them.
  void add_images(const llvm::Module& code, const source& origin, std::vector<kernel> chosen) const {
    add_image(code, origin, origin.exports());
    add_image(code, origin, std::move(chosen));
  }

  void add_image(const llvm::Module& code, const source& origin, std::vector<kernel> chosen) const {
    if (chosen.empty() || program.has_errors() || origin.has_errors()) return;
    device_module device = extract(code, origin, chosen);
    check_restrictions(device, origin, chosen);
    if (!origin.has_errors()) gather_variables(device, origin, module, chosen);
    if (origin.has_errors()) return;
    note_source_lines(device, origin);
    make_portable(*device.module, chosen);
    place_variables_of_whole_kernels(*device.module, chosen);
    embed_image(module, *device.module, chosen, request, program);
  }
};

/// Set during the device parse. Clang makes that parse's plugin itself, so there is no other way to tell it.
thread_local const host_parse* waiting_host = nullptr;

struct kernel_pass : llvm::PassInfoMixin<kernel_pass> {
  CompilerInstance* compiler;
  image_request request;
  bool owns_line_tables;
  bool contracts_freely;

  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) const {
    const source program(*compiler, module, contracts_freely);
    program.assign_specialization_keys();
    if (waiting_host) {
      waiting_host->add_images(module, program,
                               match_kernels(waiting_host->kernels, program.kernels(), waiting_host->program));
      // Leaves the passes after this one nothing to do.
      for (llvm::Function& function : module) function.deleteBody();
    } else if (host_parse host{module, program, program.kernels(), request};
               !host.kernels.empty() || !program.exports().empty()) {
      compile_kernels(host);
    }
    if (owns_line_tables) llvm::StripDebugInfo(module);
    return llvm::PreservedAnalyses::none();
  }

  void compile_kernels(host_parse& host) const {
    if (!tests_device_macro(*compiler)) return host.add_images(host.module, host.program, host.kernels);
    // The host code holds the other branch.
    host.request.prefers_host_code = false;
    const llvm::SaveAndRestore<const host_parse*> waiting(waiting_host, &host);
    if (!parse_for_device(*compiler))
      host.program.report(
          "the errors above came with __SYCL_DEVICE_ONLY__ defined, as this file's kernels are compiled");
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
      if (key == "contract") contracts_freely_ = true;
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
          [pass =
               kernel_pass{{}, &compiler, request_, owns_line_tables, contracts_freely_}](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback([pass](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
              passes.addPass(kernel_pass(pass));
            });
          });
    }
    return make_default_vector_zeroer();
  }

  image_request request_;
  bool contracts_freely_ = false;
};

const FrontendPluginRegistry::Add<plugin> registration("sickle", "compiles SYCL kernels");

}  // namespace
}  // namespace sickle
