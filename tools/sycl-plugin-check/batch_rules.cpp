// Rules for the extension that records batches of commands.
#include "rule.hpp"

namespace sickle::check {
namespace {

/// Clears a cell, updates it twice, and copies it out.
class trial_batch {
 public:
  explicit trial_batch(trial& run) : run_(run), table_(table_of(run)), cell_(run.zeroed()), out_(run.zeroed(2)) {
    const kernels::step first{cell_, 1}, second{cell_, 2};
    const sickle_fill fill = fill_with(5);
    const sickle_launch launches[] = {launch_of(first), launch_of(second)};
    const sickle_copy copy = copy_to(0);
    run.launch(run.first, launches[0].kernel, {}, first);
    const sickle_batch_command commands[] = {{sizeof *commands, nullptr, nullptr, &fill},
                                             {sizeof *commands, &launches[0], nullptr, nullptr},
                                             {sizeof *commands, &launches[1], nullptr, nullptr},
                                             {sizeof *commands, nullptr, &copy, nullptr}};
    const sickle_batch_command* const list[] = {commands, commands + 1, commands + 2, commands + 3};
    require_ok(run.plugin, table_.create(run.context, run.device, list, std::size(list), &batch_), "create");
  }

  void queue() { require_ok(run_.plugin, table_.run(run_.first, batch_), "run"); }
  void change(uint32_t start, uint32_t second_addend, int slot) {
    const kernels::step second{cell_, second_addend};
    const sickle_fill fill = fill_with(start);
    const sickle_launch launch = launch_of(second);
    const sickle_copy copy = copy_to(slot);
    update(0, {sizeof(sickle_batch_command), nullptr, nullptr, &fill});
    update(2, {sizeof(sickle_batch_command), &launch, nullptr, nullptr});
    update(3, {sizeof(sickle_batch_command), nullptr, &copy, nullptr});
  }
  std::vector<uint32_t> destroy_and_read() {
    require_ok(run_.plugin, table_.destroy(batch_), "destroy");
    return run_.read(run_.first, out_, 2);
  }

 private:
  static const sickle_batch_extension& table_of(trial& run) {
    const auto* table = static_cast<const sickle_batch_extension*>(run.plugin.extension(SICKLE_EXTENSION_BATCHES));
    if (!table) throw skipped("the plugin records no batches");
    return *table;
  }
  sickle_fill fill_with(uint32_t value) const { return {sizeof(sickle_fill), cell_, 1, sizeof value, value}; }
  sickle_copy copy_to(int slot) const { return run_.describe_copy(out_ + slot, cell_, sizeof *cell_); }
  sickle_launch launch_of(const kernels::step& closure) {
    return run_.describe_launch(run_.load<kernels::step>().handle, {}, closure);
  }
  void update(uint32_t index, const sickle_batch_command& command) {
    require_ok(run_.plugin, table_.update(batch_, index, &command), "update");
  }

  trial& run_;
  const sickle_batch_extension& table_;
  uint32_t* const cell_;
  uint32_t* const out_;
  sickle_batch batch_ = nullptr;
};

void check_updates(trial& run) {
  trial_batch batch(run);
  run.submit(run.first, run.slow_store(run.zeroed(), 1));
  batch.queue();
  batch.change(6, 9, 1);
  batch.queue();
  constexpr auto apply = kernels::step::apply;
  expect_equal(batch.destroy_and_read(), {apply(apply(5, 1), 2), apply(apply(6, 1), 9)}, "the results of two runs");
}

}  // namespace

const std::vector<device_rule> batch_rules = {
    {"a batch runs in order, and an update or its destruction spares the runs already queued", check_updates},
};

}  // namespace sickle::check
