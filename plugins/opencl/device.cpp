// Finds the devices of every platform, decides how each can run our kernels, and makes contexts.
#include <strings.h>

#include <cstdlib>

#include "handles.hpp"

using namespace sickle::plugin;

namespace {

/// The model that SYCL_OPENCL_MEMORY names, if it is set.
std::optional<memory_model> forced_memory_model() {
  const char* const wanted = std::getenv("SYCL_OPENCL_MEMORY");
  if (!wanted || !*wanted) return std::nullopt;
  if (strcasecmp(wanted, "system") == 0) return memory_model::system;
  if (strcasecmp(wanted, "usm") == 0) return memory_model::usm;
  if (strcasecmp(wanted, "svm") == 0) return memory_model::svm;
  fail(SICKLE_INVALID_ARGUMENT, "SYCL_OPENCL_MEMORY=\"", wanted, "\": the choices are system, usm and svm");
}

/// `get` is shaped like clGetPlatformIDs. It fails where there are none, and so does a broken driver.
template <typename Id, typename Get>
std::vector<Id> list_ids(Get get) {
  cl_uint count = 0;
  if (get(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (get(count, ids.data(), nullptr) != CL_SUCCESS) ids.clear();
  return ids;
}

std::vector<sickle_device> find_devices() {
  const auto platforms = list_ids<cl_platform_id>(api().clGetPlatformIDs);
  if (platforms.empty()) fail(SICKLE_UNAVAILABLE, "the ICD loader finds no OpenCL driver; see /etc/OpenCL/vendors");
  std::vector<sickle_device> found;
  std::map<std::pair<cl_platform_id, memory_model>, uint32_t> groups;
  for (const cl_platform_id platform : platforms) {
    const auto get = [&](auto... rest) { return api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...); };
    for (const cl_device_id id : list_ids<cl_device_id>(get)) {
      sickle_device_t& device = *found.emplace_back(new sickle_device_t(platform, id));
      // Devices that get their memory in different ways cannot share it.
      device.info.platform_index = groups.try_emplace({platform, device.memory}, groups.size()).first->second;
    }
  }
  return found;
}

}  // namespace

template <typename T>
T sickle_device_t::value(cl_device_info name) const {
  return query_value<T>(api().clGetDeviceInfo, id, name);
}

std::string sickle_device_t::text(cl_device_info name) const { return query_text(api().clGetDeviceInfo, id, name); }

bool sickle_device_t::has_extension(const std::string& name) const {
  return extensions.find(" " + name + " ") != std::string::npos;
}

void sickle_device_t::lack(const std::string& what) {
  lacks_ += (lacks_.empty() ? "it lacks " : "; ") + what;
  info.unusable_reason = lacks_.c_str();
}

sickle_device_t::sickle_device_t(cl_platform_id platform, cl_device_id id)
    : platform(platform),
      id(id),
      usm{{platform}},
      extensions(" " + text(CL_DEVICE_EXTENSIONS) + " "),
      platform_extensions(" " + query_text(api().clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS) + " ") {
  describe_identity();
  describe_limits();
  describe_memory();
  if (has_extension("cl_nv_device_attribute_query") && platform_vendor_.starts_with("NVIDIA")) {
    describe_ptx();
  } else {
    describe_spirv();
  }
  if (!value<cl_bool>(CL_DEVICE_AVAILABLE)) lack("a driver that can reach it");
  if (!value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)) lack("a compiler");
  if (value<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64) lack("64-bit addresses");
  if (!value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE)) lack("the host's byte order");

  target.architecture = architecture_.c_str();
  target.options = options_.c_str();
  info.targets = &target_list_;
  info.target_count = 1;
  info.sub_group_sizes = sub_group_sizes_.data();
  info.sub_group_size_count = sub_group_sizes_.size();
}

