// Lowers to an x86-64 shared object, in which each kernel is a sickle_host_entry that runs a work-group.
#include "builtins.hpp"
#include "linker.hpp"
#include "vectorization.hpp"

#include <sycl/detail/host_abi.h>

#include <dlfcn.h>
#include <link.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral triple = "x86_64-unknown-linux-gnu";
constexpr StringLiteral levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};

class host_kernel final : builtin_lowering {
 public:
  /// `entry` is empty. It comes to run `body` for each work-item.
  host_kernel(Function& entry, Function& body)
      : builtin_lowering(entry, kernel_properties::of(body)), group_(entry.getArg(1)) {
    builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", &entry));
    top_ = builder.CreateBr(add_block());
    builder.SetInsertPoint(top_->getSuccessor(0));
    CallInst* call = calls_builtin(body, is_collective) ? take_items(body) : loop_over_items(body);
    builder.CreateRetVoid();
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }

  void finish() {
    tag_independent_loops(kernel);
    run();
  }

 private:
  BasicBlock* add_block() { return BasicBlock::Create(kernel.getContext(), "", &kernel); }

  Value* member_address(size_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), group_, offset);
  }

  /// Reads a member of the group that stays the same, once, at the top of the kernel.
  Value* member(Type* type, size_t offset) {
    const IRBuilder<>::InsertPointGuard guard(builder);
    builder.SetInsertPoint(top_);
    return builder.CreateLoad(type, member_address(offset));
  }

  Value* item_count() { return member(builder.getInt32Ty(), offsetof(sickle_host_group, item_count)); }

  /// `count` is not 0.
  void repeat(Value* count, function_ref<void(Value*)> body) {
    BasicBlock *before = builder.GetInsertBlock(), *header = add_block();
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    PHINode* index = builder.CreatePHI(count->getType(), 2);
    index->addIncoming(builder.getInt32(0), before);
    body(index);
    Value* next = builder.CreateAdd(index, builder.getInt32(1), "", true, true);
    index->addIncoming(next, builder.GetInsertBlock());
    BasicBlock* after = add_block();
    builder.CreateCondBr(builder.CreateICmpULT(next, count), header, after);
    builder.SetInsertPoint(after);
  }

  void set_row(Value* row) {
    local_id_[1] = builder.CreateURem(row, local_size(1));
    local_id_[2] = builder.CreateUDiv(row, local_size(1));
  }

  CallInst* loop_over_items(Function& body) {
    const bool tells_items_apart = calls_builtin(body, [](builtin kind) {
      return kind == builtin::local_id || kind == builtin::sub_group_id || kind == builtin::sub_group_lane;
    });
    Value* width = tells_items_apart ? local_size(0) : item_count();
    Value* rows = tells_items_apart ? builder.CreateNUWMul(local_size(1), local_size(2)) : builder.getInt32(1);
    CallInst* call = nullptr;
    repeat(rows, [&](Value* row) {
      set_row(row);
      repeat(width, [&](Value* column) {
        local_id_[0] = column;
        if (tells_items_apart)
          builder.CreateCall(
              kernel.getParent()->getOrInsertFunction("__sickle_independent_iteration", builder.getVoidTy()));
        call = builder.CreateCall(&body, kernel.getArg(0));
      });
    });
    return call;
  }

  CallInst* take_items(Function& body) {
    BasicBlock *header = builder.GetInsertBlock(), *work = add_block(), *done = add_block();
    Value* next_item = member_address(offsetof(sickle_host_group, next_item));
    item_ = builder.CreateLoad(builder.getInt32Ty(), next_item);
    builder.CreateCondBr(builder.CreateICmpULT(item_, item_count()), work, done);
    builder.SetInsertPoint(work);
    builder.CreateStore(builder.CreateNUWAdd(item_, builder.getInt32(1)), next_item);
    local_id_[0] = builder.CreateURem(item_, local_size(0));
    set_row(builder.CreateUDiv(item_, local_size(0)));
    CallInst* call = builder.CreateCall(&body, kernel.getArg(0));
    builder.CreateBr(header);
    builder.SetInsertPoint(done);
    return call;
  }

  Value* call_back(size_t offset, Type* result, ArrayRef<Value*> rest = {}) {
    SmallVector<Value*> arguments{group_, item_};
    append_range(arguments, rest);
    CallInst* call = builder.CreateCall(signature_of(result, arguments),
                                        builder.CreateLoad(builder.getPtrTy(), member_address(offset)), arguments);
    call->setDoesNotThrow();
    return call;
  }

  Value* geometry(builtin kind, unsigned axis) override {
    if (kind == builtin::local_id) return local_id_[axis];
    if (kind == builtin::local_size)
      return member(builder.getInt32Ty(), offsetof(sickle_host_group, local_size) + axis * sizeof(uint32_t));
    const size_t array =
        kind == builtin::group_id ? offsetof(sickle_host_group, group_id) : offsetof(sickle_host_group, group_count);
    return member(builder.getInt64Ty(), array + axis * sizeof(uint64_t));
  }

  Value* sub_group_max_size() override {
    if (properties.sub_group_size != 0) return builder.getInt32(properties.sub_group_size);
    return member(builder.getInt32Ty(), offsetof(sickle_host_group, sub_group_size));
  }

  Value* group_memory(builtin kind) override {
    return member(builder.getPtrTy(), kind == builtin::local_memory ? offsetof(sickle_host_group, local_memory)
                                                                    : offsetof(sickle_host_group, group_scratch));
  }

  void barrier(memory_scope scope) override {
    call_back(scope == memory_scope::work_group ? offsetof(sickle_host_group, group_barrier)
                                                : offsetof(sickle_host_group, sub_group_barrier),
              builder.getVoidTy());
  }

  bool shuffles_64_bits() const override { return true; }

  Value* shuffle(Value* value, Value* lane) override {
    Type* wide = builder.getInt64Ty();
    return builder.CreateTrunc(
        call_back(offsetof(sickle_host_group, shuffle), wide, {builder.CreateZExt(value, wide), lane}),
        value->getType());
  }

  Value* ballot(Value* predicate) override {
    return call_back(offsetof(sickle_host_group, ballot), builder.getInt64Ty(),
                     builder.CreateZExt(predicate, builder.getInt32Ty()));
  }

  /// One thread runs a whole work-group.
  StringRef scope_name(memory_scope scope) const override {
    return scope <= memory_scope::work_group ? "singlethread" : "";
  }

  Value* group_;
  BranchInst* top_ = nullptr;
  Value* item_ = nullptr;
  std::array<Value*, 3> local_id_{};
};

