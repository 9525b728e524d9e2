# A project of its own, which needs nothing of Sickle but <sycl/plugin.h>:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<where Sickle is> && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(ExamplePlugin LANGUAGES C)
if(NOT PROJECT_IS_TOP_LEVEL)
  return() # Sickle does not ship it; its tests build it the way a user would.
endif()

find_path(SICKLE_HEADERS sycl/plugin.h REQUIRED)
find_package(Threads REQUIRED)

add_library(sycl-plugin-example MODULE plugin.c module.c lane.c)
set_target_properties(sycl-plugin-example PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(sycl-plugin-example PRIVATE _GNU_SOURCE "CHIP_SOURCE=\"${PROJECT_SOURCE_DIR}/chip.c\"")
set_property(SOURCE module.c PROPERTY OBJECT_DEPENDS "${PROJECT_SOURCE_DIR}/chip.c")
target_include_directories(sycl-plugin-example PRIVATE "${SICKLE_HEADERS}")
target_link_libraries(sycl-plugin-example PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
