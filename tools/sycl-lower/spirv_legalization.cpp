// Gives pointers their storage classes, and replaces the instructions that SPIR-V lacks.
#include "spirv_legalization.hpp"

#include "rewriting.hpp"

#include <portable-ir/plain_types.hpp>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

using namespace llvm;

namespace sickle {
namespace {

enum address_space : unsigned { private_space, global_space, constant_space, local_space, generic_space };

std::string mangle(Type* type, Type* pointee) {
  if (type->isPointerTy()) {
    const unsigned space = type->getPointerAddressSpace();
    return "P" + (space == private_space ? "" : "U3AS" + utostr(space)) + mangle(pointee, nullptr);
  }
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "Dh" : type->isFloatTy() ? "f" : "d";
  return type->isIntegerTy(64) ? "m" : type->isIntegerTy(32) ? "i" : type->isIntegerTy(16) ? "t" : "h";
}

Constant* constant_string(Module& module, Value* address) {
  StringRef text;
  if (!getConstantStringInfo(address, text))
    fail("on SPIR-V, printf takes only string literals for its format and for %s");
  Constant* letters = ConstantDataArray::getString(module.getContext(), text);
  return new GlobalVariable(module, letters->getType(), true, GlobalValue::InternalLinkage, letters, "text", nullptr,
                            GlobalValue::NotThreadLocal, constant_space);
}

/// OpenCL's printf wants its strings in constant memory, and takes floats as they are without fp64.
void map_printf(Module& module, bool has_doubles) {
  for (CallInst* call : calls_of(module.getFunction("printf"))) {
    IRBuilder<> builder(call);
    SmallVector<Value*> arguments(call->args());
    for (Value*& argument : arguments) {
      StringRef text;
      if (&argument == arguments.begin() ||
          (argument->getType()->isPointerTy() && getConstantStringInfo(argument, text)))
        argument = constant_string(module, argument);
      if (!has_doubles && argument->getType()->isDoubleTy())
        argument = isa<FPExtInst>(argument) ? cast<FPExtInst>(argument)->getOperand(0)
                                            : builder.CreateFPTrunc(argument, builder.getFloatTy());
    }
    auto* type = FunctionType::get(call->getType(), arguments[0]->getType(), true);
    replace_and_erase(*call, builder.CreateCall(module.getOrInsertFunction("_Z6printfPU3AS2Kcz", type), arguments));
  }
}

void store_constant(IRBuilder<>& builder, Constant* value, Value* address) {
  Type* type = value->getType();
  if (!type->isAggregateType()) return void(builder.CreateAlignedStore(value, address, Align(1)));
  for (unsigned i = 0; Constant* element = value->getAggregateElement(i); ++i)
    store_constant(builder, element, builder.CreateConstInBoundsGEP2_32(type, address, 0, i));
}

/// The back end cannot write an address into a constant, so a work-item builds each such table for itself.
void copy_pointer_tables(Function& kernel) {
  SmallVector<Constant*> tables;
  for (GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getInitializer()->needsRelocation()) tables.push_back(&variable);
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetInsertPoint(builder.CreateIntrinsic(Intrinsic::sideeffect, {}));
  DenseMap<Value*, AllocaInst*> copies;

  for (bool changed = !tables.empty(); std::exchange(changed, false);) {
    convertUsersOfConstantsToInstructions(tables, &kernel);
    for (Instruction* instruction : instructions_of(kernel)) {
      for (Use& operand : instruction->operands()) {
        if (!is_contained(tables, operand.get())) continue;
        auto* table = cast<GlobalVariable>(operand);
        AllocaInst*& copy = copies[table];
        if (!copy) {
          copy = add_variable(kernel, table->getValueType());
          copy->setAlignment(std::max(copy->getAlign(), table->getAlign().valueOrOne()));
          store_constant(builder, table->getInitializer(), copy);
        }
        operand = copy;
        changed = true;
      }
    }
  }
}

bool is_call_of(const Value* value, StringRef name) {
  const auto* call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName().contains(name);
}

/// A sum that cannot wrap around: group id * local size + local id is below 2^63, and so is the origin, if any.
struct global_id_terms {
  Value *group_start = nullptr, *local_id = nullptr, *origin = nullptr;

