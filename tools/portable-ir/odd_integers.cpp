// Splits integers of odd widths. The x86 ABI makes them of small structs, and back ends mishandle them.
#include "format.hpp"
#include "plain_types.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr unsigned word_bits = 64;

/// Lowest first. The bits above the integer's width are zero.
using words = SmallVector<Value*, 2>;

unsigned width_of(const Value* value) { return value->getType()->getScalarSizeInBits(); }
bool is_odd(const Value* value) { return has_odd_integer(value->getType()); }
bool involves_odd(const Instruction& instruction) {
  return is_odd(&instruction) || any_of(instruction.operand_values(), is_odd);
}

class splitter {
 public:
  explicit splitter(Function& function)
      : function_(function), builder_(function.getContext(), InstSimplifyFolder(function.getDataLayout())) {}

  const Instruction* run() {
    std::vector<Instruction*> replaced;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      for (Instruction& instruction : *block)
        if (involves_odd(instruction)) replaced.push_back(&instruction);

    for (Instruction* instruction : replaced) {
      builder_.SetInsertPoint(instruction);
      const auto is_scalar = [](const Value* value) { return !is_odd(value) || value->getType()->isIntegerTy(); };
      if (!is_scalar(instruction) || !all_of(instruction->operand_values(), is_scalar) || !split(*instruction))
        return instruction;
    }
    for (Instruction* instruction : replaced) {
      auto* choice = dyn_cast<PHINode>(instruction);
      for (unsigned i = 0; choice && i < choice->getNumIncomingValues(); ++i)
        for (auto [part, value] : zip(get(choice), get(choice->getIncomingValue(i))))
          cast<PHINode>(part)->addIncoming(value, choice->getIncomingBlock(i));
    }
    for (Instruction* instruction : replaced) instruction->dropAllReferences();
    for (Instruction* instruction : replaced) instruction->eraseFromParent();
    return nullptr;
  }

 private:
  Type* word() { return builder_.getInt64Ty(); }
  Value* zero() { return builder_.getInt64(0); }
  static unsigned count_for(unsigned width) { return divideCeil(width, word_bits); }

  words of(const APInt& number) {
    return map_to_vector<2>(ArrayRef(number.getRawData(), number.getNumWords()),
                            [&](uint64_t bits) -> Value* { return builder_.getInt64(bits); });
  }

  words get(Value* value) {
    if (!is_odd(value)) return {builder_.CreateZExt(value, word())};
    if (const auto* constant = dyn_cast<ConstantInt>(value)) return of(constant->getValue());
    return isa<Constant>(value) ? words(count_for(width_of(value)), zero()) : split_.lookup(value);
  }

  /// With copies of the sign in every bit above the width, in at least `count` words.
  words get_signed(Value* value, unsigned count = 0) {
    words parts = get(value);
    const uint64_t spare = parts.size() * word_bits - width_of(value);
    parts.back() = builder_.CreateAShr(builder_.CreateShl(parts.back(), spare), spare);
    while (parts.size() < count) parts.push_back(builder_.CreateAShr(parts.back(), word_bits - 1));
    return parts;
  }

  /// Cuts or pads the words to the instruction's width.
  bool set(Instruction& instruction, words parts) {
    if (!is_odd(&instruction)) {
      instruction.replaceAllUsesWith(builder_.CreateTrunc(parts[0], instruction.getType()));
      return true;
    }
    const unsigned width = width_of(&instruction);
    parts.resize(count_for(width), zero());
    parts.back() = builder_.CreateAnd(parts.back(), ~uint64_t{0} >> (parts.size() * word_bits - width));
    split_[&instruction] = std::move(parts);
    return true;
  }

  template <typename Operation>
  static words each(const words& left, const words& right, Operation operation) {
    words result;
    for (auto [a, b] : zip(left, right)) result.push_back(operation(a, b));
    return result;
  }

  words select(Value* condition, const words& yes, const words& no) {
    return each(yes, no, [&](Value* a, Value* b) { return builder_.CreateSelect(condition, a, b); });
  }

