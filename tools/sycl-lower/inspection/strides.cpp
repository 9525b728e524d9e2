// Follows 32 neighbouring work-items through a kernel, given its closure, to see which cache lines they would touch.
// What a kernel loads from other memory is unknown, and so is all that follows from it. Loops run at most twice.
#include "../builtins.hpp"
#include "inspection.hpp"

#include <portable-ir/optimizer.hpp>
#include <portable-ir/source_lines.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr unsigned warp_size = 32;
constexpr uint64_t line_size = 128;
/// A longer access, such as a memcpy, uses its lines well by itself.
constexpr uint64_t max_access_size = line_size;

using axes = std::array<uint64_t, 3>;

struct launch_sample {
  std::string closure;
  axes local_size;
  axes group_count;
  axes group_id;
};

/// What the work-items touch through one captured pointer, in one direction.
struct footprint {
  const Instruction* first = nullptr;
  DenseSet<uint64_t> bytes;
  DenseSet<uint64_t> lines;
  /// The first access's address in the first two work-items that make it.
  SmallVector<uint64_t, 2> leading;

  uint64_t needed_lines() const { return divideCeil(bytes.size(), line_size); }
  /// One more line than is needed is only a matter of alignment.
  bool is_strided() const { return lines.size() > 4 && lines.size() >= 4 * needed_lines(); }
};
using footprints = MapVector<std::pair<int64_t, unsigned>, footprint>;

/// Pointers are held as i64.
class work_item {
 public:
  work_item(Function& kernel, const launch_sample& launch, axes local_id, footprints& touched)
      : kernel_(kernel), layout_(kernel.getDataLayout()), launch_(launch), local_id_(local_id), touched_(touched) {}

