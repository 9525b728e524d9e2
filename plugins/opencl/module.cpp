// Modules are programs built for one device. A kernel is one cl_kernel, which launches take turns with.
#include "handles.hpp"

namespace sickle::plugin {
namespace {

owned_program make_program(cl_context context, sickle_device device, sickle_code_format format,
                           std::span<const std::byte> code) {
  cl_int outcome = CL_SUCCESS;
  owned_program program;
  if (format == SICKLE_CODE_SPIRV) {
    check_spirv_header(code);
    program.reset(api().clCreateProgramWithIL(context, code.data(), code.size(), &outcome));
  } else {
    // NVIDIA's driver reads PTX up to a terminator.
    const std::string terminated(reinterpret_cast<const char*>(code.data()), code.size());
    const auto* bytes = reinterpret_cast<const unsigned char*>(terminated.c_str());
    const size_t size = code.size();
    program.reset(api().clCreateProgramWithBinary(context, 1, &device->id, &size, &bytes, nullptr, &outcome));
  }
  check(outcome == CL_INVALID_VALUE ? CL_INVALID_BINARY : outcome, "read kernels for ", device->info.name);
  return program;
}

}  // namespace

std::unique_ptr<sickle_module_t> build_module(sickle_device device, owned_program program) {
  if (const cl_int outcome = api().clBuildProgram(program.get(), 1, &device->id, "", nullptr, nullptr)) {
    check(outcome, "compile kernels for ", device->info.name, ", whose log says \"",
          query_text(api().clGetProgramBuildInfo, program.get(), device->id, CL_PROGRAM_BUILD_LOG), '"');
  }
  auto module = std::make_unique<sickle_module_t>();
  module->device = device;
  module->program = std::move(program);
  return module;
}

sickle_module module_load(sickle_context context, sickle_device device, sickle_code_format format,
                          std::span<const std::byte> code) {
  if (format != SICKLE_CODE_NATIVE && format != device->target.format)
    fail(SICKLE_UNSUPPORTED, device->info.name, " does not take code of format ", format);
  auto module = build_module(device, make_program(context->native(), device, format, code));
  module->was_compiled = format != SICKLE_CODE_NATIVE;
  return module.release();
}

std::span<const std::byte> module_binary(sickle_module module) {
  if (!module->was_compiled || !module->device->gives_faster_binaries)
    fail(SICKLE_UNSUPPORTED, "a binary would load no faster");
  const std::lock_guard lock(module->mutex);
  if (!module->binary.empty()) return module->binary;

  // The program has a place for every device of its context.
  const cl_program program = module->program.get();
  const auto ids = query_list<cl_device_id>(api().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<size_t>(api().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const size_t ours = std::ranges::find(ids, module->device->id) - ids.begin();
  if (ours >= sizes.size() || sizes[ours] == 0) fail(SICKLE_UNSUPPORTED, "the driver gives no binary");
  std::vector<std::byte> binary(sizes[ours]);
  std::vector<std::byte*> places(sizes.size());
  places[ours] = binary.data();
  check(api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, std::span(places).size_bytes(), places.data(), nullptr),
        "read a program's binary");
  return module->binary = std::move(binary);
}

sickle_kernel module_kernel(sickle_module module, const char* symbol, sickle_kernel_info& info) {
  const std::lock_guard lock(module->mutex);
  if (const auto known = module->kernels.find(symbol); known != module->kernels.end()) {
    info = known->second.info;
    return &known->second;
  }
  cl_int code = CL_SUCCESS;
  owned_kernel kernel(api().clCreateKernel(module->program.get(), symbol, &code));
  check(code, "get the kernel ", symbol);
  allow_indirect_access(kernel.get(), module->device);

  const local_arguments locals(query_value<cl_uint>(api().clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS));
  const auto size_of = [&](cl_kernel_work_group_info name) {
    return query_value<uint64_t>(api().clGetKernelWorkGroupInfo, kernel.get(), module->device->id, name);
  };
  info.max_group_size = size_of(CL_KERNEL_WORK_GROUP_SIZE);
  info.static_local_memory_size = size_of(CL_KERNEL_LOCAL_MEM_SIZE) + locals.overhead();
  info.private_memory_size = size_of(CL_KERNEL_PRIVATE_MEM_SIZE);
  return &module->kernels.try_emplace(symbol, std::move(kernel), info, locals).first->second;
}

void module_destroy(sickle_module module) { delete module; }

}  // namespace sickle::plugin
