foreach(level O0 O2)
  sickle_add_sycl_program(host_ir_${level} SOURCES host_ir_test.cpp OPTIONS -std=c++20 -${level}
                          LIBRARIES sickle_device_main)
  sickle_run_on_every_device(host_ir_${level} "$<TARGET_FILE:host_ir_${level}>")
endforeach()

sickle_add_sycl_program(image_test SOURCES image_test.cpp OPTIONS -std=c++20 LIBRARIES GTest::gmock GTest::gtest_main)
add_test(NAME image_test COMMAND image_test)

sickle_add_test(toolchain_test SOURCES
  build_files_test.cpp diagnostics_test.cpp driver_test.cpp linking_test.cpp lowering_test.cpp workshop.cpp)
target_compile_definitions(toolchain_test PRIVATE
  SICKLE_BIN_DIR="${SICKLE_BIN_DIR}" SICKLE_LIB_DIR="${SICKLE_LIB_DIR}" SICKLE_LLVM_BIN_DIR="${SICKLE_LLVM_BIN_DIR}")
add_dependencies(toolchain_test sickle_compiler sycl sycl-plugin-host)

sickle_add_sycl_program(external_test SOURCES external_test.cpp external_functions.cpp LIBRARIES sickle_device_main)
sickle_run_on_every_device(external_test "$<TARGET_FILE:external_test>")

sickle_add_device_test(dpcpp_habits_test SOURCES dpcpp_habits_test.cpp)
