/* How the host plugin calls kernels, whether the host compiler or sycl-lower built them. */
#ifndef SYCL_DETAIL_HOST_ABI_H
#define SYCL_DETAIL_HOST_ABI_H

#include <stdint.h>

/* Local memory that every work-group has for group algorithms, beside what its launch asks for. */
#define SICKLE_GROUP_SCRATCH_SIZE 1024

/* What sycl-lower relies on: the most work-items in a group, and the sub-group size of a kernel that requires none. */
#define SICKLE_HOST_MAX_GROUP_SIZE 1024
#define SICKLE_HOST_SUB_GROUP_SIZE 16
#define SICKLE_HOST_STORAGE_ALIGNMENT 4096

/* One work-group, run by one thread. `item` is a work-item's linear id in it, axis 0 varying fastest. */
typedef struct sickle_host_group {
  uint64_t group_id[3];
  uint64_t group_count[3];
  uint32_t local_size[3];
  uint32_t sub_group_size;
  uint32_t item_count;
  uint32_t next_item;  /* The first work-item that has not started. */
  void* local_memory;  /* Aligned to 128 bytes. */
  void* group_scratch; /* The same. */

  /* Each of these suspends the work-item until the others of its group, or sub-group, have made the same call. */
  void (*group_barrier)(struct sickle_host_group* group, uint32_t item);
  void (*sub_group_barrier)(struct sickle_host_group* group, uint32_t item);
  uint64_t (*shuffle)(struct sickle_host_group* group, uint32_t item, uint64_t value, uint32_t source_lane);
  uint64_t (*ballot)(struct sickle_host_group* group, uint32_t item, uint32_t predicate);

  /* Memory off the stack, aligned to SICKLE_HOST_STORAGE_ALIGNMENT, that lasts until the entry returns. For a kernel
   * that loops over its work-items between barriers, and calls this once. */
  void* (*item_storage)(struct sickle_host_group* group, uint64_t size);
} sickle_host_group;

/* Runs work-items, taking each with next_item++, until none is left. When one suspends, the plugin calls the entry
 * again on another stack. So a kernel that never suspends is one plain call, and may ignore next_item. */
typedef void (*sickle_host_entry)(const void* closure, sickle_host_group* group);

#endif
