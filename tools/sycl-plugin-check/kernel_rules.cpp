// Rules for loading code and launching kernels.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "rule.hpp"

namespace sickle::check {
namespace {

void expect_step_runs(trial& run, sickle_module module, const std::string& what) {
  uint32_t* cell = run.zeroed();
  run.launch(run.first, run.kernel(module, symbol_of(kernels::record<kernels::step>())), {}, kernels::step{cell, 7});
  expect_equal(run.read(run.first, cell, 1), {7}, "what the kernel from " + what + " stored");
}

/// From a copy that is then spoilt, and that has no terminator.
sickle_module load_borrowed(trial& run, sickle_code_format format, const std::string& code) {
  std::string borrowed = code + "not part of the code";
  const sickle_module module = run.module(format, borrowed.data(), code.size());
  explicit_bzero(borrowed.data(), borrowed.size());
  return module;
}

sickle_module load_step(trial& run, const sickle_code_target& target) {
  return load_borrowed(run, target.format, code_for(target, kernels::record<kernels::step>()));
}

void check_targets(trial& run) {
  for (const sickle_code_target* target : usable_targets(run.info)) {
    expect_step_runs(run, load_step(run, *target), name_of(*target));
  }
}

void check_native_binaries(trial& run) {
  bool has_any = false;
  for (const sickle_code_target* target : usable_targets(run.info)) {
    const void* code = nullptr;
    uint64_t size = 0;
    const sickle_status status = run.plugin.module_binary(load_step(run, *target), &code, &size);
    if (status == SICKLE_UNSUPPORTED) continue;
    require_ok(run.plugin, status, "module_binary");
    expect_step_runs(run, load_borrowed(run, SICKLE_CODE_NATIVE, {static_cast<const char*>(code), size}),
                     "the binary of " + name_of(*target));
    has_any = true;
  }
  if (!has_any) throw skipped("the plugin gives no binaries");
}

void check_bad_code(trial& run) {
  const std::string nonsense(256, '?');
  const auto load = [&](sickle_code_format format, const std::string& code) {
    sickle_module module = nullptr;
    return run.plugin.module_load(run.context, run.device, format, code.data(), code.size(), &module);
  };
  run.expect_refusal(load(9999, nonsense), "loading an unknown format");
  for (const sickle_code_target* target : usable_targets(run.info)) {
    if (target->format == SICKLE_CODE_HOST_FUNCTION) continue;
    run.expect_refusal(load(target->format, nonsense), "loading nonsense as " + name_of(*target));
    if (const std::string& code = code_for(*target, kernels::record<kernels::step>()); code.starts_with("\177ELF")) {
      run.expect_refusal(load(target->format, code.substr(0, code.size() / 2)), "loading half of " + name_of(*target));
    }
    const sickle_module module = load_step(run, *target);
    sickle_kernel kernel = nullptr;
    sickle_kernel_info info{sizeof info, 0, 0, 0};
    run.expect_refusal(run.plugin.module_kernel(module, "no_such_kernel", &kernel, &info), "getting an unknown kernel");
    expect_step_runs(run, module, name_of(*target));
  }
}

template <typename Kernel>
uint32_t widest_group(trial& run) {
  const uint64_t limit = run.load<Kernel>().info.max_group_size;
  expect(limit != 0 && limit <= run.info.max_group_size, "a kernel's max_group_size is ", limit);
  return std::min(limit, run.info.max_local_size[0]);
}

void check_geometry(trial& run) {
  const uint32_t widest = widest_group<kernels::census>(run);
  for (geometry shape : {geometry{}, geometry{{5, 3, 2}, {4, 3, 2}}, geometry{{3, 1, 1}, {widest, 1, 1}},
                         geometry{{70'001, 1, 1}}, geometry{{1, 2, 301}, {1, 7, 1}}}) {
    uint64_t total = 1, room = run.load<kernels::census>().info.max_group_size;
    for (int axis = 0; axis < 3; ++axis) {
      shape.groups[axis] = std::min(shape.groups[axis], run.info.max_group_count[axis]);
      shape.items[axis] = std::min({uint64_t{shape.items[axis]}, run.info.max_local_size[axis], room});
      room /= shape.items[axis];
      total *= shape.groups[axis] * shape.items[axis];
    }
    uint32_t* cells = run.zeroed(total + 1);
    run.submit(run.first, kernels::census{cells, cells + total}, shape);
    std::vector<uint32_t> wanted(total, 1);
    wanted.push_back(total);
    expect_equal(run.read(run.first, cells, total + 1), wanted, "the runs of each work-item, and then their sum");
  }
}

void check_local_memory(trial& run) {
  constexpr uint32_t groups = 9;
  const uint64_t available = run.info.local_memory_size - run.load<kernels::reverse>().info.static_local_memory_size;
  const uint32_t size = std::min<uint64_t>(widest_group<kernels::reverse>(run), available / sizeof(uint32_t));
  std::vector<uint32_t> wanted(groups * size);
  for (uint32_t id = 0; id < wanted.size(); ++id) wanted[id] = id / size * size + (size - 1 - id % size);
  for (const uint32_t words : {size, uint32_t(available / sizeof(uint32_t))}) {
    uint32_t* out = run.zeroed(wanted.size());
    run.submit(run.first, kernels::reverse{out, words}, {{groups, 1, 1}, {size, 1, 1}, 0, words * sizeof(uint32_t)});
    expect_equal(run.read(run.first, out, wanted.size()), wanted,
                 text("ids reversed in ", words, " words of local memory"));
  }
}

void check_sub_groups(trial& run) {
  const uint32_t width = run.info.sub_group_sizes[0];
  const uint32_t size = std::min(widest_group<kernels::exchange>(run) / width, 3U) * width;
  expect(size != 0, "a work-group cannot hold one sub-group of ", width);
  auto* out = run.zeroed<kernels::exchange::report>(size);
  run.submit(run.first, kernels::exchange{out}, {{1, 1, 1}, {size, 1, 1}});
  for (const kernels::exchange::report& item : run.read(run.first, out, size)) {
    expect(item.width == width, "the kernel saw sub-groups of ", item.width, ", not ", width);
    expect(item.next_lane == (item.lane + 1) % width, "lane ", item.lane, " got the value of lane ", item.next_lane);
    expect(item.even_lanes == (width + 1) / 2, "a ballot of the even lanes had ", item.even_lanes, " votes");
  }
}

void check_closure(trial& run) {
  kernels::echo closure{};
  std::iota(std::begin(closure.bytes), std::end(closure.bytes), 1);
  const std::vector<uint8_t> wanted(std::begin(closure.bytes), std::end(closure.bytes));
  uint8_t* out = closure.out = run.zeroed<uint8_t>(wanted.size());
  closure.dangling = reinterpret_cast<const void*>(0x5eed'0000'1230);
  const uint32_t pointer_offsets[] = {offsetof(kernels::echo, out), offsetof(kernels::echo, dangling)};
  sickle_launch launch = run.describe_launch(run.load<kernels::echo>().handle, {}, closure);
  launch.pointer_offsets = pointer_offsets;
  launch.pointer_count = std::size(pointer_offsets);

  run.submit(run.first, run.slow_store(run.zeroed(), 1));
  SICKLE_CALL(run, launch, run.first, &launch, nullptr);
  explicit_bzero(closure.bytes, sizeof closure.bytes);
  expect_equal(run.read(run.first, out, wanted.size()), wanted, "the closure's bytes");
}

void check_hidden_pointers(trial& run) {
  using node = kernels::walk::node;
  node* head = nullptr;
  uint32_t wanted = 0;
  for (const sickle_memory_kind kind : run.memory_kinds()) {
    for (int count = 0; count < 2; ++count) {
      const node link{head, wanted + 1};
      head = static_cast<node*>(run.allocate(kind, sizeof link));
      run.copy(run.first, head, &link, sizeof link);
      run.finish(run.first);
      wanted += link.value;
    }
  }
  uint32_t* sum = run.zeroed();
  run.submit(run.first, kernels::walk{uintptr_t(head), sum});
  expect_equal(run.read(run.first, sum, 1), {wanted}, "the sum of a linked list");
}

void check_host_access(trial& run) {
  const std::vector<sickle_memory_kind> kinds = run.memory_kinds();
  for (const sickle_memory_kind kind : kinds) {
    if (kind == SICKLE_MEMORY_DEVICE && !run.has(SICKLE_HAS_SYSTEM_MEMORY)) continue;
    auto* cell = new (run.allocate(kind, sizeof(uint32_t))) uint32_t{2};
    run.submit(run.first, kernels::step{cell, 3});
    run.finish(run.first);
    expect(*cell == kernels::step::apply(2, 3), "the host sees ", *cell, " in ", name_of(kind));
  }
  if (kinds.size() == 1 && !run.has(SICKLE_HAS_SYSTEM_MEMORY)) throw skipped("the device has only its own memory");
}

}  // namespace

const std::vector<device_rule> kernel_rules = {
    {"code for every listed target loads and runs", check_targets},
    {"what module_binary gives loads and runs", check_native_binaries},
    {"bad code and unknown kernels are refused, with a text", check_bad_code},
    {"a launch runs each work-item once", check_geometry},
    {"a work-group shares all of its local memory across a barrier", check_local_memory},
    {"sub-groups have the default size, and exchange values", check_sub_groups},
    {"a launch copies the closure, and a dangling pointer in it does no harm", check_closure},
    {"a kernel reaches memory through pointers that the launch does not list", check_hidden_pointers},
    {"the host and kernels see each other's writes to host and shared memory", check_host_access},
};

}  // namespace sickle::check
