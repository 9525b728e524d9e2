// Learns whether the program reads what was copied to the host, by protecting those pages until their first use.
#pragma once

#include "call_sites.hpp"

namespace sickle::inspect {

void start_watching(notebook& notes);
/// A stack is never watched.
void note_stack(address_range stack);
/// Watches the whole pages within the range, if there are any and there is room for another watch.
void watch_download(command_number number, address_range destination);
/// Ends the watches that the range overlaps.
void end_watches(address_range used, bool was_read);

}  // namespace sickle::inspect