  words add(const words& left, const words& right, Value* carry) {
    return each(left, right, [&](Value* a, Value* b) {
      Value* partial = builder_.CreateAdd(a, b);
      Value* sum = builder_.CreateAdd(partial, carry);
      Value* wrapped = builder_.CreateICmpULT(partial, a);
      carry = builder_.CreateZExt(builder_.CreateOr(wrapped, builder_.CreateICmpULT(sum, partial)), word());
      return sum;
    });
  }

  /// In the form that LLVM turns back into one instruction, where the target has it.
  Value* multiply_high(Value* a, Value* b) {
    const auto low = [&](Value* value) { return builder_.CreateAnd(value, UINT32_MAX); };
    const auto high = [&](Value* value) { return builder_.CreateLShr(value, 32); };
    Value *a0 = low(a), *a1 = high(a), *b0 = low(b), *b1 = high(b);
    Value* lowest = high(builder_.CreateMul(a0, b0));
    Value* middle = builder_.CreateAdd(lowest, builder_.CreateMul(a1, b0));
    Value* crossed = builder_.CreateMul(a0, b1);
    Value* carried = high(builder_.CreateAdd(low(middle), crossed));
    Value* top = builder_.CreateMul(a1, b1);
    return builder_.CreateAdd(builder_.CreateAdd(high(middle), top), carried);
  }

  words multiply(const words& left, const words& right) {
    words sum(left.size(), zero());
    for (size_t i = 0; i < left.size(); ++i) {
      for (size_t j = 0; i + j < left.size(); ++j) {
        words product(left.size(), zero());
        product[i + j] = builder_.CreateMul(left[i], right[j]);
        if (i + j + 1 < left.size()) product[i + j + 1] = multiply_high(left[i], right[j]);
        sum = add(sum, product, zero());
      }
    }
    return sum;
  }

  /// To the right; a negative distance goes left. `fill` comes in at the top.
  words shift_by(const words& parts, int64_t distance, Value* fill) {
    const auto at = [&](int64_t index) {
      return index < 0 ? zero() : index < int64_t(parts.size()) ? parts[index] : fill;
    };
    const int64_t whole = distance >> Log2_32(word_bits);
    const uint64_t rest = distance & (word_bits - 1);
    words result;
    for (int64_t i = 0; i < int64_t(parts.size()); ++i) {
      Value* low = builder_.CreateLShr(at(i + whole), rest);
      result.push_back(rest == 0 ? low
                                 : builder_.CreateOr(low, builder_.CreateShl(at(i + whole + 1), word_bits - rest)));
    }
    return result;
  }

  words shift(BinaryOperator& operation) {
    const bool is_signed = operation.getOpcode() == Instruction::AShr;
    const int64_t direction = operation.getOpcode() == Instruction::Shl ? -1 : 1;
    words parts = is_signed ? get_signed(operation.getOperand(0)) : get(operation.getOperand(0));
    Value* distance = get(operation.getOperand(1))[0];
    if (parts.size() == 1) return {builder_.CreateBinOp(operation.getOpcode(), parts[0], distance)};
    Value* fill = is_signed ? builder_.CreateAShr(parts.back(), word_bits - 1) : zero();
    if (const auto* known = dyn_cast<ConstantInt>(distance))
      return shift_by(parts, direction * int64_t(known->getLimitedValue(width_of(&operation))), fill);
    for (unsigned step = 1; step < width_of(&operation); step *= 2) {
      Value* is_taken = builder_.CreateIsNotNull(builder_.CreateAnd(distance, step));
      parts = select(is_taken, shift_by(parts, direction * step, fill), parts);
    }
    return parts;
  }

