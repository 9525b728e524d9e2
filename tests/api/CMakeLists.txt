sickle_add_device_test(api_test SOURCES
  buffers.cpp errors.cpp events.cpp images.cpp interop.cpp kernel_bundles.cpp ordering.cpp random_programs.cpp specialization_constants.cpp
  sub_devices.cpp usm.cpp)
