// Makes the table of the extension "device_details", and writes what several vendors report alike.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "common/driver.hpp"

namespace sickle::plugin {

// A plugin that has them defines these in its details.cpp.
extern const sickle_device_details_extension device_details_table;
extern const sickle_peer_extension peer_table;

/// `Describe` fills in a whole struct, of which the caller gets as much as it knows.
template <void (*Describe)(sickle_device, sickle_device_details&)>
inline constexpr auto describer = guarded<+[](sickle_device device, sickle_device_details* answer) {
  sickle_device_details whole{};
  Describe(device, whole);
  whole.size = answer->size;
  std::memcpy(answer, &whole, std::min(whole.size, sizeof whole));
}>;

inline void set_pci_address(sickle_device_details& details, unsigned domain, unsigned bus, unsigned device,
                            unsigned function) {
  std::snprintf(details.pci_address, sizeof details.pci_address, "%04x:%02x:%02x.%x", domain, bus, device, function);
}

}  // namespace sickle::plugin
