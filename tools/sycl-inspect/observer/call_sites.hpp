// Numbers the call stacks from which the program calls libsycl.
#pragma once

#include <map>
#include <vector>

#include "notebook.hpp"

namespace sickle::inspect {

struct address_range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool contains(std::uintptr_t address) const { return begin <= address && address < end; }
};

/// An executable or a library.
struct loaded_module {
  const char* name = nullptr;  ///< Empty for the executable.
  std::uintptr_t bias = 0;
  address_range extent;
};
/// Without a name if the address is in none. Unlike dladdr, it does not wait for a dlopen that is running constructors.
loaded_module module_at(std::uintptr_t address);

/// Unwinding takes microseconds. So each thread remembers where on its stack the return addresses of the stacks that it
/// has seen lie, and knows one again by reading those.
class stack_memory {
 public:
  stack_memory();

  const address_range stack;

 private:
  friend class call_sites;
  struct step {
    std::uintptr_t slot = 0;  ///< From the innermost frame to the next return address; 0 where a stack ends.
    site_id site = 0;
    std::vector<std::pair<std::uintptr_t, uint32_t>> callers;  ///< The step after each return address.
  };
  std::vector<step> steps_{1};
};

class call_sites {
 public:
  explicit call_sites(notebook& notes) : notes_(notes) {}

  /// That of the calling thread. `memory` is the thread's own, or null.
  site_id here(stack_memory* memory);

 private:
  site_id number_of(const std::vector<std::uintptr_t>& stack);

  notebook& notes_;
  std::mutex mutex_;
  std::map<std::vector<std::uintptr_t>, site_id> sites_;
  std::map<std::string, uint64_t> modules_;
};

}  // namespace sickle::inspect
