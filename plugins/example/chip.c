/* The example device's side of the portable IR: its built-ins, and the loop that runs a launch.
 * This file is not compiled into the plugin. The plugin carries it as text, and compiles it with each module. */
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { MAX_GROUP_SIZE = 256, STACK_SIZE = 128 << 10 }; /* The first as in example.h. */

static void (*entry)(const void* closure);
static const void* closure;
static const uint64_t* group_count;
static const uint32_t* local_size;
static void* local_memory;
static uint64_t group_id[3];
static uint32_t item; /* The running work-item's linear id in its group. */

/* Work-items that meet at barriers take turns, each on a stack of its own. */
static ucontext_t scheduler, turns[MAX_GROUP_SIZE];
static char stacks[MAX_GROUP_SIZE][STACK_SIZE];
static bool has_returned[MAX_GROUP_SIZE], takes_turns;

static void run_item(void) {
  entry(closure);
  has_returned[item] = true;
}

static void start_item(void) {
  has_returned[item] = false;
  getcontext(&turns[item]);
  turns[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = STACK_SIZE};
  turns[item].uc_link = &scheduler;
  makecontext(&turns[item], run_item, 0);
  swapcontext(&scheduler, &turns[item]);
}

/* A whole group reaches a barrier or none of it does, so the first work-item shows whether the rest need stacks. */
static void run_group(uint32_t size) {
  item = 0;
  takes_turns = true;
  start_item();
  takes_turns = !has_returned[0];
  for (item = 1; item < size; ++item) takes_turns ? start_item() : entry(closure);
  for (bool is_running = takes_turns; is_running;) {
    is_running = false;
    for (item = 0; item < size; ++item) {
      if (!has_returned[item]) swapcontext(&scheduler, &turns[item]);
      is_running |= !has_returned[item];
    }
  }
}

void chip_run(void (*kernel)(const void*), const void* argument, const uint64_t groups[3], const uint32_t items[3],
              void* memory) {
  entry = kernel;
  closure = argument;
  group_count = groups;
  local_size = items;
  local_memory = memory;
  for (group_id[2] = 0; group_id[2] < groups[2]; ++group_id[2]) {
    for (group_id[1] = 0; group_id[1] < groups[1]; ++group_id[1]) {
      for (group_id[0] = 0; group_id[0] < groups[0]; ++group_id[0]) run_group(items[0] * items[1] * items[2]);
    }
  }
}

/* Hidden, since the program may hold the host's own functions of these names. */
#pragma GCC visibility push(hidden)

bool __sickle_on_device(void) { return true; }
bool __sickle_runs_in_chunks(void) { return false; }
void __sickle_independent_iteration(int shares_variables) { (void)shares_variables; }
void __sickle_trap(void) { __builtin_trap(); }

uint32_t __sickle_local_id(int axis) {
  const uint32_t below = (axis > 0 ? local_size[0] : 1) * (axis > 1 ? local_size[1] : 1);
  return item / below % local_size[axis];
}
uint32_t __sickle_local_size(int axis) { return local_size[axis]; }
uint64_t __sickle_group_id(int axis) { return group_id[axis]; }
uint64_t __sickle_group_count(int axis) { return group_count[axis]; }

void* __sickle_local_memory(void) { return local_memory; }
void* __sickle_group_scratch(void) {
  static _Alignas(128) char scratch[1024];
  return scratch;
}
void __sickle_group_barrier(void) {
  if (takes_turns) swapcontext(&turns[item], &scheduler);
}

/* Each work-item is a sub-group by itself. */
uint32_t __sickle_sub_group_max_size(void) { return 1; }
uint32_t __sickle_sub_group_id(void) { return item; }
uint32_t __sickle_sub_group_lane(void) { return 0; }
uint32_t __sickle_sub_group_size(void) { return 1; }
uint32_t __sickle_sub_group_count(void) {
  return __sickle_local_size(0) * __sickle_local_size(1) * __sickle_local_size(2);
}
bool __sickle_may_point_to(const void* pointer, int space) { return true; }
bool __sickle_group_sum(void* number, int size, bool is_floating) { return false; }
void __sickle_sub_group_barrier(void) {}
uint32_t __sickle_shuffle_u32(uint32_t value, uint32_t source_lane) { return value; }
uint64_t __sickle_shuffle_u64(uint64_t value, uint32_t source_lane) { return value; }
uint64_t __sickle_ballot(uint32_t predicate) { return predicate != 0; }

/* One thread runs every work-item, and the device offers no atomics with the host, so plain accesses are atomic. */
void __sickle_fence(int order, int scope) {}

enum { EXCHANGE, ADD, AND, OR, XOR, MIN, MAX, SIGNED_MIN, SIGNED_MAX };

#define INTEGER_ATOMICS(suffix, T, Signed)                                                                         \
  T __sickle_atomic_load_##suffix(const T* address, int order, int scope) { return *address; }                     \
  void __sickle_atomic_store_##suffix(T* address, T value, int order, int scope) { *address = value; }             \
  T __sickle_atomic_cas_##suffix(T* address, T expected, T desired, int order, int scope) {                        \
    const T seen = *address;                                                                                       \
    if (seen == expected) *address = desired;                                                                      \
    return seen;                                                                                                   \
  }                                                                                                                \
  T __sickle_atomic_rmw_##suffix(T* address, int operation, T value, int order, int scope) {                       \
    const T seen = *address;                                                                                       \
    const bool below = operation >= SIGNED_MIN ? (Signed)value < (Signed)seen : value < seen;                      \
    const T least = below ? value : seen, most = below ? seen : value;                                             \
    *address =                                                                                                     \
        (T[]){value, seen + value, seen & value, seen | value, seen ^ value, least, most, least, most}[operation]; \
    return seen;                                                                                                   \
  }
INTEGER_ATOMICS(u32, uint32_t, int32_t)
INTEGER_ATOMICS(u64, uint64_t, int64_t)

#define FLOATING_ATOMICS(suffix, T)                                                                                  \
  T __sickle_atomic_rmw_##suffix(T* address, int operation, T value, int order, int scope) {                         \
    const T seen = *address;                                                                                         \
    *address = operation == ADD ? seen + value                                                                       \
                                : (T)(operation == MIN ? __builtin_fmin(seen, value) : __builtin_fmax(seen, value)); \
    return seen;                                                                                                     \
  }
FLOATING_ATOMICS(f32, float)
FLOATING_ATOMICS(f64, double)

#pragma GCC visibility pop
