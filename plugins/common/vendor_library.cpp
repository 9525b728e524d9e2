// Opens a vendor's library at run time.
#include "common/vendor_library.hpp"

#include <dlfcn.h>

#include <string>

#include "common/error.hpp"

namespace sickle::plugin {

vendor_library::vendor_library(const char* description, std::initializer_list<const char*> files)
    : description_(description) {
  std::string reasons;
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_) return;
    reasons.append(reasons.empty() ? "" : "; ").append(dlerror());
  }
  fail(SICKLE_UNAVAILABLE, description, " is not installed, or does not load (", reasons, ")");
}

void* vendor_library::find(const char* symbol) const { return dlsym(handle_, symbol); }

void* vendor_library::require(const char* symbol) const {
  void* address = find(symbol);
  if (!address) fail(SICKLE_UNAVAILABLE, description_, " has no function ", symbol, "; install a newer version");
  return address;
}

}  // namespace sickle::plugin
