// The rules about how a kernel uses its device.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include "advice.hpp"
#include "process.hpp"

namespace sickle::inspect {
namespace {

/// Launches that leave most of the device with nothing to do.
class small_launches final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    const command* const made = next.own();
    if (made == nullptr || made->kind != command_kind::kernel) return;
    const kernel_facts& kernel = source.kernel(made->subject);
    double share = 1.0 * made->size / kernel.compute_units;
    if (kernel.is_gpu && !made->runs_in_chunks) share = std::min(share, share * made->group_size / items_per_unit);
    if (share > 0.5) return;
    tally& total = launches_[{&place_of(next), &kernel}];
    ++total.count;
    total.groups += made->size;
    total.items += made->size * made->group_size;
    total.time += made->result->duration();
    total.lost += (1 - share) * std::max(0.0, made->result->duration() - shortest_launch);
  }

  void conclude(std::vector<advice>& found) override {
    for (const auto& [key, total] : launches_) {
      const auto& [where, kernel] = key;
      if (total.lost < total.time / 4) continue;
      const uint64_t units = kernel->compute_units;
      found.push_back(
          {total.lost, where->spelled(), "too-few-work-items",
           text("{} runs {} in {}, on a device with {}", kernel->name, counted(total.items / total.count, "work-item"),
                counted(total.groups / total.count, "group"), counted(units, "compute unit")),
           text("Turn a loop of the kernel into a dimension of its range, or join several launches into one. "
                "This device wants at least {}.",
                kernel->is_gpu ? counted(units * items_per_unit, "work-item") : counted(units, "group"))});
    }
  }

 private:
  /// A GPU's compute unit needs about so many work-items to hide the latency of memory.
  static constexpr uint64_t items_per_unit = 512;
  /// No launch is timed at much less than this, in nanoseconds.
  static constexpr double shortest_launch = 8'000;

  struct tally {
    uint64_t count = 0;
    uint64_t groups = 0;
    uint64_t items = 0;
    double time = 0;
    double lost = 0;
  };
  std::map<std::pair<const place*, const kernel_facts*>, tally> launches_;
};

/// Asks sycl-lower about the kernels that took longest.
class strided_accesses final : public rule {
 public:
  using rule::rule;

  void follow(const step& next) override {
    if (const command* const made = next.own(); made != nullptr && made->kind == command_kind::kernel)
      times_[&source.kernel(made->subject)] += made->result->duration();
  }

  void conclude(std::vector<advice>& found) override {
    std::multimap<uint64_t, const kernel_facts*, std::greater<>> longest;
    for (const auto& [kernel, time] : times_)
      if (!kernel->portable_ir_file.empty() && !kernel->sample_closure.empty()) longest.emplace(time, kernel);
    for (std::size_t count = 0; const auto& [time, kernel] : longest)
      if (count++ < max_kernels) judge(*kernel, time, found);
  }

 private:
  static constexpr std::size_t max_kernels = 32;

  static llvm::json::Object report_on(const kernel_facts& kernel) {
    const auto& geometry = kernel.sample_geometry;
    const auto triple = [](const auto& axes) { return text("{}x{}x{}", axes[0], axes[1], axes[2]); };
    std::string options = text("--options=kernel={},closure={}", kernel.symbol, llvm::toHex(kernel.sample_closure));
    // A range that a CPU takes in chunks has no groups that a GPU would have.
    if (geometry.chunk == 0)
      options += text(",local={},groups={}", triple(geometry.local_size), triple(geometry.group_count));
    const std::string output = kernel.portable_ir_file + ".json";
    if (run({installation() + "/bin/sycl-lower", "--format=strides", options, "-o", "-", kernel.portable_ir_file},
            output) != 0)
      return {};
    const auto written = llvm::MemoryBuffer::getFile(output);
    auto report = written ? llvm::expectedToOptional(llvm::json::parse((*written)->getBuffer())) : std::nullopt;
    return report && report->getAsObject() ? std::move(*report->getAsObject()) : llvm::json::Object{};
  }

  static void judge(const kernel_facts& kernel, uint64_t time, std::vector<advice>& found) {
    const llvm::json::Object report = report_on(kernel);
    const llvm::json::Array* const strided = report.getArray("strided");
    if (strided == nullptr || strided->empty()) return;
    const auto number = [](const llvm::json::Object& object, const char* key) {
      return object.getInteger(key).value_or(0);
    };

    std::vector<std::string> places, acts;
    for (const llvm::json::Value& each : *strided) {
      const llvm::json::Object& access = *each.getAsObject();
      places.push_back(printable(
          text("{}:{}", shortened_path(access.getString("file").value_or("").str()), number(access, "line"))));
      const std::string act = text("{} {} apart{}", access.getBoolean("writes") == true ? "write" : "read",
                                   counted(number(access, "stride"), "byte"),
                                   places.back() == places.front() ? "" : " at " + places.back());
      if (std::ranges::count(acts, act) == 0) acts.push_back(act);
    }
    const bool is_swapped = report.getBoolean("is_swapped") == true;
    found.push_back({1.0 * time * number(report, "wasted_lines") / number(report, "lines"), places.front(),
                     is_swapped ? "swapped-dimensions" : "strided-access",
                     text("neighbouring work-items of {} {}, so most of each cache line is wasted", kernel.name,
                          joined(acts, " and ")),
                     is_swapped ? "The last dimension of a range varies fastest (it is CUDA's x). Use it for the index "
                                  "that is contiguous in memory."
                                : "Let neighbouring work-items take neighbouring elements: change the layout (an array "
                                  "for each field, or the transpose), or go through a tile in local memory."});
  }

  std::map<const kernel_facts*, uint64_t> times_;
};

}  // namespace

void add_kernel_rules(recording& source, rules& all) {
  all.push_back(std::make_unique<small_launches>(source));
  all.push_back(std::make_unique<strided_accesses>(source));
}

}  // namespace sickle::inspect
