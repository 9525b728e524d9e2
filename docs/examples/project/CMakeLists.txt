# A project with any C++ compiler, and one file of kernels.
cmake_minimum_required(VERSION 3.20)
project(Saxpy LANGUAGES CXX)

if(SICKLE_URL)
  include(FetchContent)
  FetchContent_Declare(Sickle GIT_REPOSITORY "${SICKLE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Sickle)
else()
  find_package(Sickle 0.1 REQUIRED)
endif()

add_executable(saxpy main.cpp saxpy.cpp)
add_sycl_to_target(TARGET saxpy SOURCES saxpy.cpp)

set_target_properties(saxpy PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS saxpy)
