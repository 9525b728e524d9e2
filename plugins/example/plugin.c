/* The example plugin's table, its one device, and that device's memory.
 * The device is make-believe: a thread that runs the portable IR, compiled by a stock clang. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

static _Thread_local char error_text[1024];

sickle_status fail(sickle_status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error_text, sizeof error_text, format, arguments);
  va_end(arguments);
  return status;
}

sickle_status out_of_memory(void) { return fail(SICKLE_OUT_OF_MEMORY, "the example device is out of memory"); }

void deliver(void* destination, const void* value, size_t value_size) {
  const size_t room = *(const size_t*)destination;
  memcpy(destination, value, room < value_size ? room : value_size);
  *(size_t*)destination = room;
}

static const char* last_error(void) { return error_text; }

static const void* extension(const char* name) { return NULL; }

/* A handle is any pointer that means something to the plugin. With one device, these need only be distinct from null.
 */
static char the_device, the_context;

static sickle_status devices(const sickle_device** list, uint32_t* count) {
  static const sickle_device all[] = {(sickle_device)&the_device};
  *list = all;
  *count = 1;
  return SICKLE_OK;
}

#define MEMORY_SIZE ((uint64_t)2 << 30)

static sickle_status device_info(sickle_device device, sickle_device_info* info) {
  static const sickle_code_target portable_ir = {sizeof portable_ir, SICKLE_CODE_PORTABLE_IR, "", ""};
  static const sickle_code_target* const targets[] = {&portable_ir};
  static const uint32_t sub_group_sizes[] = {1};
  static const sickle_device_info ours = {
      .type = SICKLE_DEVICE_ACCELERATOR,
      .platform_name = "Example platform",
      .platform_vendor = "Sickle",
      .platform_version = "1.0",
      .name = "Example device",
      .vendor = "Sickle",
      .version = "1.0",
      .driver_version = "1.0",
      .abilities = SICKLE_HAS_FP64 | SICKLE_HAS_ATOMIC64 | SICKLE_HAS_HOST_MEMORY | SICKLE_HAS_SHARED_MEMORY,
      .targets = targets,
      .target_count = 1,
      .sub_group_sizes = sub_group_sizes,
      .sub_group_size_count = 1,
      .compute_units = 1,
      .global_memory_size = MEMORY_SIZE,
      .max_allocation_size = MEMORY_SIZE,
      .local_memory_size = LOCAL_MEMORY_SIZE,
      .max_closure_size = 1 << 20,
      .max_group_size = MAX_GROUP_SIZE,
      .max_local_size = {MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE},
      .max_group_count = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
      .concurrent_lanes = 1,
      .pageable_upload_limit = UINT64_MAX,
  };
  deliver(info, &ours, sizeof ours);
  return SICKLE_OK;
}

static sickle_status context_create(const sickle_device* list, uint32_t count, sickle_context* context) {
  *context = (sickle_context)&the_context;
  return SICKLE_OK;
}

static sickle_status context_destroy(sickle_context context) { return SICKLE_OK; }

static sickle_status allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
                              uint64_t alignment, void** pointer) {
  return size <= MEMORY_SIZE && posix_memalign(pointer, 256, size) == 0 ? SICKLE_OK : out_of_memory();
}

static sickle_status deallocate(sickle_context context, sickle_device device, sickle_memory_kind kind, void* pointer) {
  free(pointer);
  return SICKLE_OK;
}

const sickle_plugin* sickle_plugin_entry(uint32_t version) {
  static const sickle_plugin table = {
      .size = sizeof table,
      .version = SICKLE_PLUGIN_VERSION,
      .name = "example",
      .last_error = last_error,
      .extension = extension,
      .devices = devices,
      .device_info = device_info,
      .context_create = context_create,
      .context_destroy = context_destroy,
      .allocate = allocate,
      .deallocate = deallocate,
      .module_load = module_load,
      .module_binary = module_binary,
      .module_kernel = module_kernel,
      .module_destroy = module_destroy,
      .lane_create = lane_create,
      .lane_destroy = lane_destroy,
      .lane_finish = lane_finish,
      .launch = lane_launch,
      .copy = lane_copy,
      .fill = lane_fill,
      .record = lane_record,
      .await = lane_await,
      .mark_create = mark_create,
      .mark_destroy = mark_destroy,
      .mark_query = mark_query,
      .mark_wait = mark_wait,
  };
  return &table;
}
