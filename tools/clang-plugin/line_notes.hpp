// Boils a device module's debug locations down to the lines that the portable IR keeps.
#pragma once

#include "extraction.hpp"

namespace sickle {

void note_source_lines(device_module& device, const source& program);

}  // namespace sickle