  void run() {
    BasicBlock* previous = nullptr;
    for (BasicBlock* block = &kernel_.getEntryBlock(); block; previous = std::exchange(block, next_after(*block))) {
      const bool is_first_visit = visits_[block]++ == 0;
      SmallVector<Constant*> incoming;
      for (const PHINode& phi : block->phis()) incoming.push_back(value_of(phi.getIncomingValueForBlock(previous)));
      for (auto [phi, value] : zip(block->phis(), incoming)) values_[&phi] = value;
      for (Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator())) {
        if (is_first_visit)
          for (const memory_access& access : accesses_of(instruction)) note(access);
        values_[&instruction] = evaluate(instruction);
      }
    }
  }

 private:
  Type* plain(Type* type) const { return type->isPointerTy() ? Type::getInt64Ty(type->getContext()) : type; }

  Constant* value_of(Value* value) const {
    if (isa<ConstantPointerNull>(value)) return Constant::getNullValue(plain(value->getType()));
    if (auto* constant = dyn_cast<Constant>(value)) return value->getType()->isPointerTy() ? nullptr : constant;
    return values_.lookup(value);
  }

  ConstantInt* integer_of(Value* value) const { return dyn_cast_or_null<ConstantInt>(value_of(value)); }

  std::optional<int64_t> closure_offset_of(const Value* value) const {
    const auto* load = dyn_cast<LoadInst>(value);
    int64_t offset = 0;
    if (!load || GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout_) != kernel_.getArg(0))
      return std::nullopt;
    return offset;
  }

  std::optional<uint64_t> answer(builtin kind, CallInst& call) const {
    const ConstantInt* argument = call.arg_size() == 1 ? integer_of(call.getArgOperand(0)) : nullptr;
    const uint64_t axis = argument ? argument->getLimitedValue(2) : 0;
    const axes& size = launch_.local_size;
    switch (kind) {
      case builtin::local_id: return local_id_[axis];
      case builtin::local_size: return size[axis];
      case builtin::group_id: return launch_.group_id[axis];
      case builtin::group_count: return launch_.group_count[axis];
      case builtin::sub_group_max_size: return warp_size;
      case builtin::sub_group_id: return 0;
      case builtin::sub_group_lane: return local_id_[0] + size[0] * (local_id_[1] + size[1] * local_id_[2]);
      default: return std::nullopt;
    }
  }

  Constant* address_of(GEPOperator& step) const {
    const ConstantInt* base = integer_of(step.getPointerOperand());
    SmallMapVector<Value*, APInt, 4> scaled;
    APInt offset(64, 0);
    if (!base || !step.collectOffset(layout_, 64, scaled, offset)) return nullptr;
    for (const auto& [index, scale] : scaled) {
      const ConstantInt* known = integer_of(index);
      if (!known) return nullptr;
      offset += known->getValue().sextOrTrunc(64) * scale;
    }
    return ConstantInt::get(step.getContext(), base->getValue() + offset);
  }

  Constant* evaluate(Instruction& instruction) const {
    Type* type = plain(instruction.getType());
    if (const auto offset = closure_offset_of(&instruction))
      return ConstantFoldLoadFromConst(ConstantDataArray::getString(type->getContext(), launch_.closure), type,
                                       APInt(64, *offset), layout_);
    if (const auto kind = builtin_called_by(instruction)) {
      const auto known = answer(*kind, cast<CallInst>(instruction));
      return known ? ConstantInt::get(type, *known) : nullptr;
    }
    if (auto* step = dyn_cast<GEPOperator>(&instruction)) return address_of(*step);
    if (instruction.mayReadOrWriteMemory() || isa<AllocaInst>(instruction) || type->isVoidTy()) return nullptr;

    SmallVector<Constant*, 4> operands;
    for (Value* operand : instruction.operand_values())
      if (!operands.emplace_back(isa<Function>(operand) ? cast<Constant>(operand) : value_of(operand))) return nullptr;
    if (isa<PtrToIntInst, IntToPtrInst>(instruction)) return operands[0]->getType() == type ? operands[0] : nullptr;
    if (isa<CallInst, InsertValueInst, InsertElementInst>(instruction) &&
        any_of(instruction.operand_values(),
               [](Value* each) { return !isa<Function>(each) && each->getType()->isPointerTy(); }))
      return nullptr;
    Constant* result = ConstantFoldInstOperands(&instruction, operands, layout_);
    return result && result->getType() == type ? result : nullptr;
  }

  BasicBlock* next_after(BasicBlock& block) const {
    Instruction* end = block.getTerminator();
    SmallVector<BasicBlock*, 2> ways(successors(end));
    if (const auto* branch = dyn_cast<BranchInst>(end); branch && branch->isConditional()) {
      if (const ConstantInt* condition = integer_of(branch->getCondition()); condition && condition->isZero())
        std::swap(ways[0], ways[1]);
    } else if (auto* choice = dyn_cast<SwitchInst>(end)) {
      if (const ConstantInt* value = integer_of(choice->getCondition()))
        ways.insert(ways.begin(), choice->findCaseValue(value)->getCaseSuccessor());
    }
    // Going where it has been least often leads out of every loop.
    constexpr unsigned rounds = 2, hopeless = 16;
    const auto best = min_element(ways, [&](BasicBlock* one, BasicBlock* other) {
      return std::max(visits_.lookup(one), rounds - 1) < std::max(visits_.lookup(other), rounds - 1);
    });
    return best == ways.end() || visits_.lookup(*best) == hopeless ? nullptr : *best;
  }

  void note(const memory_access& access) {
    const ConstantInt *address = integer_of(access.pointer->get()), *size = integer_of(access.size);
    SmallVector<const Value*, 4> objects;
    getUnderlyingObjects(access.pointer->get(), objects, nullptr, 0);
    const std::optional<int64_t> pointer = objects.empty() ? std::nullopt : closure_offset_of(objects[0]);
    if (!address || !size || !pointer || size->uge(max_access_size + 1)) return;

    footprint& found = touched_[{*pointer, access.writes}];
    const auto* instruction = cast<Instruction>(access.pointer->getUser());
    if (!found.first) found.first = instruction;
    if (found.first == instruction && found.leading.size() < 2) found.leading.push_back(address->getZExtValue());
    for (uint64_t step = 0; step < size->getZExtValue(); ++step) {
      // The top bit is dropped, since the set keeps two such values for itself.
      const uint64_t byte = (address->getZExtValue() + step) & INT64_MAX;
      found.bytes.insert(byte);
      found.lines.insert(byte / line_size);
    }
  }

  Function& kernel_;
  const DataLayout& layout_;
  const launch_sample& launch_;
  axes local_id_;
  footprints& touched_;
  DenseMap<const Value*, Constant*> values_;
  DenseMap<const BasicBlock*, unsigned> visits_;
};

