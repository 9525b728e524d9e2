// Scenes for sycl-inspect check.
#include <vector>

#include "scenes.hpp"

namespace {

constexpr std::size_t n = 64;
const sycl::nd_range<1> two_groups{2 * n, n};

template <typename T = int>
struct usm {
  usm(sycl::queue& q, std::size_t count, sycl::usm::alloc kind = sycl::usm::alloc::device)
      : q(q), data(sycl::malloc<T>(count, q, kind)) {}
  usm(const usm&) = delete;
  usm& operator=(const usm&) = delete;
  ~usm() {
    q.wait();
    sycl::free(data, q);
  }

  sycl::queue& q;
  T* const data;
};

void accessor_past_the_end(sycl::queue& q, bool faulty) {
  sycl::buffer<int> numbers{n};
  q.submit([&](sycl::handler& h) {
    const sycl::accessor out{numbers, h, sycl::write_only};
    h.parallel_for(n, [=](std::size_t i) { out[i + faulty] = 1; });  // at: accessor_past_the_end
  });
}

void accessor_outside_its_box(sycl::queue& q, bool faulty) {
  sycl::buffer<int, 2> grid{{8, 8}};
  q.submit([&](sycl::handler& h) {
    const sycl::accessor box{grid, h, sycl::range{4, 4}, sycl::id{2, 2}};
    h.single_task([=] { box[1][3 + faulty] = 1; });  // at: accessor_outside_its_box
  });
}

void accessor_past_its_sub_buffer(sycl::queue& q, bool faulty) {
  sycl::buffer<int> whole{2 * n};
  sycl::buffer<int> half{whole, 0, n};
  q.submit([&](sycl::handler& h) {
    const sycl::accessor out{half, h};
    h.single_task([=] { out[n - 1 + faulty] = 1; });  // at: accessor_past_its_sub_buffer
  });
}

void local_into_the_next_array(sycl::queue& q, bool faulty) {
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> first{n, h}, second{n, h};
    h.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
      first[item.get_local_id(0) + faulty] = 1;  // at: local_into_the_next_array
      sycl::group_barrier(item.get_group());
      second[item.get_local_id(0)] = 2;
    });
  });
}

void usm_before_the_start(sycl::queue& q, bool faulty) {
  const usm in{q, n}, out{q, n};
  q.parallel_for(n, [=, in = in.data, out = out.data](std::size_t i) {
    if (faulty || i > 0) out[i] = in[i - 1];  // at: usm_before_the_start
  });
}

void usm_far_away(sycl::queue& q, bool faulty) {
  const usm first{q, n}, second{q, n};
  const std::ptrdiff_t index = faulty ? second.data - first.data : 0;
  q.single_task([=, first = first.data] { first[index] = 1; });  // at: usm_far_away
}

void copy_too_long(sycl::queue& q, bool faulty) {
  const usm to{q, n};
  const std::vector<int> from(2 * n);
  try {
    q.copy(from.data(), to.data, n + faulty).wait();  // at: copy_too_long
  } catch (const sycl::exception&) {
    expect(faulty);
  }
}

void variable_past_the_end(sycl::queue& q, bool faulty) {
  const usm out{q, n};
  q.parallel_for(n, [=, out = out.data](std::size_t i) {
    int table[4] = {};
    table[i % (4 + faulty)] = 1;  // at: variable_past_the_end
    out[i] = table[i % 3];
  });
}

void kernel_after_free(sycl::queue& q, bool faulty) {
  int* const data = sycl::malloc_device<int>(n, q);
  if (faulty) sycl::free(data, q);
  const usm likely_in_its_place{q, n};
  q.single_task([=] { *data = 1; }).wait();  // at: kernel_after_free
  if (!faulty) sycl::free(data, q);
}

void copy_after_free(sycl::queue& q, bool faulty) {
  int* const data = sycl::malloc_device<int>(1, q);
  int result = 0;
  if (faulty) sycl::free(data, q);
  q.copy(data, &result, 1).wait();  // at: copy_after_free
  if (!faulty) sycl::free(data, q);
}

void host_after_free(sycl::queue& q, bool faulty) {
  volatile int* const data = sycl::malloc_shared<int>(n, q);
  if (faulty) sycl::free(const_cast<int*>(data), q);
  data[1] = 1;  // at: host_after_free
  if (!faulty) sycl::free(const_cast<int*>(data), q);
}

void free_before_the_wait(sycl::queue& q, bool faulty) {
  int* const data = sycl::malloc_device<int>(n, q);
  q.single_task([=] { *data = 1; });
  if (!faulty) q.wait();
  sycl::free(data, q);  // at: free_before_the_wait
  q.wait();
}

