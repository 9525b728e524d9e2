// Lowers the portable IR for each target that was asked for, and writes the structs of <sycl/detail/image.h> as IR.
#include "embedding.hpp"

#include <sycl/detail/image.h>
#include <sycl/plugin.h>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sickle {
namespace {

/// Programs' own constructors have priorities above 100.
constexpr int registration_priority = 90;

constexpr StringLiteral export_suffix = ".sickle";

struct code {
  sickle_code_format format;
  std::string architecture;
  std::string bytes;
};

Error write_file(const std::string& path, StringRef bytes) {
  return writeToOutput(path, [&](raw_ostream& stream) {
    stream << bytes;
    return Error::success();
  });
}

Expected<std::string> run_lower(const image_request& request, const image_request::target& target, StringRef input) {
  SmallString<128> paths[3];  // Its input, output and errors.
  FileRemover removers[3];
  for (auto [path, remover] : zip(paths, removers)) {
    if (const std::error_code error = sys::fs::createTemporaryFile("sickle", "", path))
      return createStringError("cannot create a temporary file (check TMPDIR): " + error.message());
    remover.setFile(path);
  }
  if (Error error = write_file(paths[0].str().str(), input)) return error;

  const std::string flags[] = {"--format=" + target.format, "--arch=" + target.architecture,
                               "--cuda-path=" + request.cuda_path};
  std::string failure;
  const int status =
      sys::ExecuteAndWait(request.lower, {request.lower, flags[0], flags[1], flags[2], "-o", "-", "-"}, std::nullopt,
                          {paths[0].str(), paths[1].str(), paths[2].str()}, 0, 0, &failure);
  const auto answer = MemoryBuffer::getFile(paths[status == 0 ? 1 : 2]);
  if (!answer) return errorCodeToError(answer.getError());
  if (status != 0) return createStringError((*answer)->getBuffer().rtrim() + failure);
  return (*answer)->getBuffer().str();
}

Expected<std::vector<code>> make_codes(const Module& portable, const image_request& request) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(portable, stream);
  std::vector<code> codes{{SICKLE_CODE_PORTABLE_IR, "", bitcode}};

  const auto keep = [&](const std::string& ending, StringRef bytes) {
    return request.temporaries.empty() ? Error::success() : write_file(request.temporaries + ending, bytes);
  };
  if (!request.temporaries.empty()) {
    std::string text;
    raw_string_ostream(text) << portable;
    if (Error error = joinErrors(keep(".bc", bitcode), keep(".ll", text))) return error;
  }

  for (const image_request::target& target : request.targets) {
    const auto [format, ending] = StringSwitch<std::pair<sickle_code_format, StringRef>>(target.format)
                                      .Case("ptx", {SICKLE_CODE_PTX, ".ptx"})
                                      .Case("cubin", {SICKLE_CODE_CUBIN, ".cubin"})
                                      .Case("amdgpu", {SICKLE_CODE_AMDGPU, ".hsaco"})
                                      .Case("spirv", {SICKLE_CODE_SPIRV, ".spv"})
                                      .Default({SICKLE_CODE_X86_64, ".so"});
    // A cubin comes from the PTX before it, which serves alone where ptxas is absent or refuses the architecture.
    const bool is_cubin = format == SICKLE_CODE_CUBIN;
    Expected<std::string> bytes = run_lower(request, target, is_cubin ? codes.back().bytes : bitcode);
    if (!bytes) {
      if (!is_cubin) return bytes.takeError();
      consumeError(bytes.takeError());
      continue;
    }
    if (Error error = keep((target.architecture.empty() ? "" : "-" + target.architecture) + ending.str(), *bytes))
      return error;
    codes.push_back({format, target.architecture, std::move(*bytes)});
  }
  return codes;
}

class image_writer {
 public:
  explicit image_writer(Module& host) : host_(host), builder_(host.getContext()) {}

  Constant* image(ArrayRef<code> codes, ArrayRef<kernel> kernels, uint32_t flags) {
    const auto digest = BLAKE3::hash<sizeof(sickle_image::digest)>(arrayRefFromStringRef(codes[0].bytes));
    const bool has_variables = any_of(kernels, std::mem_fn(&kernel::has_variables));
    if (has_variables) flags |= SICKLE_IMAGE_HAS_VARIABLES;
    Constant* start = structure<sickle_image>({u32(SICKLE_IMAGE_VERSION), u32(flags), array(ArrayRef<uint8_t>(digest)),
                                               table(codes), table(kernels), u32(codes.size()), u32(kernels.size())});
    if (!has_variables) return global(start);
    const auto variables = map_to_vector(kernels, [](const kernel& owner) { return variables_of{owner}; });
    return global(structure<sickle_image_with_variables>({start, table(ArrayRef(variables))}));
  }

