// Sets up LLVM's pass managers.
#include "optimizer.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

using namespace llvm;

namespace sickle {

namespace {

struct hook_pass : PassInfoMixin<hook_pass> {
  optimizer::loop_hook hook;

  PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) const {
    hook(function, analyses.getResult<LoopAnalysis>(function));
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

}  // namespace

TargetLibraryInfoImpl no_library(const Module& module) {
  TargetLibraryInfoImpl library(module.getTargetTriple());
  library.disableAllFunctions();
  return library;
}

struct optimizer::state {
  std::unique_ptr<PassInstrumentationCallbacks> callbacks;
  PassBuilder builder;
  LoopAnalysisManager loops{};
  FunctionAnalysisManager functions{};
  CGSCCAnalysisManager components{};
  ModuleAnalysisManager modules{};
  StringMap<FunctionPassManager> function_pipelines{};
};

optimizer::optimizer(TargetMachine* machine, const TargetLibraryInfoImpl& library, loop_hook before_vectorizer) {
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  static OptNoneInstrumentation skip_optnone(false);
  auto* callbacks = new PassInstrumentationCallbacks;
  skip_optnone.registerCallbacks(*callbacks);
  state_.reset(new state{std::unique_ptr<PassInstrumentationCallbacks>(callbacks),
                         PassBuilder(machine, tuning, std::nullopt, callbacks)});
  auto& [owned_callbacks, builder, loops, functions, components, modules, pipelines] = *state_;
  if (before_vectorizer)
    builder.registerVectorizerStartEPCallback([before_vectorizer](FunctionPassManager& passes, OptimizationLevel) {
      passes.addPass(hook_pass{{}, before_vectorizer});
    });
  functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
}

optimizer::~optimizer() = default;

void optimizer::run(Module& module, StringRef passes) {
  ModulePassManager pipeline;
  if (Error error = state_->builder.parsePassPipeline(pipeline, passes)) reportFatalInternalError(std::move(error));
  pipeline.run(module, state_->modules);
  state_->functions.clear();
  state_->modules.clear();
}

void optimizer::run(Function& function, StringRef passes) {
  const auto [entry, is_new] = state_->function_pipelines.try_emplace(passes);
  if (is_new)
    if (Error error = state_->builder.parsePassPipeline(entry->second, passes))
      reportFatalInternalError(std::move(error));
  entry->second.run(function, state_->functions);
  state_->functions.clear();
}

}  // namespace sickle
