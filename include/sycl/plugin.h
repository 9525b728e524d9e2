/* The C interface between libsycl and a backend plugin.
 *
 * A plugin is a shared library named libsycl-plugin-NAME.so that exports sickle_plugin_entry.
 *
 * Rules for every function:
 * - It returns a status; after a failure, last_error() on the same thread describes it. No exception crosses.
 * - Arguments are borrowed for the call. Each handle has one owner, who destroys it once, after its last use.
 * - Any thread may call, and at the same time, except where a function says otherwise.
 * - Every struct starts with its size, set by whoever allocates it, and only ever grows at its end. Neither side
 *   touches a member past that size.
 * - Axis 0 varies fastest: it is CUDA's x, and SYCL's last dimension.
 */
#ifndef SYCL_PLUGIN_H
#define SYCL_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SICKLE_PLUGIN_VERSION 1

typedef struct sickle_device_t* sickle_device;   /* Owned by the plugin, for the life of the process. */
typedef struct sickle_context_t* sickle_context; /* Devices of one platform that share addresses and marks. */
typedef struct sickle_module_t* sickle_module;   /* Code loaded for one device. */
typedef struct sickle_kernel_t* sickle_kernel;   /* Owned by its module. */
typedef struct sickle_lane_t* sickle_lane;       /* Runs its commands one after another. */
typedef struct sickle_mark_t* sickle_mark;       /* A reusable position in a lane. */

typedef int32_t sickle_status;
enum {
  SICKLE_OK = 0,
  SICKLE_NOT_READY = 1, /* From mark_query only; not a failure. */
  SICKLE_OUT_OF_MEMORY = 2,
  SICKLE_INVALID_ARGUMENT = 3,
  SICKLE_UNSUPPORTED = 4,
  SICKLE_INVALID_CODE = 5,
  SICKLE_UNAVAILABLE = 6, /* The vendor's library or hardware is absent. */
  SICKLE_DEVICE_LOST = 7, /* The context can do no more work. */
  SICKLE_FAILED = 8
};

/* ---- Devices ---- */

enum { SICKLE_DEVICE_CPU = 0, SICKLE_DEVICE_GPU = 1, SICKLE_DEVICE_ACCELERATOR = 2 };

enum {
  SICKLE_HAS_FP16 = 1 << 0,
  SICKLE_HAS_FP64 = 1 << 1,
  SICKLE_HAS_ATOMIC64 = 1 << 2,
  SICKLE_HAS_TIMED_MARKS = 1 << 3,
  SICKLE_HAS_HOST_MEMORY = 1 << 4,
  SICKLE_HAS_SHARED_MEMORY = 1 << 5,
  SICKLE_HAS_HOST_ATOMICS = 1 << 6,   /* Host and device may update SICKLE_MEMORY_HOST atomically, at once. */
  SICKLE_HAS_SHARED_ATOMICS = 1 << 7, /* The same for SICKLE_MEMORY_SHARED. */
  SICKLE_HAS_SYSTEM_MEMORY = 1 << 8,  /* Device memory is the host's own: buffers stay in place, no copy blocks. */
  SICKLE_HAS_DEDICATED_LOCAL_MEMORY = 1 << 9,
  SICKLE_HAS_ERROR_CORRECTION = 1 << 10,
  SICKLE_HAS_NO_SYSTEM_SCOPE = 1 << 11 /* Atomics and fences reach no further than the device. */
};

typedef uint32_t sickle_code_format;
enum {
  SICKLE_CODE_PORTABLE_IR = 0,
  SICKLE_CODE_HOST_FUNCTION = 1, /* The code is one sickle_host_entry pointer; see <sycl/detail/host_abi.h>. */
  SICKLE_CODE_X86_64 = 2,        /* An ELF shared object whose kernels are sickle_host_entry functions. */
  SICKLE_CODE_PTX = 3,           /* Text, not terminated. */
  SICKLE_CODE_CUBIN = 4,
  SICKLE_CODE_AMDGPU = 5,
  SICKLE_CODE_SPIRV = 6,
  SICKLE_CODE_NATIVE = 7 /* What module_binary gave for the same device name and driver version. */
};

/* A kind of code that a device takes. */
typedef struct sickle_code_target {
  size_t size;
  sickle_code_format format;
  const char* architecture; /* "sm_90", "gfx90a", "x86-64-v4", or "". */
  const char* options;      /* For sycl-lower --options: a comma list of NAME or NAME=VALUE, or "". */
} sickle_code_target;

