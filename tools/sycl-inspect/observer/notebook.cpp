#include "notebook.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "plugins/common/clock.hpp"

namespace sickle::inspect {
namespace {

/// Returns an errno. The file is not kept open, as the program may close descriptors that it does not know.
int write_at(const std::string& path, int flags, uint64_t offset, std::string_view bytes) {
  const int programs_error = errno;
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0600);
  int error = file < 0 ? errno : 0;
  while (error == 0 && !bytes.empty()) {
    // Not pwrite, whose stand-in in read_watch.cpp takes a lock that comes before ours.
    const ssize_t count = TEMP_FAILURE_RETRY(syscall(SYS_pwrite64, file, bytes.data(), bytes.size(), offset));
    if (count < 0) {
      error = errno;
    } else {
      bytes.remove_prefix(count);
      offset += count;
    }
  }
  if (file >= 0) close(file);
  errno = programs_error;
  return error;
}

}  // namespace

uint64_t now() { return plugin::monotonic_nanoseconds(); }

notebook::notebook(const std::string& folder)
    : path_(folder + "/" + std::to_string(now()) + "-XXXXXX" + recording_suffix) {
  const int file = mkostemps(path_.data(), std::strlen(recording_suffix), O_CLOEXEC);
  int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(recording_head));
  void* const mapped =
      error == 0 ? mmap(nullptr, sizeof(recording_head), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : nullptr;
  if (mapped == MAP_FAILED) error = errno;
  if (file >= 0) close(file);
  if (error != 0) throw std::system_error{error, std::generic_category(), "cannot record in " + folder};

  head_ = static_cast<recording_head*>(mapped);
  head_->process = getpid();
  head_->began = now();
  pthread_atfork(nullptr, nullptr, [] { is_in_child_ = true; });
}

void notebook::write_numbered(command_note& note, std::string_view events, std::string_view accesses) {
  if (is_in_child_) return;
  const std::scoped_lock lock{mutex_};
  note.number = head_->commands + 1;
  __atomic_store_n(&head_->commands, note.number, __ATOMIC_RELAXED);
  append(command_note::type, bytes_of<command_note>({&note, 1}), events, accesses);
}

std::string notebook::attach(uint64_t name, std::string_view contents) const {
  std::string path = path_ + "." + std::to_string(name);
  const int error = write_at(path, O_CREAT | O_EXCL, 0, contents);
  return error == 0 || error == EEXIST ? path : "";
}

void notebook::note_exit() {
  if (!is_in_child_) head_->has_exited = true;
}

void notebook::append(note_type type, std::string_view note, std::string_view extra, std::string_view more) {
  static constexpr char zeros[8]{};
  const note_header header{type, static_cast<uint32_t>(extra.size() + more.size())};
  put(bytes_of<note_header>({&header, 1}));
  put(note);
  put(extra);
  put(more);
  put({zeros, padded(header.extra_size) - header.extra_size});
}

void notebook::put(std::string_view bytes) {
  while (!bytes.empty() && head_->error == 0) {
    const std::size_t count = bytes.copy(head_->latest + head_->used, sizeof head_->latest - head_->used);
    bytes.remove_prefix(count);
    head_->used += count;
    if (head_->used == sizeof head_->latest) flush();
  }
}

void notebook::flush() {
  head_->error = write_at(path_, 0, sizeof(recording_head) + head_->written, {head_->latest, head_->used});
  if (head_->error == 0) head_->written += std::exchange(head_->used, 0);
}

}  // namespace sickle::inspect