void free_twice(sycl::queue& q, bool faulty) {
  int* const data = sycl::malloc_device<int>(n, q);
  sycl::free(data, q);
  try {
    sycl::free(faulty ? data : nullptr, q);  // at: free_twice
  } catch (const sycl::exception&) {
    expect(faulty);
  }
}

void null_pointer(sycl::queue& q, bool faulty) {
  const usm out{q, n};
  q.single_task([out = faulty ? nullptr : out.data] { out[3] = 1; });  // at: null_pointer
}

void captured_vector(sycl::queue& q, bool faulty) {
  std::vector<int> numbers(n);
  const usm shared{q, n, sycl::usm::alloc::shared};
  int* const out = faulty ? numbers.data() : shared.data;
  q.parallel_for(n, [=](std::size_t i) { out[i] = 7; }).wait();  // at: captured_vector
  expect(faulty || out[n - 1] == 7);
}

/// A host pointer that is only carried along is no fault.
void captured_object(sycl::queue& q, bool faulty) {
  struct solver {
    int factor;
  } object{3};
  const usm out{q, 1};
  q.single_task(
      [=, self = &object, out = out.data] { *out = faulty ? self->factor : object.factor; });  // at: captured_object
}

void shallow_rows(sycl::queue& q, bool faulty) {
  std::vector<int> on_host(n);
  const usm on_device{q, n};
  int* const row = faulty ? on_host.data() : on_device.data;
  const usm<int*> rows{q, 1};
  q.copy(&row, rows.data, 1).wait();
  q.parallel_for(n, [rows = rows.data](std::size_t i) { rows[0][i] = 1; });  // at: shallow_rows
}

void shallow_struct(sycl::queue& q, bool faulty) {
  struct matrix {
    std::size_t size;
    int* values;
  };
  int on_stack[n] = {};
  const usm on_device{q, n};
  const usm<matrix> shared{q, 1, sycl::usm::alloc::shared};
  *shared.data = {n, faulty ? on_stack : on_device.data};
  q.single_task([m = shared.data] { m->values[m->size - 1] = 1; });  // at: shallow_struct
}

void host_reads_device(sycl::queue& q, bool faulty) {
  const usm data{q, n, faulty ? sycl::usm::alloc::device : sycl::usm::alloc::shared};
  q.fill(data.data, 5, n).wait();
  expect(data.data[2] == 5);  // at: host_reads_device
}

void barrier_after_return(sycl::queue& q, bool faulty) {
  q.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
    if (item.get_global_id(0) >= (faulty ? n + 5 : n)) return;
    sycl::group_barrier(item.get_group());  // at: barrier_after_return
  });
}

void barrier_in_a_branch(sycl::queue& q, bool faulty) {
  q.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
    if (!faulty || item.get_local_id(0) < 8) sycl::group_barrier(item.get_group());  // at: barrier_in_a_branch
    sycl::group_barrier(item.get_group());
  });
}

void tree_sum_without_barrier(sycl::queue& q, bool faulty) {
  const usm sums{q, 2, sycl::usm::alloc::shared};
  q.submit([&](sycl::handler& h) {
     const sycl::local_accessor<int> parts{n, h};
     h.parallel_for(two_groups, [=, sums = sums.data](sycl::nd_item<1> item) {
       const std::size_t i = item.get_local_id(0);
       parts[i] = 1;
       sycl::group_barrier(item.get_group());
       for (std::size_t half = n / 2; half != 0; half /= 2) {
         if (i < half) parts[i] += parts[i + half];  // at: tree_sum_without_barrier
         if (!faulty) sycl::group_barrier(item.get_group());
       }
       if (i == 0) sums[item.get_group(0)] = parts[0];
     });
   }).wait();
  expect(faulty || sums.data[1] == n);
}

void local_counter(sycl::queue& q, bool faulty) {
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> count{1, h};
    h.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
      if (item.get_group().leader()) count[0] = 0;
      sycl::group_barrier(item.get_group());
      if (faulty) ++count[0];  // at: local_counter
      if (!faulty) ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group>(count[0]);
    });
  });
}

void sub_group_barrier_across_sub_groups(sycl::queue& q, bool faulty) {
  const usm out{q, 2 * n};
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<char> letters{n, h};
    h.parallel_for(two_groups, [=, out = out.data](sycl::nd_item<1> item) {
      const std::size_t i = item.get_local_id(0);
      letters[i] = 'a';
      sycl::group_barrier(item.get_sub_group());
      out[item.get_global_id(0)] = letters[faulty ? i % 4 : i ^ 1] == 'a';  // at: sub_group_barrier_across_sub_groups
    });
  });
}

void kernels_without_an_event(sycl::queue& q, bool faulty) {
  sycl::queue loose{q.get_device()};
  const usm data{loose, n};
  const sycl::event first = loose.parallel_for(n, [data = data.data](std::size_t i) { data[i] = 1; });
  loose.parallel_for(n, faulty ? sycl::event{} : first,
                     [data = data.data](std::size_t i) { ++data[i]; });  // at: kernels_without_an_event
}