/* The caller zeroes it and sets its size. Strings and arrays stay valid for the life of the process. */
typedef struct sickle_device_info {
  size_t size;
  uint32_t type;
  uint32_t platform_index; /* Devices with the same index may share a context. */
  const char* platform_name;
  const char* platform_vendor;
  const char* platform_version;
  const char* name;
  const char* vendor;
  const char* version;
  const char* driver_version;
  const char* unusable_reason; /* Null, or what the device lacks for running SYCL kernels. */
  uint64_t abilities;          /* SICKLE_HAS_* */

  const sickle_code_target* const* targets; /* Best first. */
  uint32_t target_count;
  uint32_t sub_group_size_count;
  const uint32_t* sub_group_sizes; /* The default first. */

  uint32_t vendor_id;
  uint32_t compute_units;
  uint32_t clock_mhz;
  uint32_t cache_line_size;
  uint64_t cache_size;
  uint64_t global_memory_size;
  uint64_t max_allocation_size;
  uint64_t local_memory_size;
  uint64_t max_closure_size;
  uint64_t max_group_size;
  uint64_t max_local_size[3];
  uint64_t max_group_count[3];

  uint32_t concurrent_lanes;      /* How many lanes can usefully run side by side. */
  uint32_t lane_depth;            /* Unfinished commands that a lane takes without blocking; 0 for no limit. */
  uint64_t pageable_upload_limit; /* Copies from pageable memory to the device never block up to this size. */
  uint64_t max_global_size;       /* Work-items along one axis of a launch; 0 for no limit beyond those above. */
} sickle_device_info;

/* ---- Memory ---- */

typedef uint32_t sickle_memory_kind;
enum {
  SICKLE_MEMORY_DEVICE = 0,
  SICKLE_MEMORY_HOST = 1,    /* On the host, and reachable by the context's devices. */
  SICKLE_MEMORY_SHARED = 2,  /* Migrates between the host and the device. */
  SICKLE_MEMORY_PAGEABLE = 3 /* Not the context's memory; only a side of a copy. */
};

/* Copies extent[2] slices of extent[1] rows of extent[0] bytes. No extent is 0, and the sides do not overlap.
 * The memory on both sides, even pageable, is the command's until it is done. */
typedef struct sickle_copy {
  size_t size;
  void* destination;
  const void* source;
  sickle_memory_kind destination_kind;
  sickle_memory_kind source_kind;
  uint64_t extent[3];
  uint64_t destination_pitch[2]; /* Bytes from row to row, then from slice to slice: a multiple of the first. */
  uint64_t source_pitch[2];
} sickle_copy;

/* Writes `count` elements, at least one. The destination is aligned to the element size. */
typedef struct sickle_fill {
  size_t size;
  void* destination;
  uint64_t count;
  uint32_t element_size; /* 1, 2 or 4. */
  uint32_t value;        /* In its low element_size bytes. */
} sickle_fill;

/* ---- Kernels ---- */

typedef struct sickle_kernel_info {
  size_t size;
  uint64_t max_group_size;
  uint64_t static_local_memory_size; /* What the kernel uses beyond a launch's local_memory_size. */
  uint64_t private_memory_size;
} sickle_kernel_info;

/* The geometry is within the limits of the device and the kernel, and no count is 0. */
typedef struct sickle_launch {
  size_t size;
  sickle_kernel kernel;
  uint64_t group_count[3];
  uint32_t local_size[3];
  uint32_t sub_group_size; /* The one that the kernel requires, or else the device's default. */
  uint64_t local_memory_size;
  const void* closure; /* The kernel's one argument, to be copied. */
  uint32_t closure_size;
  uint32_t closure_alignment;
  const uint32_t* pointer_offsets; /* Where the closure is known to hold pointers. A hint: some dangle, more hide. */
  uint32_t pointer_count;
} sickle_launch;

/* ---- The table ---- */

enum { SICKLE_MARK_TIMED = 1 };

