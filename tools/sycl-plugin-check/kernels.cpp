// The kernels' bodies. sycl++ builds this file, which gives each both a host function and portable IR.
#include "kernels.hpp"

namespace sickle::check::kernels {

using namespace sycl::detail;

void delay::operator()() const {
  uint32_t state = value | 1;
  for (uint64_t round = 0; round < rounds; ++round) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  // The state never becomes 0, but no compiler knows.
  *cell = state != 0 ? value : 0;
}

void step::operator()() const { *cell = apply(*cell, addend); }

void census::operator()() const {
  uint64_t index = 0;
  for (int axis = 2; axis >= 0; --axis) {
    index = (index * __sickle_group_count(axis) + __sickle_group_id(axis)) * __sickle_local_size(axis);
    index += __sickle_local_id(axis);
  }
  ++cells[index];
  __sickle_atomic_rmw_u32(total, atomic_op_add, 1, order_relaxed, scope_device);
}

void reverse::operator()() const {
  const uint32_t size = __sickle_local_size(0), id = __sickle_local_id(0);
  const uint32_t global_id = __sickle_group_id(0) * size + id;
  uint32_t* local = static_cast<uint32_t*>(__sickle_local_memory()) + (local_words - size);
  auto* scratch = static_cast<uint32_t*>(__sickle_group_scratch());
  local[id] = id;
  if (id == size - 1) *scratch = global_id - id;
  __sickle_group_barrier();
  out[global_id] = *scratch + local[size - 1 - id];
}

void exchange::operator()() const {
  const uint32_t width = __sickle_sub_group_max_size(), lane = __sickle_sub_group_lane();
  const uint32_t next_lane = __sickle_shuffle_u32(lane, (lane + 1) % width);
  const uint32_t even_lanes = __builtin_popcountll(__sickle_ballot(lane % 2 == 0));
  out[__sickle_local_id(0)] = {width, lane, next_lane, even_lanes};
}

void echo::operator()() const {
  for (uint32_t index = 0; index < sizeof bytes; ++index) out[index] = bytes[index];
}

void walk::operator()() const {
  uint32_t total = 0;
  for (const auto* at = reinterpret_cast<const node*>(head); at; at = at->next) total += at->value;
  *sum = total;
}

template <typename Kernel>
const kernel_record& record() {
  return record_of<Kernel, Kernel>;
}

template const kernel_record& record<delay>();
template const kernel_record& record<step>();
template const kernel_record& record<census>();
template const kernel_record& record<reverse>();
template const kernel_record& record<exchange>();
template const kernel_record& record<echo>();
template const kernel_record& record<walk>();

}  // namespace sickle::check::kernels
