add_executable(generate_kernels generate_kernels.cpp)
target_compile_options(generate_kernels PRIVATE -O0)
add_dependencies(generate_kernels sickle_compiler sycl sycl-plugin-host)
add_test(NAME random_kernels_agree_with_fibers
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare_with_fibers" "${PROJECT_BINARY_DIR}" 12 1)
set_tests_properties(random_kernels_agree_with_fibers PROPERTIES TIMEOUT 600)

sickle_add_sycl_program(techniques_test SOURCES techniques_test.cpp OPTIONS -std=c++20 -save-temps
                        LIBRARIES sickle_device_main)
sickle_run_on(techniques_test.host "$<TARGET_FILE:techniques_test>" host)
sickle_run_on(techniques_test.plain_x86 "$<TARGET_FILE:techniques_test>" host SYCL_HOST_ARCH=X86-64
              SYCL_HOST_OPTIONS=work-items=vectors)

add_test(NAME each_kernel_gets_the_best_technique_that_is_safe
         COMMAND sycl-lower --format=x86-64 --arch=x86-64-v4 --options=report techniques_test-sycl.bc -o techniques.so)
string(JOIN "[^:]*" report
  "spin_lock" ": loops, as a loop may wait for another work-item"
  "large_array" ": vectors"
  "array_too_large_for_strip" ": loops, as its private memory is too large"
  "inactive_lanes" ": vectors"
  "reduction_with_loop" ": vectors"
  "shared_variables" ": vectors"
  "many_scatters" ": loops, as vectors would be slower")
set_tests_properties(each_kernel_gets_the_best_technique_that_is_safe PROPERTIES PASS_REGULAR_EXPRESSION "${report}")

add_test(NAME an_unknown_host_architecture_is_refused COMMAND sycl-ls --verbose)
set_tests_properties(an_unknown_host_architecture_is_refused PROPERTIES
  ENVIRONMENT "SYCL_DEVICE_FILTER=host;SYCL_HOST_ARCH=avx" PASS_REGULAR_EXPRESSION "SYCL_HOST_ARCH=\"avx\": this processor runs")
