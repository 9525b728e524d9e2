#include "runner.hpp"

#include <functional>
#include <thread>

#include <sycl/sycl.hpp>

#include "simulation.hpp"

namespace model {
namespace {

using sycl::access_mode;

constexpr unsigned host_usm = buffer_count + 2, plain_memory = buffer_count + 3;

/// A part of a buffer or of memory, as a command sees it.
template <access_mode Mode>
struct operand {
  sycl::accessor<word, 1, Mode> accessor;
  word* pointer;

  auto& operator[](std::size_t index) const { return pointer != nullptr ? pointer[index] : accessor[index]; }
};

struct buffer_array {
  words home;
  std::mutex mutex;
  std::optional<sycl::buffer<word>> buffer;
  backing kind;
};

struct pointer_array {
  word* address = nullptr;
  sycl::queue* owner = nullptr;
};

/// The events that order one thread's use of one pointer_array.
struct usm_order {
  struct use {
    sycl::event event;
    const sycl::queue* queue;
  };
  std::optional<use> writer;
  std::vector<use> readers;
};

/// Calls `visit` with the mode as a constant.
template <typename Visit>
void with_mode(mode how, Visit visit) {
  switch (how) {
    case mode::write:
    case mode::write_no_init: return visit(std::integral_constant<access_mode, access_mode::write>{});
    case mode::discard_write: return visit(std::integral_constant<access_mode, access_mode::discard_write>{});
    case mode::discard_read_write: return visit(std::integral_constant<access_mode, access_mode::discard_read_write>{});
    default: return visit(std::integral_constant<access_mode, access_mode::read_write>{});
  }
}

sycl::property_list properties_for(mode how) {
  return how == mode::read_write || how == mode::write ? sycl::property_list{} : sycl::property_list{sycl::no_init};
}

template <typename Call>
bool attempt(error_log& log, Call call) {
  try {
    call();
    return true;
  } catch (const sycl::exception& error) {
    log.add(error);
    return false;
  }
}

/// The arrays of one run.
class storage {
 public:
  storage(word seed, bench& place) : place_(place) {
    sycl::queue& first = place.queues[seed % place.queues.size()];
    sycl::queue& second = place.queues[seed / 16 % place.queues.size()];
    for (unsigned array = 0; array < array_count; ++array) {
      if (array >= buffer_count) pointers_[array - buffer_count].owner = array == buffer_count + 1 ? &second : &first;
      make(array, seed + array);
    }
  }

  pointer_array& pointers(unsigned array) { return pointers_[array - buffer_count]; }

  void make(unsigned array, word salt) {
    const words contents = initial_contents(salt);
    if (array < buffer_count) return make_buffer(buffers_[array], contents, backing_for(salt));
    pointer_array& made = pointers(array);
    attempt(*place_.log, [&] {
      sycl::queue& owner = *made.owner;
      const bool has_host_usm = owner.get_device().has(sycl::aspect::usm_host_allocations);
      made.address = array == plain_memory ? plain_.data()
                     : array == host_usm   ? (has_host_usm ? sycl::malloc_host<word>(array_length, owner) : nullptr)
                                           : sycl::malloc_device<word>(array_length, owner);
      if (made.address != nullptr) owner.copy(contents.data(), made.address, array_length).wait_and_throw();
    });
  }

  /// Returns the final contents, where the buffer has a place for them and no error says that they did not get there.
  std::optional<words> destroy(unsigned array) {
    if (array >= buffer_count) {
      pointer_array& freed = pointers(array);
      if (array != plain_memory) sycl::free(std::exchange(freed.address, nullptr), *freed.owner);
      return std::nullopt;
    }
    buffer_array& destroyed = buffers_[array];
    const std::size_t losses = place_.log->count("not written back");
    if (!std::exchange(destroyed.buffer, std::nullopt) || destroyed.kind == backing::none) return std::nullopt;
    for (sycl::queue& queue : place_.queues) queue.throw_asynchronous();
    return place_.log->count("not written back") == losses ? std::optional{destroyed.home} : std::nullopt;
  }

  bool writes_back(unsigned array) const { return array < buffer_count && buffers_[array].kind != backing::none; }

  bool exists(unsigned array) {
    return array < buffer_count ? buffers_[array].buffer.has_value() : pointers(array).address != nullptr;
  }

  bool can_reach(const sycl::queue& queue, action user, unsigned array) {
    if (array < buffer_count) return true;
    const sycl::queue& owner = *pointers(array).owner;
    const bool is_on_host = user == action::host_task || user == action::peek_later;
    if (array == plain_memory) return is_on_host || user == action::copy || user == action::peek;
    if (array == host_usm) return queue.get_context() == owner.get_context();
    return !is_on_host && queue.get_context() == owner.get_context() && queue.get_device() == owner.get_device();
  }

