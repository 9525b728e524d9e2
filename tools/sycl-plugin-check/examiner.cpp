// Goes through the rules for the table, and then those for each device.
#include "examiner.hpp"

#include <algorithm>
#include <functional>

#include "rule.hpp"

namespace sickle::check {
namespace {

class examiner {
 public:
  examiner(std::size_t first_step, std::FILE* reports) : first_step_(first_step), reports_(reports) {}

  void run(const std::string& path) {
    for (const table_rule& rule : table_rules)
      step(report_kind::begins_essential, rule.statement, [&] { rule.test(path); });
    const sickle_plugin& plugin = open_plugin(path);
    std::vector<sickle_device> usable;
    const auto list_devices = [&] { usable = usable_devices(plugin); };
    if (!step(report_kind::begins_essential, "devices lists the devices, or says why there are none", list_devices)) {
      list_devices();
    }
    for (const sickle_device device : usable) run_on(plugin, device);
    // The supervisor sees how this step ends.
    report(report_kind::begins_essential, last_statement);
  }

 private:
  std::vector<sickle_device> usable_devices(const sickle_plugin& plugin) {
    const sickle_device* devices = nullptr;
    uint32_t count = 0;
    std::string reasons;
    if (const sickle_status status = plugin.devices(&devices, &count); status == SICKLE_UNAVAILABLE) {
      reasons = plugin.last_error();
      count = 0;
      expect(!reasons.empty(), "last_error gave no text for SICKLE_UNAVAILABLE");
    } else {
      require_ok(plugin, status, "devices");
    }
    std::vector<sickle_device> usable;
    for (const sickle_device device : std::span(devices, count)) {
      const sickle_device_info info = describe(plugin, device);
      if (info.unusable_reason) {
        reasons += text(reasons.empty() ? "" : "; ", name(info), ": ", info.unusable_reason);
      } else {
        usable.push_back(device);
      }
    }
    if (usable.empty()) report(report_kind::no_device, reasons.empty() ? "the plugin lists none" : reasons);
    return usable;
  }

  void run_on(const sickle_plugin& plugin, sickle_device device) {
    if (next_step_ >= first_step_) report(report_kind::heading, name(describe(plugin, device)));
    for (const auto* rules : {&description_rules, &memory_rules, &kernel_rules, &lane_rules, &batch_rules}) {
      for (const device_rule& rule : *rules) {
        step(report_kind::begins, rule.statement, [&] {
          trial run(plugin, device);
          rule.test(run);
          run.close();
        });
      }
    }
  }

  /// False if an earlier process took the step.
  bool step(report_kind beginning, const char* statement, const std::function<void()>& test) {
    if (next_step_++ < first_step_) return false;
    report(beginning, statement);
    try {
      test();
      report(report_kind::kept, "");
    } catch (const skipped& reason) {
      report(report_kind::skipped, reason.what());
    } catch (const std::exception& error) {
      report(report_kind::broken, error.what());
      std::_Exit(1);
    }
    return true;
  }

  static std::string name(const sickle_device_info& info) { return info.name ? info.name : "a device without a name"; }

  void report(report_kind kind, std::string line) {
    std::ranges::replace(line, '\n', ' ');
    std::fprintf(reports_, "%c%s\n", char(kind), line.c_str());
    std::fflush(reports_);
  }

  const std::size_t first_step_;
  std::size_t next_step_ = 0;
  std::FILE* reports_;
};

}  // namespace

void examine(const std::string& path, std::size_t first_step, std::FILE* reports) {
  examiner(first_step, reports).run(path);
  std::exit(0);
}

}  // namespace sickle::check
