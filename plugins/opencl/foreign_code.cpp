// The program's own cl_program and cl_kernel objects.
#include "handles.hpp"

namespace sickle::plugin {
namespace {

cl_program program_of(cl_kernel kernel) {
  return query_value<cl_program>(api().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
}

/// A library has to be linked, as an object does.
sickle_program_stage stage_of(cl_program program, cl_device_id device) {
  switch (query_value<cl_program_binary_type>(api().clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE)) {
    case CL_PROGRAM_BINARY_TYPE_NONE: return SICKLE_STAGE_SOURCE;
    case CL_PROGRAM_BINARY_TYPE_EXECUTABLE: return SICKLE_STAGE_EXECUTABLE;
    default: return SICKLE_STAGE_OBJECT;
  }
}

bool is_built(cl_program program, cl_device_id device) {
  return stage_of(program, device) == SICKLE_STAGE_EXECUTABLE &&
         query_value<cl_build_status>(api().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) ==
             CL_BUILD_SUCCESS;
}

void native_kernel(sickle_kernel kernel, uintptr_t* native, uintptr_t* program) {
  *native = uintptr_t(kernel->native.get());
  *program = uintptr_t(program_of(kernel->native.get()));
}

void describe(sickle_context context, sickle_device device, uintptr_t native, sickle_foreign_kernel_info* result) {
  const auto kernel = cl_kernel(native);
  if (query_value<cl_context>(api().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) != context->native())
    fail(SICKLE_INVALID_ARGUMENT, "the kernel belongs to another context");
  if (!is_built(program_of(kernel), device->id))
    fail(SICKLE_UNSUPPORTED, "the kernel is not built for ", device->info.name);

  thread_local std::string name, attributes;
  name = query_text(api().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  attributes = query_text(api().clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES);
  const auto on_device = api().clGetKernelWorkGroupInfo;
  const auto required =
      query_value<std::array<size_t, 3>>(on_device, kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  deliver({.size = 0,
           .name = name.c_str(),
           .attributes = attributes.c_str(),
           .program = uintptr_t(program_of(kernel)),
           .argument_count = query_value<cl_uint>(api().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS),
           .required_local_size = {uint32_t(required[0]), uint32_t(required[1]), uint32_t(required[2])},
           .max_group_size = query_value<size_t>(on_device, kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE),
           .private_memory_size = query_value<cl_ulong>(on_device, kernel, device->id, CL_KERNEL_PRIVATE_MEM_SIZE)},
          result);
}

void retain(sickle_code_kind kind, uintptr_t native) {
  check(kind == SICKLE_FOREIGN_KERNEL ? api().clRetainKernel(cl_kernel(native))
                                      : api().clRetainProgram(cl_program(native)),
        "share an OpenCL object");
}

void release(sickle_code_kind kind, uintptr_t native) {
  check(kind == SICKLE_FOREIGN_KERNEL ? api().clReleaseKernel(cl_kernel(native))
                                      : api().clReleaseProgram(cl_program(native)),
        "release an OpenCL object");
}

void check_build(cl_int outcome, const char* verb, cl_program program, const std::vector<cl_device_id>& ids) {
  if (outcome == CL_SUCCESS) return;
  std::string log;
  for (const cl_device_id id : ids)
    if (program && log.empty()) log = query_text(api().clGetProgramBuildInfo, program, id, CL_PROGRAM_BUILD_LOG);
  fail_to({SICKLE_INVALID_CODE, failure_of(outcome).what(), outcome}, verb, " a program, whose log says \"", log, '"');
}

void advance(sickle_context context, const sickle_device* devices, uint32_t device_count, const uintptr_t* natives,
             uint32_t count, sickle_program_stage stage, uintptr_t* result) {
  std::vector<cl_device_id> ids(device_count);
  std::ranges::transform(std::span(devices, device_count), ids.begin(), &sickle_device_t::id);
  std::vector<cl_program> programs(count);
  std::ranges::transform(std::span(natives, count), programs.begin(), [](uintptr_t each) { return cl_program(each); });

  const bool is_alone = count == 1;
  bool needs_linking = !is_alone;
  for (const cl_program program : programs) {
    if (query_value<cl_context>(api().clGetProgramInfo, program, CL_PROGRAM_CONTEXT) != context->native())
      fail(SICKLE_INVALID_ARGUMENT, "the program belongs to another context");
    sickle_program_stage reached = SICKLE_STAGE_SOURCE;
    for (const cl_device_id id : ids) reached = std::max(reached, stage_of(program, id));
    if (reached > stage || (!is_alone && reached == SICKLE_STAGE_EXECUTABLE))
      fail(SICKLE_INVALID_ARGUMENT, "the program is already ", reached == SICKLE_STAGE_OBJECT ? "compiled" : "linked");

    if (stage == SICKLE_STAGE_EXECUTABLE && reached == SICKLE_STAGE_OBJECT) {
      needs_linking = true;
    } else if (stage == SICKLE_STAGE_EXECUTABLE && is_alone) {
      // One that was made from a binary still has to be built. One that has kernels cannot be built again.
      if (std::ranges::none_of(ids, [&](cl_device_id id) { return is_built(program, id); }))
        check_build(api().clBuildProgram(program, ids.size(), ids.data(), "", nullptr, nullptr), "build", program, ids);
    } else if (stage != SICKLE_STAGE_SOURCE && reached == SICKLE_STAGE_SOURCE) {
      check_build(api().clCompileProgram(program, ids.size(), ids.data(), "", 0, nullptr, nullptr, nullptr, nullptr),
                  "compile", program, ids);
    }
  }
  if (!needs_linking) return retain(SICKLE_FOREIGN_PROGRAM, *result = natives[0]);

  cl_int outcome = CL_SUCCESS;
  owned_program linked(api().clLinkProgram(context->native(), ids.size(), ids.data(), "", count, programs.data(),
                                           nullptr, nullptr, &outcome));
  check_build(outcome, "link", linked.get(), ids);
  *result = uintptr_t(linked.release());
}

void kernels(uintptr_t program, uintptr_t* natives, uint32_t* count) {
  check(api().clCreateKernelsInProgram(cl_program(program), natives ? *count : 0, reinterpret_cast<cl_kernel*>(natives),
                                       count),
        "make a program's kernels");
}

}  // namespace

void set_arguments(const sickle_foreign_launch& launch, sickle_device device) {
  const auto kernel = cl_kernel(launch.kernel);
  allow_indirect_access(kernel, device);
  const auto set_pointer =
      device->memory == memory_model::usm ? device->usm.clSetKernelArgMemPointerINTEL : api().clSetKernelArgSVMPointer;
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    const sickle_argument_kind kind = launch.argument_kinds[index];
    const void* const value = kind == SICKLE_ARGUMENT_LOCAL ? nullptr : launch.argument_values[index];
    if (kind == SICKLE_ARGUMENT_UNSET) continue;
    check(kind == SICKLE_ARGUMENT_POINTER ? set_pointer(kernel, index, *static_cast<void* const*>(value))
                                          : api().clSetKernelArg(kernel, index, launch.argument_sizes[index], value),
          "set the kernel's argument ", index);
  }
}

const sickle_foreign_code_extension foreign_code_table{
    .size = sizeof(sickle_foreign_code_extension),
    .native_kernel = guarded<native_kernel>,
    .describe = guarded<describe>,
    .launch = guarded<launch_foreign>,
    .retain = guarded<retain>,
    .release = guarded<release>,
    .advance = guarded<advance>,
    .kernels = guarded<kernels>,
};

}  // namespace sickle::plugin
