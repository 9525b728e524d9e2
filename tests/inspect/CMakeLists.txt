sickle_add_sycl_program(inspect_faults SOURCES faults.cpp OPTIONS -std=c++20 -g1)
sickle_add_sycl_program(inspect_wastes SOURCES wastes.cpp OPTIONS -std=c++20 -g1 -O1)
sickle_add_sycl_program(inspect_debugged SOURCES debugged.cpp OPTIONS -g -O0)

find_package(Boost 1.74 REQUIRED CONFIG)
sickle_add_test(inspect_test SOURCES inspect_test.cpp ../compiler/workshop.cpp LIBRARIES Boost::headers)
target_compile_definitions(inspect_test PRIVATE
  SICKLE_BIN_DIR="${SICKLE_BIN_DIR}" SICKLE_LLVM_BIN_DIR="${SICKLE_LLVM_BIN_DIR}"
  SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" DISCRETE_PLUGIN_DIR="${SICKLE_DISCRETE_PLUGIN_DIR}"
  FAULTS="$<TARGET_FILE:inspect_faults>" WASTES="$<TARGET_FILE:inspect_wastes>" DEBUGGED="$<TARGET_FILE:inspect_debugged>"
  JACOBI_NAIVE="$<TARGET_FILE:jacobi_naive>" JACOBI_TUNED="$<TARGET_FILE:jacobi_tuned>")
add_dependencies(inspect_test sycl-inspect inspect_faults inspect_wastes inspect_debugged jacobi_naive jacobi_tuned)
