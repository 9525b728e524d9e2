// Gets and recycles the chunks of command queues.
#include "host/command_queue.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>

namespace sickle::plugin {
namespace {

constexpr std::size_t usual_chunk_size = 64 << 10;

/// Chunks are mapped one by one, so that the memory of a backlog goes back to the system as it drains.
class chunk_store {
 public:
  void* take(std::size_t size, int flags) {
    if (const std::lock_guard lock(mutex_); size == usual_chunk_size && count_ != 0) return spare_[--count_];
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return memory;
  }

  void give_back(void* memory, std::size_t size) {
    if (const std::lock_guard lock(mutex_); size == usual_chunk_size && count_ < std::size(spare_)) {
      spare_[count_++] = memory;
      return;
    }
    munmap(memory, size);
  }

 private:
  std::mutex mutex_;
  void* spare_[64] = {};
  std::size_t count_ = 0;
};

static_assert(std::is_trivially_destructible_v<chunk_store>, "Workers use it while the process exits.");
constinit chunk_store store;

}  // namespace

command_queue::command_queue() {
  write_to(new (store.take(usual_chunk_size, 0)) chunk{nullptr, usual_chunk_size});
  read_chunk_ = write_chunk_;
  read_ = write_;
}

void command_queue::write_to(chunk* fresh) {
  write_chunk_ = fresh;
  write_ = fresh->begin();
  write_end_ = reinterpret_cast<std::byte*>(fresh) + fresh->size;
}

void command_queue::start_chunk(std::size_t command_size) {
  const std::size_t size = std::max(usual_chunk_size, sizeof(chunk) + command_size + sizeof(command));
  // A lane that filled one chunk will fill the next, and one call is cheaper than a fault for each page.
  write_chunk_->next = new (store.take(size, MAP_POPULATE)) chunk{nullptr, size};
  new (write_) command{};
  write_to(write_chunk_->next);
}

void command_queue::leave_chunk() {
  chunk* finished = read_chunk_;
  read_chunk_ = finished->next;
  read_ = read_chunk_->begin();
  store.give_back(finished, finished->size);
}

}  // namespace sickle::plugin
