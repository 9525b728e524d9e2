// Cuts a work-group into strips. Its size is known only at a launch, so there is one version for groups whose rows
// fill whole strips, and one for all others.
#include "work_groups.hpp"

#include "../derived_builtins.hpp"
#include "barriers.hpp"
#include "prefetching.hpp"
#include "preparation.hpp"
#include "vectorizer.hpp"

#include <sycl/detail/host_abi.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace sickle::cpu {
namespace {

constexpr unsigned group_memory_alignment = 128;
/// Metadata on an atomic built-in, from when its address was still plain to see.
constexpr StringLiteral on_local_memory = "sickle.local";

enum class layout {
  whole_rows,   ///< Every strip is full, and lies in one row.
  ragged_rows,  ///< The last strip of a row may have fewer work-items.
  packed,       ///< Strips follow the linear id, across rows, as sub-groups must.
};

bool exchanges_values(builtin kind) { return is_collective(kind) && kind != builtin::group_barrier; }
bool sees_sub_groups(builtin kind) {
  return exchanges_values(kind) || kind == builtin::sub_group_id || kind == builtin::sub_group_lane;
}

Attribute range_attribute(LLVMContext& context, unsigned first, unsigned end) {
  return Attribute::get(context, Attribute::Range, ConstantRange(APInt(32, first), APInt(32, end)));
}

/// `replacement` gives null for a call that stays.
void replace_builtins(Function& function, function_ref<Value*(builtin, CallInst&, IRBuilderBase&)> replacement) {
  for (CallInst* call : instructions_of<CallInst>(function)) {
    const std::optional<builtin> kind = builtin_called_by(*call);
    IRBuilder<> builder(call);
    if (Value* value = kind ? replacement(*kind, *call, builder) : nullptr) replace_and_erase(*call, value);
  }
}

class group_compiler {
 public:
  group_compiler(Function& kernel, const target& machine)
      : machine_(machine), properties_(kernel_properties::of(kernel)), module_(*kernel.getParent()) {
    if (properties_.sub_group_size == 0) properties_.sub_group_size = SICKLE_HOST_SUB_GROUP_SIZE;
    read_assumed_sizes(kernel);
    item_ = &declare(parameter::count + 1);
    IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "", item_));
    CallInst* call = builder.CreateCall(&kernel, item_->getArg(parameter::closure));
    builder.CreateRetVoid();
    InlineFunctionInfo info;
    InlineFunction(*call, info);
    replace_builtins(*item_, [&](auto&&... arguments) { return known_beforehand(arguments...); });
    simplify_kernel(*item_, machine);
    for (Instruction& access : instructions(*item_))
      if (builtin_called_by(access) >= builtin::atomic_load &&
          getUnderlyingObject(access.getOperand(0), 0) == item_->getArg(parameter::local_memory))
        access.setMetadata(on_local_memory, MDNode::get(access.getContext(), {}));
  }
  ~group_compiler() {
    item_->eraseFromParent();
    for (Function* version : versions_) version->eraseFromParent();
  }

  outcome compile(Function& entry, std::vector<Function*>& made) {
    outcome result = try_vectors();
    if (result.lanes == 0) {
      for (Function* version : std::exchange(versions_, {})) version->eraseFromParent();
      // Without a barrier there is nothing to split, and LLVM's own vectorizer may still do something.
      if (calls_builtin(*item_, exchanges_values) || !calls_builtin(*item_, is_collective)) return result;
      drop_prefetches(*item_);
      const StringRef obstacle = add_version(strip_for(layout::whole_rows, 1), layout::whole_rows, 1);
      if (!obstacle.empty()) return {0, obstacle};
      result.lanes = 1;
    }
    dispatch(entry, result.lanes);
    made = std::exchange(versions_, {});
    return result;
  }

 private:
  /// A kernel of fewer than three dimensions starts by assuming that the other axes have a size of 1.
  void read_assumed_sizes(const Function& kernel) {
    using namespace PatternMatch;
    SmallPtrSet<const BasicBlock*, 4> seen;
    for (const BasicBlock* block = &kernel.getEntryBlock(); block && seen.insert(block).second;
         block = block->getSingleSuccessor()) {
      for (const Instruction& instruction : *block) {
        Instruction* size = nullptr;
        uint64_t axis = 0;
        if (match(const_cast<Instruction*>(&instruction),
                  m_Intrinsic<Intrinsic::assume>(m_SpecificICmp(CmpInst::ICMP_EQ, m_Instruction(size), m_One()))) &&
            builtin_called_by(*size) == builtin::local_size && match(size->getOperand(0), m_ConstantInt(axis)) &&
            axis < 3)
          properties_.local_size[axis] = 1;
      }
    }
  }

  Function& declare(unsigned parameters) const {
    LLVMContext& context = module_.getContext();
    SmallVector<Type*> types(parameter::record + 1, PointerType::get(context, 0));
    types.resize(parameters, Type::getInt32Ty(context));
    Function& function = *Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                           Function::InternalLinkage, "work_group", module_);
    function.setDoesNotThrow();
    properties_.attach_to(function);
    // A function that runs a whole group makes every access to the group's memory itself.
    for (const unsigned memory : {parameter::local_memory, parameter::group_scratch}) {
      function.addParamAttr(memory, Attribute::getWithAlignment(context, Align(group_memory_alignment)));
      if (parameters == parameter::record) function.addParamAttr(memory, Attribute::NoAlias);
    }
    return function;
  }

  Value* local_size(IRBuilderBase& builder, unsigned axis) const {
    if (properties_.local_size[axis] != 0) return builder.getInt32(properties_.local_size[axis]);
    CallInst* size = ask(builder, "local_size", builder.getInt32(axis));
    size->addRetAttr(range_attribute(builder.getContext(), 1, SICKLE_HOST_MAX_GROUP_SIZE + 1));
    return size;
  }

  Value* known_beforehand(builtin kind, CallInst& call, IRBuilderBase& builder) const {
    switch (kind) {
      case builtin::local_memory: return item_->getArg(parameter::local_memory);
      case builtin::group_scratch: return item_->getArg(parameter::group_scratch);
      case builtin::sub_group_max_size: return builder.getInt32(properties_.sub_group_size);
      case builtin::local_size:
        return pick_axis(builder, call.getArgOperand(0), [&](unsigned axis) { return local_size(builder, axis); });
      case builtin::local_id:
        return pick_axis(builder, call.getArgOperand(0), [&](unsigned axis) -> Value* {
          if (properties_.local_size[axis] == 1) return builder.getInt32(0);
          CallInst* id = ask(builder, "local_id", builder.getInt32(axis));
          const unsigned size = properties_.local_size[axis];
          id->addRetAttr(range_attribute(builder.getContext(), 0, size != 0 ? size : SICKLE_HOST_MAX_GROUP_SIZE));
          return id;
        });
      default: return nullptr;
    }
  }

  std::array<Value*, 3> local_sizes(IRBuilderBase& builder, layout order, unsigned lanes) const {
    std::array sizes{local_size(builder, 0), local_size(builder, 1), local_size(builder, 2)};
    if (order == layout::whole_rows) sizes[0] = builder.CreateAnd(sizes[0], -lanes);
    return sizes;
  }

  /// A copy of the kernel that takes its ids from a strip's parameters and its lane.
  Function& strip_for(layout order, unsigned lanes) const {
    ValueToValueMapTy map;
    Function& strip = *CloneFunction(item_, map);
    LLVMContext& context = strip.getContext();
    strip.addParamAttr(parameter::column, range_attribute(context, 0, SICKLE_HOST_MAX_GROUP_SIZE / lanes));
    for (const unsigned row : {parameter::y, parameter::z})
      strip.addParamAttr(row, range_attribute(context, 0, SICKLE_HOST_MAX_GROUP_SIZE));
    const std::vector<CallInst*> calls = instructions_of<CallInst>(strip);

    IRBuilder<> builder(&strip.getEntryBlock(), strip.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    const auto sizes = local_sizes(builder, order, lanes);
    const auto unless_single = [&](unsigned axis, Value* id) {
      return properties_.local_size[axis] == 1 ? builder.getInt32(0) : id;
    };
    Value *column = strip.getArg(parameter::column),
          *lane = lanes == 1 ? builder.getInt32(0) : lane_index(builder, lanes);
    Value* x = builder.CreateNUWAdd(builder.CreateNUWMul(column, builder.getInt32(lanes)), lane);
    std::array ids{x, unless_single(1, strip.getArg(parameter::y)), unless_single(2, strip.getArg(parameter::z))};
    Value* sub_group = column;
    if (order == layout::packed) {
      Value* row = builder.CreateUDiv(x, sizes[0]);
      ids = {builder.CreateURem(x, sizes[0]), properties_.local_size[2] == 1 ? row : builder.CreateURem(row, sizes[1]),
             builder.CreateUDiv(row, sizes[1])};
    } else {
      Value* row = builder.CreateNUWAdd(builder.CreateNUWMul(ids[2], sizes[1]), ids[1]);
      Value* earlier = builder.CreateUDiv(builder.CreateNUWMul(row, sizes[0]), builder.getInt32(lanes));
      sub_group = builder.CreateNUWAdd(earlier, column);
    }
    if (lanes == 1) {
      lane = builder.CreateURem(sub_group, builder.getInt32(properties_.sub_group_size));
      sub_group = builder.CreateUDiv(sub_group, builder.getInt32(properties_.sub_group_size));
    }

    for (CallInst* call : calls) {
      const std::optional<builtin> kind = builtin_called_by(*call);
      builder.SetInsertPoint(call);
      if (kind == builtin::local_id || kind == builtin::local_size) {
        const auto& values = kind == builtin::local_id ? ids : sizes;
        replace_and_erase(*call,
                          pick_axis(builder, call->getArgOperand(0), [&](unsigned axis) { return values[axis]; }));
      } else if (kind == builtin::sub_group_id || kind == builtin::sub_group_lane) {
        replace_and_erase(*call, kind == builtin::sub_group_id ? sub_group : lane);
      }
    }
    return strip;
  }

  /// Erases `strip`.
  StringRef add_version(Function& strip, layout order, unsigned lanes) {
    Function& version = *versions_.emplace_back(&declare(parameter::record));
    version.addFnAttr(Attribute::NoInline);
    IRBuilder<> builder(BasicBlock::Create(strip.getContext(), "", &version));
    strip_grid grid{local_sizes(builder, order, lanes), lanes};
    if (order == layout::packed) {
      Value* all = builder.CreateNUWMul(grid.extents[0], builder.CreateNUWMul(grid.extents[1], grid.extents[2]));
      grid.extents = {all, builder.getInt32(1), builder.getInt32(1)};
    }
    const StringRef obstacle = split_at_barriers(strip, builder, grid, machine_);
    strip.eraseFromParent();
    return obstacle;
  }

  outcome try_vectors() {
    if (machine_.wanted == technique::loops) return {0, "vectors are turned off"};
    const bool has_sub_groups = calls_builtin(*item_, sees_sub_groups),
               needs_vectors = calls_builtin(*item_, exchanges_values);
    if (!machine_.has_avx2() && !needs_vectors && machine_.wanted != technique::vectors)
      return {0, "the processor has no masked accesses"};
    const unsigned lanes = has_sub_groups ? properties_.sub_group_size : machine_.register_bits() / 32;
    if (!isPowerOf2_32(lanes) || lanes < 4 || lanes > 32) return {0, "the host has no such sub-group size"};

    const auto [width, height, depth] = properties_.local_size;
    add_prefetches(*item_);
    unsigned whole_lanes = lanes;
    if (width == 0 || width % lanes != 0) {
      const layout order = has_sub_groups && (height != 1 || depth != 1) ? layout::packed : layout::ragged_rows;
      const vectorizer vectors(strip_for(order, lanes), lanes, machine_);
      if (!vectors.obstacle().empty()) return {0, vectors.obstacle()};
      if (!needs_vectors && order != layout::packed && vectors.is_wasteful()) return {0, "vectors would be slower"};
      // Groups of one dimension are nearly always wide enough.
      if (!has_sub_groups && height == 1 && depth == 1 && vectors.strips_to_interleave() > 1) whole_lanes *= 2;
      if (const StringRef obstacle = add_version(vectors.emit(parameter::count), order, lanes); !obstacle.empty())
        return {0, obstacle};
    }
    if (width % lanes != 0) return {lanes, {}};
    const vectorizer vectors(strip_for(layout::whole_rows, whole_lanes), whole_lanes, machine_);
    if (!vectors.obstacle().empty()) return {0, vectors.obstacle()};
    if (!needs_vectors && vectors.is_wasteful()) return {0, "vectors would be slower"};
    const StringRef obstacle = add_version(vectors.emit(std::nullopt), layout::whole_rows, whole_lanes);
    return {obstacle.empty() ? whole_lanes : 0, obstacle};
  }

  void dispatch(Function& entry, unsigned lanes) const {
    IRBuilder<> builder(BasicBlock::Create(entry.getContext(), "", &entry));
    Value* arguments[] = {entry.getArg(parameter::closure), entry.getArg(parameter::group),
                          ask(builder, "local_memory", {}, builder.getPtrTy()),
                          ask(builder, "group_scratch", {}, builder.getPtrTy())};
    for (Function* version : reverse(versions_)) {
      BasicBlock* otherwise = version == versions_.front() ? nullptr : add_block(builder);
      if (otherwise) {
        BasicBlock* fits = add_block(builder);
        builder.CreateCondBr(builder.CreateIsNull(builder.CreateAnd(local_size(builder, 0), lanes - 1)), fits,
                             otherwise);
        builder.SetInsertPoint(fits);
      }
      builder.CreateCall(version, arguments)->setTailCall();
      builder.CreateRetVoid();
      if (otherwise) builder.SetInsertPoint(otherwise);
    }
  }

  const target& machine_;
  kernel_properties properties_;  ///< A local size may be known on some axes only.
  Module& module_;
  Function* item_;
  std::vector<Function*> versions_;
};

}  // namespace

outcome compile_work_groups(Function& kernel, Function& entry, const target& machine, std::vector<Function*>& made) {
  return group_compiler(kernel, machine).compile(entry, made);
}

void lower_with_plain_local_atomics(Function& function, function_ref<void()> lower_builtins) {
  SmallPtrSet<const Value*, 8> local;
  for (const Instruction& instruction : instructions(function))
    if (instruction.hasMetadata(on_local_memory)) local.insert(instruction.getOperand(0));
  lower_builtins();
  for (Instruction* instruction : instructions_of(function)) {
    if (instruction->getNumOperands() == 0 || !local.contains(instruction->getOperand(0))) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(instruction)) {
      lowerAtomicRMWInst(update);
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction)) {
      lowerAtomicCmpXchgInst(swap);
    }
  }
}

}  // namespace sickle::cpu
