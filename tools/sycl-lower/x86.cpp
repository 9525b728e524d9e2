// Lowers to an x86-64 shared object, in which each kernel is a sickle_host_entry that runs a work-group.
#include "builtins.hpp"
#include "cpu/exponential.hpp"
#include "cpu/item_loops.hpp"
#include "inspection/inspection.hpp"
#include "linker.hpp"
#include "variant/variant.hpp"
#include "vectorization.hpp"

#include <sycl/detail/host_abi.h>

#include <dlfcn.h>
#include <link.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sickle {
namespace {

constexpr StringLiteral triple = "x86_64-unknown-linux-gnu";
constexpr StringLiteral levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};

bool tells_items_apart(builtin kind) {
  return kind == builtin::local_id || kind == builtin::sub_group_id || kind == builtin::sub_group_lane;
}

class host_kernel final : builtin_lowering {
 public:
  /// `function` runs a whole work-group already.
  explicit host_kernel(Function& function)
      : builtin_lowering(function, kernel_properties::of(function)), group_(function.getArg(1)) {
    BasicBlock& first = function.getEntryBlock();
    for (AllocaInst* variable : instructions_of<AllocaInst>(function)) variable->moveBefore(first.begin());
    first.splitBasicBlock(first.getFirstNonPHIOrDbgOrAlloca());
    top_ = cast<BranchInst>(first.getTerminator());
  }

  /// `entry` is empty. It comes to run `body` for each work-item.
  host_kernel(Function& entry, Function& body)
      : builtin_lowering(entry, kernel_properties::of(body)), group_(entry.getArg(1)) {
    builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", &entry));
    top_ = builder.CreateBr(cpu::add_block(builder));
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

  void set_row(Value* row) {
    local_id_[1] = builder.CreateURem(row, local_size(1));
    local_id_[2] = builder.CreateUDiv(row, local_size(1));
  }

  CallInst* loop_over_items(Function& body) {
    const bool has_ids = calls_builtin(body, tells_items_apart);
    Value* width = has_ids ? local_size(0) : item_count();
    Value* rows = has_ids ? builder.CreateNUWMul(local_size(1), local_size(2)) : builder.getInt32(1);
    CallInst* call = nullptr;
    cpu::repeat(builder, rows, [&](Value* row, BasicBlock*) {
      set_row(row);
      cpu::repeat(builder, width, [&](Value* column, BasicBlock*) {
        local_id_[0] = column;
        if (has_ids && !isa<Constant>(column))
          call_function(builder, "__sickle_independent_iteration", builder.getVoidTy(), builder.getInt32(0));
        call = builder.CreateCall(&body, kernel.getArg(0));
      });
    });
    return call;
  }

  CallInst* take_items(Function& body) {
    BasicBlock *header = builder.GetInsertBlock(), *work = cpu::add_block(builder), *done = cpu::add_block(builder);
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

/// Tidies what the work-group compiler wrote, in a fraction of the time that LLVM's full pipeline would take.
void finish_vector_code(Function& function, const cpu::target& host) {
  host.passes.run(function,
                  "sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,"
                  "loop-mssa(licm<allowspeculation>,simple-loop-unswitch<no-nontrivial;trivial>),"
                  "early-cse<memssa>,dse,instcombine<no-verify-fixpoint>,adce,simplifycfg,sink");
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);
}

cpu::outcome run_in_strips(Function& entry, Function& body, const cpu::target& host) {
  if (host.wanted == cpu::technique::fibers) return {0, "the work-group compiler is turned off"};
  std::vector<Function*> versions;
  const cpu::outcome result = cpu::compile_work_groups(body, entry, host, versions);
  if (result.lanes == 0) return result;
  host_kernel(entry).finish();
  finish_vector_code(entry, host);
  for (Function* version : versions) {
    cpu::lower_with_plain_local_atomics(*version, [&] { host_kernel(*version).finish(); });
    if (result.lanes > 1) finish_vector_code(*version, host);
  }
  return result;
}

/// Gives what became of the kernel, for the option `report`.
std::string make_host_entry(Function& body, const cpu::target& host) {
  Type* pointer = body.getArg(0)->getType();
  Function* entry = Function::Create(FunctionType::get(body.getReturnType(), {pointer, pointer}, false),
                                     Function::ExternalLinkage, "", body.getParent());
  entry->takeName(&body);
  entry->setDoesNotThrow();
  kernel_properties::of(body).attach_to(*entry);

  const bool meets = calls_builtin(body, is_collective);
  const bool has_item_loops = calls_builtin(body, [](builtin kind) { return kind == builtin::independent_iteration; });
  const bool is_hierarchical = any_of(instructions(body), cpu::marks_hierarchical_loop);
  cpu::outcome result{0, "its work-items are all alike"};
  if (meets || (!has_item_loops && calls_builtin(body, tells_items_apart))) {
    result = run_in_strips(*entry, body, host);
  } else if (has_item_loops) {
    result = cpu::vectorize_item_loops(body, host);
  }
  if (entry->empty()) {
    body.removeParamAttr(0, Attribute::NoAlias);
    host_kernel(*entry, body).finish();
    // A hierarchical kernel has code of its own between its loops.
    if (result.lanes > 1 && !is_hierarchical) finish_vector_code(*entry, host);
  }
  body.eraseFromParent();
  if (result.lanes > 1) return entry->getName().str() + ": vectors of " + utostr(result.lanes);
  return (entry->getName() + (meets && result.lanes == 0 ? ": fibers, as " : ": loops, as ") + result.limit).str();
}

cpu::technique technique_of(const request& request) {
  const StringRef name = request.choice("work-items", {"auto", "fibers", "loops", "vectors"});
  if (name == "auto") return cpu::technique::automatic;
  return name == "fibers" ? cpu::technique::fibers : name == "loops" ? cpu::technique::loops : cpu::technique::vectors;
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
  if (request.options.contains("check")) add_checks(module, target);
  optimizer passes(&target.back_end(), TargetLibraryInfoImpl(module.getTargetTriple()));
  const cpu::target host{unsigned(level), technique_of(request), passes};
  cpu::expand_float_exponentials(module, host);
  variant::settle_and_specialize(module, request, target, processor::cpu, {.has_fma = host.has_avx2()});
  for (Function* kernel : kernels_of(module)) {
    const std::string account = make_host_entry(*kernel, host);
    // Unrolled by its constants, a kernel may have too many accesses for the vectors that it otherwise gets.
    if (StringRef(account).ends_with("vectors would be slower")) variant::withdraw(module);
    if (request.options.contains("report")) errs() << account << "\n";
  }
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