  bool take(Value* term, const DataLayout& layout) {
    using namespace PatternMatch;
    Value *left = nullptr, *right = nullptr;
    if (match(term, m_Add(m_Value(left), m_Value(right)))) return take(left, layout) && take(right, layout);
    if (is_call_of(term, "get_local_id")) return !std::exchange(local_id, term);
    if (match(term, m_Mul(m_Value(left), m_Value(right)))) {
      if (is_call_of(right, "get_group_id")) std::swap(left, right);
      if (is_call_of(left, "get_group_id") && is_call_of(right, "get_local_size"))
        return !std::exchange(group_start, term);
    }
    return isKnownNonNegative(term, layout) && !std::exchange(origin, term);
  }

  static std::optional<global_id_terms> of(Value* sum, const DataLayout& layout) {
    global_id_terms terms;
    const bool is_id =
        sum->getType()->isIntegerTy(64) && terms.take(sum, layout) && terms.local_id && terms.group_start;
    return is_id ? std::optional(terms) : std::nullopt;
  }
};

/// Turns `global id < bound` into a test of the local id alone. A CPU's driver then shortens its loop over the
/// work-items; otherwise it masks every access, which halves their speed, and is far worse on unmapped pages.
void isolate_local_ids(Function& kernel) {
  for (ICmpInst* test : instructions_of<ICmpInst>(kernel)) {
    if (!test->isUnsigned()) continue;
    if (global_id_terms::of(test->getOperand(1), kernel.getDataLayout())) test->swapOperands();
    const std::optional<global_id_terms> id = global_id_terms::of(test->getOperand(0), kernel.getDataLayout());
    if (!id) continue;

    IRBuilder<> builder(test);
    Value* bound = test->getOperand(1);
    if (test->getPredicate() == ICmpInst::ICMP_UGT || test->getPredicate() == ICmpInst::ICMP_ULE) {
      const auto* known = dyn_cast<ConstantInt>(bound);
      if (!known || known->isMinusOne()) continue;
      bound = builder.getInt(known->getValue() + 1);
      test->setPredicate(test->getFlippedStrictnessPredicate());
    }
    Value* first = id->origin ? builder.CreateAdd(id->group_start, id->origin) : id->group_start;
    const auto smaller = [&](Value* a, Value* b) { return builder.CreateSelect(builder.CreateICmpULT(a, b), a, b); };
    test->setOperand(0, id->local_id);
    // The driver's own arithmetic on the bound is signed.
    test->setOperand(1, smaller(builder.CreateSub(bound, smaller(first, bound)), builder.getInt64(INT32_MAX)));
    test->setSameSign(false);
  }
}

/// Drops hints, and turns block operations into loops, which need no care for their operands' storage classes.
void expand_intrinsics(Function& kernel) {
  const TargetTransformInfo costs(kernel.getDataLayout());
  for (IntrinsicInst* call : instructions_of<IntrinsicInst>(kernel)) {
    if (auto* copy = dyn_cast<MemCpyInst>(call)) {
      // The back end writes the destination's alignment alone, which then holds for both sides.
      const Align both = std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne());
      copy->setDestAlignment(both);
      copy->setSourceAlignment(both);
      continue;
    }
    if (auto* fill = dyn_cast<MemSetInst>(call)) {
      expandMemSetAsLoop(fill);
    } else if (auto* move = dyn_cast<MemMoveInst>(call)) {
      expandMemMoveAsLoop(move, costs);
    } else if (call->getIntrinsicID() == Intrinsic::readcyclecounter) {
      // libsycl refuses such a kernel, but the others of its file must still build.
      call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
    } else if (!call->isAssumeLikeIntrinsic() && call->getIntrinsicID() != Intrinsic::trap) {
      continue;
    }
    call->eraseFromParent();
  }
}

/// Intel's CPU driver packs the work-items' copies of variables end to end, and then loads them as aligned vectors.
void pad_variables(Function& kernel) {
  constexpr uint64_t unit = 8;
  for (AllocaInst* variable : instructions_of<AllocaInst>(kernel)) {
    const uint64_t size = kernel.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    if (!variable->getAllocatedType()->isArrayTy() || size % unit == 0) continue;
    variable->setAllocatedType(storage_type(kernel.getContext(), alignTo(size, unit), unit));
    variable->setAlignment(std::max(variable->getAlign(), Align(unit)));
  }
}

Type* generic_type(Type* type) {
  if (type->isPointerTy() && type->getPointerAddressSpace() == private_space)
    return PointerType::get(type->getContext(), generic_space);
  if (const auto* members = dyn_cast<StructType>(type); members && members->isLiteral())
    return StructType::get(type->getContext(), map_to_vector(members->elements(), generic_type));
  return type;
}

/// Address space 0 means "anywhere" in the portable IR, and "private" in SPIR-V.
void make_pointers_generic(Function& kernel) {
  Argument* closure = kernel.getArg(0);
  Type* generic = generic_type(closure->getType());
  // The host cannot point at local or private memory.
  auto host_pointers = instructions_of<LoadInst>(kernel);
  llvm::erase_if(host_pointers, [&](LoadInst* load) {
    return !load->getType()->isPointerTy() || getUnderlyingObject(load->getPointerOperand()) != closure;
  });

  SmallVector<Value*> private_roots{closure};
  for (Instruction& instruction : instructions(kernel)) {
    if (isa<AllocaInst>(instruction))
      private_roots.push_back(&instruction);
    else
      instruction.mutateType(generic_type(instruction.getType()));
    for (Use& operand : instruction.operands()) {
      Type* wanted = generic_type(operand->getType());
      if (isa<ConstantData>(operand) && wanted != operand->getType()) operand = Constant::getNullValue(wanted);
    }
  }

  const auto cast_uses = [&](Value* specific, BasicBlock::iterator place) {
    auto* cast = new AddrSpaceCastInst(specific, generic, "", place);
    for (Use& use : make_early_inc_range(specific->uses()))
      if (use.getUser() != cast) use = cast;
  };
  for (Value* root : private_roots)
    cast_uses(root,
              isa<Argument>(root) ? kernel.getEntryBlock().begin() : std::next(cast<Instruction>(root)->getIterator()));
  for (LoadInst* load : host_pointers) {
    load->mutateType(PointerType::get(kernel.getContext(), global_space));
    cast_uses(load, std::next(load->getIterator()));
  }
  for (MemCpyInst* copy : instructions_of<MemCpyInst>(kernel))
    copy->setCalledFunction(Intrinsic::getOrInsertDeclaration(
        kernel.getParent(), Intrinsic::memcpy,
        {copy->getRawDest()->getType(), copy->getRawSource()->getType(), copy->getLength()->getType()}));
}

void expand_to_compare_and_swap(AtomicRMWInst& update) {
  BasicBlock* before = update.getParent();
  BasicBlock* after = before->splitBasicBlock(&update);
  BasicBlock* loop = BasicBlock::Create(update.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);
  IRBuilder<> builder(before->getTerminator());
  Type* bits = builder.getIntNTy(update.getType()->getScalarSizeInBits());
  LoadInst* first = builder.CreateAlignedLoad(bits, update.getPointerOperand(), update.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());

  builder.SetInsertPoint(loop);
  PHINode* expected = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitCast(expected, update.getType());
  Value* desired =
      builder.CreateBitCast(buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand()), bits);
  Value* found = builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(update.getPointerOperand(), expected, desired, update.getAlign(),
                                  AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, update.getSyncScopeID()),
      0);
  expected->addIncoming(first, before);
  expected->addIncoming(found, loop);
  builder.CreateCondBr(builder.CreateICmpEQ(found, expected), after, loop);
  replace_and_erase(update, old);
}

