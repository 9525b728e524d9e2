find_path(SICKLE_CUDA_HEADERS cuda.h
  HINTS "${CUDAToolkit_ROOT}" ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include
  DOC "The folder that holds cuda.h")
if(NOT SICKLE_CUDA_HEADERS)
  message(STATUS "Leaving out the CUDA plugin: cuda.h was not found (install the CUDA toolkit, or set CUDA_PATH)")
  return()
endif()

sickle_add_stream_plugin(cuda "${SICKLE_CUDA_HEADERS}")
target_sources(sycl-plugin-cuda PRIVATE batch.cpp foreign_kernels.cpp)
