// Instruments kernels for sycl-inspect check.
#include "check_abi.hpp"
#include "inspection.hpp"

#include <portable-ir/embed.hpp>
#include <portable-ir/optimizer.hpp>
#include <portable-ir/source_lines.hpp>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

SICKLE_EMBED(check_support_bitcode, SICKLE_CHECK_SUPPORT)

namespace sickle {
namespace {

constexpr StringLiteral support_prefix = "sickle_check_";

bool is_atomic_access(builtin kind) { return kind >= builtin::atomic_load && kind <= builtin::atomic_rmw; }

bool is_result_of(const Value* value, builtin kind) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction && builtin_called_by(*instruction) == kind;
}

SmallVector<const Value*, 4> objects_behind(const Value* pointer) {
  SmallVector<const Value*, 4> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects;
}

struct traced_access : memory_access {
  Value* base = nullptr;  ///< Where the one object that it can lie in starts, if there is one.
  check::pointer_origin origin = check::pointer_origin::unknown;
  uint32_t word = check::no_word;
  bool is_trusted = false;
};

/// The step from the start of local memory to a local_accessor's array, as local_access::first_element takes it.
bool finds_local_array(const GEPOperator& step) {
  using namespace PatternMatch;
  return match(step.getOperand(step.getNumIndices()), m_ZExtOrSelf(m_And(m_Value(), m_SpecificInt(~15U))));
}

class kernel_checks {
 public:
  explicit kernel_checks(Function& kernel)
      : kernel_(kernel), closure_(kernel.getArg(0)), builder_(kernel.getContext()) {}

  void add() {
    const std::vector<Instruction*> original = instructions_of(kernel_);
    const bool has_group = calls_builtin(kernel_, [](builtin kind) {
      return kind == builtin::local_memory || kind == builtin::group_scratch || kind == builtin::group_barrier;
    });
    // Each pointer is traced before any access is changed.
    std::vector<traced_access> accesses;
    for (Instruction* instruction : original)
      for (const memory_access& access : accesses_of(*instruction)) accesses.push_back(trace(access));

    start(has_group);
    for (const traced_access& access : accesses) check(access);
    for (Instruction* instruction : original) {
      builder_.SetInsertPoint(instruction);
      if (auto* call = dyn_cast<CallInst>(instruction)) follow(*call, has_group);
      if (has_group && isa<ReturnInst>(instruction)) support("finish", builder_.getVoidTy(), {item_});
    }
  }

 private:
  traced_access trace(const memory_access& access) const {
    traced_access traced{access};
    const auto objects = objects_behind(access.pointer->get());
    traced.is_trusted = all_of(objects, [&](const Value* object) {
      return object == closure_ || is_result_of(object, builtin::group_scratch);
    });
    for (const Value* object : objects) {
      const auto* load = dyn_cast<LoadInst>(object);
      if (!load || traced.origin == check::pointer_origin::closure) continue;
      // A variable that holds a pointer is most often a copy of what was captured.
      const bool is_captured = any_of(objects_behind(load->getPointerOperand()),
                                      [&](const Value* home) { return home == closure_ || isa<AllocaInst>(home); });
      traced.origin = is_captured ? check::pointer_origin::closure : check::pointer_origin::memory;
    }

    // Only a chain of offsets is sure to be dominated by its start. A captured pointer can be loaded again.
    Value* start = access.pointer->get();
    GEPOperator* first_variable_step = nullptr;
    for (; auto* step = dyn_cast<GEPOperator>(start); start = step->getPointerOperand())
      if (!step->hasAllConstantIndices()) first_variable_step = step;
    if (objects.size() != 1) return traced;
    if (is_result_of(objects[0], builtin::local_memory)) {
      traced.origin = check::pointer_origin::local_memory;
      if (start == objects[0] && first_variable_step && finds_local_array(*first_variable_step))
        traced.base = first_variable_step;
    } else if (start == objects[0] || isa<AllocaInst, GlobalVariable>(objects[0])) {
      traced.base = const_cast<Value*>(objects[0]);
    }
    if (const auto* load = dyn_cast<LoadInst>(objects[0])) {
      int64_t offset = 0;
      if (GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, kernel_.getDataLayout()) == closure_ &&
          offset % 8 == 0 && uint64_t(offset) / 8 < check::max_closure_words)
        traced.word = offset / 8;
    }
    return traced;
  }

  CallInst* support(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    return call_function(builder_, support_prefix + name, result, arguments);
  }

