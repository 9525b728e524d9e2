// Lowers to SPIR-V, for OpenCL and Level Zero. LLVM's back end knows built-in functions by their OpenCL C names.
#include "builtins.hpp"
#include "derived_builtins.hpp"
#include "device_math.hpp"
#include "rewriting.hpp"
#include "spirv_legalization.hpp"
#include "variant/variant.hpp"

#include <sycl/detail/image.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace sickle {
namespace {

struct device_abilities {
  bool has_sub_groups;
  bool has_intel_sub_groups;
  unsigned sub_group_size;  ///< 0 leaves it to the driver.
};

class opencl_kernel final : public builtin_lowering {
 public:
  opencl_kernel(Function& entry, const kernel_properties& properties, device_abilities device)
      : builtin_lowering(entry, properties), device_(device) {}

 private:
  /// The bound lets the optimizer drop conversions that would hide from the driver's vectorizer that ids are in a row.
  Value* query(StringRef name, Type* type, ArrayRef<Value*> arguments, uint64_t bound) {
    CallInst* call = call_opencl(builder, name, type, arguments);
    mark_pure(*call->getCalledFunction());
    const unsigned bits = type->getIntegerBitWidth();
    call->addRangeRetAttr(ConstantRange(APInt(bits, 0), APInt(bits, bound)));
    return call;
  }

  Value* geometry(builtin kind, unsigned axis) override {
    constexpr const char* names[] = {"get_local_id", "get_local_size", "get_group_id", "get_num_groups"};
    return query(names[int(kind) - int(builtin::local_id)], builder.getInt64Ty(), builder.getInt32(axis),
                 kind <= builtin::local_size ? INT32_MAX : INT64_MAX);
  }

  Value* sub_group_query(StringRef name) {
    use_sub_groups();
    return query(name, builder.getInt32Ty(), {}, INT32_MAX);
  }

  Value* sub_group_max_size() override {
    const unsigned size = use_sub_groups();
    return size != 0 ? builder.getInt32(size) : sub_group_query("get_max_sub_group_size");
  }
  Value* sub_group_id() override { return device_.has_sub_groups ? sub_group_query("get_sub_group_id") : linear_id(); }
  Value* sub_group_lane() override { return sub_group_query("get_sub_group_local_id"); }

  /// Intel's CPU driver starts a new sub-group with each row of a work-group.
  Value* sub_group_shape(builtin kind) override {
    return sub_group_query(kind == builtin::sub_group_size ? "get_sub_group_size" : "get_num_sub_groups");
  }

  Value* group_memory(builtin kind) override { return kernel.getArg(kind == builtin::local_memory ? 1 : 2); }

  Value* collective(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    CallInst* call = call_opencl(builder, name, result, arguments);
    call->getCalledFunction()->setConvergent();
    return call;
  }

  void barrier(memory_scope scope) override {
    if (scope == memory_scope::sub_group) use_sub_groups();
    Value* group = builder.getInt32(spirv_scope(scope_name(scope)));
    collective("__spirv_ControlBarrier", builder.getVoidTy(),
               {group, group, builder.getInt32(spirv_semantics(AtomicOrdering::SequentiallyConsistent))});
  }

  bool shuffles_64_bits() const override { return true; }

  Value* shuffle(Value* value, Value* lane) override {
    use_sub_groups();
    // Every sub-group has a first lane, and a driver knows that a broadcast gives all lanes one value.
    if (const auto* known = dyn_cast<ConstantInt>(lane); known && known->isZero())
      return collective("sub_group_broadcast", value->getType(), {value, lane});
    return collective(device_.has_intel_sub_groups ? "intel_sub_group_shuffle" : "sub_group_shuffle", value->getType(),
                      {value, lane});
  }

  /// Intel's drivers are several times faster at this than at the shuffles and barriers that it stands for.
  Value* group_sum(Value* value) override {
    return device_.has_intel_sub_groups ? collective("work_group_reduce_add", value->getType(), value) : nullptr;
  }

  /// Not every driver has a ballot, and every one can add.
  Value* ballot(Value* predicate) override {
    Type* type = builder.getInt64Ty();
    Value* lane = builder.CreateZExt(sub_group_lane(), type);
    return collective("sub_group_reduce_add", type, builder.CreateShl(builder.CreateZExt(predicate, type), lane));
  }

  StringRef scope_name(memory_scope scope) const override {
    constexpr const char* names[] = {"singlethread", "subgroup", "workgroup", "device", ""};
    return names[int(scope)];
  }

