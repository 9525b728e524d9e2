// An open file, read or written whole, and the names in a folder.
#pragma once

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sycl::detail {

class file {
 public:
  /// Owns the descriptor. A negative one makes every operation fail.
  explicit file(int descriptor) : descriptor_(descriptor) {}
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file() {
    if (is_open()) close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  /// Neither moves the file's position.
  std::optional<std::string> read_all() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) return std::nullopt;
    std::string bytes(status.st_size, '\0');
    const auto read = [&](std::size_t done) {
      return pread(descriptor_, bytes.data() + done, bytes.size() - done, done);
    };
    return transfer(bytes.size(), read) ? std::optional{std::move(bytes)} : std::nullopt;
  }
  bool write_all(std::string_view bytes) const {
    // Writing past the limit would send the program SIGXFSZ.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
      errno = EFBIG;
      return false;
    }
    return transfer(bytes.size(), [&](std::size_t done) {
      return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, done);
    });
  }

 private:
  template <typename Step>
  static bool transfer(std::size_t size, Step step) {
    for (std::size_t done = 0; done < size;) {
      const ssize_t count = TEMP_FAILURE_RETRY(step(done));
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

  int descriptor_;
};

/// Nothing, and errno, if it cannot be read. libstdc++ 12's directory_iterator ends the process if an allocation fails.
inline std::optional<std::vector<std::string>> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing{opendir(folder.c_str()), closedir};
  if (!listing) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* const entry = readdir(listing.get())) names.emplace_back(entry->d_name);
  return names;
}

}  // namespace sycl::detail
