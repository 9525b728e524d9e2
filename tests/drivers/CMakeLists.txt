# The OpenCL and Level Zero plugins on the drivers of tests/devices.cmake.
if(NOT TARGET sycl-plugin-opencl)
  return()
endif()
if(SICKLE_TEST_LEVEL_ZERO)
  add_subdirectory(level_zero)
endif()

# sycl-plugin-check on the plugin NAME, in the environment of the further arguments.
function(sickle_check_on_driver test name)
  add_test(NAME ${test} COMMAND sycl-plugin-check $<TARGET_FILE:sycl-plugin-${name}>)
  sickle_set_test_environment(${test} ${ARGN})
endfunction()

foreach(model system usm svm)
  sickle_check_on_driver(opencl_plugin_conforms_with_${model}_memory opencl
                         ${SICKLE_OPENCL_ENVIRONMENT} SYCL_OPENCL_MEMORY=${model})
endforeach()

# A driver whose devices each lack something.
add_library(lacking_driver MODULE lacking_driver.c)
target_include_directories(lacking_driver SYSTEM PRIVATE "${SICKLE_OPENCL_HEADERS}")
set_target_properties(lacking_driver PROPERTIES C_VISIBILITY_PRESET default)

# `sycl-ls --verbose` prints what matches OUTPUT, in the environment of the further arguments.
function(sickle_expect_listing test output)
  add_test(NAME ${test} COMMAND sycl-ls --verbose)
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${output}" ENVIRONMENT "${ARGN}")
endfunction()

if(SICKLE_OPENCL_LOADER)
  set(lacking "SYCL_DEVICE_FILTER=opencl,host" "OCL_ICD_VENDORS=$<TARGET_FILE:lacking_driver>")
  sickle_expect_listing(an_opencl_device_that_cannot_run_kernels_is_left_out_with_what_it_lacks
    "^\\[host:cpu:0\\].*opencl:gpu:0\\] Old GPU: it lacks pointers into its memory[^\n]*SPIR-V.*opencl:gpu:1\\] Small GPU: it lacks sequentially[^\n]*generic address space\n"
    ${lacking})
  sickle_expect_listing(an_unknown_opencl_memory_model_is_refused "\"fast\": the choices are system, usm and svm"
    ${lacking} SYCL_OPENCL_MEMORY=fast)
  sickle_expect_listing(a_machine_without_opencl_drivers_has_no_such_devices "opencl: the ICD loader finds no OpenCL driver"
    "OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR}")
endif()

if(NOT SICKLE_TEST_LEVEL_ZERO)
  return()
endif()
sickle_check_on_driver(level_zero_plugin_conforms level_zero ${SICKLE_LEVEL_ZERO_ENVIRONMENT})

# Stand-ins for three plugins, which pass every call on and tell the program of each copy.
set(spies "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/spies")
sickle_add_sycl_program(backends_test SOURCES backends_test.cpp OPTIONS -std=c++20 "-idirafter${SICKLE_OPENCL_HEADERS}"
                        "-idirafter${SICKLE_LEVEL_ZERO_HEADERS}"
                        LIBRARIES sickle_device_main "${SICKLE_OPENCL_LOADER}" "${SICKLE_LEVEL_ZERO_LOADER}")
target_link_options(backends_test PRIVATE "LINKER:--export-dynamic-symbol=note_copy")
foreach(name host opencl level_zero)
  add_library(spy_on_${name} MODULE spy_plugin.c)
  set_target_properties(spy_on_${name} PROPERTIES OUTPUT_NAME sycl-plugin-${name} LIBRARY_OUTPUT_DIRECTORY "${spies}")
  target_compile_definitions(spy_on_${name} PRIVATE REAL_PLUGIN="$<TARGET_FILE:sycl-plugin-${name}>")
  target_link_libraries(spy_on_${name} PRIVATE sickle_headers ${CMAKE_DL_LIBS})
  add_dependencies(backends_test spy_on_${name})
endforeach()
if(SICKLE_TEST_OPENCL_PREFIX)
  set(backends host,opencl,level_zero)
else()
  set(backends opencl,level_zero)  # No device, so the test is skipped.
endif()
sickle_run_on(backends_test $<TARGET_FILE:backends_test> ${backends}
              ${SICKLE_LEVEL_ZERO_ENVIRONMENT} SYCL_OPENCL_MEMORY=usm "SYCL_PLUGIN_PATH=${spies}")
