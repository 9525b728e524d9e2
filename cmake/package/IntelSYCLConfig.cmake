# find_package(IntelSYCL), for projects written for DPC++: Sickle's package, under the names that those use.
get_filename_component(_sickle_dpcpp "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
get_filename_component(_sickle_package "${_sickle_dpcpp}/../../../lib/cmake/Sickle" ABSOLUTE)
include("${_sickle_package}/SickleConfig.cmake")
if(NOT TARGET Sickle::sycl)
  return()
endif()

# Projects pass SYCL_FLAGS to their compiler.
_sickle_is_project_compiler(IntelSYCL_FOUND)
if(NOT IntelSYCL_FOUND)
  set(IntelSYCL_NOT_FOUND_MESSAGE
    "${CMAKE_CXX_COMPILER} does not take -fsycl. Set CMAKE_CXX_COMPILER to ${_sickle_dpcpp}/bin/icpx, or use find_package(Sickle).")
  return()
endif()

set(SYCL_COMPILER "${CMAKE_CXX_COMPILER}")
set(SYCL_FLAGS -fsycl)
set(SYCL_IMPLEMENTATION_ID Sickle)
set(SYCL_LANGUAGE_VERSION 202012)
set(SYCL_INCLUDE_DIR "${_sickle_dpcpp}/include")
set(SYCL_INCLUDE_SYCL_DIR "${_sickle_dpcpp}/include/sycl")
set(SYCL_LIBRARY_DIR "${_sickle_dpcpp}/lib")
set(SYCL_LIBRARY "${_sickle_dpcpp}/lib/libsycl.so")

if(NOT TARGET IntelSYCL::SYCL_CXX)
  add_library(IntelSYCL::SYCL_CXX INTERFACE IMPORTED)
  set_target_properties(IntelSYCL::SYCL_CXX PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-fsycl>"
    INTERFACE_LINK_OPTIONS -fsycl
    INTERFACE_LINK_LIBRARIES Sickle::sycl)
endif()
