# `compare` builds the benchmarks with any compiler. They are built here too, so that they stay correct and linted.
find_package(benchmark REQUIRED)

add_library(benchmark_sources OBJECT EXCLUDE_FROM_ALL sycl_overheads.cpp sycl_kernels.cpp vector_add.cpp backlog.cpp)
target_link_libraries(benchmark_sources PRIVATE sickle_headers)

sickle_add_sycl_program(backlog SOURCES backlog.cpp OPTIONS -O2)

add_test(NAME benchmarks_check_their_results
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare" --rounds 1
          "sickle=SYCL_DEVICE_FILTER=host '$<TARGET_FILE:sycl++>' -O2 -Wall -Wextra -Werror")