  Value* closure_member(uint64_t offset) { return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), closure_, offset); }

  void start(bool has_group) {
    auto* variable = add_variable(kernel_, ArrayType::get(builder_.getInt8Ty(), sizeof(check::work_item)));
    variable->setAlignment(Align(alignof(check::work_item)));
    item_ = variable;
    builder_.SetInsertPoint(kernel_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* slot = closure_member(check::launch_offset(kernel_properties::of(kernel_).closure_size));
    Value* frame_top = builder_.CreateIntrinsic(builder_.getPtrTy(), Intrinsic::frameaddress, {builder_.getInt32(0)});
    launch_ = support("start", builder_.getPtrTy(), {item_, closure_, slot, frame_top, builder_.getInt1(has_group)});
  }

  Constant* site_of(const Instruction& instruction, const traced_access& access = {}) {
    const source_line place = source_line::of(instruction);
    Constant*& file = files_[place.file];
    if (!file) file = builder_.CreateGlobalString(place.file);
    Constant* value = ConstantStruct::getAnon({file, builder_.getInt32(place.line), builder_.getInt8(access.writes),
                                               builder_.getInt8(access.is_atomic),
                                               builder_.getInt8(uint8_t(access.origin)), builder_.getInt8(0)});
    static_assert(sizeof(check::site) == 16);
    return new GlobalVariable(*kernel_.getParent(), value->getType(), false, GlobalValue::PrivateLinkage, value,
                              "site");
  }

  std::optional<uint64_t> extent_of(const Value* object) const {
    if (const auto* variable = dyn_cast_or_null<AllocaInst>(object))
      return variable->getAllocationSize(kernel_.getDataLayout());
    if (const auto* constant = dyn_cast_or_null<GlobalVariable>(object))
      return kernel_.getDataLayout().getTypeAllocSize(constant->getValueType());
    return std::nullopt;
  }

  bool is_plainly_inside(const traced_access& access, uint64_t extent) const {
    int64_t offset = 0;
    const auto* size = dyn_cast<ConstantInt>(access.size);
    return size &&
           GetPointerBaseWithConstantOffset(access.pointer->get(), offset, kernel_.getDataLayout()) == access.base &&
           offset >= 0 && offset + size->getZExtValue() <= extent;
  }

  void check(const traced_access& access) {
    const std::optional<uint64_t> extent = extent_of(access.base);
    if (access.is_trusted || (extent && is_plainly_inside(access, *extent))) return;
    auto* instruction = cast<Instruction>(access.pointer->getUser());
    builder_.SetInsertPoint(instruction);
    Type* pointer = builder_.getPtrTy();
    Value* address = access.pointer->get();
    Value* base = access.word != check::no_word ? builder_.CreateLoad(pointer, closure_member(8 * access.word))
                  : access.base                 ? access.base
                                                : ConstantPointerNull::get(builder_.getPtrTy());
    SmallVector<Value*, 9> arguments{item_, site_of(*instruction, access), base, address,
                                     builder_.CreateZExt(access.size, builder_.getInt64Ty())};
    if (extent) arguments.push_back(builder_.getInt64(*extent));
    if (access.word != check::no_word)
      arguments.append({launch_, builder_.getInt32(access.word), builder_.getInt1(access.writes),
                        builder_.getInt1(access.is_atomic)});
    Value* found = support(extent                          ? "variable"
                           : access.word != check::no_word ? "captured"
                                                           : "any",
                           pointer, arguments);

    if (auto* block = dyn_cast<MemIntrinsic>(instruction))
      block->setLength(builder_.CreateSelect(builder_.CreateIsNull(found),
                                             Constant::getNullValue(access.size->getType()), block->getLength()));
    access.pointer->set(support("or_nowhere", pointer, {found, builder_.getInt1(access.writes)}));
    instruction->dropUBImplyingAttrsAndMetadata();
  }

  void follow(CallInst& call, bool has_group) {
    Type* nothing = builder_.getVoidTy();
    if (call.getCalledOperand()->getName() == "printf") {
      for (Use& argument : drop_begin(call.args()))
        if (argument->getType()->isPointerTy() && !isa<Constant>(argument))
          argument.set(
              support("any", argument->getType(), {item_, site_of(call), argument, argument, builder_.getInt64(0)}));
    }
    const std::optional<builtin> kind = builtin_called_by(call);
    if (!kind) return;
    if (kind == builtin::independent_iteration) call.eraseFromParent();
    if (!has_group) return;
    if (kind == builtin::group_barrier) {
      support("barrier", nothing, {item_, site_of(call)});
    } else if (is_collective(*kind)) {
      support("exchange", nothing, {item_});
    } else if (kind == builtin::fence || is_atomic_access(*kind)) {
      support("order", nothing, {item_, call.getArgOperand(call.arg_size() - 2)});
    }
  }

  Function& kernel_;
  Value* closure_;
  IRBuilder<> builder_;
  Value* item_ = nullptr;
  Value* launch_ = nullptr;
  StringMap<Constant*> files_;
};

}  // namespace

SmallVector<memory_access, 2> accesses_of(Instruction& instruction) {
  const auto of_value = [&](unsigned operand, const Value* value, bool writes, bool is_atomic) {
    const uint64_t size = instruction.getDataLayout().getTypeStoreSize(value->getType());
    return memory_access{&instruction.getOperandUse(operand),
                         ConstantInt::get(Type::getInt64Ty(instruction.getContext()), size), writes, is_atomic};
  };
  if (isa<LoadInst>(instruction)) return {of_value(0, &instruction, false, instruction.isAtomic())};
  if (isa<StoreInst>(instruction)) return {of_value(1, instruction.getOperand(0), true, instruction.isAtomic())};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return {of_value(0, instruction.getOperand(1), true, true)};
  if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
    SmallVector<memory_access, 2> sides{{&block->getRawDestUse(), block->getLength(), true, false}};
    if (auto* copy = dyn_cast<MemTransferInst>(block))
      sides.push_back({&copy->getRawSourceUse(), block->getLength(), false, false});
    return sides;
  }
  const std::optional<builtin> kind = builtin_called_by(instruction);
  if (!kind || !is_atomic_access(*kind)) return {};
  return {of_value(0, kind == builtin::atomic_store ? instruction.getOperand(1) : &instruction,
                   kind != builtin::atomic_load, true)};
}

void inline_into_kernels(Module& module) {
  for (Function& function : module) {
    if (!function.hasLocalLinkage()) continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  optimizer(nullptr, no_library(module)).run(module, "always-inline,globaldce,function(sroa<modify-cfg>)");
}

void add_checks(Module& module, const machine& target) {
  inline_into_kernels(module);
  for (Function* kernel : kernels_of(module)) kernel_checks(*kernel).add();
  target.link(check_support_bitcode(), support_prefix);
  inline_into_kernels(module);
}

}  // namespace sickle
