// The program's own lines, which the portable IR keeps for sycl-inspect on what touches memory or waits.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

namespace sickle {

inline constexpr llvm::StringLiteral line_metadata = "sickle.line";

struct source_line {
  llvm::StringRef file;
  unsigned line = 0;

  llvm::MDNode* node(llvm::LLVMContext& context) const {
    llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), line);
    return llvm::MDNode::get(context, {llvm::MDString::get(context, file), llvm::ConstantAsMetadata::get(number)});
  }

  /// The library's own code counts as lying at the line of its kernel.
  static source_line of(const llvm::Instruction& instruction) {
    const llvm::MDNode* found = instruction.getMetadata(line_metadata);
    if (!found) found = instruction.getFunction()->getMetadata(line_metadata);
    if (!found || found->getNumOperands() != 2) return {};
    const auto* file = llvm::dyn_cast_or_null<llvm::MDString>(found->getOperand(0));
    const auto* line = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(found->getOperand(1));
    return file && line ? source_line{file->getString(), unsigned(line->getZExtValue())} : source_line{};
  }
};

}  // namespace sickle
