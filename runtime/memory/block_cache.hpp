// Freed blocks of one kind of memory, kept within a limit. Pure bookkeeping.
#pragma once

#include <cstddef>
#include <list>
#include <map>

namespace sycl::detail {

class block_cache {
 public:
  explicit block_cache(std::size_t limit) : limit_(limit) {}

  std::size_t limit() const { return limit_; }
  std::size_t bytes() const { return bytes_; }

  void add(void* block, std::size_t size) {
    std::list<std::size_t> age{size};
    by_size_.emplace(size, entry{block, age.begin()});
    sizes_by_age_.splice(sizes_by_age_.end(), age);
    bytes_ += size;
  }
  /// The newest block of this size, which is the likeliest to be in the device's cache, or null.
  void* take(std::size_t size) {
    const auto after = by_size_.upper_bound(size);
    return after == by_size_.begin() || std::prev(after)->first != size ? nullptr : remove(std::prev(after));
  }
  /// The oldest block, or null once no more than `kept_bytes` are left.
  void* evict_beyond(std::size_t kept_bytes) {
    return bytes_ <= kept_bytes ? nullptr : remove(by_size_.lower_bound(sizes_by_age_.front()));
  }

 private:
  struct entry {
    void* block;
    std::list<std::size_t>::iterator age;
  };
  using entries = std::multimap<std::size_t, entry>;  ///< Those of one size lie oldest first.

  void* remove(entries::iterator found) {
    void* const block = found->second.block;
    bytes_ -= found->first;
    sizes_by_age_.erase(found->second.age);
    by_size_.erase(found);
    return block;
  }

  const std::size_t limit_;
  std::size_t bytes_ = 0;
  entries by_size_;
  std::list<std::size_t> sizes_by_age_;
};

}  // namespace sycl::detail
