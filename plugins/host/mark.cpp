// Marks.
#include "host/mark.hpp"

#include "host/thread_pool.hpp"

namespace sickle::plugin {

sickle_mark mark_create(sickle_context /*context*/, sickle_device /*device*/, uint32_t flags) {
  return new sickle_mark_t{.point = {}, .is_timed = (flags & SICKLE_MARK_TIMED) != 0};
}

void mark_destroy(sickle_mark mark) { delete mark; }

bool mark_is_done(sickle_mark mark) { return is_reached(mark->point); }

void mark_wait(sickle_mark mark) { thread_pool::instance().wait(mark->point); }

time_span mark_times(sickle_mark mark) {
  if (!mark->is_timed || !mark_is_done(mark)) fail(SICKLE_INVALID_ARGUMENT, "only a timed mark that is done has times");
  return mark->times;
}

}  // namespace sickle::plugin
