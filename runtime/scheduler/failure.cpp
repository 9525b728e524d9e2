#include "runtime/scheduler/failure.hpp"

#include "runtime/diagnostics/error.hpp"
#include "runtime/scheduler/queue_state.hpp"

namespace sycl::detail {
namespace {

command_trouble& trouble_of(command& troubled) {
  if (!troubled.trouble) troubled.trouble = std::make_unique<command_trouble>();
  return *troubled.trouble;
}

bool is_pending(const queued_error& error) { return error.queue->is_undelivered(error.round); }

/// A queue delivers all its errors at once, so one entry for each queue will do.
void remember(command& next, const queued_error& error) {
  if (!is_pending(error)) return;
  std::vector<queued_error>& known = trouble_of(next).errors;
  const auto same = std::ranges::find(known, error.queue, &queued_error::queue);
  if (same == known.end()) {
    known.push_back(error);
  } else if (same->round < error.round || !same->doubt) {
    *same = error;
  }
  if (next.queue && next.queue != error.queue) next.queue->note_upstream(error.queue);
}

void tell_queue(command& next, const std::exception_ptr& error) {
  if (next.queue) remember(next, {next.queue, next.queue->report_once(error), nullptr});
}

/// Keeps the code of a sycl::exception.
std::exception_ptr loss_by(const std::exception_ptr& cause) {
  std::error_code code = make_error_code(errc::runtime);
  try {
    std::rethrow_exception(cause);
  } catch (const exception& known) {
    code = known.code();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the default stands.
  }
  return std::make_exception_ptr(
      exception{code, text("data is lost, because the command that was to provide it failed: {}", describe(cause))});
}

/// A call that finds the device lost tells as much as a failed wait, and so has the same error.
std::exception_ptr with_device_loss(executor* device, const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const device_lost_error& loss) {
    device->health().lose(*device, loss.what());
    return device->health().loss();
  } catch (...) {
    return error;
  }
}

bool was_in_flight_at_loss(const command& issued) {
  return issued.current_phase() == command::phase::issued && issued.assigned_lane->flight.is_void(issued.position);
}

bool uses_device(const command& next) {
  return next.device != nullptr && (std::holds_alternative<copy_action>(next.action) ||
                                    (!next.runs_on_host && !std::holds_alternative<no_action>(next.action)));
}

}  // namespace

void report_failure(command& failed, const std::exception_ptr& error) {
  raise_alert(alert::failure);
  if (failed.is_host_task()) {
    const std::uint64_t round = failed.queue->report(error);
    if (failed.current_phase() == command::phase::held) remember(failed, {failed.queue, round, error});
    return;
  }
  const std::exception_ptr cause = failed.device != nullptr ? with_device_loss(failed.device, error) : error;
  trouble_of(failed).loss = loss_by(cause);
  failed.trouble->has_failed_itself = true;
  tell_queue(failed, cause);
  // A transfer with no queue was made for the host, which meets the loss when it looks at the data.
  if (!failed.queue && !std::holds_alternative<copy_action>(failed.action)) log_error(describe(error));
}

std::exception_ptr loss_of(const command& producer) {
  if (producer.current_phase() == command::phase::held) return nullptr;
  if (producer.trouble && producer.trouble->loss) return producer.trouble->loss;
  return was_in_flight_at_loss(producer) ? loss_by(producer.device->health().loss()) : nullptr;
}

void inherit_errors(command& next, const command& predecessor) {
  if (predecessor.trouble)
    for (const queued_error& error : predecessor.trouble->errors) remember(next, {error.queue, error.round, nullptr});
  // A transfer may run on another device than its queue's. Its loss then reaches that queue with the data.
  if (predecessor.queue && &predecessor.queue->device == predecessor.device && was_in_flight_at_loss(predecessor))
    remember(next, {predecessor.queue, predecessor.queue->report_device_loss(), nullptr});
}

void inherit_data(command& next, const command& source) {
  inherit_errors(next, source);
  if (std::exception_ptr loss = loss_of(source); loss && !trouble_of(next).loss) next.trouble->loss = std::move(loss);
  if (source.trouble)
    for (const queued_error& error : source.trouble->errors)
      if (error.doubt) remember(next, error);
}

void heed_failures(command& next) {
  for (std::size_t index = 0; index < next.predecessors.size(); ++index) {
    const command& predecessor = *next.predecessors[index];
    // A source that was already on a lane is not counted as one. If its device is lost after that, the transfer from
    // there fails; but a device that works in the host's memory needs no transfer.
    const bool may_be_source = was_in_flight_at_loss(predecessor) &&
                               predecessor.device->buffer_memory() == memory_id::host &&
                               !std::holds_alternative<housekeeping_action>(next.action);
    if (index < next.source_count || may_be_source) {
      inherit_data(next, predecessor);
    } else {
      inherit_errors(next, predecessor);
    }
  }
  if (next.trouble && next.trouble->loss) {
    if (!next.trouble->has_failed_itself) tell_queue(next, next.trouble->loss);
  } else if (uses_device(next) && next.device->health().loss()) {
    report_failure(next, next.device->health().loss());
  } else {
    return;
  }
  next.action = no_action{};
}

void refuse_doubted_data(const command& holder) {
  if (!holder.trouble) return;
  for (const queued_error& error : holder.trouble->errors)
    if (error.doubt && is_pending(error))
      fail(errc::runtime,
           "a buffer's data comes from a host task that threw ({}): handle that error, by wait_and_throw on its "
           "queue, before using the data",
           describe(error.doubt));
}

}  // namespace sycl::detail