  Function* caller_of(StringRef name, Constant* image) {
    Function* caller = Function::createWithDefaultAttr(FunctionType::get(builder_.getVoidTy(), false),
                                                       Function::InternalLinkage, 0, name + ".call", &host_);
    builder_.SetInsertPoint(BasicBlock::Create(host_.getContext(), "", caller));
    builder_.CreateCall(host_.getOrInsertFunction(name, builder_.getVoidTy(), builder_.getPtrTy()), image);
    builder_.CreateRetVoid();
    return caller;
  }

  void export_function(const Function& function, Constant* image, uint32_t index) {
    GlobalVariable* symbol = global(structure<sickle_image_export>({image, u32(index)}));
    symbol->setName(function.getName() + export_suffix);
    symbol->setLinkage(function.getLinkage());
    symbol->setVisibility(function.getVisibility());
    symbol->setDSOLocal(function.isDSOLocal());
  }

  Constant* u32(uint32_t value) { return builder_.getInt32(value); }

 private:
  struct variables_of {
    const kernel& owner;
  };

  Constant* entry(variables_of variables) {
    const kernel& owner = variables.owner;
    return structure<sickle_image_variables>({builder_.getInt64(owner.group_variable_size),
                                              table(ArrayRef(owner.device_globals)), u32(owner.device_globals.size())});
  }

  Constant* entry(const device_global& variable) {
    return structure<sickle_image_device_global>({variable.object, builder_.getInt64(variable.size)});
  }

  Constant* entry(const std::string& import) {
    return host_.getOrInsertGlobal(import + export_suffix.str(), builder_.getInt8Ty());
  }

  Constant* entry(const code& code) {
    return structure<sickle_image_code>(
        {u32(code.format), text(code.architecture), text(""), text(code.bytes), builder_.getInt64(code.bytes.size())});
  }

  Constant* entry(const kernel& kernel) {
    return structure<sickle_image_kernel>(
        {text(kernel.symbol), text(kernel.name), global(array(ArrayRef(kernel.pointer_offsets))),
         u32(kernel.pointer_offsets.size()), u32(kernel.properties.needs),
         array(ArrayRef<uint32_t>(kernel.properties.local_size)), u32(kernel.properties.sub_group_size),
         u32(kernel.required.local_size.size()), builder_.getInt64(kernel.required.aspects),
         table(ArrayRef(kernel.imports)), u32(kernel.imports.size())});
  }

  template <typename Item>
  Constant* table(ArrayRef<Item> items) {
    if (items.empty()) return ConstantPointerNull::get(builder_.getPtrTy());
    const auto entries = map_to_vector(items, [&](const Item& item) { return entry(item); });
    return global(ConstantArray::get(ArrayType::get(entries[0]->getType(), entries.size()), entries));
  }

  template <typename Struct>
  Constant* structure(ArrayRef<Constant*> members) {
    Constant* value = ConstantStruct::getAnon(members);
    if (host_.getDataLayout().getTypeAllocSize(value->getType()) != sizeof(Struct))
      reportFatalInternalError("the kernel image does not match <sycl/detail/image.h>");
    return value;
  }

  template <typename Element>
  Constant* array(ArrayRef<Element> elements) {
    return ConstantDataArray::get(host_.getContext(), elements);
  }

  Constant* text(StringRef bytes) { return global(ConstantDataArray::getString(host_.getContext(), bytes)); }

  GlobalVariable* global(Constant* value) {
    auto* variable =
        new GlobalVariable(host_, value->getType(), true, GlobalValue::PrivateLinkage, value, "sickle.image");
    variable->setAlignment(Align(8));
    return variable;
  }

  Module& host_;
  IRBuilder<> builder_;
};

}  // namespace

void embed_image(Module& host, const Module& portable, ArrayRef<kernel> kernels, const image_request& request,
                 const source& program) {
  const bool is_library = kernels[0].record == nullptr;
  image_request feasible = request;
  // Such code is whole only once the program is loaded.
  if (any_of(portable, is_external)) feasible.targets.clear();
  if (is_library && !request.temporaries.empty()) feasible.temporaries += "-external";
  Expected<std::vector<code>> codes = make_codes(portable, feasible);
  if (!codes) return program.report(toString(codes.takeError()));

  image_writer writer(host);
  Constant* image = writer.image(*codes, kernels, request.prefers_host_code ? SICKLE_IMAGE_PREFERS_HOST_CODE : 0);
  if (is_library) {
    for (const auto [index, function] : enumerate(kernels)) writer.export_function(*function.entry, image, index);
    return;
  }
  for (const auto [index, kernel] : enumerate(kernels)) {
    auto* record = cast<ConstantStruct>(kernel.record->getInitializer());
    auto members = map_to_vector(record->operand_values(), [](Value* member) { return cast<Constant>(member); });
    members[1] = image;
    members[2] = writer.u32(index);
    kernel.record->setInitializer(ConstantStruct::get(record->getType(), members));
  }
  appendToGlobalCtors(host, writer.caller_of("sickle_register_image", image), registration_priority);
  appendToGlobalDtors(host, writer.caller_of("sickle_unregister_image", image), registration_priority);
}

}  // namespace sickle