typedef struct sickle_plugin {
  size_t size;
  uint32_t version; /* SICKLE_PLUGIN_VERSION */
  const char* name; /* The NAME in the file's name: lower-case letters, digits and underscores. */

  /* Valid until this thread's next call. */
  const char* (*last_error)(void);
  /* An optional table, or null. */
  const void* (*extension)(const char* name);

  /* Called once, before any function below. Leaves the devices idle: no context, no thread. */
  sickle_status (*devices)(const sickle_device** devices, uint32_t* count);
  sickle_status (*device_info)(sickle_device device, sickle_device_info* info);

  /* A device of the context starts up on its first use, not here. */
  sickle_status (*context_create)(const sickle_device* devices, uint32_t count, sickle_context* context);
  sickle_status (*context_destroy)(sickle_context context);

  /* The size is not 0, and the alignment is a power of two up to 256. */
  sickle_status (*allocate)(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
                            uint64_t alignment, void** pointer);
  /* No unfinished command uses the memory. May block. */
  sickle_status (*deallocate)(sickle_context context, sickle_device device, sickle_memory_kind kind, void* pointer);

  sickle_status (*module_load)(sickle_context context, sickle_device device, sickle_code_format format,
                               const void* code, uint64_t size, sickle_module* module);
  /* The module as SICKLE_CODE_NATIVE, owned by the module; SICKLE_UNSUPPORTED where that would load no faster. */
  sickle_status (*module_binary)(sickle_module module, const void** code, uint64_t* size);
  sickle_status (*module_kernel)(sickle_module module, const char* symbol, sickle_kernel* kernel,
                                 sickle_kernel_info* info);
  sickle_status (*module_destroy)(sickle_module module);

  sickle_status (*lane_create)(sickle_context context, sickle_device device, sickle_lane* lane);
  /* The lane is idle, and no mark that was last recorded on it is used again before it is recorded anew. */
  sickle_status (*lane_destroy)(sickle_lane lane);
  /* Blocks until every command queued before the call is done. Other threads may queue more meanwhile. */
  sickle_status (*lane_finish)(sickle_lane lane);

  /* The next five queue a command. The caller makes one such call at a time per lane. They return without waiting,
   * within lane_depth and pageable_upload_limit, and the command runs with no further call. `mark` is null, or is
   * recorded as this command's. */
  sickle_status (*launch)(sickle_lane lane, const sickle_launch* launch, sickle_mark mark);
  sickle_status (*copy)(sickle_lane lane, const sickle_copy* copy, sickle_mark mark);
  sickle_status (*fill)(sickle_lane lane, const sickle_fill* fill, sickle_mark mark);
  /* Records the mark behind the lane's commands so far. */
  sickle_status (*record)(sickle_lane lane, sickle_mark mark);
  /* Later commands of the lane wait for the mark, which is recorded on a lane of the same context. The wait is for
   * that recording, even if the mark is then recorded again or destroyed. */
  sickle_status (*await)(sickle_lane lane, sickle_mark mark);

  /* For lanes of this device. A mark is recorded again or destroyed only when it is done and no call is using it. */
  sickle_status (*mark_create)(sickle_context context, sickle_device device, uint32_t flags, sickle_mark* mark);
  sickle_status (*mark_destroy)(sickle_mark mark);
  /* SICKLE_OK once the recorded mark is done, else SICKLE_NOT_READY. */
  sickle_status (*mark_query)(sickle_mark mark);
  sickle_status (*mark_wait)(sickle_mark mark);

  /* The table may end here. What follows is optional, and absent if it is null or lies past `size`. */

  /* When the command of a done SICKLE_MARK_TIMED mark started and ended, in nanoseconds of CLOCK_MONOTONIC.
   * Needed for SICKLE_HAS_TIMED_MARKS. */
  sickle_status (*mark_times)(sickle_mark mark, uint64_t* start, uint64_t* end);
} sickle_plugin;

/* The one exported symbol. `version` is the caller's SICKLE_PLUGIN_VERSION; the caller checks the table's own. */
typedef const sickle_plugin* (*sickle_plugin_entry_function)(uint32_t version);
__attribute__((visibility("default"))) const sickle_plugin* sickle_plugin_entry(uint32_t version);

/* ---- Extensions ---- */

