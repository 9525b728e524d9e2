// Lowers to PTX, for CUDA and for NVIDIA's OpenCL.
#include "approximations.hpp"
#include "arithmetic.hpp"
#include "builtins.hpp"
#include "copies.hpp"
#include "device_math.hpp"
#include "hierarchy.hpp"
#include "rewriting.hpp"
#include "variant/variant.hpp"

#include <portable-ir/embed.hpp>
#include <portable-ir/optimizer.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include <map>

using namespace llvm;

SICKLE_EMBED(libdevice, SICKLE_LIBDEVICE)

namespace sickle {
namespace {

constexpr unsigned warp_size = 32;

struct architecture {
  unsigned number;
  unsigned
      ptx_version;  ///< The first that has it, and the instructions that we use; older drivers take older versions.
};

constexpr architecture architectures[] = {{50, 63},  {52, 63},  {53, 63},  {60, 63},  {61, 63},  {62, 63}, {70, 63},
                                          {72, 63},  {75, 63},  {80, 70},  {86, 71},  {87, 74},  {89, 78}, {90, 78},
                                          {100, 86}, {101, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88}};

/// PTX runs on later chips too, so one that we do not know gets the newest before it.
architecture architecture_named(StringRef name) {
  unsigned number = architectures[0].number;
  StringRef rest = name;
  const bool is_valid = name.empty() || (rest.consume_front("sm_") && !rest.consumeInteger(10, number) &&
                                         (rest.empty() || rest == "a" || rest == "f"));
  if (!is_valid || number < architectures[0].number)
    fail("there is no NVIDIA architecture \"" + name + "\". Name one from sm_50 on, such as sm_90.");
  return *find_if(reverse(architectures), [&](architecture known) { return known.number <= number; });
}

class cuda_kernel final : public builtin_lowering {
 public:
  using builtin_lowering::builtin_lowering;

 private:
  Value* special_register(const Twine& name) {
    return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(("llvm.nvvm.read.ptx.sreg." + name).str()), {});
  }

  /// Lanes that a partial warp lacks count as having exited, and a mask may name those.
  Value* whole_warp() { return builder.getInt32(~0U); }

  Value* geometry(builtin kind, unsigned axis) override {
    constexpr const char* names[] = {"tid.", "ntid.", "ctaid.", "nctaid."};
    return special_register(names[int(kind) - int(builtin::local_id)] + Twine("xyz"[axis]));
  }

  Value* sub_group_max_size() override { return builder.getInt32(warp_size); }
  Value* sub_group_lane() override { return special_register("laneid"); }

  Value* points_to(Value* pointer, memory_space space) override {
    return builder.CreateIntrinsic(
        space == memory_space::local ? Intrinsic::nvvm_isspacep_shared : Intrinsic::nvvm_isspacep_local, {pointer});
  }

  Value* group_memory(builtin kind) override {
    if (kernel.arg_size() > 1) return kernel.getArg(kind == builtin::local_memory ? 1 : 2);
    return group_memory_variable(*kernel.getParent(), kind);
  }

  void barrier(memory_scope scope) override {
    if (scope == memory_scope::work_group)
      builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
    else
      builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {whole_warp()});
  }

  Value* shuffle(Value* value, Value* lane) override {
    return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                   {whole_warp(), value, lane, builder.getInt32(warp_size - 1)});
  }

  Value* ballot(Value* predicate) override {
    return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {whole_warp(), predicate});
  }

  StringRef scope_name(memory_scope scope) const override {
    return scope <= memory_scope::work_group ? "block" : scope == memory_scope::device ? "device" : "";
  }
};

void widen_to_system(AtomicRMWInst& update) {
  static const std::map<AtomicRMWInst::BinOp, std::string> operations = {
      {AtomicRMWInst::Xchg, "exch.b"}, {AtomicRMWInst::Add, "add.u"},  {AtomicRMWInst::FAdd, "add.f"},
      {AtomicRMWInst::And, "and.b"},   {AtomicRMWInst::Or, "or.b"},    {AtomicRMWInst::Xor, "xor.b"},
      {AtomicRMWInst::UMin, "min.u"},  {AtomicRMWInst::UMax, "max.u"}, {AtomicRMWInst::Min, "min.s"},
      {AtomicRMWInst::Max, "max.s"}};
  // The rest become compare-and-swap loops, which keep their scope.
  const auto operation = operations.find(update.getOperation());
  if (operation == operations.end()) return;
  const SmallVector<Value*> operands(update.operand_values());
  const unsigned bits = update.getType()->getScalarSizeInBits();
  IRBuilder<> builder(&update);
  InlineAsm* instruction = InlineAsm::get(signature_of(update.getType(), operands),
                                          "atom.sys." + operation->second + utostr(bits) + " $0, [$1], $2;",
                                          bits == 64 ? "=l,l,l,~{memory}" : "=r,l,r,~{memory}", true);
  replace_and_erase(update, builder.CreateCall(instruction, operands));
}

/// LLVM's back end writes every read-modify-write as relaxed and of device scope, whatever the IR says.
void keep_order_and_scope(Function& function, architecture chip) {
  for (AtomicRMWInst* update : instructions_of<AtomicRMWInst>(function)) {
    // Programs share counters with the host at device scope, though SYCL asks for system scope. Beside the fences of
    // the strongest order, the wider instruction adds little.
    const bool is_strongest = update->getOrdering() == AtomicOrdering::SequentiallyConsistent &&
                              update->getSyncScopeID() == function.getContext().getOrInsertSyncScopeID("device");
    move_ordering_to_fences(*update);
    if ((is_strongest || update->getSyncScopeID() == SyncScope::System) && chip.number >= 60) widen_to_system(*update);
  }
}