  words compute(BinaryOperator& operation) {
    const Instruction::BinaryOps code = operation.getOpcode();
    if (operation.isShift()) return shift(operation);
    const bool is_signed = code == Instruction::SDiv || code == Instruction::SRem;
    const words left = is_signed ? get_signed(operation.getOperand(0)) : get(operation.getOperand(0));
    const words right = is_signed ? get_signed(operation.getOperand(1)) : get(operation.getOperand(1));
    if (left.size() == 1 || operation.isBitwiseLogicOp())
      return each(left, right, [&](Value* a, Value* b) { return builder_.CreateBinOp(code, a, b); });
    if (code == Instruction::Mul) return multiply(left, right);
    if (code == Instruction::Add) return add(left, right, zero());
    return add(left, map_to_vector<2>(right, [&](Value* part) { return builder_.CreateNot(part); }),
               builder_.getInt64(1));
  }

  /// The highest word that differs decides.
  Value* compare(CmpInst::Predicate predicate, const words& left, const words& right) {
    Value* result = nullptr;
    for (size_t i = 0; i < left.size(); ++i) {
      Value* here = builder_.CreateICmp(i + 1 < left.size() ? ICmpInst::getUnsignedPredicate(predicate) : predicate,
                                        left[i], right[i]);
      result = result ? builder_.CreateSelect(builder_.CreateICmpEQ(left[i], right[i]), result, here) : here;
    }
    return result;
  }

  /// Calls back with the address, type, alignment, word and first bit of each piece.
  template <typename Access, typename Visitor>
  void for_pieces(Access& access, unsigned width, Visitor visit) {
    for (uint64_t offset = 0, size = divideCeil(width, 8); offset < size;) {
      const uint64_t bytes = bit_floor(std::min<uint64_t>(size - offset, 8));
      visit(builder_.CreateInBoundsPtrAdd(access.getPointerOperand(), builder_.getInt64(offset)),
            builder_.getIntNTy(8 * bytes), commonAlignment(access.getAlign(), offset), offset / 8, offset % 8 * 8);
      offset += bytes;
    }
  }

  bool split_load(LoadInst& load) {
    words parts(count_for(width_of(&load)), zero());
    for_pieces(load, width_of(&load), [&](Value* address, Type* type, Align alignment, size_t index, uint64_t bit) {
      // Padding is undefined, and must not spread to the bytes that share its word.
      Value* piece = builder_.CreateFreeze(builder_.CreateAlignedLoad(type, address, alignment, load.isVolatile()));
      parts[index] = builder_.CreateOr(parts[index], builder_.CreateShl(builder_.CreateZExt(piece, word()), bit));
    });
    return set(load, parts);
  }

  bool split_store(StoreInst& store) {
    const words parts = get(store.getValueOperand());
    for_pieces(store, width_of(store.getValueOperand()),
               [&](Value* address, Type* type, Align alignment, size_t index, uint64_t bit) {
                 builder_.CreateAlignedStore(builder_.CreateTrunc(builder_.CreateLShr(parts[index], bit), type),
                                             address, alignment, store.isVolatile());
               });
    return true;
  }

  bool split_switch(SwitchInst& choice) {
    const words parts = get(choice.getCondition());
    if (parts.size() > 1) return false;
    SwitchInst* wide = builder_.CreateSwitch(parts[0], choice.getDefaultDest());
    for (const auto& option : choice.cases())
      wide->addCase(builder_.getInt64(option.getCaseValue()->getZExtValue()), option.getCaseSuccessor());
    return true;
  }

  bool split_cast(CastInst& cast) {
    Value* from = cast.getOperand(0);
    const Instruction::CastOps code = cast.getOpcode();
    if (code == Instruction::Trunc || code == Instruction::ZExt) return set(cast, get(from));
    if (code == Instruction::SExt) return set(cast, get_signed(from, count_for(width_of(&cast))));
    if (code == Instruction::PtrToInt) return set(cast, {builder_.CreatePtrToInt(from, word())});
    if (code == Instruction::BitCast || width_of(is_odd(from) ? from : &cast) > word_bits) return false;
    if (!is_odd(from)) return set(cast, {builder_.CreateCast(code, from, word())});
    cast.replaceAllUsesWith(
        builder_.CreateCast(code, (code == Instruction::SIToFP ? get_signed(from) : get(from))[0], cast.getType()));
    return true;
  }