/// A group off the edges is the more typical, but may lie outside a small range.
footprints footprints_of(Function& kernel, launch_sample launch) {
  footprints touched;
  for (const uint64_t group : {1, 0}) {
    const axes& size = launch.local_size;
    for (int axis = 0; axis < 3; ++axis) launch.group_id[axis] = std::min(group, launch.group_count[axis] - 1);
    for (uint64_t id = 0; id < std::min<uint64_t>(warp_size, size[0] * size[1] * size[2]); ++id)
      work_item(kernel, launch, {id % size[0], id / size[0] % size[1], id / size[0] / size[1]}, touched).run();
    if (!touched.empty()) break;
  }
  return touched;
}

uint64_t count_lines(const footprints& touched) {
  uint64_t lines = 0;
  for (const auto& [key, each] : touched) lines += each.lines.size();
  return lines;
}

axes axes_of(const request& request, StringRef option, axes fallback) {
  if (!request.options.contains(option)) return fallback;
  StringRef rest = request.options.at(option);
  for (uint64_t& extent : fallback)
    if (rest.consumeInteger(10, extent) || extent == 0 || !(rest.empty() || rest.consume_front("x")))
      fail("the option " + option + " takes three positive numbers, such as 32x4x1.");
  return fallback;
}

}  // namespace

std::string report_strides(Module& module, const request& request) {
  specialize(module, processor::gpu);
  inline_into_kernels(module);
  const std::string symbol = request.options.lookup("kernel");
  Function* kernel = module.getFunction(symbol);
  if (!kernel || !is_kernel(*kernel))
    fail("the option kernel must name a kernel of the input, not \"" + symbol + "\".");
  // An id lies in memory until the loops over its dimensions are gone, which their hints may forbid.
  for (BasicBlock& block : *kernel) block.getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  optimizer passes(nullptr, no_library(module));
  for (int nesting = 0; nesting < 3; ++nesting)
    passes.run(
        *kernel,
        "simplifycfg,loop(loop-rotate,indvars,loop-unroll-full),sroa<modify-cfg>,instcombine<no-verify-fixpoint>");
  launch_sample launch{{}, axes_of(request, "local", {warp_size, 1, 1}), axes_of(request, "groups", {4, 4, 4}), {}};
  if (!tryGetFromHex(request.options.lookup("closure"), launch.closure))
    fail("the option closure takes the closure's bytes in hexadecimal.");

  const footprints touched = footprints_of(*kernel, launch);
  const uint64_t lines = count_lines(touched);
  uint64_t wasted = 0;
  json::Array strided;
  for (const auto& [key, each] : touched) {
    if (!each.is_strided() || each.leading.size() < 2) continue;
    wasted += each.lines.size() - each.needed_lines();
    const source_line place = source_line::of(*each.first);
    strided.push_back(json::Object{{"file", json::isUTF8(place.file) ? place.file.str() : json::fixUTF8(place.file)},
                                   {"line", place.line},
                                   {"writes", key.second != 0},
                                   {"stride", std::abs(int64_t(each.leading[1] - each.leading[0]))}});
  }

  // The dimensions are swapped if neighbours along another axis would have done far better.
  bool is_swapped = false;
  for (const axes& turned : {axes{1, warp_size, 1}, axes{1, 1, warp_size}}) {
    launch.local_size = turned;
    const footprints other = footprints_of(*kernel, launch);
    const auto is_spread = [](const auto& entry) {
      return entry.second.leading.size() == 2 && entry.second.leading[0] != entry.second.leading[1];
    };
    is_swapped |= 2 * count_lines(other) < lines && any_of(other, is_spread) &&
                  none_of(other, [](const auto& entry) { return entry.second.is_strided(); });
  }

  std::string report;
  raw_string_ostream(report) << json::Value(json::Object{
      {"lines", lines}, {"wasted_lines", wasted}, {"is_swapped", is_swapped}, {"strided", std::move(strided)}});
  return report + "\n";
}

}  // namespace sickle
