#include "runtime/scheduler/command_group.hpp"

#include <cstring>
#include <optional>

#include "runtime/diagnostics/error.hpp"
#include "runtime/diagnostics/observation.hpp"
#include "runtime/graphs/graph_plan.hpp"
#include "runtime/kernels/variables.hpp"
#include "runtime/kernels/variants.hpp"
#include "runtime/memory/host_reserve.hpp"
#include "runtime/memory/mutex_guard.hpp"
#include "runtime/memory/usm_table.hpp"
#include "runtime/scheduler/failure.hpp"
#include "runtime/scheduler/fork.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/scheduler/shutdown.hpp"

namespace sycl::detail {

__thread command_group* capturing_group = nullptr;
__thread const host_work_item* current_work_item = nullptr;

namespace {

thread_local command_group* open_group = nullptr;

constexpr std::size_t local_memory_alignment = 128;

/// Takes the locks as they come. If one is taken it lets go of all, waits for that one and starts again, so no two
/// groups wait for each other.
template <typename Requirements>
class buffer_locks {
 public:
  explicit buffer_locks(Requirements& requirements) : requirements_(requirements) {
    while (buffer_storage* const busy = try_lock_all()) [[unlikely]] {
      unlock_all();
      const std::scoped_lock wait_for_it{*busy};
    }
  }
  buffer_locks(const buffer_locks&) = delete;
  buffer_locks& operator=(const buffer_locks&) = delete;
  ~buffer_locks() { unlock_all(); }

 private:
  buffer_storage* try_lock_all() {
    for (auto& needed : requirements_) {
      needed.holds_lock = needed.storage->try_lock();
      if (needed.holds_lock) [[likely]]
        continue;
      const auto holds_same = [&](const auto& other) { return other.holds_lock && other.storage == needed.storage; };
      if (std::ranges::none_of(requirements_, holds_same)) return needed.storage;
    }
    return nullptr;
  }
  void unlock_all() {
    for (auto& needed : requirements_)
      if (std::exchange(needed.holds_lock, false)) needed.storage->unlock();
  }