#define SICKLE_EXTENSION_DEVICE_DETAILS "device_details"
/* The caller zeroes it and sets its size. What the plugin does not know stays 0. */
typedef struct sickle_device_details {
  size_t size;
  uint8_t uuid[16];
  char pci_address[16]; /* "0000:3b:00.0" */
  uint32_t device_id;   /* PCI's, where there is one. */
  uint32_t memory_clock_mhz;
  uint32_t memory_bus_width; /* In bits. */
  uint32_t tells_free_memory;
  uint32_t slices; /* The rest describe Intel's GPUs. */
  uint32_t subslices_per_slice;
  uint32_t eus_per_subslice;
  uint32_t threads_per_eu;
  uint32_t eu_simd_width;
} sickle_device_details;

typedef struct sickle_device_details_extension {
  size_t size;
  sickle_status (*describe)(sickle_device device, sickle_device_details* details);
  /* In bytes. Needed for tells_free_memory. */
  sickle_status (*free_memory)(sickle_device device, uint64_t* size);
  /* How many such work-groups run at once. May be null, for one on each compute unit. */
  sickle_status (*resident_groups)(sickle_device device, sickle_kernel kernel, uint32_t group_size,
                                   uint64_t local_memory_size, uint64_t* count);
} sickle_device_details_extension;

#define SICKLE_EXTENSION_PEERS "peers"
enum { SICKLE_PEER_ACCESS = 1 << 0, SICKLE_PEER_ATOMICS = 1 << 1 };
/* For two devices of one platform. */
typedef struct sickle_peer_extension {
  size_t size;
  /* What kernels of `device` can do with the device memory of `peer`, as SICKLE_PEER_*. */
  sickle_status (*abilities)(sickle_device device, sickle_device peer, uint32_t* abilities);
  /* Turns that on with 1, or off with 0. May be null if it is always on. */
  sickle_status (*set_access)(sickle_device device, sickle_device peer, uint32_t wanted);
} sickle_peer_extension;

#define SICKLE_EXTENSION_NATIVE_COMMANDS "native_commands"
typedef struct sickle_native_command_extension {
  size_t size;
  /* Queues a command, like fill, that is whatever `task` puts on the lane's native queue. It calls the task before it
   * returns, with the lane's device current. The task may ask "native_handles" about the lane. */
  sickle_status (*run)(sickle_lane lane, void (*task)(void* argument), void* argument);
} sickle_native_command_extension;

#define SICKLE_EXTENSION_PREFETCH "prefetch"
typedef struct sickle_prefetch_extension {
  size_t size;
  /* Queues a command, like fill, that moves SICKLE_MEMORY_SHARED to the lane's device. */
  sickle_status (*prefetch)(sickle_lane lane, const void* pointer, uint64_t size, sickle_mark mark);
} sickle_prefetch_extension;

#define SICKLE_EXTENSION_SUB_DEVICES "sub_devices"
typedef struct sickle_sub_device_extension {
  size_t size;
  /* A device like `parent`, one of those that devices() listed, whose lanes each keep to `compute_units` of its own.
   * It serves in every context that holds the parent, and is never passed to context_create or device_info. */
  sickle_status (*create)(sickle_device parent, uint32_t compute_units, sickle_device* device);
} sickle_sub_device_extension;

#define SICKLE_EXTENSION_NATIVE "native_handles"
/* The vendor's own handles, borrowed. */
typedef struct sickle_native_extension {
  size_t size;
  sickle_status (*device)(sickle_device device, uintptr_t* native);
  sickle_status (*context)(sickle_context context, sickle_device device, uintptr_t* native);
  sickle_status (*lane)(sickle_lane lane, uintptr_t* native);
} sickle_native_extension;

#define SICKLE_EXTENSION_NATIVE_EXCHANGE "native_exchange"
/* More of the vendor's handles, in both directions. Any function may be null. What is adopted stays the program's:
 * the plugin shares it where the vendor counts references, and else borrows it. */
typedef struct sickle_native_exchange_extension {
  size_t size;
  sickle_status (*platform)(sickle_device device, uintptr_t* native);
  /* The event of the mark's one recording. Without a recording, 0 or an event that is complete. The mark may then be
   * destroyed before it is done. */
  sickle_status (*mark)(sickle_mark mark, uintptr_t* native);
  /* Gives the context's devices too, in an array that it owns. */
  sickle_status (*adopt_context)(uintptr_t native, sickle_context* context, const sickle_device** devices,
                                 uint32_t* count);
  /* SICKLE_INVALID_ARGUMENT if the native queue is known to be another device's or context's. */
  sickle_status (*adopt_lane)(sickle_context context, sickle_device device, uintptr_t native, sickle_lane* lane);
  /* The mark is only waited for, and destroyed. */
  sickle_status (*adopt_mark)(sickle_context context, sickle_device device, uintptr_t native, sickle_mark* mark);
} sickle_native_exchange_extension;

