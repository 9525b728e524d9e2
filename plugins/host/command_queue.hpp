// The storage of a lane's commands: a chain of recycled chunks, written at one end and read at the other.
#pragma once

#include <new>

#include "host/command.hpp"
#include "host/machine.hpp"

namespace sickle::plugin {

/// One thread pushes and one pops, at the same time. It is for them to agree on how many commands there are.
class command_queue {
 public:
  command_queue();

  /// Appends a command, with room for `extra` bytes behind it, and leaves the members of `Command` to the caller.
  template <typename Command>
  Command& push(command_kind kind, time_span* times, std::size_t extra = 0) {
    const std::size_t size = (sizeof(Command) + extra + alignof(command) - 1) & -alignof(command);
    if (size + sizeof(command) > std::size_t(write_end_ - write_)) start_chunk(size);
    // The reader's core may still hold these lines from the chunk's last use.
    __builtin_prefetch(write_ + 512, 1);
    __builtin_prefetch(write_ + 576, 1);
    auto* added = new (write_) Command;
    static_cast<command&>(*added) = {kind, uint32_t(size), times};
    write_ += size;
    return *added;
  }

  const command& front() {
    if (at_read().size == 0) leave_chunk();
    return at_read();
  }

  void pop() { read_ += at_read().size; }

 private:
  /// Its commands follow. One of size 0 sends the reader on to the next chunk.
  struct chunk {
    chunk* next;
    std::size_t size;
    std::byte* begin() { return reinterpret_cast<std::byte*>(this + 1); }
  };

  const command& at_read() const { return *reinterpret_cast<const command*>(read_); }
  void write_to(chunk* fresh);
  void start_chunk(std::size_t command_size);
  void leave_chunk();

  alignas(false_sharing_range) std::byte* write_;
  std::byte* write_end_;
  chunk* write_chunk_;
  alignas(false_sharing_range) std::byte* read_;
  chunk* read_chunk_;
};

}  // namespace sickle::plugin