/// The back end forgets that loads and stores are atomic, and leaves out which memory an ordering is for.
void map_atomics(Function& kernel, bool has_float_add) {
  for (Instruction* instruction : instructions_of(kernel))
    if (instruction->isAtomic() && !isa<FenceInst>(instruction)) move_ordering_to_fences(*instruction);
  for (AtomicRMWInst* update : instructions_of<AtomicRMWInst>(kernel))
    if (update->getType()->isFloatingPointTy() && !(has_float_add && update->getOperation() == AtomicRMWInst::FAdd))
      expand_to_compare_and_swap(*update);

  for (Instruction* atomic : instructions_of(kernel)) {
    if (!atomic->isAtomic() || isa<AtomicRMWInst>(atomic)) continue;
    IRBuilder<> builder(atomic);
    const SyncScope::ID id = getAtomicSyncScopeID(atomic).value_or(SyncScope::System);
    Value* scope = builder.getInt32(spirv_scope(kernel.getContext().getSyncScopeName(id).value_or("")));
    Value *relaxed = builder.getInt32(0),
          *address = isa<FenceInst>(atomic) ? nullptr : atomic->getOperand(isa<StoreInst>(atomic));
    Value* result = nullptr;
    if (auto* fence = dyn_cast<FenceInst>(atomic)) {
      call_opencl(builder, "__spirv_MemoryBarrier", builder.getVoidTy(),
                  {scope, builder.getInt32(spirv_semantics(fence->getOrdering()))});
    } else if (isa<LoadInst>(atomic)) {
      result =
          call_opencl(builder, "__spirv_AtomicLoad", atomic->getType(), {address, scope, relaxed}, atomic->getType());
    } else if (isa<StoreInst>(atomic)) {
      Value* value = atomic->getOperand(0);
      call_opencl(builder, "__spirv_AtomicStore", builder.getVoidTy(), {address, scope, relaxed, value},
                  value->getType());
    } else {
      Value *expected = atomic->getOperand(1), *desired = atomic->getOperand(2);
      Value* found = call_opencl(builder, "__spirv_AtomicCompareExchange", expected->getType(),
                                 {address, scope, relaxed, relaxed, desired, expected}, expected->getType());
      result = builder.CreateInsertValue(PoisonValue::get(atomic->getType()), found, 0);
      result = builder.CreateInsertValue(result, builder.CreateICmpEQ(found, expected), 1);
    }
    replace_and_erase(*atomic, result);
  }
}

}  // namespace

