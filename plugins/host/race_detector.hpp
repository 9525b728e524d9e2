// Tells ThreadSanitizer, in a program built with it, of the ordering that this library's own atomics give.
#pragma once

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
}

namespace sickle::plugin {

// Where the library itself is instrumented, its atomics must stand on their own.
#if defined(__SANITIZE_THREAD__)
inline void note_acquire(const void* /*address*/) {}
inline void note_release(const void* /*address*/) {}
#else
inline void note_acquire(const void* address) {
  if (__tsan_acquire) __tsan_acquire(const_cast<void*>(address));
}
inline void note_release(const void* address) {
  if (__tsan_release) __tsan_release(const_cast<void*>(address));
}
#endif

}  // namespace sickle::plugin