  word* address_of(const region& part) { return pointers(part.array).address + part.first; }

  /// The buffer, and where the part starts in it.
  std::pair<sycl::buffer<word>, sycl::id<1>> view_of(const region& part, unsigned length) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a step runs only if its arrays exist.
    sycl::buffer<word>& whole = *buffers_[part.array].buffer;
    if (part.through != view::sub_buffer) return {whole, part.first};
    return {sycl::buffer<word>{whole, sycl::id<1>{part.first}, sycl::range<1>{length}}, 0};
  }

  template <access_mode Mode>
  operand<Mode> bind(sycl::handler& group, const region& part, unsigned length, const sycl::property_list& properties) {
    if (!part.is_buffer()) return {{}, address_of(part)};
    auto [buffer, first] = view_of(part, length);
    if (part.through != view::placeholder) return {{buffer, group, sycl::range<1>{length}, first, properties}, nullptr};
    const sycl::accessor<word, 1, Mode> placeholder{buffer, sycl::range<1>{length}, first, properties};
    group.require(placeholder);
    return {placeholder, nullptr};
  }

 private:
  void make_buffer(buffer_array& made, const words& contents, backing kind) {
    made.home = contents;
    made.kind = kind;
    attempt(*place_.log, [&] {
      if (kind == backing::host_data) made.buffer.emplace(made.home);
      if (kind == backing::mutex) made.buffer.emplace(made.home, sycl::property::buffer::use_mutex{made.mutex});
      if (kind == backing::none) made.buffer.emplace(contents.begin(), contents.end());
      if (kind != backing::final_data) return;
      sycl::buffer<word> from_constants{std::as_const(made.home).data(), array_length};
      from_constants.set_final_data(made.home.data());
      made.buffer = from_constants;
    });
  }

  bench& place_;
  words plain_ = words(array_length);
  std::array<buffer_array, buffer_count> buffers_;
  std::array<pointer_array, array_count - buffer_count> pointers_;
};

/// One thread of the program.
class performer {
 public:
  performer(bench& place, storage& arrays) : place_(place), arrays_(arrays) {}

  void perform(const step& next, step_record& record) {
    const bool blocks = next.what == action::access || next.what == action::peek || next.what >= action::wait_queue;
    if (blocks || steps_until_close_-- == 0) close_accessor();
    attempt(*place_.log, [&] {
      if (next.what == action::renew) return renew(next, record);
      if (sycl::queue* const queue = choose_queue(next)) perform_on(*queue, next, record);
    });
  }

  void close_accessor() {
    if (close_accessor_) std::exchange(close_accessor_, {})();
  }

  /// Set if a wait returned before its work was complete.
  std::string complaint;

 private:
  static bool uses_target(const step& next) { return next.what <= action::access; }
  static bool uses_source(const step& next) {
    return next.what <= action::copy || next.what == action::peek || next.what == action::peek_later;
  }

  sycl::queue* choose_queue(const step& next) {
    for (std::size_t tried = 0; tried < place_.queues.size(); ++tried) {
      sycl::queue& queue = place_.queues[(next.queue + tried) % place_.queues.size()];
      const auto serves = [&](unsigned array) {
        return arrays_.exists(array) && arrays_.can_reach(queue, next.what, array);
      };
      if ((!uses_target(next) || serves(next.target.array)) && (!uses_source(next) || serves(next.source.array)))
        return &queue;
    }
    return nullptr;
  }

  void perform_on(sycl::queue& queue, const step& next, step_record& record) {
    if (next.what == action::access) return open_accessor(next, record);
    if (next.what == action::peek) return peek(queue, next, record);
    if (next.what == action::wait_queue) return wait(queue);
    if (next.what == action::wait_event) return wait_for_kept_event(next.salt);
    for (; record.submitted < next.repeats; ++record.submitted) {
      const sycl::event event = submit(queue, next, [&](sycl::handler& group) { build(group, next, record); });
      if (next.salt % 4 == 0 && record.submitted == next.salt / 4 % next.repeats) kept_.push_back({event, &queue});
    }
  }

  /// Orders the command against this thread's other uses of its USM. An in-order queue needs no event for that.
  template <typename Build>
  sycl::event submit(sycl::queue& queue, const step& next, Build build) {
    usm_order* const written = uses_target(next) && !next.target.is_buffer() ? &order_[next.target.array] : nullptr;
    usm_order* const read = uses_source(next) && !next.source.is_buffer() ? &order_[next.source.array] : nullptr;
    const sycl::event event = queue.submit([&](sycl::handler& group) {
      const auto follow = [&](const usm_order::use& earlier) {
        if (earlier.queue != &queue || !queue.is_in_order()) group.depends_on(earlier.event);
      };
      for (const usm_order* order : {written, read})
        if (order != nullptr && order->writer) follow(*order->writer);
      if (written != nullptr) std::ranges::for_each(written->readers, follow);
      build(group);
    });
    if (read != nullptr) read->readers.push_back({event, &queue});
    if (written != nullptr) *written = {{{event, &queue}}, {}};
    return event;
  }

