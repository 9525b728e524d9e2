// What sycl-inspect makes of recordings.
#pragma once

#include <iosfwd>

#include "recording.hpp"

namespace sickle::inspect {

/// For Perfetto. Afterwards a command that was not timed has the time of its call.
void write_timeline(recordings& all, std::ostream& output);
/// A table of where the time went.
void write_summary(recordings& all, std::ostream& output);
/// In Graphviz's language.
void write_graph(recordings& all, std::ostream& output);
/// Returns how many there are.
std::size_t write_findings(recordings& all, std::ostream& output);
/// Unless `shows_all`, it leaves out what cost under a hundredth of the run.
void write_advice(recordings& all, std::ostream& output, bool shows_all);

}  // namespace sickle::inspect
