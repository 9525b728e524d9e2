// Follows kernels' calls of SYCL_EXTERNAL functions into other files' images.
#pragma once

#include <string>
#include <vector>

#include <sycl/detail/image.h>

namespace sycl::detail {

/// What the kernel calls in other files, directly or not.
std::vector<const sickle_image_export*> callees_of(const sickle_image_kernel& kernel);

/// The kernel, needing also what the functions that it calls need.
sickle_image_kernel with_needs_of_callees(const sickle_image_kernel& kernel);

/// The images that hold what the kernels call, directly or not, in an order that is the same in every run.
std::vector<const sickle_image*> libraries_of(const sickle_image& image);

/// The bitcode files of the image and of its libraries, one after another, as sycl-lower takes them.
std::string portable_ir_with_libraries(const sickle_image& image);

/// An image whose only code is the portable IR of another, joined with that of its libraries.
class joined_image {
 public:
  /// Throws errc::build.
  explicit joined_image(const sickle_image& original);
  joined_image(const joined_image&) = delete;
  joined_image& operator=(const joined_image&) = delete;
  ~joined_image() = default;

  const sickle_image& get() const { return image_; }

 private:
  std::string portable_ir_;
  sickle_image_code code_;
  sickle_image image_;
};

/// Tells an image, as joined with its libraries, from every other.
std::string identity_of(const sickle_image& image);

}  // namespace sycl::detail
