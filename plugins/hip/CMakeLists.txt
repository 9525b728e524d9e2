find_path(SICKLE_HIP_HEADERS hip/hip_runtime_api.h
  HINTS ENV HIP_PATH ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include DOC "The folder that holds hip/hip_runtime_api.h")
if(NOT SICKLE_HIP_HEADERS)
  message(STATUS "Leaving out the HIP plugin: HIP's headers were not found (install libamdhip64-dev, or set ROCM_PATH)")
  return()
endif()

sickle_add_stream_plugin(hip "${SICKLE_HIP_HEADERS}")
# Newer headers deprecate calls whose successors older libraries lack.
target_compile_options(sycl-plugin-hip PRIVATE -Wno-deprecated-declarations)
