# A project for g++ with the habits that get in a second compiler's way. The test adds the manual's saxpy.
cmake_minimum_required(VERSION 3.20)
project(Awkward LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_compile_options(-Wall -Werror -Wlogical-op -Wno-maybe-uninitialized -fconcepts-diagnostics-depth=2)

add_subdirectory(library)
set_target_properties(kernels PROPERTIES CXX_COMPILER_LAUNCHER "${LAUNCHER}")

find_package(OpenMP REQUIRED)
add_executable(awkward main.cpp threads.cpp)
target_link_libraries(awkward kernels OpenMP::OpenMP_CXX)
target_precompile_headers(awkward PRIVATE <vector>)
add_sycl_to_target(TARGET awkward SOURCES threads.cpp OPTIONS -fsycl-targets=spir64,native_cpu -DWANTS_SYCL)

# The same file, which stays g++'s here.
add_library(plain OBJECT threads.cpp)
target_link_libraries(plain PRIVATE OpenMP::OpenMP_CXX)
