cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/subproject.cmake)
  return()
endif()

include(cmake/conda.cmake)
find_program(CMAKE_C_COMPILER clang-22)
find_program(CMAKE_CXX_COMPILER clang++-22)
project(Sickle VERSION 0.1.0 DESCRIPTION "SYCL 2020 for CPUs and GPUs" LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  message(FATAL_ERROR "Sickle builds on Linux on x86-64 only; this is ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

option(SICKLE_TESTS "Build the tests and benchmarks" ON)

include(cmake/conventions.cmake)

add_subdirectory(include)
add_subdirectory(runtime)
add_subdirectory(plugins)
add_subdirectory(tools)
include(cmake/package_files.cmake)
include(cmake/install.cmake)
include(cmake/debian_package.cmake)
if(SICKLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
