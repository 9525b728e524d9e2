#include "runtime/kernels/variables.hpp"

#include <map>
#include <span>

#include "runtime/kernels/external_functions.hpp"
#include "runtime/memory/device_globals.hpp"

namespace sycl::detail {

kernel_variables* kernel_variables::of(const kernel_record& record, executor& device) {
  if (record.image == nullptr) return nullptr;
  std::map<std::string_view, const sickle_image_variables*> by_symbol;
  const auto add = [&](const sickle_image* image, std::uint32_t index) {
    if ((image->flags & SICKLE_IMAGE_HAS_VARIABLES) != 0)
      by_symbol[image->kernels[index].symbol] =
          &reinterpret_cast<const sickle_image_with_variables*>(image)->variables[index];
  };
  add(record.image, record.index);
  for (const sickle_image_export* callee : callees_of(record.image->kernels[record.index]))
    add(callee->image, callee->index);

  auto found = std::make_unique<kernel_variables>();
  for (const auto& [symbol, own] : by_symbol) {
    found->local_memory_size_ += own->group_variable_size;
    for (const sickle_image_device_global& variable : std::span{own->device_globals, own->device_global_count})
      found->device_globals_.push_back(device_global_on(device, variable.object, variable.size));
  }
  return found->local_memory_size_ != 0 || !found->device_globals_.empty() ? found.release() : nullptr;
}

const closure_type& kernel_variables::widen(const closure_type& type) {
  std::call_once(widened_, [&] {
    wide_type_ = type;
    if (device_globals_.empty()) return;
    const auto round_up = [](std::size_t size, std::size_t step) { return (size + step - 1) / step * step; };
    pointers_offset_ = round_up(type.size, alignof(void*));
    wide_type_.alignment = std::max(type.alignment, alignof(void*));
    wide_type_.size = round_up(pointers_offset_ + std::span{device_globals_}.size_bytes(), wide_type_.alignment);
  });
  return wide_type_;
}

void kernel_variables::complete(void* closure) const {
  std::ranges::copy(device_globals_, reinterpret_cast<void**>(static_cast<char*>(closure) + pointers_offset_));
}

}  // namespace sycl::detail
