/* What the files of the example plugin share. The functions are those of <sycl/plugin.h>. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <sycl/plugin.h>

enum { MAX_GROUP_SIZE = 256, LOCAL_MEMORY_SIZE = 64 << 10 };

/* The function chip_run of chip.c, which every module holds. */
typedef void chip_run_function(void (*entry)(const void* closure), const void* closure, const uint64_t group_count[3],
                               const uint32_t local_size[3], void* local_memory);

struct sickle_kernel_t {
  void (*entry)(const void* closure);
  chip_run_function* run;
  struct sickle_kernel_t* next; /* Of the same module. */
};

/* Sets this thread's last error, and returns the status. */
__attribute__((format(printf, 2, 3))) sickle_status fail(sickle_status status, const char* format, ...);
sickle_status out_of_memory(void);
/* Fills in a struct of the caller's, as far as both sides know it. */
void deliver(void* destination, const void* value, size_t value_size);

sickle_status module_load(sickle_context context, sickle_device device, sickle_code_format format, const void* code,
                          uint64_t size, sickle_module* module);
sickle_status module_binary(sickle_module module, const void** code, uint64_t* size);
sickle_status module_kernel(sickle_module module, const char* symbol, sickle_kernel* kernel, sickle_kernel_info* info);
sickle_status module_destroy(sickle_module module);

sickle_status lane_create(sickle_context context, sickle_device device, sickle_lane* lane);
sickle_status lane_destroy(sickle_lane lane);
sickle_status lane_finish(sickle_lane lane);
sickle_status lane_launch(sickle_lane lane, const sickle_launch* launch, sickle_mark mark);
sickle_status lane_copy(sickle_lane lane, const sickle_copy* copy, sickle_mark mark);
sickle_status lane_fill(sickle_lane lane, const sickle_fill* fill, sickle_mark mark);
sickle_status lane_record(sickle_lane lane, sickle_mark mark);
sickle_status lane_await(sickle_lane lane, sickle_mark mark);

sickle_status mark_create(sickle_context context, sickle_device device, uint32_t flags, sickle_mark* mark);
sickle_status mark_destroy(sickle_mark mark);
sickle_status mark_query(sickle_mark mark);
sickle_status mark_wait(sickle_mark mark);

#endif