void make_host_entry(Function& body) {
  Type* pointer = body.getArg(0)->getType();
  Function* entry = Function::Create(FunctionType::get(body.getReturnType(), {pointer, pointer}, false),
                                     Function::ExternalLinkage, "", body.getParent());
  entry->takeName(&body);
  entry->setDoesNotThrow();
  kernel_properties::of(body).attach_to(*entry);
  body.removeParamAttr(0, Attribute::NoAlias);
  host_kernel(*entry, body).finish();
  body.eraseFromParent();
}

/// The files that this process got them from, since a machine that only runs programs has no development links.
std::vector<std::string> system_libraries() {
  std::vector<std::string> paths;
  for (const char* name : {"libmvec.so.1", "libm.so.6", "libc.so.6", "libgcc_s.so.1"}) {
    const link_map* loaded = nullptr;
    if (void* handle = dlopen(name, RTLD_LAZY); handle && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0)
      paths.emplace_back(loaded->l_name);
  }
  return paths;
}

}  // namespace

std::string lower_to_x86(Module& module, const request& request) {
  const StringRef chip = request.architecture.empty() ? StringRef(levels[0]) : request.architecture;
  const size_t level = find(levels, chip) - std::begin(levels);
  if (level == std::size(levels))
    fail("there is no x86-64 level \"" + chip + "\". The levels are " + join(ArrayRef(levels), ", ") + ".");
  SICKLE_START_BACK_END(X86);
  const machine target(module, triple, chip);

  specialize(module, processor::cpu);
  for (Function* kernel : kernels_of(module)) make_host_entry(*kernel);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // Work-items run on small stacks, whose guard page a large frame must not step over.
    function.addFnAttr("probe-stack", "inline-asm");
    function.setUWTableKind(UWTableKind::Async);
  }
  optimize_and_vectorize(module, target, level);
  return link_shared_object(target.emit(machine::output::object), system_libraries());
}

}  // namespace sickle
