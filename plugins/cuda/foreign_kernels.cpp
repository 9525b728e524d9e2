// The program's own CUfunction objects.
#include "common/foreign_groups.hpp"
#include "common/streams/handles.hpp"

namespace sickle::plugin::vendor {
namespace {

/// Nothing if the driver is too old to say.
std::optional<std::vector<size_t>> parameter_sizes(CUfunction kernel) {
  if (!api().parameter_info) return std::nullopt;
  std::vector<size_t> sizes;
  for (size_t offset = 0, size = 0; api().parameter_info(kernel, sizes.size(), &offset, &size) == CUDA_SUCCESS;)
    sizes.push_back(size);
  return sizes;
}

uint64_t attribute_of(CUfunction kernel, CUfunction_attribute which) {
  int value = 0;
  check(api().function_attribute(&value, which, kernel), "inspect a kernel");
  return value;
}

void native_kernel(sickle_kernel kernel, uintptr_t* native, uintptr_t* program) {
  *native = uintptr_t(kernel->function);
  *program = 0;
}

void describe_kernel(sickle_context /*context*/, sickle_device device, uintptr_t native,
                     sickle_foreign_kernel_info* result) {
  const device_scope scope(device);
  const auto kernel = CUfunction(native);
  sickle_foreign_kernel_info info{};
  info.max_group_size = attribute_of(kernel, function_max_group_size);
  info.private_memory_size = attribute_of(kernel, function_private_memory_size);
  if (!api().function_name || api().function_name(&info.name, kernel) != CUDA_SUCCESS) info.name = "a CUDA kernel";
  info.attributes = "";
  const auto sizes = parameter_sizes(kernel);
  info.argument_count = sizes ? sizes->size() : UINT32_MAX;
  deliver(info, result);
}

void launch_foreign(sickle_lane lane, const sickle_foreign_launch* launch, sickle_mark mark) {
  queue(lane, mark, [&](CUstream stream) {
    const auto kernel = CUfunction(launch->kernel);
    const foreign_groups groups(*launch, attribute_of(kernel, function_max_group_size));
    // The driver reads as many bytes of as many arguments as the kernel has.
    const auto sizes = parameter_sizes(kernel);
    const size_t count = sizes ? sizes->size() : launch->argument_count;
    std::vector<void*> parameters(count);
    std::vector<uint64_t> local_offsets(count);
    uint64_t local_size = 0;
    for (size_t index = 0; index < count; ++index) {
      if (index >= launch->argument_count || launch->argument_kinds[index] == SICKLE_ARGUMENT_UNSET)
        fail(SICKLE_INVALID_ARGUMENT, "the kernel's argument ", index, " is not set");
      const uint64_t size = launch->argument_sizes[index];
      const bool is_local = launch->argument_kinds[index] == SICKLE_ARGUMENT_LOCAL;
      if (sizes && (is_local ? (*sizes)[index] > sizeof(uint64_t) : (*sizes)[index] != size))
        fail(SICKLE_INVALID_ARGUMENT, "the kernel's argument ", index, " has ", (*sizes)[index], " bytes, not ", size);
      local_offsets[index] = local_size;
      if (is_local) local_size += (size + 15) / 16 * 16;
      parameters[index] = is_local ? &local_offsets[index] : const_cast<void*>(launch->argument_values[index]);
    }
    if (local_size > lane->device->description.info.local_memory_size)
      fail(SICKLE_INVALID_ARGUMENT, local_size, " bytes of local memory are more than the device has");
    const auto [x, y, z] = groups.count;
    const auto [width, height, depth] = groups.size;
    const CUlaunchConfig config{x, y, z, width, height, depth, unsigned(local_size), stream, nullptr, 0};
    check(api().cuLaunchKernelEx(&config, kernel, parameters.data(), nullptr), "launch a kernel");
  });
}

}  // namespace

const sickle_foreign_code_extension foreign_code_table{sizeof(sickle_foreign_code_extension),
                                                       guarded<native_kernel>,
                                                       guarded<describe_kernel>,
                                                       guarded<launch_foreign>,
                                                       nullptr,
                                                       nullptr,
                                                       nullptr,
                                                       nullptr};

}  // namespace sickle::plugin::vendor
