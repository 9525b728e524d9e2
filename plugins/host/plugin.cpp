// The host plugin's name. It has no extensions.
#include "common/driver.hpp"

namespace sickle::plugin {

const char* const name = "host";

const void* extension(std::string_view /*name*/) noexcept { return nullptr; }

}  // namespace sickle::plugin