void sickle_device_t::describe_identity() {
  const auto platform_text = [&](cl_platform_info name) { return query_text(api().clGetPlatformInfo, platform, name); };
  info.platform_name = (platform_name_ = platform_text(CL_PLATFORM_NAME)).c_str();
  info.platform_vendor = (platform_vendor_ = platform_text(CL_PLATFORM_VENDOR)).c_str();
  info.platform_version = (platform_version_ = platform_text(CL_PLATFORM_VERSION)).c_str();
  info.name = (name_ = text(CL_DEVICE_NAME)).c_str();
  info.vendor = (vendor_ = text(CL_DEVICE_VENDOR)).c_str();
  info.version = (version_ = text(CL_DEVICE_VERSION)).c_str();
  info.driver_version = (driver_version_ = text(CL_DRIVER_VERSION)).c_str();
  info.vendor_id = value<cl_uint>(CL_DEVICE_VENDOR_ID);
  const auto type = value<cl_device_type>(CL_DEVICE_TYPE);
  info.type = type & CL_DEVICE_TYPE_GPU   ? SICKLE_DEVICE_GPU
              : type & CL_DEVICE_TYPE_CPU ? SICKLE_DEVICE_CPU
                                          : SICKLE_DEVICE_ACCELERATOR;

  info.abilities = SICKLE_HAS_TIMED_MARKS;
  if (has_extension("cl_khr_fp16")) info.abilities |= SICKLE_HAS_FP16;
  if (has_extension("cl_khr_fp64")) info.abilities |= SICKLE_HAS_FP64;
  if (has_extension("cl_khr_int64_base_atomics") && has_extension("cl_khr_int64_extended_atomics"))
    info.abilities |= SICKLE_HAS_ATOMIC64;
  if (value<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT)) info.abilities |= SICKLE_HAS_ERROR_CORRECTION;
  if (value<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL)
    info.abilities |= SICKLE_HAS_DEDICATED_LOCAL_MEMORY;
}

void sickle_device_t::describe_limits() {
  info.compute_units = value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  info.clock_mhz = value<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.cache_line_size = value<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  info.cache_size = value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.global_memory_size = value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_size = value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_size = value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.max_closure_size = local_arguments::room_for_closure(value<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE));
  info.max_group_size = value<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto local_sizes = query_list<size_t>(api().clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (size_t axis = 0; axis < 3; ++axis) {
    info.max_local_size[axis] = axis < local_sizes.size() ? local_sizes[axis] : 0;
    info.max_group_count[axis] = INT32_MAX;  // OpenCL states no limit, but drivers count groups in 32 bits.
  }
  info.concurrent_lanes = 4;
  // Queues have no stated depth either. NVIDIA's block as CUDA's streams do; a CPU's only take kilobytes per command.
  info.lane_depth = info.type == SICKLE_DEVICE_CPU ? 1 << 17 : 512;
  info.pageable_upload_limit = 4096;
}

void sickle_device_t::describe_memory() {
  using usm_abilities = cl_device_unified_shared_memory_capabilities_intel;
  svm = value<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES);
  runs_host_functions = value<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL;
  // PoCL 7.1 claims system SVM, but crashes when it fills memory that it did not allocate.
  const bool has_system = info.type == SICKLE_DEVICE_CPU && (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) && !is_pocl();
  const bool has_usm = has_extension("cl_intel_unified_shared_memory") && usm.is_complete() &&
                       value<usm_abilities>(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) != 0;
  const std::optional<memory_model> forced = forced_memory_model();
  memory = forced.value_or(has_system ? memory_model::system : has_usm ? memory_model::usm : memory_model::svm);

  if (!(memory == memory_model::system ? has_system : memory == memory_model::usm ? has_usm : svm != 0)) {
    lack(forced ? "the kind of memory that SYCL_OPENCL_MEMORY asks for"
                : "pointers into its memory (SVM or cl_intel_unified_shared_memory)");
  } else if (memory == memory_model::usm) {
    const auto note = [&](cl_device_info kind, uint64_t access, uint64_t atomics) {
      const auto abilities = value<usm_abilities>(kind);
      if (abilities & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) info.abilities |= access;
      if (abilities & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL) info.abilities |= atomics;
    };
    note(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, SICKLE_HAS_HOST_MEMORY, SICKLE_HAS_HOST_ATOMICS);
    note(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, SICKLE_HAS_SHARED_MEMORY, SICKLE_HAS_SHARED_ATOMICS);
  } else if (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) {
    // The host can touch a coarse-grained buffer only while it is mapped, so that serves as device memory alone.
    info.abilities |= SICKLE_HAS_HOST_MEMORY | SICKLE_HAS_SHARED_MEMORY;
    if (svm & CL_DEVICE_SVM_ATOMICS) info.abilities |= SICKLE_HAS_HOST_ATOMICS | SICKLE_HAS_SHARED_ATOMICS;
    if (memory == memory_model::system) info.abilities |= SICKLE_HAS_SYSTEM_MEMORY;
  }
}