  /// Fixes the size, so that the runtime knows it. Other kernels leave the driver free to choose the fastest.
  unsigned use_sub_groups() {
    const unsigned size = properties.sub_group_size != 0 ? properties.sub_group_size : device_.sub_group_size;
    if (device_.sub_group_size != 0 || (size != 0 && device_.has_intel_sub_groups)) {
      kernel.setMetadata("intel_reqd_sub_group_size",
                         MDNode::get(kernel.getContext(), ConstantAsMetadata::get(builder.getInt32(size))));
      return size;
    }
    return 0;
  }

  device_abilities device_;
};

void make_entry(Function& portable, device_abilities device) {
  const kernel_properties properties = kernel_properties::of(portable);
  LLVMContext& context = portable.getContext();
  Type* closure = StructType::create(context, closure_type(portable), "closure");
  Function& entry = take_closure_by_value(portable, closure, group_memory_parameters(portable));
  entry.setCallingConv(CallingConv::SPIR_KERNEL);
  opencl_kernel(entry, properties, device).run();
}

/// A driver refuses a whole module for one kernel that it cannot compile.
void drop_unsupported_kernels(Module& module, const request& request) {
  const uint32_t missing = (request.options.contains("no-fp16") ? SICKLE_NEEDS_FP16 : 0) |
                           (request.options.contains("no-fp64") ? SICKLE_NEEDS_FP64 : 0) |
                           (request.options.contains("no-atomic64") ? SICKLE_NEEDS_ATOMIC64 : 0);
  for (Function* kernel : kernels_of(module))
    if ((kernel_properties::of(*kernel).needs & missing) != 0) kernel->eraseFromParent();
}

std::string opencl_symbol(const math_call& call) {
  // PoCL's sinpi, cospi and tanpi give zeros of the wrong sign.
  if (call.has_fallback && !is_contained({"cbrt", "rsqrt", "pown", "powr", "rootn"}, call.name)) return {};
  const bool is_native =
      call.may_approximate && !call.is_double &&
      is_contained({"cos", "exp", "exp10", "exp2", "log", "log10", "log2", "rsqrt", "sin", "tan"}, call.name);
  return mangle_opencl((is_native ? "native_" : "") + call.name.str(), call.type->params());
}

/// LLVM 22 looks up the type of printf's format in the wrong function, and so may claim an extension that we never use.
constexpr StringLiteral needless_extension = "SPV_EXT_relaxed_printf_string_address_space";

std::string without_needless_extension(std::string code) {
  constexpr size_t word = sizeof(uint32_t);
  if (const size_t name = code.find(needless_extension); name < code.find("OpenCL.std"))
    code.erase(name - word, word + alignTo(needless_extension.size() + 1, word));
  return code;
}

}  // namespace

std::string lower_to_spirv(Module& module, const request& request) {
  const StringRef version = request.choice("version", {"1.2", "1.0", "1.1", "1.3", "1.4", "1.5", "1.6"});
  const StringRef size = request.choice("sub-group-size", {"0", "1", "2", "4", "8", "16", "32", "64"});
  const StringRef sub_groups = request.choice("sub-groups", {"intel", "khr", "none"});
  const device_abilities device{sub_groups != "none", sub_groups == "intel", unsigned(std::stoul(size.str()))};
  const std::string extensions =
      "-spirv-ext=+SPV_INTEL_subgroups,+SPV_EXT_shader_atomic_float_add,+" + needless_extension.str();
  // Those two passes tune for a chip that they do not know, and bring back integers of odd widths.
  const char* flags[] = {"sycl-lower", extensions.c_str(), "-disable-lsr", "-disable-cgp"};
  SICKLE_START_BACK_END(SPIRV);
  cl::ParseCommandLineOptions(std::size(flags), flags);
  const machine target(module, "spirv64v" + version.str() + "-unknown-unknown", "");

  drop_unsupported_kernels(module, request);
  specialize(module, processor::any);
  if (!device.has_sub_groups) make_sub_groups_single(module);
  print_failed_assertions(module);
  map_math(module, target, opencl_symbol);
  variant::settle_and_specialize(module, request, target, processor::any, {.divides_exactly = false});
  inline_everything(module, target);
  for (Function* kernel : kernels_of(module)) make_entry(*kernel, device);
  legalize_for_spirv(module, target, request);
  return without_needless_extension(target.emit(machine::output::object));
}

}  // namespace sickle