  void build(sycl::handler& group, const step& next, step_record& record) {
    const unsigned length = next.length;
    const word salt = next.salt;
    const auto source = [&] { return arrays_.bind<access_mode::read>(group, next.source, length, {}); };
    const auto overwritten = [&] {
      const mode how = next.how == mode::read_write ? mode::write : next.how;
      return arrays_.bind<access_mode::write>(group, next.target, length, properties_for(how));
    };
    switch (next.what) {
      case action::accumulate: {
        const auto to = arrays_.bind<access_mode::atomic>(group, next.target, length, {}).accessor;
        return group.parallel_for(length, [=, from = source()](sycl::id<1> i) { to[i].fetch_add(from[i] + salt); });
      }
      case action::copy: return copy(group, source(), overwritten(), length);
      case action::fill: {
        const auto to = overwritten();
        return to.pointer != nullptr ? group.fill(to.pointer, salt, length) : group.fill(to.accessor, salt);
      }
      case action::update_host:
        return group.update_host(arrays_.bind<access_mode::read>(group, next.target, length, {}).accessor);
      case action::peek_later:
        return group.host_task([from = source(), length, &record, log = place_.log] {
          words& seen = record.seen.emplace();
          for (unsigned i = 0; i < length; ++i) seen.push_back(from[i]);
        });
      default: return with_mode(next.how, [&](auto how) { build_update<how()>(group, next); });
    }
  }

  template <access_mode Mode>
  void build_update(sycl::handler& group, const step& next) {
    const bool is_deprecated_mode = Mode == access_mode::discard_write || Mode == access_mode::discard_read_write;
    const auto to = arrays_.bind<Mode>(group, next.target, next.length,
                                       is_deprecated_mode ? sycl::property_list{} : properties_for(next.how));
    const auto from = arrays_.bind<access_mode::read>(group, next.source, next.length, {});
    const auto element = [to, from, how = next.how, salt = next.salt](sycl::id<1> i) {
      update(to, i, how, from[i], salt);
    };
    if (next.what == action::kernel) return group.parallel_for(next.length, element);
    group.host_task([element, length = next.length, is_slow = next.salt % 8 == 0, log = place_.log] {
      if (is_slow) std::this_thread::sleep_for(std::chrono::microseconds{50});
      for (unsigned i = 0; i < length; ++i) element(i);
    });
  }

  static void copy(sycl::handler& group, const operand<access_mode::read>& from, const operand<access_mode::write>& to,
                   unsigned length) {
    if (from.pointer == nullptr)
      return to.pointer == nullptr ? group.copy(from.accessor, to.accessor) : group.copy(from.accessor, to.pointer);
    return to.pointer == nullptr ? group.copy(from.pointer, to.accessor) : group.copy(from.pointer, to.pointer, length);
  }

  /// It looks and writes only as it closes, so that a command which did not wait for it shows.
  void open_accessor(const step& next, step_record& record) {
    auto [buffer, first] = arrays_.view_of(next.target, next.length);
    const sycl::host_accessor opened{buffer, sycl::range<1>{next.length}, first, properties_for(next.how)};
    steps_until_close_ = next.repeats - 1;
    close_accessor_ = [opened, &next, &record] {
      if (next.how == mode::read_write || next.how == mode::write) record.seen.emplace(opened.begin(), opened.end());
      for (unsigned i = 0; i < next.length; ++i) update(opened, i, next.how, 0, next.salt);
      record.submitted = 1;
    };
  }

  void peek(sycl::queue& queue, const step& next, step_record& record) {
    if (next.source.is_buffer()) {
      auto [buffer, first] = arrays_.view_of(next.source, next.length);
      const sycl::host_accessor values{buffer, sycl::range<1>{next.length}, first, sycl::read_only};
      record.seen.emplace(values.begin(), values.end());
      return;
    }
    words seen(next.length);
    const sycl::event copied = submit(queue, next, [&](sycl::handler& group) {
      group.copy(arrays_.address_of(next.source), seen.data(), seen.size());
    });
    next.salt % 2 == 0 ? copied.wait_and_throw() : queue.wait_and_throw();
    if (place_.log->count() == 0) record.seen = std::move(seen);
  }

  void expect_complete(const sycl::event& event) {
    if (event.get_info<sycl::info::event::command_execution_status>() != sycl::info::event_command_status::complete)
      complaint = "a wait returned before its command was complete";
  }