/// NVIDIA's driver takes no SPIR-V, but its program binaries are PTX. That runs on the grid, with the grid's limits.
void sickle_device_t::describe_ptx() {
  const auto major = value<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  if (major < 5) lack("compute capability 5.0");
  target.format = SICKLE_CODE_PTX;
  architecture_ = "sm_" + std::to_string(major * 10 + value<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  options_ = "opencl";
  sub_group_sizes_ = {value<cl_uint>(CL_DEVICE_WARP_SIZE_NV)};
  info.abilities |= SICKLE_HAS_FP16 | SICKLE_HAS_FP64 | SICKLE_HAS_ATOMIC64;
  // Its SVM is coarse-grained. But it maps a buffer into pinned memory, which the GPU sees at the same address.
  reaches_mapped_buffers = (info.abilities & SICKLE_HAS_HOST_MEMORY) == 0;
  info.abilities |= SICKLE_HAS_HOST_MEMORY | SICKLE_HAS_SHARED_MEMORY;
  info.max_group_count[1] = info.max_group_count[2] = UINT16_MAX;
  info.max_closure_size = std::min(info.max_closure_size, local_arguments::room_for_closure(4096));
}

void sickle_device_t::describe_spirv() {
  const std::string languages = text(CL_DEVICE_IL_VERSION);
  std::optional<uint32_t> minor_version;
  for (uint32_t minor = 0; minor < 10; ++minor)
    if (languages.find("SPIR-V_1." + std::to_string(minor)) != std::string::npos) minor_version = minor;
  if (!minor_version || !api().clCreateProgramWithIL || version_ < "OpenCL 2.1") lack("SPIR-V (OpenCL 2.1 or later)");

  // OpenCL 2 has all of these, and OpenCL 3 makes them optional.
  if (version_ >= "OpenCL 3") {
    constexpr cl_device_atomic_capabilities needed = CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    const auto atomics = value<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
    if ((atomics & needed) != needed) lack("sequentially consistent atomics of device scope");
    if (!(atomics & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)) info.abilities |= SICKLE_HAS_NO_SYSTEM_SCOPE;
    if (!value<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)) lack("the generic address space");
  }

  const bool has_intel_sub_groups = has_extension("cl_intel_subgroups");
  const bool can_force_size = has_extension("cl_intel_required_subgroup_size");
  const auto sizes = can_force_size ? query_list<size_t>(api().clGetDeviceInfo, id, CL_DEVICE_SUB_GROUP_SIZES_INTEL)
                                    : std::vector{value<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)};
  sub_group_sizes_ = usable_sub_group_sizes({sizes.begin(), sizes.end()});
  // PoCL's sub-groups give wrong results when one is partial, or when only some of a work-group's call a function.
  const bool has_sub_groups =
      !sub_group_sizes_.empty() && !is_pocl() && (has_intel_sub_groups || has_extension("cl_khr_subgroup_shuffle"));
  if (!has_sub_groups) sub_group_sizes_ = {1};

  // From cl_ext_float_atomics, which headers before 2023 lack.
  constexpr cl_device_info float_atomics = 0x4231, double_atomics = 0x4232;
  constexpr cl_bitfield global_and_local_add = 1 << 1 | 1 << 17;
  const auto can_add = [&](cl_device_info type) { return (~value<cl_bitfield>(type) & global_and_local_add) == 0; };
  const bool has_float_atomics = has_extension("cl_ext_float_atomics") && can_add(float_atomics) &&
                                 (!(info.abilities & SICKLE_HAS_FP64) || can_add(double_atomics));
  options_ =
      spirv_dialect{minor_version.value_or(0), has_intel_sub_groups,
                    can_force_size || !has_sub_groups ? sub_group_sizes_[0] : 0, has_float_atomics, info.abilities}
          .options();
  // PoCL keeps a cache of its own, and would compile every kernel of the module to give a binary.
  gives_faster_binaries = !is_pocl();
}

cl_context sickle_context_t::native() {
  const std::lock_guard lock(start_mutex_);
  if (!native_) {
    std::vector<cl_device_id> ids(devices.size());
    std::ranges::transform(devices, ids.begin(), &sickle_device_t::id);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, cl_context_properties(devices[0]->platform), 0};
    cl_int code = CL_SUCCESS;
    native_.reset(api().clCreateContext(properties, ids.size(), ids.data(), nullptr, nullptr, &code));
    check(code, "start ", devices[0]->info.name);
  }
  if (devices[0]->memory == memory_model::svm && !placeholder_block)
    placeholder_block = api().clSVMAlloc(native_.get(), CL_MEM_READ_WRITE, 1, 0);
  return native_.get();
}

sickle_context_t::~sickle_context_t() {
  clocks.clear();
  transfer_modules.clear();
  if (placeholder_block) api().clSVMFree(native_.get(), placeholder_block);
}

namespace sickle::plugin {

std::span<const sickle_device> devices() {
  // Never destroyed: static destructors may still use the devices.
  static const auto& list = *new std::vector(find_devices());
  return list;
}

sickle_device_info device_info(sickle_device device) { return device->info; }

sickle_context context_create(std::span<const sickle_device> devices) {
  if (devices.empty()) fail(SICKLE_INVALID_ARGUMENT, "a context needs a device");
  return new sickle_context_t(devices);
}

void context_destroy(sickle_context context) { delete context; }

}  // namespace sickle::plugin
