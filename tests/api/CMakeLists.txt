sickle_add_device_test(api_test SOURCES
  buffers.cpp errors.cpp events.cpp extensions.cpp images.cpp interop.cpp kernel_bundles.cpp ordering.cpp specialization_constants.cpp
  sub_devices.cpp usm.cpp)

file(GLOB split_headers "${SICKLE_INCLUDE_DIR}/sycl/khr/split_headers/*.hpp")
add_test(NAME each_split_header_stands_alone
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only "-I${SICKLE_INCLUDE_DIR}" ${split_headers})

if(TARGET sycl-plugin-opencl AND SICKLE_OPENCL_LOADER)
  sickle_add_sycl_program(opencl_interop_test SOURCES opencl_interop.cpp OPTIONS -std=c++20
    LIBRARIES sickle_device_main "${SICKLE_OPENCL_LOADER}")
  foreach(model system usm svm)
    sickle_run_on(opencl_interop_test.${model} $<TARGET_FILE:opencl_interop_test> opencl
      SYCL_OPENCL_MEMORY=${model} ${SICKLE_OPENCL_ENVIRONMENT})
  endforeach()
endif()
