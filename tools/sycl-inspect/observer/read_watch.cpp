// A system call fails on a protected page instead of faulting, and freed memory must not stay protected. So
// sycl-inspect preloads this library, which then stands in front of the C library's functions that pass memory on or
// let go of it.
#include "read_watch.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "faults.hpp"

namespace sickle::inspect {
namespace {

constexpr std::uintptr_t page_size = 4096;

struct watch {
  command_number number;
  address_range pages;
};

// Constant-initialized, since the stand-ins are called before any constructor.
notebook* watch_notes = nullptr;
std::mutex mutex;
std::array<watch, 256> watches;
std::atomic<std::size_t> watch_count = 0;
std::vector<address_range>* stacks = nullptr;
std::uintptr_t ended_watches = 0;
[[gnu::tls_model("initial-exec")]] thread_local bool is_inside = false;

bool overlap(address_range one, address_range other) { return one.begin < other.end && other.begin < one.end; }

int protect(address_range pages, int protection) {
  return mprotect(reinterpret_cast<void*>(pages.begin), pages.end - pages.begin, protection);
}

struct locked {
  locked() { is_inside = true; }
  ~locked() { is_inside = false; }
  const std::scoped_lock<std::mutex> lock{mutex};
};

bool on_fault(const void* address, bool /*writes*/) {
  const auto byte = reinterpret_cast<std::uintptr_t>(address);
  if (is_inside) return false;
  [[gnu::tls_model("initial-exec")]] static thread_local std::pair<std::uintptr_t, std::uintptr_t> retried;
  end_watches({byte, byte + 1}, true);
  const locked inside;
  // Another thread may just have ended the watch. The same fault twice, with none ended between, is the program's own.
  const std::pair attempt{byte, ended_watches};
  return std::exchange(retried, attempt) != attempt;
}

using word = std::uintptr_t;

using any_function = word (*)(word, word, word, word, word, word);

/// Called as this library starts, and not at a function's first use: that may come from dlerror, whose message dlsym
/// would then free a second time.
any_function look_up(const char* name) {
  [[gnu::tls_model("initial-exec")]] static thread_local bool is_looking_up = false;
  if (std::exchange(is_looking_up, true)) return [](word, word, word, word, word, word) { return word{0}; };
  void* const found = dlsym(RTLD_NEXT, name);
  is_looking_up = false;
  return reinterpret_cast<any_function>(found);
}

address_range block_at(word block) { return {block, block + malloc_usable_size(reinterpret_cast<void*>(block))}; }
constexpr address_range everything{0, UINTPTR_MAX};

}  // namespace

// Each takes its arguments in registers, whatever their types.
#define SICKLE_STAND_IN(name, was_read, ...)                                                                    \
  static any_function next_##name = look_up(#name);                                                             \
  extern "C" [[gnu::visibility("default")]] word watched_##name(word, word, word, word, word, word) asm(#name); \
  word watched_##name(word a, word b, word c, word d, word e, word f) {                                         \
    if (watch_count.load(std::memory_order_relaxed) != 0) end_watches(__VA_ARGS__, was_read);                   \
    return (next_##name != nullptr ? next_##name : look_up(#name))(a, b, c, d, e, f);                           \
  }
#define SICKLE_STAND_IN_FOR_PAIR(out, in, ...) \
  SICKLE_STAND_IN(out, true, __VA_ARGS__) SICKLE_STAND_IN(in, false, __VA_ARGS__)

SICKLE_STAND_IN_FOR_PAIR(write, read, {b, b + c})
SICKLE_STAND_IN_FOR_PAIR(pwrite, pread, {b, b + c})
SICKLE_STAND_IN_FOR_PAIR(pwrite64, pread64, {b, b + c})
SICKLE_STAND_IN_FOR_PAIR(send, recv, {b, b + c})
SICKLE_STAND_IN_FOR_PAIR(sendto, recvfrom, {b, b + c})
SICKLE_STAND_IN_FOR_PAIR(fwrite, fread, {a, a + b * c})
SICKLE_STAND_IN_FOR_PAIR(fwrite_unlocked, fread_unlocked, {a, a + b * c})
SICKLE_STAND_IN(__read_chk, false, {b, b + c})
SICKLE_STAND_IN(__fread_chk, false, {a, a + c * d})
SICKLE_STAND_IN(writev, true, everything)
SICKLE_STAND_IN(readv, true, everything)
SICKLE_STAND_IN(pwritev, true, everything)
SICKLE_STAND_IN(preadv, true, everything)
SICKLE_STAND_IN(sendmsg, true, everything)
SICKLE_STAND_IN(recvmsg, true, everything)
SICKLE_STAND_IN(munmap, false, {a, a + b})
SICKLE_STAND_IN(mremap, true, {a, a + b})
SICKLE_STAND_IN(free, false, block_at(a))
SICKLE_STAND_IN(realloc, true, block_at(a))

void start_watching(notebook& notes) {
  // An allocator in the executable, such as a sanitizer's, comes first. And MPI has other processes read this one's
  // pages.
  Dl_info ours{}, first{};
  dladdr(reinterpret_cast<void*>(&start_watching), &ours);
  dladdr(dlsym(RTLD_DEFAULT, "free"), &first);
  if (ours.dli_fbase != first.dli_fbase || dlsym(RTLD_DEFAULT, "MPI_Init") != nullptr) return;
  stacks = new std::vector<address_range>;
  watch_notes = &notes;
  fault_handler<on_fault>::install();
}

void note_stack(address_range stack) {
  if (watch_notes == nullptr) return;
  const locked inside;
  if (std::ranges::count(*stacks, stack.end, &address_range::end) == 0) stacks->push_back(stack);
}

void watch_download(command_number number, address_range destination) {
  const address_range pages{(destination.begin + page_size - 1) & -page_size, destination.end & -page_size};
  if (watch_notes == nullptr || pages.begin >= pages.end || !fault_handler<on_fault>::is_installed()) return;
  const locked inside;
  if (watch_count == watches.size() ||
      std::ranges::any_of(*stacks, [&](address_range stack) { return overlap(stack, pages); }))
    return;
  watches[watch_count++] = {number, pages};
  if (protect(pages, PROT_NONE) == 0) watch_notes->write(watch_note{number, false});
}

void end_watches(address_range used, bool was_read) {
  if (is_inside) return;
  const int programs_error = errno;
  const locked inside;
  for (std::size_t index = watch_count; index-- != 0;) {
    const watch ended = watches[index];
    if (!overlap(ended.pages, used)) continue;
    protect(ended.pages, PROT_READ | PROT_WRITE);
    watches[index] = watches[--watch_count];
    ++ended_watches;
    if (was_read) watch_notes->write(watch_note{ended.number, true});
  }
  errno = programs_error;
}

}  // namespace sickle::inspect
