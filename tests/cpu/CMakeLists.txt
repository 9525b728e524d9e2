add_executable(generate_kernels generate_kernels.cpp)
target_compile_options(generate_kernels PRIVATE -O0)
add_dependencies(generate_kernels sickle_compiler sycl sycl-plugin-host)
add_test(NAME random_kernels_agree_with_fibers
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare_with_fibers" "${PROJECT_BINARY_DIR}" 12 1)
set_tests_properties(random_kernels_agree_with_fibers PROPERTIES TIMEOUT 600)
