#include "runtime/scheduler/queue_state.hpp"

#include <sycl/queue.hpp>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observer.hpp"
#include "runtime/scheduler/fork.hpp"
#include "runtime/scheduler/scheduler.hpp"

namespace sycl::detail {
namespace {

/// Bounds the cost of a free on an out-of-order queue with a long backlog.
constexpr std::size_t latest_held_limit = 256;

void log_errors(const std::vector<std::exception_ptr>& errors, const char* circumstance) {
  for (const std::exception_ptr& error : errors) log_error(text("{}: {}", circumstance, describe(error)));
}

executor& executor_of(const context_state& context, const device_state& device) {
  refuse_if_forked();
  executor& found = context.backend.executor_for(device);
  if (const std::exception_ptr loss = found.health().loss()) std::rethrow_exception(loss);
  return found;
}

}  // namespace

void intrusive_ptr_add_ref(queue_state* queue) { queue->references_.fetch_add(1, std::memory_order_relaxed); }

void intrusive_ptr_release(queue_state* queue) {
  if (queue->references_.fetch_sub(1, std::memory_order_acq_rel) == 1 && !is_raised(alert::forked)) delete queue;
}

queue_state::queue_state(std::shared_ptr<context_state> context, const device_state& device, async_handler handler,
                         const property_list& properties, lane* adopted)
    : context(std::move(context)),
      device(executor_of(*this->context, device)),
      properties(properties),
      is_in_order(properties.has_property<property::queue::in_order>()),
      is_profiled(properties.has_property<property::queue::enable_profiling>()),
      handler_(std::move(handler)),
      in_order_lane_(is_in_order && adopted == nullptr ? &this->device.borrow_lane() : adopted),
      is_adopted_(adopted != nullptr) {
  const observed_call call{call_kind::make_queue, this};
  if (is_adopted_) expose_lane();
  this->context->backend.add(*this);
}

queue_state::~queue_state() {
  context->backend.remove(*this);
  log_errors(errors_, "asynchronous error after its queue was destroyed");
}

void queue_state::append(const command_ref& next) {
  if (!is_in_order) {
    if (has_barrier_.load(std::memory_order_acquire)) [[unlikely]]
      follow_barrier(*next);
    return;
  }
  next->assigned_lane = in_order_lane_;
  command_ref previous = next;
  {
    const std::scoped_lock lock{lock_};
    last_.swap(previous);
  }
  if (previous && (next->predecessors.empty() || next->predecessors.back() != previous))
    next->predecessors.push_back(std::move(previous));
}

void queue_state::hold(command& waiting) {
  if (waiting.ticket != 0) return;
  const std::scoped_lock lock{lock_};
  waiting.ticket = ++last_ticket_;
  held_.push_back(waiting);
}

void queue_state::note_started(command& started) {
  // A transfer that it asked for may run on another device, whose lanes are not the ones that wait() looks at.
  if (started.position != 0 && started.assigned_lane->shared_index() != lane::not_shared && started.device == &device) {
    std::atomic<sequence>& latest = shared_positions_[started.assigned_lane->shared_index()];
    sequence seen = latest.load(std::memory_order_relaxed);
    while (seen < started.position && !latest.compare_exchange_weak(seen, started.position)) {
    }
  }
  if (started.ticket == 0) return;
  const std::scoped_lock lock{lock_};
  held_.erase(held_.iterator_to(started));
}

void queue_state::add_latest_held(command_list<command_ref>& work) {
  const std::scoped_lock lock{lock_};
  if (held_.empty()) return;
  if (last_) {
    work.push_back(last_);
    return;
  }
  std::size_t room = latest_held_limit;
  for (auto each = held_.rbegin(); each != held_.rend() && room-- != 0; ++each) work.emplace_back(&*each);
}

void queue_state::add_all_held(command_list<command_ref>& work) {
  const std::scoped_lock lock{lock_};
  for (command& each : held_) work.emplace_back(&each);
}

command_ref queue_state::newest_held(std::uint64_t last_ticket) {
  const std::scoped_lock lock{lock_};
  if (held_.empty() || held_.front().ticket > last_ticket) return {};
  return held_.back().ticket <= last_ticket ? &held_.back() : &held_.front();
}

void queue_state::wait() {
  refuse_if_forked();
  std::unique_lock lock{lock_};
  const command_ref last = last_;
  const std::uint64_t last_ticket = held_.empty() ? 0 : last_ticket_;
  lock.unlock();

  if (is_in_order) {
    if (last) wait_for(*last);
  } else {
    if (last_ticket != 0)
      while (const command_ref waiting = newest_held(last_ticket)) wait_until_started(*waiting);
    for (std::size_t index = 0; index < device.shared_lane_count(); ++index)
      device.shared_lane(index).wait(shared_positions_[index].load(std::memory_order_acquire));
  }
  finish_native_work();
}

bool queue_state::is_idle() {
  refuse_if_forked();
  std::unique_lock lock{lock_};
  const command_ref last = last_;
  if (!is_in_order && !std::ranges::all_of(held_, &command::is_known_complete)) return false;
  lock.unlock();

  if (is_in_order) return !last || check_complete(*last);
  for (std::size_t index = 0; index < device.shared_lane_count(); ++index)
    if (!device.shared_lane(index).check_reached(shared_positions_[index].load(std::memory_order_acquire)))
      return false;
  return true;
}

std::shared_ptr<graph_builder> queue_state::recorder() {
  const std::scoped_lock lock{lock_};
  return recorder_.lock();
}

void queue_state::set_recorder(const std::shared_ptr<graph_builder>& graph) {
  const std::scoped_lock lock{lock_};
  recorder_ = graph;
  is_recording_.store(graph != nullptr, std::memory_order_relaxed);
}

lane& queue_state::expose_lane() {
  std::call_once(exposed_, [this] {
    lane& shown = is_in_order ? *in_order_lane_ : device.borrow_lane();
    shown.stop_replaying();
    exposed_lane_ = &shown;
  });
  return *exposed_lane_;
}

void queue_state::finish_native_work() {
  if (const lane* const exposed = exposed_lane_.load(std::memory_order_acquire))
    device.backend().check(device.backend()->lane_finish(exposed->native()), "finish the native queue's work");
}

std::uint64_t queue_state::report(const std::exception_ptr& error) {
  const std::scoped_lock lock{lock_};
  errors_.push_back(error);
  return round_;
}

std::uint64_t queue_state::report_once(const std::exception_ptr& error) {
  const std::scoped_lock lock{lock_};
  const auto recent = errors_.end() - std::min<std::ptrdiff_t>(std::ssize(errors_), 16);
  if (std::find(recent, errors_.end(), error) == errors_.end()) errors_.push_back(error);
  if (!device_loss_round_ && error == device.health().loss()) device_loss_round_ = round_;
  return round_;
}

std::uint64_t queue_state::report_device_loss() {
  const std::exception_ptr loss = device.health().loss();
  const std::scoped_lock lock{lock_};
  if (!device_loss_round_) {
    device_loss_round_ = round_;
    if (std::ranges::find(errors_, loss) == errors_.end()) errors_.push_back(loss);
  }
  return *device_loss_round_;
}

bool queue_state::had_work_in_flight_at_loss() const {
  if (is_in_order) return in_order_lane_->flight.is_void(in_order_lane_->last_issued());
  for (std::size_t index = 0; index < device.shared_lane_count(); ++index)
    if (device.shared_lane(index).flight.is_void(shared_positions_[index])) return true;
  return false;
}

bool queue_state::is_undelivered(std::uint64_t round) {
  const std::scoped_lock lock{lock_};
  return round == round_;
}

void queue_state::note_upstream(const queue_ref& erring) {
  const std::scoped_lock lock{lock_};
  if (!is_closed_ && std::ranges::find(upstream_, erring) == upstream_.end()) upstream_.push_back(erring);
}

void queue_state::deliver_errors_with_upstream() {
  deliver_errors();
  if (!is_raised(alert::failure)) return;
  // One at a time, as a handler may throw.
  for (;;) {
    std::unique_lock lock{lock_};
    if (upstream_.empty()) return;
    const queue_ref erring = std::move(upstream_.back());
    upstream_.pop_back();
    lock.unlock();
    erring->deliver_errors();
  }
}

void queue_state::deliver_errors() {
  refuse_if_forked();
  if (is_raised(alert::failure) && had_work_in_flight_at_loss()) report_device_loss();
  std::unique_lock lock{lock_};
  if (errors_.empty()) return;
  const auto errors = std::make_shared<std::vector<std::exception_ptr>>();
  errors->swap(errors_);
  ++round_;
  lock.unlock();

  const async_handler& handler = handler_ ? handler_ : context->handler;
  if (!handler) {
    log_errors(*errors, "asynchronous error on a queue with no async_handler");
    std::terminate();
  }
  handler(state_access::make<exception_list>(std::shared_ptr<const std::exception_ptr>{errors, errors->data()},
                                             errors->size()));
}

void queue_state::take_handlers(const std::function<bool(const async_handler&)>& is_unloading,
                                std::vector<async_handler>& taken) {
  const std::scoped_lock lock{lock_};
  if (is_unloading(handler_ ? handler_ : context->handler))
    log_errors(std::exchange(errors_, {}), "asynchronous error whose handler's library was unloaded");
  for (async_handler* handler : {&handler_, &context->handler})
    if (is_unloading(*handler)) taken.push_back(std::exchange(*handler, nullptr));
}

void queue_state::close() noexcept {
  if (is_raised(alert::forked)) return;
  try {
    deliver_errors();
  } catch (...) {
    log_errors({std::current_exception()}, "an async_handler threw while its queue was being destroyed");
  }
  lane* const own = is_in_order ? in_order_lane_ : exposed_lane_.load();
  if (own != nullptr && !is_adopted_) device.give_back(*own);

  command_ref last, barrier;  // They refer back to this queue.
  std::vector<queue_ref> upstream;
  const std::scoped_lock lock{lock_};
  last.swap(last_);
  barrier.swap(barrier_);
  upstream.swap(upstream_);
  is_closed_ = true;
}

}  // namespace sycl::detail
