#include "runtime/memory/host_reserve.hpp"

#include <sys/mman.h>

#include <array>
#include <mutex>
#include <new>
#include <utility>

#include <sycl/exception.hpp>

#include "runtime/scheduler/alerts.hpp"

namespace sycl::detail {
namespace {

/// Never touched, so it takes no physical memory. Smaller than a thread's stack, or starting one could take all of it.
constexpr std::size_t piece_size = 4 << 20;

std::mutex reserve_mutex;
/// Given up one at a time, as a driver or the program may take the room before libsycl has used it.
std::array<void*, 8> reserve{};
/// Made ahead, as making it allocates.
const exception* out_of_memory = nullptr;

bool try_refill() {
  const std::scoped_lock lock{reserve_mutex};
  for (void*& piece : reserve) {
    if (piece != nullptr) continue;
    void* const mapped = mmap(nullptr, piece_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return false;
    piece = mapped;
  }
  lower_alert(alert::short_of_memory);
  return true;
}

[[gnu::constructor(101)]] void set_reserve_aside() {
  out_of_memory = new exception{make_error_code(errc::memory_allocation), "the host is out of memory"};
  try_refill();
}

template <typename... Alignment>
[[gnu::cold, gnu::noinline]] void* allocate_from_reserve(std::size_t size, Alignment... alignment) {
  if (size >= piece_size) fail_for_host_memory();
  const std::scoped_lock lock{reserve_mutex};  // Or another thread might take the reserve back before this used it.
  raise_alert(alert::short_of_memory);
  for (void*& piece : reserve) {
    if (piece == nullptr) continue;
    munmap(std::exchange(piece, nullptr), piece_size);
    if (void* const block = ::operator new(size, alignment..., std::nothrow)) return block;
  }
  void* const block = ::operator new(size, alignment..., std::nothrow);
  if (block == nullptr) fail_for_host_memory();
  return block;
}

template <typename... Alignment>
void* allocate(void* (*real)(std::size_t, Alignment...), std::size_t size, Alignment... alignment) {
  try {
    return real(size, alignment...);
  } catch (const std::bad_alloc&) {
    return allocate_from_reserve(size, alignment...);
  }
}

}  // namespace

void refill_host_reserve() {
  if (!try_refill()) fail_for_host_memory();
}

void fail_for_host_memory() {
  if (out_of_memory == nullptr) throw std::bad_alloc{};
  throw *out_of_memory;
}

}  // namespace sycl::detail

// The linker's --wrap sends libsycl's own calls of operator new here. The program's operator new still does the work.
extern "C" {
void* __real__Znwm(std::size_t size);
void* __real__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment);

void* __wrap__Znwm(std::size_t size) { return sycl::detail::allocate(__real__Znwm, size); }
void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  return sycl::detail::allocate(__real__ZnwmSt11align_val_t, size, alignment);
}
}
