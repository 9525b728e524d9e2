// sycl::kernel_id, and how each kernel makes itself known to libsycl as its program starts.
#pragma once

#include <vector>

#include <sycl/detail/handle.hpp>

namespace sycl {

class kernel_id;

namespace detail {

struct kernel_identity;
struct kernel_record;

/// Its address stands for a kernel name, which may be an incomplete type.
template <typename Name>
inline char name_tag = 0;

/// Its address stands for the translation unit.
[[maybe_unused]] static char file_tag = 0;

/// Text that holds the name. sycl++ puts a better one in the kernel image.
template <typename Name>
const char* signature_of() {
  return __PRETTY_FUNCTION__;
}

/// Lists a kernel for as long as its program or library is loaded.
class SICKLE_API kernel_registration {
 public:
  kernel_registration(kernel_record& record, const void* name, const char* signature, const void* file,
                      bool takes_handler);
  kernel_registration(const kernel_registration&) = delete;
  kernel_registration& operator=(const kernel_registration&) = delete;
  ~kernel_registration();

 private:
  const kernel_identity* identity_;
  kernel_record* record_;
};

/// Null if no kernel has the name.
SICKLE_API const kernel_identity* find_kernel(const void* name) noexcept;
SICKLE_API kernel_id kernel_named(const void* name, const char* signature);
SICKLE_API bool runs_on(const kernel_identity* kernel, const device& target) noexcept;

}  // namespace detail

class SICKLE_API kernel_id : public detail::handle<kernel_id, const detail::kernel_identity*> {
 public:
  kernel_id() = delete;

  const char* get_name() const noexcept;

 private:
  friend detail::state_access;
  kernel_id(detail::state_access, const detail::kernel_identity* state) : handle(state) {}
};

/// Throws errc::invalid if the program has no such kernel.
template <typename Name>
kernel_id get_kernel_id() {
  return detail::kernel_named(&detail::name_tag<Name>, detail::signature_of<Name>());
}

SICKLE_API std::vector<kernel_id> get_kernel_ids();

SICKLE_API bool is_compatible(const std::vector<kernel_id>& kernels, const device& target);

template <typename Name>
bool is_compatible(const device& target) {
  return detail::runs_on(detail::state_access::of(get_kernel_id<Name>()), target);
}

}  // namespace sycl

template <>
struct std::hash<sycl::kernel_id> : sycl::detail::handle_hash {};
