sickle_add_sycl_program(probe SOURCES probe.cpp)
add_library(faulty_disk MODULE faulty_disk.c)
set_target_properties(faulty_disk PROPERTIES C_VISIBILITY_PRESET default)
add_test(NAME process_test COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/process_test.sh" "${PROJECT_BINARY_DIR}")

sickle_add_sycl_program(at_exit SOURCES at_exit.cpp OPTIONS -O2)
sickle_run_on_every_device(at_exit "$<TARGET_FILE:at_exit>")
