// Walks the simplified kernels, and words an error for whatever is left that no device can run.
#include "restrictions.hpp"

#include <portable-ir/math.hpp>
#include <portable-ir/plain_types.hpp>

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace sickle {
namespace {

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

bool is_too_precise(const Value* value) {
  const Type* type = value->getType()->getScalarType();
  return type->isX86_FP80Ty() || type->isFP128Ty();
}

class checker {
 public:
  checker(const device_module& device, const source& program) : device_(device), program_(program) {}

  void check(const Function& function) {
    if (!checked_.insert(&function).second) return;
    for (const Instruction& instruction : instructions(function)) {
      stack_.push_back(&instruction);
      if (const std::string fault = fault_of(instruction); !fault.empty()) report(fault);
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (call && call->getCalledFunction()) check(*call->getCalledFunction());
      stack_.pop_back();
    }
  }

  void check_split(const Instruction* stuck) {
    stack_ = {stuck};
    if (stuck) report("do this with an integer of a width other than 8, 16, 32 or 64 bits");
  }

 private:
  std::string name_of(const GlobalValue& value) const {
    const GlobalValue* original = device_.originals.lookup(&value);
    return original ? program_.name_of(*original) : value.getName().str();
  }

  std::string fault_of(const Instruction& instruction) const {
    if (is_too_precise(&instruction) || any_of(instruction.operand_values(), is_too_precise))
      return "use long double or __float128";
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction); variable && !isa<Constant>(variable->getArraySize()))
      return "have an array whose length is known only at run time";
    if (isa<IndirectBrInst>(instruction)) return "use a computed goto";
    if (isa<CallBrInst>(instruction)) return "use inline assembly";

    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call)
      if (std::string fault = fault_of_call(*call); !fault.empty()) return fault;
    for (const Value* operand : call ? call->args() : instruction.operands()) {
      SmallPtrSet<const Constant*, 8> seen;
      if (const auto* constant = dyn_cast<Constant>(operand))
        if (std::string fault = fault_of_constant(*constant, false, seen); !fault.empty()) return fault;
    }
    return {};
  }

  std::string fault_of_call(const CallInst& call) const {
    if (call.isInlineAsm()) return "use inline assembly";
    const Function* callee = call.getCalledFunction();
    if (!callee) return "call a virtual function, or through a function pointer";
    if (any_of(stack_, [&](const Instruction* caller) { return caller->getFunction() == callee; }))
      return "recurse: " + name_of(*callee);

    const StringRef name = callee->getName();
    if (name.starts_with("llvm.x86.")) return "use x86 intrinsics";
    if (name.starts_with("llvm.experimental.constrained."))
      return "depend on the floating-point environment, as -frounding-math and -ffp-model=strict ask";
    if (!callee->isDeclaration() || callee->isIntrinsic() || builtin_of(*callee) || is_external(*callee) ||
        math_function_of(*callee) || name == "printf" || name == "__assert_fail")
      return {};
    if (starts_with_any(name, {"_Znw", "_Zna"}) ||
        is_contained({"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign"}, name))
      return "allocate memory: " + name_of(*callee);
    if (starts_with_any(name, {"_Zdl", "_Zda"}) || name == "free") return "free memory: " + name_of(*callee);
    if (is_contained({"__cxa_allocate_exception", "__cxa_throw", "__cxa_rethrow"}, name)) return "throw an exception";
    if (is_contained({"__dynamic_cast", "__cxa_bad_typeid", "__cxa_bad_cast"}, name))
      return "use dynamic_cast or typeid";
    if (callee->isVarArg()) return "call a variadic function other than printf: " + name_of(*callee);
    return "call a function that is neither defined in its own source file nor declared SYCL_EXTERNAL: " +
           name_of(*callee);
  }

  /// A table may hold functions and type information, as a vtable does; calling through it is the error.
  std::string fault_of_constant(const Constant& constant, bool is_in_table,
                                SmallPtrSetImpl<const Constant*>& seen) const {
    if (isa<ConstantData>(constant) || !seen.insert(&constant).second) return {};
    if (const auto* function = dyn_cast<Function>(&constant))
      return is_in_table ? "" : "keep a pointer to a function: " + name_of(*function);
    const auto* variable = dyn_cast<GlobalVariable>(&constant);
    if (variable && variable->isDeclaration()) {
      if (variable->getName().starts_with("_ZTI")) return is_in_table ? "" : "use dynamic_cast or typeid";
      return fault_of_variable(*variable, is_in_table);
    }
    for (const Value* operand : constant.operand_values())
      if (const auto* part = dyn_cast<Constant>(operand))
        if (std::string fault = fault_of_constant(*part, is_in_table || variable, seen); !fault.empty()) return fault;
    return {};
  }

  std::string fault_of_variable(const GlobalVariable& variable, bool is_in_table) const {
    const std::string name = name_of(variable);
    switch (program_.kind_of(*cast<GlobalVariable>(device_.originals.lookup(&variable)))) {
      case variable_kind::per_thread: return "use a thread_local variable: " + name;
      case variable_kind::per_device:
        return is_in_table ? "use a constant that holds the address of a device_global: " + name : "";
      case variable_kind::undefined: return "use a constant that is not defined in its own source file: " + name;
      case variable_kind::dynamically_initialized:
        return "use a global or static variable that is initialized at run time (make it constexpr, or capture a "
               "copy): " +
               name;
      default: return "use a global or static variable that is not const (capture a copy, or use USM): " + name;
    }
  }

  void report(const std::string& fault) {
    std::vector<frame> call_chain;
    for (const Instruction* instruction : reverse(stack_))
      for (const DILocation* place = instruction->getDebugLoc(); place; place = place->getInlinedAt())
        if (const Function* function = device_.scopes.lookup(place->getScope()->getSubprogram()))
          call_chain.push_back({function, place->getLine(), place->getColumn()});
    // One statement often breaks a rule many times over, and what follows from the first fault adds nothing.
    if (!reported_.insert(stack_.front()->getFunction()->getName().str() + StringRef(fault).split(':').first.str())
             .second)
      return;
    program_.report("a kernel cannot " + fault, call_chain);
  }

  const device_module& device_;
  const source& program_;
  std::vector<const Instruction*> stack_;
  SmallPtrSet<const Function*, 16> checked_;
  StringSet<> reported_;
};

}  // namespace

void check_restrictions(device_module& device, const source& program, ArrayRef<kernel> kernels) {
  checker walker(device, program);
  for (const kernel& kernel : kernels) walker.check(*device.module->getFunction(kernel.symbol));
  if (program.has_errors()) return;
  for (Function& function : *device.module) walker.check_split(split_odd_integers(function));
}

}  // namespace sickle
