find_path(SICKLE_OPENCL_HEADERS CL/cl_ext.h DOC "The folder that holds CL/cl_ext.h")
if(NOT SICKLE_OPENCL_HEADERS)
  message(STATUS "Leaving out the OpenCL plugin: OpenCL's headers were not found (install opencl-headers)")
  return()
endif()

sickle_add_plugin(opencl SOURCES plugin.cpp api.cpp device.cpp memory.cpp module.cpp transfer_kernels.cpp lane.cpp mark.cpp
  details.cpp foreign_code.cpp foreign_memory.cpp)
target_include_directories(sycl-plugin-opencl SYSTEM PRIVATE "${SICKLE_OPENCL_HEADERS}")