void make_entry(Function& portable, bool is_for_opencl) {
  const kernel_properties properties = kernel_properties::of(portable);
  Function& entry =
      take_closure_by_value(portable, closure_type(portable), is_for_opencl ? group_memory_parameters(portable) : 0);
  entry.setCallingConv(CallingConv::PTX_Kernel);
  // A bound also tempts ptxas to spend registers, and up to 256 work-items can have as many as they like.
  if (const uint32_t size = properties.group_size_within(1024).value_or(is_spread(entry) ? 1024 : 0); size > 256)
    entry.addFnAttr("nvvm.maxntid", utostr(size));
  cuda_kernel(entry, properties).run();
}

/// CUDA's printf takes its arguments packed in memory, each at its natural alignment.
void map_printf(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("printf"))) {
    IRBuilder<> builder(call);
    const SmallVector<Value*> values(drop_begin(call->args()));
    auto* layout =
        StructType::get(module.getContext(), map_to_vector(values, [](Value* value) { return value->getType(); }));
    Value* packed = ConstantPointerNull::get(builder.getPtrTy());
    if (!values.empty()) packed = add_variable(*call->getFunction(), layout);
    for (const auto [index, value] : enumerate(values))
      builder.CreateStore(value, builder.CreateStructGEP(layout, packed, index));
    replace_and_erase(*call, call_function(builder, "vprintf", call->getType(), {call->getArgOperand(0), packed}));
  }
}

void map_assert(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("__assert_fail"))) {
    IRBuilder<> builder(call);
    SmallVector<Value*> arguments(call->args());
    arguments.push_back(builder.getInt64(sizeof(char)));
    replace_and_erase(*call, call_function(builder, "__assertfail", builder.getVoidTy(), arguments));
  }
}

std::string libdevice_symbol(const math_call& call) {
  if (call.has_fallback && !is_contained({"cbrt", "cospi", "sinpi", "rsqrt"}, call.name)) return {};
  const bool is_fast = call.may_approximate && !call.is_double &&
                       is_contained({"cos", "exp", "exp10", "log", "log10", "log2", "pow", "sin", "tan"}, call.name);
  return ((is_fast ? "__nv_fast_" : "__nv_") + call.name + (call.is_double ? "" : "f")).str();
}

void link_libdevice(Module& module, const machine& target) {
  const SmallPtrSet<const Function*, 16> settled(
      from_range, make_pointer_range(
                      make_filter_range(module, [](const Function& function) { return !function.isDeclaration(); })));
  target.link(libdevice(), "__nv_");
  optimizer passes(&target.back_end(), no_library(module));
  for (Function& function : module) {
    if (function.isDeclaration() || settled.contains(&function)) continue;
    settle_arithmetic(function, passes, true);
    choose_approximations(function);
  }
}

void round_to_bfloat16_natively(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("__sickle_math_round_bf16"))) {
    IRBuilder<> builder(call);
    Value* rounded = builder.CreateFPTrunc(call->getArgOperand(0), builder.getBFloatTy());
    replace_and_erase(*call, builder.CreateBitCast(rounded, call->getType()));
  }
}

/// Whether the closure is only ever read in place. Otherwise it needs an address, or a copy on the stack.
bool is_only_loaded(const Value& address) {
  return all_of(address.users(), [](const User* user) {
    return isa<LoadInst>(user) || (isa<GetElementPtrInst, AddrSpaceCastInst>(user) && is_only_loaded(*user));
  });
}

}  // namespace

std::string lower_to_ptx(Module& module, const request& request) {
  const architecture chip = architecture_named(request.architecture);
  const auto machine_for = [&](unsigned ptx_version) {
    return machine(module, "nvptx64-nvidia-cuda", "sm_" + utostr(chip.number), "+ptx" + utostr(ptx_version));
  };
  // LLVM's own limit leaves most loops rolled, with the loads of one turn only in flight.
  const char* flags[] = {"sycl-lower", "-unroll-partial-threshold=180", "-unroll-max-count=8"};
  SICKLE_START_BACK_END(NVPTX);
  cl::ParseCommandLineOptions(std::size(flags), flags);
  const machine target = machine_for(chip.ptx_version);

  // OpenCL may allow a kernel fewer work-items than it asks for.
  const bool is_for_opencl = request.options.contains("opencl");
  for (Function* kernel : kernels_of(module)) spread_work_items(*kernel, target, !is_for_opencl);
  if (chip.number >= 80) round_to_bfloat16_natively(module);
  specialize(module, processor::gpu);
  flush_denormals_if_fast(module);
  expand_rough_powers(module);
  map_math(module, target, libdevice_symbol);
  variant::settle_and_specialize(module, request, target, processor::gpu,
                                 {.sub_group_size = warp_size, .settle_approximations = choose_approximations});
  for (Function* kernel : kernels_of(module)) make_entry(*kernel, is_for_opencl);
  for (Function& function : module) keep_order_and_scope(function, chip);
  simplify_printf_formats(module);
  map_printf(module);
  map_assert(module);
  link_libdevice(module, target);
  target.optimize("default<O3>");
  for (Function& function : module) {
    hide_constant_operands(function);
    expand_long_copies(function);
  }

  unsigned ptx_version = chip.ptx_version;
  for (Function* kernel : kernels_of(module)) {
    if (chip.number < 70) break;
    if (kernel_properties::of(*kernel).closure_size > 4096) ptx_version = std::max(ptx_version, 81U);
    if (is_only_loaded(*kernel->getArg(0))) continue;
    kernel->addParamAttr(0, Attribute::get(module.getContext(), "nvvm.grid_constant"));
    ptx_version = std::max(ptx_version, 77U);
  }
  return machine_for(ptx_version).emit(machine::output::text);
}

}  // namespace sickle
