// Puts what is known of the geometry and the closure into the code.
#include "../derived_builtins.hpp"
#include "../hints.hpp"
#include "steps.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace sickle::variant {
namespace {

constexpr uint64_t vector_alignment = 16, table_alignment = 128;
constexpr unsigned index_bits = 31;

void bound(CallInst& call, uint64_t first, uint64_t end) {
  const unsigned bits = call.getType()->getIntegerBitWidth();
  call.addRangeRetAttr(ConstantRange(APInt(bits, first), APInt(bits, end)));
}

/// Answers the search for a specialization constant with the address of its value, which is then a constant too.
Constant* find_constant(CallInst& search, facts& known) {
  using namespace PatternMatch;
  Constant* none = Constant::getNullValue(search.getType());
  if (search.getArgOperand(0) == none) return none;
  const std::optional<uint64_t> offset = closure_offset(*search.getArgOperand(0));
  uint64_t key = 0;
  if (!offset || !match(search.getArgOperand(1), m_IntToPtr(m_ConstantInt(key))) ||
      !known.holds(launch_words::table_pointer, UINT64_MAX, launch_words::closure + *offset / 8))
    return nullptr;
  const launch_words words(kernel_properties::of(*search.getFunction()).closure_size);
  const auto bytes = known.take_bytes(words.table, 0, known.take(launch_words::table_size).value_or(0));
  if (!bytes || bytes->empty()) return nullptr;

  Constant* contents = ConstantDataArray::get(search.getContext(), *bytes);
  auto* table = new GlobalVariable(*search.getModule(), contents->getType(), true, GlobalValue::PrivateLinkage,
                                   contents, "constant");
  table->setAlignment(Align(table_alignment));
  // The table starts with pairs of a key and an offset.
  for (unsigned word = words.table; const uint64_t found = known.peek(word).value_or(0); word += 2)
    if (found == key)
      return ConstantExpr::getGetElementPtr(
          Type::getInt8Ty(search.getContext()), table,
          ConstantInt::get(Type::getInt64Ty(search.getContext()), known.peek(word + 1).value_or(0)));
  return none;
}

Constant* substitute_pointer(LoadInst& load, uint64_t offset, facts& known, bool wants_alignment) {
  const unsigned word = launch_words::closure + offset / 8;
  if (offset % 8 != 0) return nullptr;
  if (known.holds(word, UINT64_MAX, 0)) return Constant::getNullValue(load.getType());
  if (wants_alignment && known.holds(word, vector_alignment - 1, 0)) {
    LLVMContext& context = load.getContext();
    Constant* alignment = ConstantInt::get(Type::getInt64Ty(context), vector_alignment);
    load.setMetadata(LLVMContext::MD_align, MDNode::get(context, ConstantAsMetadata::get(alignment)));
  }
  return nullptr;
}

Constant* substitute_number(LoadInst& load, uint64_t offset, facts& known) {
  Type* type = load.getType();
  if (type->isPtrOrPtrVectorTy() || type->isAggregateType()) return nullptr;
  const uint64_t size = load.getDataLayout().getTypeStoreSize(type);
  if (const auto bytes = known.take_bytes(launch_words::closure, offset, size))
    return ConstantFoldLoadFromConst(ConstantDataArray::get(load.getContext(), *bytes), type, load.getDataLayout());
  if (!type->isIntegerTy() || size < 4 || offset % size != 0 || load.hasMetadata(LLVMContext::MD_range)) return nullptr;
  const unsigned bits = type->getIntegerBitWidth();
  if (known.holds(launch_words::closure + offset / 8,
                  maskTrailingOnes<uint64_t>(bits - index_bits) << index_bits << offset % 8 * 8, 0))
    load.setMetadata(LLVMContext::MD_range,
                     MDBuilder(load.getContext()).createRange(APInt(bits, 0), APInt::getOneBitSet(bits, index_bits)));
  return nullptr;
}

}  // namespace

void substitute_sub_groups(Function& kernel, unsigned size) {
  for (CallInst* call : instructions_of<CallInst>(kernel)) {
    const std::optional<builtin> kind = builtin_called_by(*call);
    IRBuilder<> builder(call);
    if (kind == builtin::sub_group_max_size) replace_and_erase(*call, builder.getInt32(size));
    if (kind == builtin::sub_group_lane) bound(*call, 0, size);
    if (kind != builtin::sub_group_id) continue;
    const auto id = [&](unsigned axis) { return ask(builder, "local_id", builder.getInt32(axis)); };
    const auto extent = [&](unsigned axis) { return ask(builder, "local_size", builder.getInt32(axis)); };
    replace_and_erase(*call, builder.CreateUDiv(linear_id_of(builder, id, extent), builder.getInt32(size)));
  }
}

void substitute_geometry(Function& kernel, facts& known) {
  kernel_properties properties = kernel_properties::of(kernel);
  if (all_of(seq(3U), [&](unsigned axis) { return known.peek(launch_words::local_size + axis); }))
    for (const unsigned axis : seq(3U))
      properties.local_size[axis] = known.take(launch_words::local_size + axis).value_or(0);
  properties.attach_to(kernel);

  for (CallInst* call : instructions_of<CallInst>(kernel)) {
    const std::optional<builtin> kind = builtin_called_by(*call);
    if (kind < builtin::local_id || kind > builtin::group_count) continue;
    const auto* axis = dyn_cast<ConstantInt>(call->getArgOperand(0));
    if (!axis) continue;
    const uint64_t size = properties.local_size[axis->getLimitedValue(2)];
    const unsigned count_word = launch_words::group_count + axis->getLimitedValue(2);
    const bool is_id = kind == builtin::local_id || kind == builtin::group_id;
    if (const uint64_t extent = kind <= builtin::local_size ? size : known.take(count_word).value_or(0); extent != 0) {
      if (is_id && extent > 1)
        bound(*call, 0, extent);
      else
        replace_and_erase(*call, ConstantInt::get(call->getType(), is_id ? 0 : extent));
    } else if (kind >= builtin::group_id && size != 0) {
      // Small enough that a global id fits an int.
      const unsigned bits = index_bits - Log2_64_Ceil(size);
      if (known.holds(count_word, UINT64_MAX << bits, 0)) bound(*call, is_id ? 0 : 1, uint64_t{1} << bits);
    }
  }
}

bool substitute_closure(Function& kernel, facts& known, bool wants_alignment) {
  bool has_replaced = false;
  for (LoadInst* load : instructions_of<LoadInst>(kernel)) {
    const std::optional<uint64_t> offset = closure_offset(*load);
    if (!offset) continue;
    Constant* value = load->getType()->isPointerTy() ? substitute_pointer(*load, *offset, known, wants_alignment)
                                                     : substitute_number(*load, *offset, known);
    if (!value) continue;
    replace_and_erase(*load, value);
    has_replaced = true;
  }
  for (CallInst* search : hints_in(kernel, "find_constant")) {
    Constant* value = find_constant(*search, known);
    if (value) replace_and_erase(*search, value);
    has_replaced |= value != nullptr;
  }
  return has_replaced;
}

}  // namespace sickle::variant
