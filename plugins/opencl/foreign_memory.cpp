// cl_mem objects: the program's own, and those that stand for our memory in a host task.
#include "handles.hpp"

namespace sickle::plugin {
namespace {

/// In the order of sycl::image_format.
constexpr cl_image_format image_formats[] = {
    {CL_RGBA, CL_UNORM_INT8},   {CL_RGBA, CL_UNORM_INT16},   {CL_RGBA, CL_SIGNED_INT8},    {CL_RGBA, CL_SIGNED_INT16},
    {CL_RGBA, CL_SIGNED_INT32}, {CL_RGBA, CL_UNSIGNED_INT8}, {CL_RGBA, CL_UNSIGNED_INT16}, {CL_RGBA, CL_UNSIGNED_INT32},
    {CL_RGBA, CL_HALF_FLOAT},   {CL_RGBA, CL_FLOAT},         {CL_BGRA, CL_UNORM_INT8}};

sickle_foreign_memory_info examine(cl_mem memory) {
  sickle_foreign_memory_info info{};
  switch (query_value<cl_mem_object_type>(api().clGetMemObjectInfo, memory, CL_MEM_TYPE)) {
    case CL_MEM_OBJECT_BUFFER:
      info.byte_size = query_value<size_t>(api().clGetMemObjectInfo, memory, CL_MEM_SIZE);
      return info;
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: info.image_dimensions = 1; break;
    case CL_MEM_OBJECT_IMAGE2D: info.image_dimensions = 2; break;
    case CL_MEM_OBJECT_IMAGE3D: info.image_dimensions = 3; break;
    default: fail(SICKLE_UNSUPPORTED, "SYCL has no pipes, and no arrays of images");
  }

  const auto format = query_value<cl_image_format>(api().clGetImageInfo, memory, CL_IMAGE_FORMAT);
  const auto* const known = std::ranges::find_if(image_formats, [&](const cl_image_format& each) {
    return each.image_channel_order == format.image_channel_order &&
           each.image_channel_data_type == format.image_channel_data_type;
  });
  if (known == std::end(image_formats)) fail(SICKLE_UNSUPPORTED, "the image's format is not a sycl::image_format");
  info.image_format = known - image_formats;

  const auto size_of = [&](cl_image_info name) { return query_value<size_t>(api().clGetImageInfo, memory, name); };
  constexpr cl_image_info axes[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
  info.byte_size = size_of(CL_IMAGE_ELEMENT_SIZE);
  for (int axis = 0; axis < 3; ++axis)
    info.byte_size *= info.image_extent[axis] = std::max<size_t>(size_of(axes[axis]), 1);
  return info;
}

void describe(sickle_context context, uintptr_t memory, sickle_foreign_memory_info* info) {
  if (query_value<cl_context>(api().clGetMemObjectInfo, cl_mem(memory), CL_MEM_CONTEXT) != context->native())
    fail(SICKLE_INVALID_ARGUMENT, "the cl_mem does not belong to this context");
  deliver(examine(cl_mem(memory)), info);
}

owned_queue any_queue(sickle_context context) { return make_queue(context, context->devices.front(), false); }

template <auto OfBuffer, auto OfImage, typename Pointer>
void copy_whole(sickle_context context, uintptr_t native, Pointer host) {
  const auto memory = cl_mem(native);
  const sickle_foreign_memory_info info = examine(memory);
  const owned_queue queue = any_queue(context);
  constexpr size_t origin[3]{};
  cl_event done = nullptr;
  check(info.image_dimensions == 0
            ? (api().*OfBuffer)(queue.get(), memory, CL_TRUE, 0, info.byte_size, host, 0, nullptr, &done)
            : (api().*OfImage)(queue.get(), memory, CL_TRUE, origin, info.image_extent, 0, 0, host, 0, nullptr, &done),
        "copy a cl_mem");
  // A blocking write may return before the object has the data.
  wait_for(owned_event(done).get());
}

void wrap(sickle_context context, void* pointer, uint64_t size, uintptr_t* memory) {
  cl_int code = CL_SUCCESS;
  *memory = uintptr_t(api().clCreateBuffer(context->native(), CL_MEM_USE_HOST_PTR, size, pointer, &code));
  check(code, "make a cl_mem over ", size, " bytes");
}

// An object over SVM or USM is that memory. Over other memory the driver may keep a copy, which mapping brings back.
void unwrap(sickle_context context, uintptr_t native) {
  const owned_buffer memory{cl_mem(native)};
  if (context->devices.front()->memory != memory_model::system) return;
  const owned_queue queue = any_queue(context);
  cl_int code = CL_SUCCESS;
  void* const mapped = api().clEnqueueMapBuffer(queue.get(), memory.get(), CL_TRUE, CL_MAP_READ, 0,
                                                examine(memory.get()).byte_size, 0, nullptr, nullptr, &code);
  check(code, "map a cl_mem");
  unmap(queue.get(), memory.get(), mapped);
}

}  // namespace

const sickle_foreign_memory_extension foreign_memory_table{
    .size = sizeof(sickle_foreign_memory_extension),
    .describe = guarded<describe>,
    .retain = guarded<+[](uintptr_t memory) { check(api().clRetainMemObject(cl_mem(memory)), "share a cl_mem"); }>,
    .release = guarded<+[](uintptr_t memory) { check(api().clReleaseMemObject(cl_mem(memory)), "release a cl_mem"); }>,
    .read = guarded<copy_whole<&symbols::clEnqueueReadBuffer, &symbols::clEnqueueReadImage, void*>>,
    .write = guarded<copy_whole<&symbols::clEnqueueWriteBuffer, &symbols::clEnqueueWriteImage, const void*>>,
    .wrap = guarded<wrap>,
    .unwrap = guarded<unwrap>,
};

}  // namespace sickle::plugin
