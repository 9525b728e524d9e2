/* Lanes and marks. One thread runs the commands of all lanes, in the order they came. So a mark is a count of commands,
 * and whatever a lane could await is ahead of it already. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

struct sickle_lane_t {
  uint64_t last; /* The number of its last command. */
};

struct sickle_mark_t {
  uint64_t last;
};

typedef struct command {
  struct command* next;
  void (*run)(const struct command*);
  void* closure;
  union {
    sickle_launch launch;
    sickle_copy copy;
    sickle_fill fill;
  };
} command;

/* The mutex guards these, and every lane and mark. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_queued = PTHREAD_COND_INITIALIZER, has_finished = PTHREAD_COND_INITIALIZER;
static command *first, *last;
static uint64_t queued, finished;
static bool is_started;

static void run_launch(const command* what) {
  static _Alignas(128) char local_memory[LOCAL_MEMORY_SIZE];
  const sickle_launch* launch = &what->launch;
  launch->kernel->run(launch->kernel->entry, what->closure, launch->group_count, launch->local_size, local_memory);
}

static void run_copy(const command* what) {
  const sickle_copy* copy = &what->copy;
  for (uint64_t slice = 0; slice < copy->extent[2]; ++slice) {
    for (uint64_t row = 0; row < copy->extent[1]; ++row) {
      memcpy((char*)copy->destination + slice * copy->destination_pitch[1] + row * copy->destination_pitch[0],
             (const char*)copy->source + slice * copy->source_pitch[1] + row * copy->source_pitch[0], copy->extent[0]);
    }
  }
}

static void run_fill(const command* what) {
  const sickle_fill* fill = &what->fill;
  for (uint64_t index = 0; index < fill->count; ++index) {
    memcpy((char*)fill->destination + index * fill->element_size, &fill->value, fill->element_size);
  }
}

static void* run_device(void* unused) {
  pthread_mutex_lock(&mutex);
  for (;;) {
    while (!first) pthread_cond_wait(&has_queued, &mutex);
    command* next = first;
    first = next->next;
    pthread_mutex_unlock(&mutex);
    next->run(next);
    free(next->closure);
    free(next);
    pthread_mutex_lock(&mutex);
    ++finished;
    pthread_cond_broadcast(&has_finished);
  }
}

static sickle_status queue(sickle_lane lane, command what, sickle_mark mark) {
  command* added = malloc(sizeof *added);
  if (!added) {
    free(what.closure);
    return out_of_memory();
  }
  *added = what;
  pthread_mutex_lock(&mutex);
  *(first ? &last->next : &first) = added;
  last = added;
  lane->last = ++queued;
  if (mark) mark->last = queued;
  pthread_mutex_unlock(&mutex);
  pthread_cond_signal(&has_queued);
  return SICKLE_OK;
}

static sickle_status wait_for(const uint64_t* number) {
  pthread_mutex_lock(&mutex);
  const uint64_t wanted = *number;
  while (finished < wanted) pthread_cond_wait(&has_finished, &mutex);
  pthread_mutex_unlock(&mutex);
  return SICKLE_OK;
}

sickle_status lane_create(sickle_context context, sickle_device device, sickle_lane* lane) {
  pthread_t thread;
  pthread_mutex_lock(&mutex);
  if (!is_started) is_started = pthread_create(&thread, NULL, run_device, NULL) == 0 && pthread_detach(thread) == 0;
  const bool can_run = is_started;
  pthread_mutex_unlock(&mutex);
  if (!can_run) return fail(SICKLE_FAILED, "cannot start the example device's thread");
  *lane = calloc(1, sizeof **lane);
  return *lane ? SICKLE_OK : out_of_memory();
}

sickle_status lane_destroy(sickle_lane lane) {
  free(lane);
  return SICKLE_OK;
}

sickle_status lane_finish(sickle_lane lane) { return wait_for(&lane->last); }

sickle_status lane_launch(sickle_lane lane, const sickle_launch* launch, sickle_mark mark) {
  void* closure = NULL;
  const size_t alignment = launch->closure_alignment > sizeof closure ? launch->closure_alignment : sizeof closure;
  if (posix_memalign(&closure, alignment, launch->closure_size) != 0) return out_of_memory();
  memcpy(closure, launch->closure, launch->closure_size);
  return queue(lane, (command){.run = run_launch, .closure = closure, .launch = *launch}, mark);
}

sickle_status lane_copy(sickle_lane lane, const sickle_copy* copy, sickle_mark mark) {
  return queue(lane, (command){.run = run_copy, .copy = *copy}, mark);
}

sickle_status lane_fill(sickle_lane lane, const sickle_fill* fill, sickle_mark mark) {
  return queue(lane, (command){.run = run_fill, .fill = *fill}, mark);
}

sickle_status lane_record(sickle_lane lane, sickle_mark mark) {
  pthread_mutex_lock(&mutex);
  mark->last = lane->last;
  pthread_mutex_unlock(&mutex);
  return SICKLE_OK;
}

/* The commands are in order already, but the lane's next mark must stand for the awaited ones too. */
sickle_status lane_await(sickle_lane lane, sickle_mark mark) {
  pthread_mutex_lock(&mutex);
  if (lane->last < mark->last) lane->last = mark->last;
  pthread_mutex_unlock(&mutex);
  return SICKLE_OK;
}

sickle_status mark_create(sickle_context context, sickle_device device, uint32_t flags, sickle_mark* mark) {
  *mark = calloc(1, sizeof **mark);
  return *mark ? SICKLE_OK : out_of_memory();
}

sickle_status mark_destroy(sickle_mark mark) {
  free(mark);
  return SICKLE_OK;
}

sickle_status mark_query(sickle_mark mark) {
  pthread_mutex_lock(&mutex);
  const bool is_done = finished >= mark->last;
  pthread_mutex_unlock(&mutex);
  return is_done ? SICKLE_OK : SICKLE_NOT_READY;
}

sickle_status mark_wait(sickle_mark mark) { return wait_for(&mark->last); }
