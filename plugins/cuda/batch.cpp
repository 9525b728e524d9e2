// Batches are CUDA graphs in the shape of a chain, which the driver queues with one write to the device.
#include "common/streams/handles.hpp"
#include "local_memory.hpp"

using namespace sickle::plugin;

struct sickle_batch_t {
  sickle_device device = nullptr;
  owned<CUgraph, &vendor::symbols::cuGraphDestroy> graph;  ///< Kept, since updates name its nodes.
  owned<CUgraphExec, &vendor::symbols::cuGraphExecDestroy> executable;
  std::vector<CUgraphNode> nodes;
};

namespace sickle::plugin::vendor {
namespace {

/// Calls the one of the three functions that fits the command, with the driver's description of it.
template <typename Launch, typename Copy, typename Fill>
result with_node(sickle_device device, const sickle_batch_command& command, Launch on_launch, Copy on_copy,
                 Fill on_fill) {
  if (command.copy != nullptr) {
    const CUDA_MEMCPY3D box = box_of(*command.copy);
    return on_copy(&box, device->context());
  }
  if (const sickle_fill* const fill = command.fill) {
    const CUDA_MEMSET_NODE_PARAMS row{address(fill->destination), 0, fill->value, fill->element_size, fill->count, 1};
    return on_fill(&row, device->context());
  }
  const sickle_launch& launch = *command.launch;
  make_room_for_local_memory(device, launch);
  void* parameters[] = {const_cast<void*>(launch.closure)};
  const auto [x, y, z] = launch.group_count;
  const auto [width, height, depth] = launch.local_size;
  const CUDA_KERNEL_NODE_PARAMS_v1 kernel{launch.kernel->function,
                                          unsigned(x),
                                          unsigned(y),
                                          unsigned(z),
                                          width,
                                          height,
                                          depth,
                                          vendor::dynamic_local_memory(launch),
                                          parameters,
                                          nullptr};
  return on_launch(&kernel);
}

void create(sickle_context /*context*/, sickle_device device, const sickle_batch_command* const* commands,
            uint32_t count, sickle_batch* made) {
  const device_scope scope(device);
  auto batch = std::make_unique<sickle_batch_t>();
  batch->device = device;
  CUgraph graph{};
  check(api().cuGraphCreate(&graph, 0), "make a graph");
  batch->graph.reset(graph);
  batch->nodes.resize(count);
  for (uint32_t index = 0; index < count; ++index) {
    CUgraphNode* const node = &batch->nodes[index];
    const auto adding = [&](auto add) {
      return
          [=](auto... what) { return add(node, graph, index == 0 ? nullptr : node - 1, index == 0 ? 0 : 1, what...); };
    };
    check(with_node(device, *commands[index], adding(api().add_kernel_node), adding(api().cuGraphAddMemcpyNode),
                    adding(api().cuGraphAddMemsetNode)),
          "add a command to a graph");
  }
  CUgraphExec executable{};
  check(api().cuGraphInstantiateWithFlags(&executable, graph, 0), "instantiate a graph");
  batch->executable.reset(executable);
  *made = batch.release();
}

void update(sickle_batch batch, uint32_t index, const sickle_batch_command* command) {
  const device_scope scope(batch->device);
  const auto setting = [&](auto set) {
    return [=](auto... what) { return set(batch->executable.get(), batch->nodes[index], what...); };
  };
  check(with_node(batch->device, *command, setting(api().set_kernel_node),
                  setting(api().cuGraphExecMemcpyNodeSetParams), setting(api().cuGraphExecMemsetNodeSetParams)),
        "update a command of a graph");
}

void run(sickle_lane lane, sickle_batch batch) {
  const device_scope scope(lane->device);
  check(api().cuGraphLaunch(batch->executable.get(), lane->stream.get()), "launch a graph");
}

}  // namespace

const sickle_batch_extension batch_table{sizeof(sickle_batch_extension), guarded<create>, guarded<update>, guarded<run>,
                                         guarded<destroy_on_device<sickle_batch_t>>};

}  // namespace sickle::plugin::vendor
