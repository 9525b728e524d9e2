// Lowers to an AMDGPU code object, for HIP.
#include "builtins.hpp"
#include "device_math.hpp"
#include "hierarchy.hpp"
#include "linker.hpp"
#include "rewriting.hpp"
#include "variant/variant.hpp"

#include <portable-ir/embed.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/Transforms/Utils/AMDGPUEmitPrintf.h>

using namespace llvm;

SICKLE_EMBED(math_library, SICKLE_OCML)
SICKLE_EMBED(kernel_library, SICKLE_OCKL)

namespace sickle {
namespace {

constexpr unsigned constant_address_space = 4;

/// In hsa_kernel_dispatch_packet_t, which is the same in every code object version.
constexpr unsigned work_group_size_offset = 4, grid_size_offset = 12;

class hip_kernel final : public builtin_lowering {
 public:
  hip_kernel(Function& entry, const kernel_properties& properties, unsigned wave_size)
      : builtin_lowering(entry, properties), wave_size_(wave_size) {}

 private:
  Value* from_packet(Type* type, unsigned offset, unsigned axis) {
    Value* packet = builder.CreateIntrinsic(Intrinsic::amdgcn_dispatch_ptr, {});
    Value* array = builder.CreateInBoundsPtrAdd(packet, builder.getInt64(offset));
    LoadInst* load = builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_32(type, array, axis));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel.getContext(), {}));
    return load;
  }

  Value* geometry(builtin kind, unsigned axis) override {
    if (kind == builtin::local_size) return from_packet(builder.getInt16Ty(), work_group_size_offset, axis);
    if (kind == builtin::group_count) {
      Value* items = from_packet(builder.getInt32Ty(), grid_size_offset, axis);
      return builder.CreateUDiv(items, local_size(axis));
    }
    const std::string name = kind == builtin::local_id ? "llvm.amdgcn.workitem.id." : "llvm.amdgcn.workgroup.id.";
    return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name + "xyz"[axis]), {});
  }

  Value* sub_group_max_size() override { return builder.getInt32(wave_size_); }

  Value* sub_group_lane() override {
    Value* every_lane = builder.getInt32(~0U);
    Value* lane = builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_lo, {every_lane, builder.getInt32(0)});
    return wave_size_ == 32 ? lane : builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_hi, {every_lane, lane});
  }

  Value* points_to(Value* pointer, memory_space space) override {
    return builder.CreateIntrinsic(
        space == memory_space::local ? Intrinsic::amdgcn_is_shared : Intrinsic::amdgcn_is_private, {pointer});
  }

  Value* group_memory(builtin kind) override { return group_memory_variable(*kernel.getParent(), kind); }

  /// The instructions themselves order no memory.
  void barrier(memory_scope scope) override {
    builder.CreateFence(AtomicOrdering::Release, scope_id(scope));
    builder.CreateIntrinsic(
        scope == memory_scope::work_group ? Intrinsic::amdgcn_s_barrier : Intrinsic::amdgcn_wave_barrier, {});
    builder.CreateFence(AtomicOrdering::Acquire, scope_id(scope));
  }

  Value* shuffle(Value* value, Value* lane) override {
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute, {builder.CreateShl(lane, 2), value});
  }

  Value* ballot(Value* predicate) override {
    return builder.CreateIntrinsic(builder.getIntNTy(wave_size_), Intrinsic::amdgcn_ballot, {predicate});
  }

  StringRef scope_name(memory_scope scope) const override {
    constexpr const char* names[] = {"singlethread", "wavefront", "workgroup", "agent", ""};
    return names[int(scope)];
  }

  unsigned wave_size_;
};

void make_entry(Function& portable, unsigned wave_size) {
  const kernel_properties properties = kernel_properties::of(portable);
  LLVMContext& context = portable.getContext();
  Type* closure = closure_type(portable);
  Function& entry = change_signature(portable, PointerType::get(context, constant_address_space), [&](Function& entry) {
    return new AddrSpaceCastInst(entry.getArg(0), PointerType::get(context, 0), "", entry.getEntryBlock().begin());
  });
  entry.setCallingConv(CallingConv::AMDGPU_KERNEL);
  entry.setVisibility(GlobalValue::ProtectedVisibility);
  entry.addParamAttr(0, Attribute::getWithByRefType(context, closure));
  entry.addParamAttr(0, Attribute::getWithAlignment(context, Align(properties.closure_alignment)));
  entry.addFnAttr("uniform-work-group-size", "true");
  entry.addFnAttr("amdgpu-flat-work-group-size", "1," + utostr(properties.group_size_within(1024).value_or(1024)));
  hip_kernel(entry, properties, wave_size).run();
}

