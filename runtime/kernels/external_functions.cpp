#include "runtime/kernels/external_functions.hpp"

#include <algorithm>
#include <span>

#include "runtime/kernels/disk_cache.hpp"
#include "runtime/kernels/lowering.hpp"

namespace sycl::detail {
namespace {

using export_list = std::vector<const sickle_image_export*>;

void add_callees(const sickle_image_kernel& caller, export_list& found) {
  for (const sickle_image_export* callee : std::span{caller.imports, caller.import_count}) {
    if (std::ranges::find(found, callee) != found.end()) continue;
    found.push_back(callee);
    add_callees(callee->image->kernels[callee->index], found);
  }
}

std::string_view portable_ir_of(const sickle_image& image) {
  return {static_cast<const char*>(image.codes[0].data), image.codes[0].size};
}

}  // namespace

export_list callees_of(const sickle_image_kernel& kernel) {
  export_list callees;
  add_callees(kernel, callees);
  return callees;
}

sickle_image_kernel with_needs_of_callees(const sickle_image_kernel& kernel) {
  sickle_image_kernel whole = kernel;
  for (const sickle_image_export* callee : callees_of(kernel)) {
    whole.needs |= callee->image->kernels[callee->index].needs;
    whole.required_aspects |= callee->image->kernels[callee->index].required_aspects;
  }
  return whole;
}

std::vector<const sickle_image*> libraries_of(const sickle_image& image) {
  export_list callees;
  for (const sickle_image_kernel& kernel : std::span{image.kernels, image.kernel_count}) add_callees(kernel, callees);
  std::vector<const sickle_image*> libraries;
  for (const sickle_image_export* callee : callees)
    if (std::ranges::find(libraries, callee->image) == libraries.end()) libraries.push_back(callee->image);
  return libraries;
}

std::string identity_of(const sickle_image& image) {
  std::string digests{std::begin(image.digest), std::end(image.digest)};
  for (const sickle_image* library : libraries_of(image))
    digests.append(std::begin(library->digest), std::end(library->digest));
  return digests;
}

std::string portable_ir_with_libraries(const sickle_image& image) {
  std::string files{portable_ir_of(image)};
  for (const sickle_image* library : libraries_of(image)) files += portable_ir_of(*library);
  return files;
}

joined_image::joined_image(const sickle_image& original) : code_(original.codes[0]), image_(original) {
  const std::string identity = identity_of(original), key = "joined " + lowering_tool_identity() + identity;
  if (std::optional<cached_code> cached = read_cached_code(key)) {
    portable_ir_ = std::move(cached->bytes);
  } else {
    portable_ir_ =
        lower(portable_ir_with_libraries(original), {sizeof(sickle_code_target), SICKLE_CODE_PORTABLE_IR, "", ""});
    write_cached_code(key, SICKLE_CODE_PORTABLE_IR, portable_ir_);
  }
  code_.data = portable_ir_.data();
  code_.size = portable_ir_.size();
  image_.codes = &code_;
  image_.code_count = 1;
  const std::string hexadecimal = digest_of(identity);
  for (std::size_t i = 0; i < sizeof image_.digest; ++i)
    image_.digest[i] = std::stoi(hexadecimal.substr(2 * i, 2), nullptr, 16);
}

}  // namespace sycl::detail