#define SICKLE_EXTENSION_BATCHES "batches"
typedef struct sickle_batch_t* sickle_batch; /* Commands recorded once, which then queue faster than one by one. */

/* Exactly one member is not null. A copy is one row, from device memory to device memory. */
typedef struct sickle_batch_command {
  size_t size;
  const sickle_launch* launch;
  const sickle_copy* copy;
  const sickle_fill* fill;
} sickle_batch_command;

/* The caller makes one call at a time per batch. */
typedef struct sickle_batch_extension {
  size_t size;
  /* For lanes of this device. Each command has been queued before, on its own. May block. */
  sickle_status (*create)(sickle_context context, sickle_device device, const sickle_batch_command* const* commands,
                          uint32_t count, sickle_batch* batch);
  /* Replaces a command with another of its sort, and for a launch of the same kernel, in later runs only. After a
   * failure the batch is only destroyed. */
  sickle_status (*update)(sickle_batch batch, uint32_t index, const sickle_batch_command* command);
  /* Queues the commands in order, like launch, or else none of them. Each counts towards lane_depth. */
  sickle_status (*run)(sickle_lane lane, sickle_batch batch);
  /* Runs that are queued still finish. May block. */
  sickle_status (*destroy)(sickle_batch batch);
} sickle_batch_extension;

#define SICKLE_EXTENSION_STAGING "staging"
/* Says that copies through SICKLE_MEMORY_HOST beat those from SICKLE_MEMORY_PAGEABLE, so libsycl may stage them. */
typedef struct sickle_staging_extension {
  size_t size;
  /* 1 for the host's ordinary memory; 0 for what the program itself got from the vendor's driver. */
  sickle_status (*is_ordinary_memory)(sickle_device device, const void* pointer, uint32_t* answer);
} sickle_staging_extension;

#define SICKLE_EXTENSION_PLACEMENT "placement"
typedef struct sickle_placement_extension {
  size_t size;
  /* With `keep` 1, whole 4 KiB pages of SICKLE_MEMORY_SHARED stay on the host, and the device uses them there.
   * With 0 they migrate again. Commands that use them may be running. */
  sickle_status (*keep_on_host)(sickle_device device, const void* pointer, uint64_t size, uint32_t keep);
} sickle_placement_extension;

#define SICKLE_EXTENSION_AFFINITY "affinity"
/* Goes with "sub_devices", whose create then also takes these parts as a parent. */
typedef struct sickle_affinity_extension {
  size_t size;
  /* Divides a listed device, or one of these parts, among the data caches of a level from 1 to 4, or among NUMA nodes
   * for level 0. The count is 0 if there is no such level. The arrays last for the process. */
  sickle_status (*divide)(sickle_device parent, uint32_t level, const sickle_device** parts,
                          const uint32_t** compute_units, uint32_t* count);
} sickle_affinity_extension;

#define SICKLE_EXTENSION_NATIVE_DETAILS "native_details"
typedef struct sickle_native_details_extension {
  size_t size;
  /* The vendor's code behind this thread's last failure, or 0. */
  int64_t (*last_error_code)(void);
  /* The vendor's extensions, separated by spaces, and valid for the life of the process. */
  sickle_status (*extensions)(sickle_device device, const char** of_platform, const char** of_device);
} sickle_native_details_extension;

/* Foreign objects are those that the program made with the vendor's own interface. */

typedef uint32_t sickle_argument_kind;
enum {
  SICKLE_ARGUMENT_UNSET = 0, /* Whatever the kernel object holds, if it holds arguments. */
  SICKLE_ARGUMENT_BYTES = 1,
  SICKLE_ARGUMENT_POINTER = 2, /* The bytes are a pointer into the context's memory. */
  SICKLE_ARGUMENT_LOCAL = 3    /* So many bytes of local memory; there is no value. */
};

