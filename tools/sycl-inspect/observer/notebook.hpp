// Writes this process's recording.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "../notes.hpp"

namespace sickle::inspect {

uint64_t now();

template <typename T>
std::string_view bytes_of(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

/// Never destroyed. In a child of fork() it writes nothing.
class notebook {
 public:
  /// Throws std::system_error.
  explicit notebook(const std::string& folder);

  template <typename Note>
  void write(const Note& note, std::string_view extra = {}, std::string_view more = {}) {
    if (is_in_child_) return;
    const std::scoped_lock lock{mutex_};
    append(Note::type, bytes_of<Note>({&note, 1}), extra, more);
  }
  /// Gives the command its number.
  void write_numbered(command_note& note, std::string_view events, std::string_view accesses);
  command_number last_number() const { return __atomic_load_n(&head_->commands, __ATOMIC_RELAXED); }

  /// Leaves a file beside the recording, and gives its path.
  std::string attach(uint64_t name, std::string_view contents) const;
  void note_exit();

 private:
  void append(note_type type, std::string_view note, std::string_view extra, std::string_view more);
  void put(std::string_view bytes);
  void flush();

  static inline bool is_in_child_ = false;
  std::string path_;
  recording_head* head_;
  std::mutex mutex_;
};

}  // namespace sickle::inspect
