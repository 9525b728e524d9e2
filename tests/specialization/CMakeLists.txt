set(SICKLE_RANDOM_SEED 1 CACHE STRING "The seed of the random program that runs with and without optimizations")
add_executable(generate_programs generate_programs.cpp)
target_compile_options(generate_programs PRIVATE -O0)
set(source "${CMAKE_CURRENT_BINARY_DIR}/random_program.cpp")
add_custom_command(OUTPUT "${source}" COMMAND generate_programs ${SICKLE_RANDOM_SEED} 7 > "${source}"
                   DEPENDS generate_programs)
set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/random_program")
add_custom_command(OUTPUT "${program}"
                   COMMAND sycl++ -w "-I${CMAKE_CURRENT_SOURCE_DIR}" -MD -MT "${program}" -MF "${source}.d" "${source}" -o "${program}"
                   DEPENDS "${source}" sickle_compiler sickle-clang sycl DEPFILE "${source}.d" VERBATIM)
add_custom_target(random_program_target ALL DEPENDS "${program}")

function(compare_optimizations_on filter)
  set(name optimizations_change_no_result.${filter})
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare_optimizations" "${program}")
  sickle_set_test_environment(${name} "SYCL_DEVICE_FILTER=${filter}" ${ARGN})
endfunction()
compare_optimizations_on(host)
if(TARGET sycl-plugin-cuda)
  compare_optimizations_on(cuda)
endif()
if(TARGET sycl-plugin-opencl)
  compare_optimizations_on(opencl ${SICKLE_OPENCL_ENVIRONMENT})
endif()
