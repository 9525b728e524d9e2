// Memory. Both drivers align every kind to at least 256 bytes.
#include "common/streams/handles.hpp"

namespace sickle::plugin {

void* allocate(sickle_context context, sickle_device device, sickle_memory_kind kind, uint64_t size,
               uint64_t /*alignment*/) {
  static constexpr const char* kind_names[] = {"device", "pinned host", "managed"};
  // Drivers round the size up without a check, or call it an invalid value.
  constexpr uint64_t address_space_size = uint64_t{1} << 47;
  const device_scope scope(device ? device : context->first_device);
  void* pointer = nullptr;
  vendor::check(
      size < address_space_size ? vendor::allocate(kind, size, &pointer) : vendor::result(vendor::out_of_memory),
      "allocate ", size, " bytes of ", kind_names[kind], " memory");
  return pointer;
}

void deallocate(sickle_context context, sickle_device device, sickle_memory_kind kind, void* pointer) {
  const device_scope scope(device ? device : context->first_device);
  const vendor::symbols& api = vendor::api();
  vendor::check(kind == SICKLE_MEMORY_HOST ? api.free_host(pointer) : api.free(vendor::address(pointer)),
                "free memory");
}

}  // namespace sickle::plugin
