// Turns call stacks into places in the program's own source.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>

namespace sickle::inspect {

struct frame {
  std::string file;  ///< Empty without debug information.
  unsigned line = 0;
  unsigned column = 0;
  std::string function;
  std::string address;  ///< Such as "app+0x1234".

  /// "app.cpp:12", or else the function and the address.
  std::string spelled() const;
};

/// Stacks whose own frames are at the same lines are one place.
struct place {
  std::size_t number;
  std::deque<frame> frames;  ///< The innermost first, without those of Sickle and of the system's libraries.
  /// That the statement declares or assigns, if the source is at hand and shows it.
  std::string variable;

  std::string spelled() const { return frames.empty() ? "an unknown place" : frames.front().spelled(); }
};

struct module_address {
  const std::string* module;
  std::uint64_t offset;
};

/// Below the working directory, a path becomes relative.
std::string shortened_path(std::string path);

class place_finder {
 public:
  place_finder();
  ~place_finder();

  /// It lasts as long as the finder.
  const place& find(std::span<const module_address> stack);
  /// Whether a place that was asked for had no line.
  bool has_missed_lines() const { return has_missed_lines_; }

 private:
  struct state;
  std::unique_ptr<state> state_;
  bool has_missed_lines_ = false;
};

}  // namespace sickle::inspect
