// Scopes relate only the loads and stores that carry them. So unlike `noalias` on a pointer, they move nothing across a
// barrier or a fence, and claim nothing of a pointer that was loaded from memory.
#include "steps.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

using namespace llvm;

namespace sickle::variant {
namespace {

/// No two of these overlap.
struct memory {
  enum {
    exclusive,    ///< Behind a pointer of the closure; `number` is its word.
    captured,     ///< Behind all the closure's other pointers.
    local_array,  ///< A local_accessor, with its offset as `number`, or else all local memory.
    variables     ///< Private ones, constants, the closure and the group scratch.
  } kind;
  uint64_t number = 0;

  auto operator<=>(const memory&) const = default;
};

using memories = std::set<memory>;

class separator {
 public:
  separator(Function& kernel, facts& known)
      : kernel_(kernel), known_(known), words_(kernel_properties::of(kernel).closure_size) {}

  void run() {
    for (const CallInst* start : instructions_of<CallInst>(kernel_))
      if (calls(start, builtin::local_memory))
        has_local_arrays_ &= all_of(start->users(), [&](const User* user) { return local_array(*user).has_value(); });

    std::vector<std::pair<Instruction*, memories>> plain;
    for (Instruction& access : instructions(kernel_)) {
      const bool is_plain = isa<LoadInst, StoreInst>(access) && !access.isAtomic() && !access.isVolatile();
      if (!is_plain) {
        note_other(access);
      } else if (const auto reached = origins(getLoadStorePointerOperand(&access))) {
        if (isa<StoreInst>(access)) written_.insert(reached->begin(), reached->end());
        for (const memory& each : *reached) scopes_[each] = nullptr;
        plain.emplace_back(&access, *reached);
      } else {
        may_write_anything_ |= isa<StoreInst>(access);
      }
    }

    MDBuilder builder(kernel_.getContext());
    MDNode* domain = builder.createAnonymousAliasScopeDomain();
    for (auto& [which, scope] : scopes_) scope = builder.createAnonymousAliasScope(domain);
    for (const auto& [access, reached] : plain) annotate(*access, reached);
  }

 private:
  std::optional<memory> captured_memory(const Value& pointer) {
    const std::optional<uint64_t> offset = closure_offset(pointer);
    if (!offset || *offset % 8 != 0) return std::nullopt;
    const unsigned word = *offset / 8, flags = words_.exclusive + word / 64;
    const uint64_t bit = uint64_t{1} << word % 64;
    if (!known_.peek(flags, bit)) return std::nullopt;
    return known_.holds(flags, bit, bit) ? memory{memory::exclusive, word} : memory{memory::captured};
  }

  std::optional<memory> local_array(const Value& start) {
    using namespace PatternMatch;
    Value* loaded = nullptr;
    if (!match(&start, m_PtrAdd(m_Value(), m_ZExt(m_And(m_Value(loaded), m_Constant()))))) return std::nullopt;
    const std::optional<uint64_t> offset = closure_offset(*loaded);
    if (!offset || *offset % 4 != 0 || !loaded->getType()->isIntegerTy(32)) return std::nullopt;
    const unsigned shift = *offset % 8 * 8;
    const auto value = known_.take(launch_words::closure + *offset / 8, uint64_t{UINT32_MAX} << shift);
    return value ? std::optional(memory{memory::local_array, *value >> shift}) : std::nullopt;
  }

  static bool calls(const Value* value, builtin kind) {
    return isa<Instruction>(value) && builtin_called_by(*cast<Instruction>(value)) == kind;
  }

  /// Nothing if the address may point anywhere.
  std::optional<memories> origins(const Value* address) {
    memories found;
    SetVector<const Value*> sources;
    sources.insert(address);
    for (size_t next = 0; next < sources.size(); ++next) {
      const Value* source = sources[next];
      const auto* step = dyn_cast<GEPOperator>(source);
      if (isa<PHINode>(source)) {
        sources.insert_range(cast<User>(source)->operand_values());
      } else if (isa<SelectInst>(source)) {
        sources.insert_range(drop_begin(cast<User>(source)->operand_values()));
      } else if (isa<AddrSpaceCastOperator>(source) ||
                 (step && !(has_local_arrays_ && calls(step->getOperand(0), builtin::local_memory)))) {
        sources.insert(cast<User>(source)->getOperand(0));
      } else if (isa<AllocaInst, Argument, Constant>(source) || calls(source, builtin::group_scratch)) {
        if (isa<ConstantExpr>(source)) return std::nullopt;
        found.insert({memory::variables});
      } else if (calls(source, builtin::local_memory)) {
        found.insert({memory::local_array});
      } else if (const std::optional<memory> known = step ? local_array(*step) : captured_memory(*source)) {
        found.insert(*known);
      } else {
        return std::nullopt;
      }
    }
    return found;
  }

  /// After an acquisition, what another kernel or the host wrote must show, so nothing is then read-only.
  void note_other(const Instruction& access) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&access);
    const std::optional<builtin> kind = builtin_called_by(access);
    if (!access.mayWriteToMemory() || (intrinsic && intrinsic->isAssumeLikeIntrinsic()) ||
        isa_and_nonnull<UnreachableInst>(access.getNextNode()) || (kind && kind < builtin::fence))
      return;
    const auto is_up_to = [&](unsigned from_end, uint64_t most) {
      const auto& call = cast<CallInst>(access);
      const auto* value = dyn_cast<ConstantInt>(call.getArgOperand(call.arg_size() - from_end));
      return value && value->getZExtValue() <= most;
    };
    constexpr uint64_t relaxed = 0, work_group = 2;
    const bool stays_in_group = kind && (is_up_to(2, relaxed) || is_up_to(1, work_group));
    if (kind == builtin::fence && stays_in_group) return;
    const bool writes_one_place = stays_in_group || (isa<MemIntrinsic>(access) && !access.isVolatile());
    if (const auto reached = writes_one_place ? origins(access.getOperand(0)) : std::nullopt)
      written_.insert(reached->begin(), reached->end());
    else
      may_write_anything_ = true;
  }

  void annotate(Instruction& access, const memories& reached) const {
    LLVMContext& context = kernel_.getContext();
    SmallVector<Metadata*> own, others;
    for (const auto& [which, scope] : scopes_) (reached.contains(which) ? own : others).push_back(scope);
    const auto add = [&](unsigned kind, ArrayRef<Metadata*> scopes) {
      access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind), MDNode::get(context, scopes)));
    };
    add(LLVMContext::MD_alias_scope, own);
    add(LLVMContext::MD_noalias, others);
    const auto is_read_only = [&](const memory& each) {
      return each.kind <= memory::captured && !written_.contains(each);
    };
    if (!may_write_anything_ && all_of(reached, is_read_only))
      access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
  }

  Function& kernel_;
  facts& known_;
  const launch_words words_;
  std::map<memory, MDNode*> scopes_;
  memories written_;
  bool has_local_arrays_ = true;  ///< Every use of local memory shows its accessor.
  bool may_write_anything_ = false;
};

}  // namespace

void separate_memories(Function& kernel, facts& known) { separator(kernel, known).run(); }

}  // namespace sickle::variant