/// Private variables and constants each have an address space of their own here, and the code expects flat pointers.
void place_variables(Module& module) {
  for (Function& function : module) {
    for (AllocaInst* flat : instructions_of<AllocaInst>(function)) {
      if (flat->getAddressSpace() != 0) continue;
      IRBuilder<> builder(flat);
      AllocaInst* placed = builder.CreateAlloca(flat->getAllocatedType(), flat->getArraySize());
      placed->setAlignment(flat->getAlign());
      flat->replaceUsesWithIf(placed,
                              [](const Use& use) { return cast<Instruction>(use.getUser())->isLifetimeStartOrEnd(); });
      for (User* marker : placed->users())
        cast<CallInst>(marker)->setCalledFunction(
            Intrinsic::getOrInsertDeclaration(&module, cast<CallInst>(marker)->getIntrinsicID(), placed->getType()));
      replace_and_erase(*flat, builder.CreateAddrSpaceCast(placed, flat->getType()));
    }
  }
  move_constants(module, constant_address_space);
}

void map_printf(Module& module) {
  for (CallInst* call : calls_of(module.getFunction("printf"))) {
    IRBuilder<> builder(call);
    replace_and_erase(*call, emitAMDGPUPrintfCall(builder, SmallVector<Value*>(call->args()), false));
  }
}

std::string ocml_symbol(const math_call& call) {
  if (call.has_fallback && !is_contained({"cospi", "sinpi", "tanpi", "rsqrt", "pown", "powr", "rootn"}, call.name))
    return {};
  const bool is_native = call.may_approximate && !call.is_double &&
                         is_contained({"cos", "exp", "exp10", "exp2", "log", "log10", "log2", "sin"}, call.name);
  return ((is_native ? "__ocml_native_" : "__ocml_") + call.name + (call.is_double ? "_f64" : "_f32")).str();
}

/// The libraries choose their code by these constants, and older ones come without the values for newer chips.
void define_library_settings(Module& module, const AMDGPU::IsaVersion& isa, unsigned wave_size, unsigned code_object) {
  const std::pair<StringRef, unsigned> settings[] = {{"ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
                                                     {"ABI_version", code_object * 100},
                                                     {"wavefrontsize64", wave_size == 64},
                                                     {"wavefrontsize_log2", Log2_32(wave_size)},
                                                     {"correctly_rounded_sqrt32", 1},
                                                     {"daz_opt", 0},
                                                     {"finite_only_opt", 0},
                                                     {"unsafe_math_opt", 0}};
  for (const auto& [name, value] : settings) {
    GlobalVariable* setting = module.getNamedGlobal(("__oclc_" + name).str());
    if (!setting) continue;
    setting->setInitializer(ConstantInt::get(setting->getValueType(), value));
    setting->setConstant(true);
    setting->setLinkage(GlobalValue::InternalLinkage);
  }
}

/// Turns what follows the chip in a name such as gfx90a:sramecc+:xnack- into LLVM's features.
std::string features_of(StringRef architecture) {
  std::vector<std::string> features;
  for (const StringRef setting : drop_begin(split(architecture, ':'))) {
    if (!is_contained({"sramecc+", "sramecc-", "xnack+", "xnack-"}, setting))
      fail("\"" + setting + "\" in " + architecture + " is not one of sramecc+, sramecc-, xnack+ and xnack-.");
    features.push_back(setting.back() + setting.drop_back().str());
  }
  return join(features, ",");
}

}  // namespace

std::string lower_to_amdgpu(Module& module, const request& request) {
  const StringRef chip = StringRef(request.architecture).split(':').first;
  if (AMDGPU::parseArchAMDGCN(chip) == AMDGPU::GK_NONE)
    fail("there is no AMD architecture \"" + chip + "\". Name one such as gfx90a or gfx1100.");
  const AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(chip);
  const unsigned wave_size = isa.Major >= 10 ? 32 : 64;
  const unsigned code_object = request.choice("code-object", {"4", "5", "6"}).front() - '0';
  SICKLE_START_BACK_END(AMDGPU);
  LLVMInitializeAMDGPUAsmParser();  // The device libraries hold inline assembly.
  const machine target(module, "amdgcn-amd-amdhsa", chip, features_of(request.architecture));
  module.addModuleFlag(Module::Error, "amdhsa_code_object_version", code_object * 100);

  for (Function* kernel : kernels_of(module)) spread_work_items(*kernel, target, true);
  specialize(module, processor::gpu);
  print_failed_assertions(module);
  map_math(module, target, ocml_symbol);
  variant::settle_and_specialize(module, request, target, processor::gpu, {.sub_group_size = wave_size});
  inline_everything(module, target);
  for (Function* kernel : kernels_of(module)) make_entry(*kernel, wave_size);
  map_printf(module);
  place_variables(module);
  target.link(math_library(), "__ocml_");
  target.link(kernel_library(), "__ockl_");
  define_library_settings(module, isa, wave_size, code_object);
  target.optimize("default<O3>");
  // On gfx11, LLVM 22 leaves the rest of a function unfinished after a trap that ends its block.
  for (Function* kernel : kernels_of(module)) return_at_dead_ends(*kernel);
  return link_shared_object(target.emit(machine::output::object));
}

}  // namespace sickle
