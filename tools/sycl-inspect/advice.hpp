// The rules of sycl-inspect advise. Each follows the steps of one process, and then gives its advice.
#pragma once

#include "recording.hpp"

namespace sickle::inspect {

struct advice {
  double cost;  ///< In nanoseconds.
  std::string where;
  const char* tag;
  std::string problem;
  std::string remedy;
};

class rule {
 public:
  explicit rule(recording& source) : source(source) {}
  virtual ~rule() = default;

  virtual void follow(const step& next) = 0;
  virtual void conclude(std::vector<advice>& found) = 0;

 protected:
  const place& place_of(const step& next) const { return source.place_of(next.call.site); }

  recording& source;
};

/// What happens less often than this is no loop.
inline constexpr uint64_t min_repeats = 3;

using rules = std::vector<std::unique_ptr<rule>>;
void add_memory_rules(recording& source, rules& all);
void add_kernel_rules(recording& source, rules& all);

}  // namespace sickle::inspect