typedef struct sickle_foreign_launch {
  size_t size;
  uintptr_t kernel;
  uint32_t dimensions;
  uint32_t argument_count;
  uint64_t global_size[3]; /* Not 0; 1 on unused axes. */
  uint64_t local_size[3];  /* Divides the global size, or is all 0 for the plugin to choose. */
  uint64_t offset[3];
  const sickle_argument_kind* argument_kinds;
  const uint64_t* argument_sizes;
  const void* const* argument_values; /* To be copied. */
} sickle_foreign_launch;

/* The caller zeroes it and sets its size. Strings are valid until this thread's next call. */
typedef struct sickle_foreign_kernel_info {
  size_t size;
  const char* name;
  const char* attributes;
  uintptr_t program;       /* Borrowed; 0 if unknown. */
  uint32_t argument_count; /* UINT32_MAX if unknown. */
  uint32_t required_local_size[3];
  uint64_t max_group_size;
  uint64_t private_memory_size;
} sickle_foreign_kernel_info;

typedef uint32_t sickle_program_stage;
enum { SICKLE_STAGE_SOURCE = 0, SICKLE_STAGE_OBJECT = 1, SICKLE_STAGE_EXECUTABLE = 2 };

typedef uint32_t sickle_code_kind;
enum { SICKLE_FOREIGN_KERNEL = 0, SICKLE_FOREIGN_PROGRAM = 1 };

#define SICKLE_EXTENSION_FOREIGN_CODE "foreign_code"
typedef struct sickle_foreign_code_extension {
  size_t size;
  /* The vendor's handles behind one of the plugin's own kernels, borrowed. */
  sickle_status (*native_kernel)(sickle_kernel kernel, uintptr_t* native, uintptr_t* program);
  /* SICKLE_INVALID_ARGUMENT for another context's kernel; SICKLE_UNSUPPORTED if it is not built for the device. */
  sickle_status (*describe)(sickle_context context, sickle_device device, uintptr_t kernel,
                            sickle_foreign_kernel_info* info);
  /* Queues a command, as the table's own launch does. */
  sickle_status (*launch)(sickle_lane lane, const sickle_foreign_launch* launch, sickle_mark mark);

  /* These four are null where the vendor counts no references: kernels are then borrowed, and programs not taken. */
  sickle_status (*retain)(sickle_code_kind kind, uintptr_t native);
  sickle_status (*release)(sickle_code_kind kind, uintptr_t native);
  /* Compiles and links as far as the stage needs, and gives a reference to the result. Several programs are given only
   * to be linked into an executable. SICKLE_INVALID_ARGUMENT for one that is past the stage, or another context's. */
  sickle_status (*advance)(sickle_context context, const sickle_device* devices, uint32_t device_count,
                           const uintptr_t* programs, uint32_t program_count, sickle_program_stage stage,
                           uintptr_t* result);
  /* Counts the kernels of an executable. If `kernels` is not null, it gets a reference to each. */
  sickle_status (*kernels)(uintptr_t program, uintptr_t* kernels, uint32_t* count);
} sickle_foreign_code_extension;

/* The caller zeroes it and sets its size. */
typedef struct sickle_foreign_memory_info {
  size_t size;
  uint64_t byte_size;        /* Of an image, with its rows and slices close together. */
  uint32_t image_dimensions; /* 0 for a buffer. */
  uint32_t image_format;     /* A sycl::image_format. */
  uint64_t image_extent[3];
} sickle_foreign_memory_info;

#define SICKLE_EXTENSION_FOREIGN_MEMORY "foreign_memory"
/* For a vendor whose buffers are objects rather than pointers. Every function may block. */
typedef struct sickle_foreign_memory_extension {
  size_t size;
  /* SICKLE_INVALID_ARGUMENT for another context's object. */
  sickle_status (*describe)(sickle_context context, uintptr_t memory, sickle_foreign_memory_info* info);
  sickle_status (*retain)(uintptr_t memory);
  sickle_status (*release)(uintptr_t memory);
  /* These two copy all of the object, to or from pageable memory. */
  sickle_status (*read)(sickle_context context, uintptr_t memory, void* destination);
  sickle_status (*write)(sickle_context context, uintptr_t memory, const void* source);
  /* An object that stands for the device's memory until unwrap, after which that memory has all that was written. */
  sickle_status (*wrap)(sickle_context context, void* pointer, uint64_t size, uintptr_t* memory);
  sickle_status (*unwrap)(sickle_context context, uintptr_t memory);
} sickle_foreign_memory_extension;

#ifdef __cplusplus
}
#endif

#endif