  bool split_count(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (id != Intrinsic::ctlz && id != Intrinsic::ctpop) return false;
    const words parts = get(call.getArgOperand(0));
    Value* count = zero();
    for (Value* part : parts) {
      Value* here = id == Intrinsic::ctpop ? builder_.CreateUnaryIntrinsic(id, part)
                                           : builder_.CreateBinaryIntrinsic(id, part, builder_.getFalse());
      if (id == Intrinsic::ctlz) count = builder_.CreateSelect(builder_.CreateIsNull(part), count, zero());
      count = builder_.CreateAdd(count, here);
    }
    const uint64_t spare = id == Intrinsic::ctlz ? parts.size() * word_bits - width_of(&call) : 0;
    return set(call, {builder_.CreateSub(count, builder_.getInt64(spare))});
  }

  bool split(Instruction& instruction) {
    if (instruction.isAtomic()) return false;
    if (auto* load = dyn_cast<LoadInst>(&instruction)) return split_load(*load);
    if (auto* store = dyn_cast<StoreInst>(&instruction)) return split_store(*store);
    if (auto* choice = dyn_cast<SwitchInst>(&instruction)) return split_switch(*choice);
    if (auto* cast = dyn_cast<CastInst>(&instruction)) return split_cast(*cast);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) return split_count(*call);
    if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) return set(instruction, compute(*operation));
    if (isa<PHINode>(instruction)) {
      for (unsigned i = 0; i < count_for(width_of(&instruction)); ++i)
        split_[&instruction].push_back(builder_.CreatePHI(word(), 2));
      return true;
    }
    Value* first = instruction.getOperand(0);
    if (isa<FreezeInst>(instruction))
      return set(instruction, map_to_vector<2>(get(first), [&](Value* part) { return builder_.CreateFreeze(part); }));
    if (isa<SelectInst>(instruction))
      return set(instruction, select(first, get(instruction.getOperand(1)), get(instruction.getOperand(2))));
    if (auto* test = dyn_cast<ICmpInst>(&instruction)) {
      const words left = test->isSigned() ? get_signed(first) : get(first);
      const words right = test->isSigned() ? get_signed(test->getOperand(1)) : get(test->getOperand(1));
      return set(instruction, {compare(test->getPredicate(), left, right)});
    }
    return false;
  }

  Function& function_;
  IRBuilder<InstSimplifyFolder> builder_;
  DenseMap<Value*, words> split_;
};

}  // namespace

bool has_odd_integer(const Type* type) {
  if (type->isIntegerTy()) return !is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
  return any_of(type->subtypes(), has_odd_integer);
}

const Instruction* split_odd_integers(Function& function) {
  if (none_of(instructions(function), involves_odd)) return nullptr;
  removeUnreachableBlocks(function);
  for (Instruction* instruction : instructions_of(function)) {
    if (!involves_odd(*instruction)) continue;
    expand_integer_operation(*instruction);
  }
  for (ExtractValueInst* member : instructions_of<ExtractValueInst>(function))
    if (Value* known = FindInsertedValue(member->getAggregateOperand(), member->getIndices()))
      replace_and_erase(*member, known);
  const auto wholes = instructions_of<InsertValueInst>(function);
  for (InsertValueInst* whole : reverse(wholes))
    if (whole->use_empty()) whole->eraseFromParent();
  for (BinaryOperator* operation : instructions_of<BinaryOperator>(function)) {
    if (!operation->isIntDivRem() || !operation->getType()->isIntegerTy() || width_of(operation) <= word_bits) continue;
    const bool is_division = operation->getOpcode() == Instruction::SDiv || operation->getOpcode() == Instruction::UDiv;
    is_division ? expandDivision(operation) : expandRemainder(operation);
  }
  return splitter(function).run();
}

}  // namespace sickle