  void wait(sycl::queue& queue) {
    queue.wait();
    for (const usm_order::use& each : kept_)
      if (each.queue == &queue) expect_complete(each.event);
  }

  void wait_for_kept_event(word salt) {
    if (kept_.empty()) return;
    const sycl::event& event = kept_[salt % kept_.size()].event;
    const std::vector<sycl::event> earlier = event.get_wait_list();
    event.wait();
    expect_complete(event);
    for (const sycl::event& each : earlier) expect_complete(each);
  }

  /// USM is freed while its commands may be unfinished, which the runtime allows.
  void renew(const step& next, step_record& record) {
    if (next.target.array == plain_memory)
      for (sycl::queue& queue : place_.queues) queue.wait();
    record.seen = arrays_.destroy(next.target.array);
    order_[next.target.array] = {};
    arrays_.make(next.target.array, next.salt);
  }

  bench& place_;
  storage& arrays_;
  std::array<usm_order, array_count> order_;
  std::vector<usm_order::use> kept_;
  std::function<void()> close_accessor_;
  unsigned steps_until_close_ = 0;
};

std::string perform_all(const program& next, unsigned thread, bench& place, storage& arrays, run_record& record) {
  performer self{place, arrays};
  for (std::size_t number = 0; number < next.steps.size(); ++number)
    if (next.steps[number].thread == thread) self.perform(next.steps[number], record.steps[number]);
  self.close_accessor();
  return self.complaint;
}

std::optional<words> take_final_contents(unsigned array, bench& place, storage& arrays) {
  step look{};
  look.what = action::peek;
  look.source = {array, 0, view::ranged};
  look.length = array_length;
  step_record peeked;
  if (!arrays.writes_back(array)) performer{place, arrays}.perform(look, peeked);
  const std::optional<words> written_back = arrays.destroy(array);
  return written_back ? written_back : peeked.seen;
}

}  // namespace

void error_log::add(const sycl::exception& error) {
  const std::scoped_lock lock{mutex_};
  errors_.push_back(error);
}

std::vector<sycl::exception> error_log::errors() const {
  const std::scoped_lock lock{mutex_};
  return errors_;
}

std::size_t error_log::count(std::string_view part_of_message) const {
  return std::ranges::count_if(errors(), [&](const sycl::exception& error) {
    return std::string_view{error.what()}.find(part_of_message) != std::string_view::npos;
  });
}

bench::bench() {
  const sycl::async_handler handler = [log = log](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) attempt(*log, [&] { std::rethrow_exception(error); });
  };
  std::vector<sycl::device> devices;
  attempt(*log, [&] { devices = sycl::device::get_devices(); });
  for (const sycl::device& device : devices) {
    attempt(*log, [&] { queues.emplace_back(device, handler); });
    attempt(*log, [&] { queues.emplace_back(device, handler, sycl::property::queue::in_order{}); });
    attempt(*log, [&] { queues.emplace_back(device, handler, sycl::property::queue::in_order{}); });
    attempt(*log, [&] { queues.emplace_back(sycl::context{device, handler}, device); });
  }
}

std::string run(const program& next, bench place) {
  // A buffer has a block in each context, and those of a command's own buffers do not make room.
  if (next.is_cramped)
    std::erase_if(place.queues, [](const sycl::queue& each) {
      return each.get_context() != each.get_device().get_platform().khr_get_default_context();
    });
  if (place.queues.empty()) return "";
  run_record record{std::vector<step_record>(next.steps.size()), {}};
  storage arrays{next.seed, place};
  // Room for the USM, and for each thread's two operands.
  simulation::limit_blocks(next.is_cramped ? 2 + 2 * next.thread_count : simulation::no_limit);

  std::vector<std::string> complaints(next.thread_count);
  {
    std::vector<std::jthread> others;
    for (unsigned thread = 1; thread < next.thread_count; ++thread)
      others.emplace_back([&, thread] { complaints[thread] = perform_all(next, thread, place, arrays, record); });
    complaints[0] = perform_all(next, 0, place, arrays, record);
  }
  for (unsigned array = 0; array < array_count; ++array) {
    if (array == buffer_count)
      for (sycl::queue& queue : place.queues) queue.wait_and_throw();
    record.final_contents[array] = take_final_contents(array, place, arrays);
  }
  simulation::limit_blocks(simulation::no_limit);

  // A host task cannot know that the USM which it reads is stale.
  if (place.log->count() != 0)
    for (std::size_t number = 0; number < next.steps.size(); ++number)
      if (next.steps[number].what == action::peek_later && !next.steps[number].source.is_buffer())
        record.steps[number].seen.reset();
  for (const std::string& complaint : complaints)
    if (!complaint.empty()) return complaint;
  return find_difference(next, record);
}

}  // namespace model
