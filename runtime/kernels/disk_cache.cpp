#include "runtime/kernels/disk_cache.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/diagnostics/text.hpp"
#include "runtime/kernels/file.hpp"

namespace sycl::detail {
namespace {

namespace fs = std::filesystem;

using namespace std::chrono_literals;

constexpr std::size_t digest_size = 32;
constexpr std::string_view entry_suffix = ".sickle1";
/// Entries are spread over sixteen folders, so that each write can afford to list its own and keep it in bounds.
constexpr std::uintmax_t shard_size_limit = std::uintmax_t{64} << 20;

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

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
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
    if (is_private(status)) return folder;
    log_warning(text("kernels are not cached, because other users can write to {}", folder.string()));
    return {};
  }()};
  return *usable;
}

fs::path entry_path(std::string_view key) {
  const std::string name = digest_of(key) += entry_suffix;
  return cache_folder() / name.substr(0, 1) / name;
}

std::string seal(std::string_view key, std::string_view contents) {
  return digest_of(digest_of(key) + digest_of(contents));
}

/// Removes what killed writers left, and the longest unused entries until `room` more bytes fit.
void make_room(const fs::path& shard, std::uintmax_t room) {
  struct entry {
    fs::file_time_type used;
    std::uintmax_t size;
    fs::path path;
  };
  std::vector<entry> entries;
  std::uintmax_t total = room;
  std::error_code error;
  for (const std::string& name : names_in(shard).value_or(std::vector<std::string>{})) {
    if (name.find(entry_suffix) != digest_size) continue;
    const fs::path path = shard / name;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) continue;
    const fs::file_time_type used = fs::last_write_time(path, error);
    if (!name.ends_with(entry_suffix) && used < fs::file_time_type::clock::now() - 1h) {
      fs::remove(path, error);
    } else {
      entries.push_back({used, size, path});
      total += size;
    }
  }
  std::ranges::sort(entries, {}, &entry::used);
  for (const entry& oldest : entries) {
    if (total <= shard_size_limit) break;
    fs::remove(oldest.path, error);
    total -= oldest.size;
  }
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return text("{:016x}{:016x}", hash.high64, hash.low64);
}

/// A digest of the key and the rest, then the format as one byte, then the code.
std::string pack_entry(std::string_view key, sickle_code_format format, std::string_view bytes) {
  const std::string contents = std::string(1, static_cast<char>(format)).append(bytes);
  return seal(key, contents) + contents;
}

std::optional<cached_code> unpack_entry(std::string_view key, std::string_view stored) {
  if (stored.size() <= digest_size || !stored.starts_with(seal(key, stored.substr(digest_size)))) return std::nullopt;
  return cached_code{static_cast<unsigned char>(stored[digest_size]), std::string{stored.substr(digest_size + 1)}};
}

std::optional<cached_code> read_cached_code(std::string_view key) try {
  if (cache_folder().empty()) return std::nullopt;
  // Whatever has the entry's name, opening it must not block. The open file is what is checked.
  const file entry{open(entry_path(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)};
  struct stat status{};
  if (fstat(entry.descriptor(), &status) != 0 || !S_ISREG(status.st_mode) || !is_private(status) ||
      static_cast<std::uintmax_t>(status.st_size) > shard_size_limit)
    return std::nullopt;
  if (status.st_mtime < std::time(nullptr) - std::chrono::seconds{24h}.count()) futimens(entry.descriptor(), nullptr);
  return unpack_entry(key, entry.read_all().value_or(""));
} catch (const std::exception&) {
  return std::nullopt;
}

void write_cached_code(std::string_view key, sickle_code_format format, std::string_view bytes) try {
  if (cache_folder().empty()) return;
  const std::string stored = pack_entry(key, format, bytes);
  if (stored.size() > shard_size_limit) return;
  const fs::path path = entry_path(key), shard = path.parent_path();
  mkdir(shard.c_str(), S_IRWXU);
  make_room(shard, stored.size());

  // Renaming is atomic, so a reader sees a whole entry or none. After a power cut, the digest tells.
  std::string temporary = path.string() + ".XXXXXX";
  const file entry{mkostemp(temporary.data(), O_CLOEXEC)};
  if (entry.is_open() && (!entry.write_all(stored) || rename(temporary.c_str(), path.c_str()) != 0))
    unlink(temporary.c_str());
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next start compiles again.
}

}  // namespace sycl::detail
