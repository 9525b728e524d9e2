# `compare` builds the benchmarks with any compiler. The tests run it once, for its checks of their results.
find_package(benchmark REQUIRED)

sickle_lint(sycl_overheads.cpp sycl_kernels.cpp sycl_time_steps.cpp sycl_transfers.cpp vector_add.cpp)
if(TARGET sycl-plugin-opencl)
  sickle_lint(opencl_rows.cpp)
endif()

sickle_add_sycl_program(backlog SOURCES backlog.cpp OPTIONS -O2)
sickle_add_sycl_program(held_start SOURCES held_start.cpp OPTIONS -O2)

add_test(NAME benchmarks_check_their_results
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare" --rounds 1
          "sickle=SYCL_DEVICE_FILTER=host '$<TARGET_FILE:sycl++>' -O2 -Wall -Wextra -Werror")

sickle_add_sycl_program(bandwidth SOURCES bandwidth.cpp OPTIONS -O2)
add_test(NAME bandwidth_checks_its_results COMMAND bandwidth 1)
sickle_set_test_environment(bandwidth_checks_its_results SYCL_DEVICE_FILTER=host)
