// An OpenCL driver that only describes two devices, neither of which can run SYCL kernels.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

struct _cl_platform_id {
  const cl_icd_dispatch* dispatch;
};

struct _cl_device_id {
  const cl_icd_dispatch* dispatch;
  const char *name, *version, *languages, *extensions;
  cl_device_svm_capabilities svm;
};

static cl_icd_dispatch dispatch;
static struct _cl_platform_id the_platform = {&dispatch};
static struct _cl_device_id the_devices[] = {
    {&dispatch, "  Old GPU", "OpenCL 1.2", "", "cl_khr_icd", 0},
    {&dispatch, "Small GPU ", "OpenCL 3.0", "SPIR-V_1.0", "cl_khr_subgroup_shuffle", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
};

static cl_int answer(const void* value, size_t size, size_t room, void* out, size_t* size_out) {
  if (out && room < size) return CL_INVALID_VALUE;
  if (out) memcpy(out, value, size);
  if (size_out) *size_out = size;
  return CL_SUCCESS;
}
#define TEXT(text) answer(text, strlen(text) + 1, room, out, size_out)
#define VALUE(type, value) answer(&(type){value}, sizeof(type), room, out, size_out)

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* out, size_t* size_out) {
  (void)platform;
  return TEXT(name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Lacking");
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* out, size_t* size_out) {
  switch (name) {
    case CL_DEVICE_NAME: return TEXT(device->name);
    case CL_DEVICE_VERSION: return TEXT(device->version);
    case CL_DEVICE_IL_VERSION: return TEXT(device->languages);
    case CL_DEVICE_EXTENSIONS: return TEXT(device->extensions);
    case CL_DEVICE_TYPE: return VALUE(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_SVM_CAPABILITIES: return VALUE(cl_device_svm_capabilities, device->svm);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return VALUE(size_t, 32);
    case CL_DEVICE_ADDRESS_BITS: return VALUE(cl_uint, 64);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: return VALUE(cl_bool, CL_TRUE);
    default: return CL_INVALID_VALUE;
  }
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                         cl_uint* count) {
  (void)platform;
  if (!(type & CL_DEVICE_TYPE_GPU)) return CL_DEVICE_NOT_FOUND;
  for (cl_uint index = 0; index < room && index < 2; ++index) ids[index] = &the_devices[index];
  if (count) *count = 2;
  return CL_SUCCESS;
}

static cl_int platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  if (room != 0) *ids = &the_platform;
  if (count) *count = 1;
  return CL_SUCCESS;
}

static void* function_address(cl_platform_id platform, const char* name) {
  (void)platform;
  if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return (void*)platform_ids;
  return strcmp(name, "clGetPlatformInfo") == 0 ? (void*)platform_info : NULL;
}

static cl_icd_dispatch dispatch = {.clGetPlatformInfo = platform_info,
                                   .clGetDeviceIDs = device_ids,
                                   .clGetDeviceInfo = device_info,
                                   .clGetExtensionFunctionAddressForPlatform = function_address};

void* clGetExtensionFunctionAddress(const char* name) { return function_address(NULL, name); }