std::string mangle_opencl(StringRef name, ArrayRef<Type*> parameters, Type* pointee) {
  std::string symbol = "_Z" + utostr(name.size()) + name.str();
  for (Type* type : parameters) symbol += mangle(type, pointee);
  return parameters.empty() ? symbol + "v" : symbol;
}

CallInst* call_opencl(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments, Type* pointee) {
  CallInst* call = call_function(builder, mangle_opencl(name, signature_of(result, arguments)->params(), pointee),
                                 result, arguments);
  call->getCalledFunction()->setDoesNotThrow();
  return call;
}

uint32_t spirv_scope(StringRef llvm_scope) {
  return StringSwitch<uint32_t>(llvm_scope)
      .Case("device", 1)
      .Case("workgroup", 2)
      .Case("subgroup", 3)
      .Case("singlethread", 4)
      .Default(0);
}

uint32_t spirv_semantics(AtomicOrdering ordering) {
  constexpr uint32_t acquire = 0x2, release = 0x4, acquire_release = 0x8, sequential = 0x10, local = 0x100,
                     global = 0x200;
  if (ordering == AtomicOrdering::Acquire) return acquire | local | global;
  if (ordering == AtomicOrdering::Release) return release | local | global;
  return (ordering == AtomicOrdering::AcquireRelease ? acquire_release : sequential) | local | global;
}

void legalize_for_spirv(Module& module, const machine& target, const request& request) {
  // Only the first half of LLVM's pipeline: unrolling and vectorizing are for the driver, which knows the chip.
  target.optimize(
      "thinlto-pre-link<O3>,function(loop-unroll<O1;no-partial;no-runtime>,sroa,instcombine<no-verify-fixpoint>,"
      "scalarizer<load-store>,simplifycfg),globaldce");
  simplify_printf_formats(module);
  map_printf(module, !request.options.contains("no-fp64"));
  for (Function* kernel : kernels_of(module)) copy_pointer_tables(*kernel);
  target.optimize("function(dce),globaldce");
  move_constants(module, global_space);
  SmallVector<Constant*> variables(make_pointer_range(module.globals()));
  convertUsersOfConstantsToInstructions(variables);

  for (Function* kernel : kernels_of(module)) {
    // SPIR-V has no trap, and drivers take `unreachable` as leave to drop the check before it.
    return_at_dead_ends(*kernel);
    expand_intrinsics(*kernel);
    // The back end lacks some of these, and writes others with instructions that OpenCL drivers lack.
    for (IntrinsicInst* call : instructions_of<IntrinsicInst>(*kernel))
      if (!isa<MinMaxIntrinsic>(call)) expand_integer_operation(*call);
    isolate_local_ids(*kernel);
    if (const Instruction* stuck = split_odd_integers(*kernel))
      fail(kernel->getName() + " needs " + stuck->getOpcodeName() + " on an integer of a width that SPIR-V lacks");
  }
  erase_memory_types(module, [](const Type* type) {
    const bool is_text = type->isArrayTy() && type->getArrayElementType()->isIntegerTy(8);
    return has_odd_integer(type) || !(type->isIntegerTy() || type->isFloatingPointTy() || is_text);
  });
  for (Function* kernel : kernels_of(module)) {
    pad_variables(*kernel);
    make_pointers_generic(*kernel);
  }
  target.infer_address_spaces(generic_space);
  for (Function* kernel : kernels_of(module)) map_atomics(*kernel, request.options.contains("float-atomics"));
  target.optimize("function(early-cse,dce),globaldce");
}

}  // namespace sickle