void copy_on_another_queue(sycl::queue& q, bool faulty) {
  sycl::queue other{q.get_device()};
  const usm data{q, n};
  std::vector<int> result(n);
  q.fill(data.data, 1, n);
  if (!faulty) q.wait();
  other.copy(data.data, result.data(), n).wait();  // at: copy_on_another_queue
}

/// Both read one input, and they write alternate bytes.
void interleaved_kernels(sycl::queue& q, bool faulty) {
  sycl::queue loose{q.get_device()};
  const usm<char> in{loose, n}, out{loose, 2 * n};
  for (const std::size_t first : {0, faulty ? 0 : 1})
    loose.parallel_for(n, [=, in = in.data, out = out.data](std::size_t i) {
      out[2 * i + first] = in[i];  // at: interleaved_kernels
    });
}

void ordered_by_a_buffer(sycl::queue& q, bool faulty) {
  sycl::queue loose{q.get_device()};
  const usm data{loose, 1};
  sycl::buffer<int> token{1}, other{1};
  for (sycl::buffer<int>* used : {&token, faulty ? &other : &token})
    loose.submit([&](sycl::handler& h) {
      const sycl::accessor order{*used, h};
      h.single_task([=, data = data.data] { order[0] = ++*data; });  // at: ordered_by_a_buffer
    });
}

void ordered_by_a_barrier(sycl::queue& q, bool faulty) {
  sycl::queue loose{q.get_device()};
  const usm data{loose, n};
  loose.fill(data.data, 1, n);
  if (!faulty) loose.ext_oneapi_submit_barrier();
  loose.fill(data.data, 2, n);  // at: ordered_by_a_barrier
}

void group_variable_before_the_start(sycl::queue& q, bool faulty) {
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> first{n, h}, second{2 * n, h};
    h.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
      const std::size_t i = item.get_local_id(0);
      int (&own)[n] = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[n]>(item.get_group());
      own[faulty ? i - 1 : i] = 1;  // at: group_variable_before_the_start
      first[i] = second[n + i] = 2;
    });
  });
}

void nodes_without_an_edge(sycl::queue& q, bool faulty) {
  const usm data{q, 2 * n};
  sycl::queue loose{q.get_device()};
  sycl::ext::oneapi::experimental::command_graph graph{loose.get_context(), loose.get_device()};
  const auto step = [&](sycl::handler& h) {
    const sycl::local_accessor<int> own{n, h};
    h.parallel_for(two_groups, [=, data = data.data](sycl::nd_item<1> item) {
      own[item.get_local_id(0)] = ++data[item.get_global_id(0)];  // at: nodes_without_an_edge
    });
  };
  auto first = graph.add(step), second = graph.add(step);
  if (!faulty) graph.make_edge(first, second);
  auto ready = graph.finalize();
  loose.ext_oneapi_graph(ready);
  loose.ext_oneapi_graph(ready).wait();
}

void leak(sycl::queue& q, bool faulty) {
  int* const forgotten = sycl::malloc_device<int>(n, q);  // at: leak
  sycl::free(faulty ? nullptr : forgotten, q);
  static const auto freed_at_exit =
      std::shared_ptr<void>{sycl::malloc_host(1, q), [q](void* last) { sycl::free(last, q); }};
}

}  // namespace

int main(int count, char** words) {
  return play_scene(count, words,
                    {SCENE(accessor_past_the_end),
                     SCENE(accessor_outside_its_box),
                     SCENE(accessor_past_its_sub_buffer),
                     SCENE(local_into_the_next_array),
                     SCENE(usm_before_the_start),
                     SCENE(usm_far_away),
                     SCENE(copy_too_long),
                     SCENE(variable_past_the_end),
                     SCENE(kernel_after_free),
                     SCENE(copy_after_free),
                     SCENE(host_after_free),
                     SCENE(free_before_the_wait),
                     SCENE(free_twice),
                     SCENE(null_pointer),
                     SCENE(captured_vector),
                     SCENE(captured_object),
                     SCENE(shallow_rows),
                     SCENE(shallow_struct),
                     SCENE(host_reads_device),
                     SCENE(barrier_after_return),
                     SCENE(barrier_in_a_branch),
                     SCENE(tree_sum_without_barrier),
                     SCENE(local_counter),
                     SCENE(sub_group_barrier_across_sub_groups),
                     SCENE(kernels_without_an_event),
                     SCENE(copy_on_another_queue),
                     SCENE(interleaved_kernels),
                     SCENE(ordered_by_a_buffer),
                     SCENE(ordered_by_a_barrier),
                     SCENE(group_variable_before_the_start),
                     SCENE(nodes_without_an_edge),
                     SCENE(leak)});
}
