#include "runtime/scheduler/device_health.hpp"

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/executor.hpp"

namespace sycl::detail {

void device_health::lose(executor& device, const std::string& reason) {
  const std::scoped_lock lock{mutex_};
  if (is_lost_) return;
  std::vector<lane*> lanes;
  device.add_lanes_to(lanes);

  std::vector<sequence> reached;
  std::vector<std::string> names;
  for (lane* each : lanes) {
    reached.push_back(each->last_completed());
    const sequence last = each->last_issued();
    const sequence known = std::min<sequence>(last - reached.back(), flight_record::length);
    for (sequence position = last - known + 1; position <= last; ++position) {
      const loaded_kernel* const kernel = each->flight.kernels_[position % flight_record::length];
      if (kernel != nullptr && std::ranges::find(names, kernel->name) == names.end()) names.push_back(kernel->name);
    }
  }
  const std::string message =
      text("{} is lost, with the data that only it held, until the program restarts: {}. Kernels in flight: {}",
           device.device().label(), reason, names.empty() ? "none" : joined(names, "; "));

  loss_ = std::make_exception_ptr(exception{make_error_code(errc::runtime), message});
  raise_alert(alert::failure);
  is_lost_ = true;
  for (std::size_t index = 0; index < lanes.size(); ++index) lanes[index]->flight.first_void_ = reached[index] + 1;
  log_error(message);  // The program may never ask for its asynchronous errors.
}

}  // namespace sycl::detail
