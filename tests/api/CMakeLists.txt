sickle_add_device_test(api_test SOURCES
  buffers.cpp errors.cpp events.cpp extensions.cpp images.cpp interop.cpp kernel_bundles.cpp ordering.cpp random_programs.cpp specialization_constants.cpp
  sub_devices.cpp usm.cpp)

file(GLOB split_headers "${SICKLE_INCLUDE_DIR}/sycl/khr/split_headers/*.hpp")
add_test(NAME each_split_header_stands_alone
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only "-I${SICKLE_INCLUDE_DIR}" ${split_headers})
