# A project as DPC++'s users write them. The test adds the sources of the manual's project.
cmake_minimum_required(VERSION 3.20)
project(ForDpcpp LANGUAGES C CXX)
find_package(IntelSYCL REQUIRED)

file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/only_c.c" "int class = 0;\n")
add_executable(by_function main.cpp saxpy.cpp "${CMAKE_CURRENT_BINARY_DIR}/only_c.c")
add_sycl_to_target(TARGET by_function)

add_executable(by_target main.cpp saxpy.cpp)
target_link_libraries(by_target PRIVATE IntelSYCL::SYCL_CXX)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("int main() { return SYCL_LANGUAGE_VERSION; }" is_sycl_unasked)
if(is_sycl_unasked OR NOT EXISTS "${SYCL_INCLUDE_DIR}/sycl/sycl.hpp" OR NOT EXISTS "${SYCL_LIBRARY_DIR}/libsycl.so")
  message(FATAL_ERROR "The prefix is not like DPC++'s.")
endif()
