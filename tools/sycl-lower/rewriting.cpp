// Rewrites entries, variables and library calls for GPUs.
#include "rewriting.hpp"

#include <sycl/detail/host_abi.h>
#include <portable-ir/plain_types.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace sickle {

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

Function& take_closure_by_value(Function& kernel, Type* closure, unsigned group_memories) {
  LLVMContext& context = kernel.getContext();
  const uint64_t closure_alignment = kernel_properties::of(kernel).closure_alignment;
  SmallVector<Type*> parameters(1 + group_memories, PointerType::get(context, local_address_space));
  parameters[0] = PointerType::get(context, 0);
  Function& entry = change_signature(kernel, parameters, [](Function& entry) { return entry.getArg(0); });
  entry.addParamAttr(0, Attribute::getWithByValType(context, closure));
  entry.addParamAttr(0, Attribute::ReadOnly);
  entry.addParamAttr(0, Attribute::NoAlias);
  for (Argument& parameter : entry.args())
    parameter.addAttr(Attribute::getWithAlignment(
        context, Align(parameter.getArgNo() == 0 ? closure_alignment : group_memory_alignment)));
  return entry;
}

Type* closure_type(const Function& kernel) {
  const kernel_properties properties = kernel_properties::of(kernel);
  return storage_type(kernel.getContext(), properties.closure_size, properties.closure_alignment);
}

void inline_everything(Module& module, const machine& target) {
  for (Function& function : module)
    if (function.hasLocalLinkage()) function.addFnAttr(Attribute::AlwaysInline);
  target.optimize("always-inline,globaldce");
}

void move_constants(Module& module, unsigned address_space) {
  for (GlobalVariable& flat : make_early_inc_range(module.globals())) {
    if (flat.getAddressSpace() != 0) continue;
    auto* moved = new GlobalVariable(module, flat.getValueType(), true, GlobalValue::InternalLinkage,
                                     flat.getInitializer(), "", &flat, GlobalValue::NotThreadLocal, address_space);
    moved->setAlignment(flat.getAlign());
    moved->takeName(&flat);
    flat.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, flat.getType()));
    flat.eraseFromParent();
  }
}

void return_at_dead_ends(Function& kernel) {
  for (BasicBlock& block : kernel) {
    Instruction* end = block.getTerminator();
    if (!isa<UnreachableInst>(end)) continue;
    IRBuilder<>(end).CreateRetVoid();
    end->eraseFromParent();
  }
}

void simplify_printf_formats(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("printf"))) {
    StringRef written;
    if (!getConstantStringInfo(call->getArgOperand(0), written)) continue;
    std::string format;
    bool is_in_conversion = false;
    for (const char letter : written) {
      const bool is_long = is_in_conversion && StringRef("lzjt").contains(letter);
      if (!is_long || format.back() != 'l') format += is_long ? 'l' : letter;
      is_in_conversion =
          is_in_conversion ? is_long || letter == 'h' || !(isAlpha(letter) || letter == '%') : letter == '%';
    }
    if (format != written) call->setArgOperand(0, IRBuilder<>(call).CreateGlobalString(format));
  }
}

void print_failed_assertions(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("__assert_fail"))) {
    IRBuilder<> builder(call);
    const auto argument = [&](unsigned index) { return call->getArgOperand(index); };
    builder.CreateCall(
        module.getOrInsertFunction("printf", FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(), true)),
        {builder.CreateGlobalString("%s:%u: %s: Assertion `%s' failed.\n"), argument(1), argument(2), argument(3),
         argument(0)});
    builder.CreateIntrinsic(Intrinsic::trap, {});
    call->eraseFromParent();
  }
}

unsigned group_memory_parameters(const Function& kernel) {
  if (calls_builtin(kernel, [](builtin kind) { return kind == builtin::group_scratch; })) return 2;
  return calls_builtin(kernel, [](builtin kind) { return kind == builtin::local_memory; }) ? 1 : 0;
}

GlobalVariable* add_local_variable(Module& module, Type* type, Align alignment) {
  auto* variable = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, PoisonValue::get(type),
                                      "group_variable", nullptr, GlobalValue::NotThreadLocal, local_address_space);
  variable->setAlignment(alignment);
  return variable;
}

GlobalVariable* group_memory_variable(Module& module, builtin kind) {
  const bool is_scratch = kind == builtin::group_scratch;
  const StringRef name = is_scratch ? "sickle_group_scratch" : "sickle_local_memory";
  if (GlobalVariable* known = module.getNamedGlobal(name)) return known;
  Type* type = ArrayType::get(Type::getInt8Ty(module.getContext()), is_scratch ? SICKLE_GROUP_SCRATCH_SIZE : 0);
  auto* variable = new GlobalVariable(
      module, type, false, is_scratch ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage,
      is_scratch ? PoisonValue::get(type) : nullptr, name, nullptr, GlobalValue::NotThreadLocal, local_address_space);
  variable->setAlignment(Align(group_memory_alignment));
  return variable;
}

void move_ordering_to_fences(Instruction& atomic) {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  AtomicOrdering ordering = relaxed;
  const auto relax = [&](auto* access) {
    if (!access) return;
    ordering = access->getOrdering();
    access->setOrdering(relaxed);
  };
  relax(dyn_cast<LoadInst>(&atomic));
  relax(dyn_cast<StoreInst>(&atomic));
  relax(dyn_cast<AtomicRMWInst>(&atomic));
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    ordering = exchange->getMergedOrdering();
    exchange->setSuccessOrdering(relaxed);
    exchange->setFailureOrdering(relaxed);
  }

  const SyncScope::ID scope = getAtomicSyncScopeID(&atomic).value_or(SyncScope::System);
  if (isReleaseOrStronger(ordering)) IRBuilder<>(&atomic).CreateFence(ordering, scope);
  if (isAcquireOrStronger(ordering)) IRBuilder<>(atomic.getNextNode()).CreateFence(AtomicOrdering::Acquire, scope);
}

}  // namespace sickle