  Requirements& requirements_;
};

[[gnu::noinline]] void heed_alerts(executor& device) {
  refuse_if_forked();
  if (const std::exception_ptr loss = device.health().loss()) std::rethrow_exception(loss);
  if (is_raised(alert::short_of_memory)) refill_host_reserve();
  if (is_raised(alert::draining)) yield_to_exit();
}

command_ref admit_command(const queue_ref& queue) {
  if (is_any_alert_raised()) [[unlikely]]
    heed_alerts(queue->device);
  return command::make(&queue->device, queue);
}

}  // namespace

command_group::command_group(const queue_ref& queue) : outer_(open_group), command_(admit_command(queue)) {
  open_group = this;
}

command_group::~command_group() {
  unpin_buffers();
  open_group = outer_;
}

void command_group::unpin_buffers() {
  if (!has_pins_) return;
  has_pins_ = false;
  for (const requirement& needed : requirements_)
    if (needed.is_pinned) needed.storage->unpin();
}

bool command_group::is_required_here(const buffer_storage& storage) {
  for (const command_group* group = open_group; group != nullptr; group = group->outer_)
    if (group->has_pins_ && std::ranges::count(group->requirements_, &storage, &requirement::storage) != 0) return true;
  return false;
}

void command_group::keep_if_required(const std::shared_ptr<buffer_state>& buffer) {
  for (command_group* group = open_group; group != nullptr && buffer; group = group->outer_)
    if (std::ranges::find(group->requirements_, &buffer->root(), &requirement::root) != group->requirements_.end())
      group->kept_buffers_.push_back(buffer);
}

void command_group::depend_on(command* predecessor) {
  if (predecessor != nullptr && predecessor->is_recorded) [[unlikely]] {
    recorded_dependencies_.emplace_back(predecessor);
    return;
  }
  if (active_observer != nullptr && predecessor != nullptr) [[unlikely]]
    active_observer->depends_on(predecessor->number);
  access_tracker<command_ref>::add(command_->predecessors, predecessor);
  if (is_raised(alert::failure) && predecessor != nullptr && predecessor->is_known_complete()) [[unlikely]]
    inherit_errors(*command_, *predecessor);
}

void* command_group::require(const access_request& request, std::size_t bytes) {
  if (request.root == nullptr) fail(errc::invalid, "a default-constructed accessor has no buffer to require");
  for (const requirement& known : requirements_)
    if (known.identity == request.identity) return known.address;

  buffer_storage& storage = request.root->storage();
  executor* const where = (request.identity & access_on_host) != 0 ? nullptr : &device();
  const bool pins = where != nullptr && where->buffer_memory() != memory_id::host;
  // Either may throw, so they come before the requirement is kept.
  char* const start = pins ? storage.pin_on(*where) : storage.host_address();
  has_pins_ |= pins;
  requirement& needed = requirements_.emplace_back(request.root, &storage, request.identity, access_of(request, bytes),
                                                   start + request.byte_offset, false, pins);
  if (where != nullptr) needed.access.memory = where->buffer_memory();
  if ((request.identity & access_placeholder) != 0) {
    rebinds_ = true;
    kept_buffers_.push_back(request.root->shared_from_this());  // This thread may have no handle to it.
  }
  return needed.address;
}

void* command_group::captured_address(const access_request& request) const {
  if (request.root == nullptr) return nullptr;
  for (const requirement& known : requirements_)
    if (known.identity == request.identity) return known.address;
  // An accessor from another group, or one that a wrapper remade, is as good as the one that was required.
  for (const requirement& known : requirements_)
    if (known.root == request.root && known.access.begin == request.byte_offset &&
        (known.access.writes || (request.identity & access_writes) == 0) &&
        (request.identity & access_placeholder) == 0)
      return known.address;
  fail(errc::kernel_argument,
       "a command uses an accessor that its command group did not require: pass it to handler::require first");
}

void command_group::move_to_host(const buffer_state* root) {
  for (requirement& needed : requirements_) {
    if (needed.access.memory == memory_id::host || (root != nullptr && needed.root != root)) continue;
    needed.address = needed.storage->host_address() + needed.access.begin;
    needed.access.memory = memory_id::host;
    rebinds_ = true;
  }
}

local_request command_group::reserve_local_memory(const buffer_shape& shape) {
  static std::atomic<std::uint32_t> last_identity{0};
  if (shape.element_alignment > local_memory_alignment)
    fail(errc::invalid, "local memory cannot be aligned to more than {} bytes", local_memory_alignment);
  // Sixteen bytes let kernels load whole vectors from any local array.
  const std::size_t alignment = std::max<std::size_t>(shape.element_alignment, 16);
  const std::size_t offset = (local_memory_size_ + alignment - 1) / alignment * alignment;
  // Saturating keeps an absurd size absurd, for the launch to refuse.
  local_memory_size_ = offset + std::min<std::size_t>(byte_size_of(shape), std::size_t{1} << 48);
  if (active_observer != nullptr) [[unlikely]]
    active_observer->reserved_local_memory(offset, local_memory_size_ - offset);
  return {static_cast<std::uint32_t>(offset), last_identity.fetch_add(2, std::memory_order_relaxed) + 1};
}

void command_group::use_bundle(const std::shared_ptr<bundle_contents>& bundle) {
  if (state_access::of(bundle->owner).get() != &context())
    fail(errc::invalid, "use_kernel_bundle: the bundle belongs to another context than the queue");
  if (values_ && !values_->empty())
    fail(errc::invalid,
         "use_kernel_bundle: the command group has set specialization constants; set them on the bundle");
  bundle_ = bundle;
}

void command_group::check_bundle(const kernel_record& record) const {
  const kernel_identity* const kernel = identity_of(record);
  if (kernel == nullptr) return;
  const auto is_ours = [&](const sycl::device& each) {
    return &state_access::of(each)->root() == &device().device().root();
  };
  if (!bundle_->holds(*kernel) || std::ranges::none_of(bundle_->devices, is_ours))
    fail(errc::kernel_not_supported, "the command group's kernel bundle does not hold {} for {}", kernel->name,
         device().device().label());
}

specialization_values& command_group::own_values() {
  if (bundle_)
    fail(errc::invalid, "a command group that uses a kernel bundle has the bundle's specialization constants");
  if (!values_) values_ = std::make_unique<specialization_values>();
  return *values_;
}

const specialization_entry* command_group::specializations() {
  const specialization_values* const values = bundle_ ? &bundle_->values : values_.get();
  if (values == nullptr || values->empty()) return nullptr;
  // The program has no handle to it, and another thread may evict it from the cache of tables.
  buffer_state& table = *kept_buffers_.emplace_back(values->table());
  table_ = &table;
  return table_address_ = static_cast<const specialization_entry*>(require({&table, 0, 0}, table.size));
}

command& command_group::begin_action() {
  if (std::exchange(has_action_, true))
    fail(errc::invalid, "a command group can hold only one kernel, host task or memory operation");
  return *command_;
}

void command_group::capture(const closure_type& type, void* maker) {
  struct capture_scope {
    command_group* outer;
    ~capture_scope() { capturing_group = outer; }
  } const scope{std::exchange(capturing_group, this)};
  command_->function.emplace(type, maker);
}

void command_group::set_kernel(kernel_record& record, const launch_request& request, const closure_type& type,
                               void* maker) {
  command& next = begin_action();
  if (bundle_) check_bundle(record);
  const loaded_kernel& kernel = device().kernels().load(record, request);
  const sickle_device_info& info = device().info();
  const closure_type& stored = kernel.variables == nullptr ? type : kernel.variables->widen(type);
  if (stored.size > info.max_closure_size)
    fail(errc::kernel_argument, "{} captures {} bytes, and {} takes at most {}: put the data in USM or a buffer",
         kernel.name, stored.size, device().device().label(), info.max_closure_size);
  const launch_geometry geometry = plan_geometry(request, kernel.limits, kernel.name);

  capture(stored, maker);
  const bool has_groups = request.kind == launch_kind::nd_range || request.kind == launch_kind::hierarchical;
  if (uses_local_memory_ && (!allows_local_memory_ || !has_groups))
    fail(errc::kernel_argument, "{} captures a local_accessor, so it needs an nd_range or work-groups", kernel.name);
  std::size_t local_memory_size = uses_local_memory_ ? local_memory_size_ : 0;
  if (kernel.variables != nullptr) [[unlikely]] {
    kernel.variables->complete(next.function.data());
    local_memory_size += kernel.variables->local_memory_size();
  }
  if (local_memory_size + kernel.static_local_memory_size > info.local_memory_size)
    fail(errc::memory_allocation, "{} needs {} bytes of local memory, and {} has {}", kernel.name,
         local_memory_size + kernel.static_local_memory_size, device().device().label(), info.local_memory_size);

  if (geometry.is_empty()) return;
  if (!requirements_.empty() && device().batches() != nullptr) number_accessors(kernel);
  next.action = launch_action{&kernel, geometry, local_memory_size};
  if (work_of(request) >= kernel.least_specialized_work || table_address_ != nullptr) specialize(record, request);
}

/// Each new accessor has a new identity, which would have to be patched into a batch at every step of a loop. Within a
/// kernel, a requirement's place tells accessors apart as well; no real identity is that small.
void command_group::number_accessors(const loaded_kernel& kernel) {
  const closure& function = command_->function;
  for (const std::uint32_t offset : kernel.pointer_offsets) {
    if (offset + sizeof(access_request) > function.type().size) continue;
    std::byte* const place = static_cast<std::byte*>(function.data()) + offset;
    access_request request;
    std::memcpy(&request, place, sizeof request);
    const auto found = std::ranges::find_if(requirements_, [&](const requirement& needed) {
      return needed.root == request.root && needed.identity == request.identity;
    });
    if (found == requirements_.end() || found->root == table_) continue;
    request.identity = request.identity % access_flag_limit + (found - requirements_.begin() + 1) * access_flag_limit;
    std::memcpy(place, &request, sizeof request);
  }
}

[[gnu::noinline]] void command_group::specialize(const kernel_record& record, const launch_request& request) {
  auto& action = std::get<launch_action>(command_->action);
  const loaded_kernel& kernel = *action.kernel;
  if (kernel.variants == nullptr || !fits_one_launch(action.geometry, kernel.limits)) return;
  boost::container::small_vector<address_range, 8> buffers;
  for (const requirement& needed : requirements_) {
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(needed.address) - needed.access.begin;
    if (!memory_pool::blocks_may_touch) buffers.push_back({start, start + needed.root->size});
  }
  const auto find_allocation = [](std::uintptr_t address) -> std::optional<address_range> {
    const std::optional<usm_allocation> found = find_usm(reinterpret_cast<const void*>(address));
    if (!found || memory_pool::blocks_may_touch) return std::nullopt;
    const auto start = reinterpret_cast<std::uintptr_t>(found->block);
    return address_range{start, start + found->block_size};
  };
  const std::string table = table_address_ == nullptr ? "" : (bundle_ ? bundle_->values : *values_).table_bytes();
  const closure& function = command_->function;
  kernel.variants->specialize(action,
                              {action.geometry,
                               {static_cast<const char*>(function.data()), function.type().size},
                               kernel.pointer_offsets,
                               {buffers.data(), buffers.size()},
                               find_allocation,
                               table,
                               table_address_,
                               kernel.variants->merging_for(action.geometry, request.kind),
                               action.local_memory_size},
                              work_of(request), *record.image);
}

void command_group::set_host_task(const closure_type& type, void* maker, host_task_action task) {
  command& next = begin_action();
  capture(type, maker);
  if (uses_local_memory_) fail(errc::kernel_argument, "a host task cannot capture a local_accessor");
  if (!streams_.empty()) fail(errc::kernel_argument, "a host task cannot use a sycl::stream: print from it directly");
  next.action = std::move(task);
  next.runs_on_host = true;
}

void command_group::append_to_queue() {
  command_->queue->append(command_);
  if (barrier_ticket_) [[unlikely]]
    command_->queue->set_barrier(command_, *barrier_ticket_);
  if (printer_) command_->queue->append(printer_);
}

void command_group::link_buffers() {
  // Transfers are in the buffers' records as soon as they are made, so they must run even if a later step throws.
  struct transfer_list {
    command_list<command_ref> commands;
    ~transfer_list() { std::ranges::for_each(commands, schedule); }
  } transfers;

  const buffer_locks locks{requirements_};
  std::vector<buffer_state*> guarded;
  const auto prepare = [&](const requirement& needed) {
    needed.storage->prepare(needed.access, command_->queue, *command_, transfers.commands);
  };
  for (const requirement& needed : requirements_) {
    if (needed.root->mutex() == nullptr) {
      prepare(needed);
    } else {
      guarded.push_back(needed.root);
    }
  }
  // Under the buffers' locks, so that the queue and the buffers agree on the order of racing submissions.
  append_to_queue();

  std::optional<mutex_guard> guard;
  if (!guarded.empty()) [[unlikely]] {
    guard.emplace(std::move(guarded), command_->predecessors, command_->queue, transfers.commands);
    for (const requirement& needed : requirements_)
      if (needed.root->mutex() != nullptr) prepare(needed);
  }
  for (const requirement& needed : requirements_) needed.storage->commit(needed.access, last());
  if (guard) guard->close(command_->queue, transfers.commands);
  unpin_buffers();
}

[[gnu::cold]] [[gnu::noinline]] void command_group::tell_observer() {
  boost::container::small_vector<observed_access, 8> accesses;
  for (const requirement& needed : requirements_)
    accesses.push_back({needed.storage, needed.access.begin, needed.access.end, needed.access.writes, needed.identity});
  const queue_order barrier = awaits_queue_ ? queue_order::barrier : queue_order::holds_back;
  observe_submission(*command_, {accesses.data(), accesses.size()}, barrier_ticket_ ? barrier : queue_order::none);
  if (printer_) printer_->number = command_->number;  // The event is the printer's.
}

command_ref command_group::commit() {
  if (command_->queue->is_recording() || !recorded_dependencies_.empty()) [[unlikely]]
    return graph_builder::record(*this);
  return commit_now();
}

command_ref command_group::commit_now() { return graph_ ? graph_->run(*this) : commit_command(); }

command_ref command_group::commit_command() {
  if (command_->queue->is_profiled) command_->times = std::make_unique<command_times>(device());
  if (!streams_.empty()) {
    printer_ = make_stream_printer(command_, std::move(streams_));
    printer_->read_from(*command_);
  }
  if (active_observer != nullptr) [[unlikely]]
    tell_observer();
  if (requirements_.empty()) {
    append_to_queue();
  } else {
    link_buffers();
  }
  schedule(command_);
  if (printer_) schedule(printer_);
  return std::move(last());
}

}  // namespace sycl::detail
