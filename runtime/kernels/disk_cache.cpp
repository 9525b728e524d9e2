#include "runtime/kernels/disk_cache.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/diagnostics/text.hpp"
#include "runtime/kernels/file.hpp"

namespace sycl::detail {
namespace {

namespace fs = std::filesystem;

// An entry is a digest of its key and the rest, then the format as one byte, then the code.
constexpr std::size_t digest_size = 32;
constexpr std::string_view entry_suffix = ".sickle1";
constexpr std::uintmax_t size_limit = std::uintmax_t{1} << 30;

fs::path configured_folder() {
  const auto variable = [](const char* name) {
    const char* const value = secure_getenv(name);
    return fs::path{value == nullptr ? "" : value};
  };
  if (fs::path folder = variable("SYCL_CACHE_DIR"); !folder.empty()) return folder / "sickle";
  if (fs::path folder = variable("XDG_CACHE_HOME"); folder.is_absolute()) return folder / "sickle";
  if (fs::path folder = variable("HOME"); folder.is_absolute()) return folder / ".cache" / "sickle";
  return {};
}

/// Empty if there is none. Entries are executed, so the folder must be this user's alone.
const fs::path& cache_folder() {
  static const auto* const usable = new fs::path{[]() -> fs::path {
    std::error_code error;
    fs::path folder = fs::absolute(configured_folder(), error);
    if (error) return {};
    fs::create_directories(folder.parent_path(), error);
    mkdir(folder.c_str(), S_IRWXU);

    struct stat status{};
    if (stat(folder.c_str(), &status) != 0) return {};
    if (status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return folder;
    log_warning(text("kernels are not cached, because other users can write to {}", folder.string()));
    return {};
  }()};
  return *usable;
}

fs::path entry_path(std::string_view key) { return cache_folder() / (digest_of(key) += entry_suffix); }

std::string seal(std::string_view key, std::string_view contents) {
  return digest_of(digest_of(key) + digest_of(contents));
}

/// Removes the oldest entries, and what killed writers left, while the cache is over its limit.
void trim() {
  struct entry {
    fs::file_time_type written;
    std::uintmax_t size;
    fs::path path;
  };
  std::vector<entry> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (const fs::directory_entry& found : fs::directory_iterator{cache_folder(), error}) {
    const std::uintmax_t size = found.file_size(error);
    if (error || found.path().filename().string().find(entry_suffix) != digest_size) continue;
    entries.push_back({found.last_write_time(error), size, found.path()});
    total += size;
  }
  if (total <= size_limit) return;
  std::ranges::sort(entries, {}, &entry::written);
  for (const entry& oldest : entries) {
    if (total <= size_limit * 3 / 4) break;
    fs::remove(oldest.path, error);
    total -= oldest.size;
  }
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return text("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<cached_code> read_cached_code(std::string_view key) {
  if (cache_folder().empty()) return std::nullopt;
  const file entry{open(entry_path(key).c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status{};
  if (fstat(entry.descriptor(), &status) != 0 || status.st_uid != geteuid()) return std::nullopt;

  const std::string stored = entry.read_all().value_or("");
  if (stored.size() <= digest_size || !stored.starts_with(seal(key, std::string_view{stored}.substr(digest_size))))
    return std::nullopt;
  return cached_code{static_cast<unsigned char>(stored[digest_size]), stored.substr(digest_size + 1)};
}

void write_cached_code(std::string_view key, sickle_code_format format, std::string_view bytes) {
  if (cache_folder().empty()) return;
  const std::string contents = std::string(1, static_cast<char>(format)).append(bytes);
  const fs::path path = entry_path(key);

  // Renaming is atomic, so a reader sees a whole entry or none.
  std::string temporary = path.string() + ".XXXXXX";
  const file entry{mkostemp(temporary.data(), O_CLOEXEC)};
  if (!entry.is_open()) return;
  if (!entry.write_all(seal(key, contents) + contents) || rename(temporary.c_str(), path.c_str()) != 0)
    unlink(temporary.c_str());

  // Listing the folder costs more than an entry, so only one write in sixteen does it.
  if (path.filename().string().starts_with('0')) trim();
}

}  // namespace sycl::detail
