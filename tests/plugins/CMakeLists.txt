add_test(NAME version_1_of_the_plugin_interface_keeps_its_layout COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only
  "-I${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/frozen_interface.cpp")
sickle_lint(frozen_interface.cpp)

add_library(counting_module MODULE counting_module.c)
target_link_libraries(counting_module PRIVATE sickle_headers)

foreach(name host_plugin_test host_plugin_race_test)
  sickle_add_test(${name} SOURCES host_test.cpp LIBRARIES sickle_plugin_session)
  target_compile_definitions(${name} PRIVATE
    HOST_PLUGIN="$<TARGET_FILE:sycl-plugin-host>" COUNTING_MODULE="$<TARGET_FILE:counting_module>")
  add_dependencies(${name} sycl-plugin-host counting_module)
endforeach()
# As a user would have it: the program is instrumented, and the plugin is not.
target_compile_options(host_plugin_race_test PRIVATE -fsanitize=thread)
target_link_options(host_plugin_race_test PRIVATE -fsanitize=thread)
set_target_properties(host_plugin_race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# Masks that name no CPU of the process fail, so take the first that it has.
add_test(NAME host_plugin_test_on_one_core COMMAND sh -c
  [[exec taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" "$0"]]
  $<TARGET_FILE:host_plugin_test>)
set_tests_properties(host_plugin_test_on_one_core PROPERTIES TIMEOUT 600)

# Runs sycl-plugin-check on the plugin in FILE. Without a device the test is skipped.
function(sickle_check_plugin test file)
  add_test(NAME ${test} COMMAND sycl-plugin-check "${file}")
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(name host cuda hip)
  if(TARGET sycl-plugin-${name})
    sickle_check_plugin(${name}_plugin_conforms $<TARGET_FILE:sycl-plugin-${name}>)
  endif()
endforeach()

# Each altered plugin has a folder of its own, so that SYCL_PLUGIN_PATH can pick one.
set(altered "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/altered")
foreach(name wrong_version null_entry out_of_order early_marks short_copies unsound short_table)
  add_library(sycl-plugin-${name} MODULE altered_plugin.c)
  set_target_properties(sycl-plugin-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${altered}/${name}")
  target_compile_definitions(sycl-plugin-${name} PRIVATE ALTERATION=${name} HOST_PLUGIN="$<TARGET_FILE:sycl-plugin-host>")
  target_compile_options(sycl-plugin-${name} PRIVATE -Wno-unused-parameter)
  target_link_libraries(sycl-plugin-${name} PRIVATE sickle_headers ${CMAKE_DL_LIBS})
endforeach()
sickle_check_plugin(a_plugin_with_a_shorter_table_conforms $<TARGET_FILE:sycl-plugin-short_table>)

# The check, given the further arguments, prints what matches OUTPUT and ends with STATUS.
function(sickle_expect_verdict test status output)
  add_test(NAME plugin_check_${test} COMMAND sh -c [["$@"; echo "status $?"]] sh $<TARGET_FILE:sycl-plugin-check> ${ARGN})
  set_tests_properties(plugin_check_${test} PROPERTIES PASS_REGULAR_EXPRESSION "${output}.*status ${status}\n$" TIMEOUT 600)
endfunction()

sickle_expect_verdict(catches_a_wrong_version 1 "BROKEN +the table has this interface's version: it is 2"
  $<TARGET_FILE:sycl-plugin-wrong_version>)
sickle_expect_verdict(catches_a_null_entry 1 "BROKEN +the table has every required function: [^\n]*: fill\n"
  $<TARGET_FILE:sycl-plugin-null_entry>)
sickle_expect_verdict(catches_lanes_out_of_order 1 "BROKEN +a lane runs its commands in order"
  $<TARGET_FILE:sycl-plugin-out_of_order>)
sickle_expect_verdict(catches_marks_done_early 1 "BROKEN +mark_query reports.*BROKEN +mark_wait returns.*BROKEN +await holds"
  $<TARGET_FILE:sycl-plugin-early_marks>)
sickle_expect_verdict(catches_short_copies 1 "BROKEN +a copy moves all of its bytes"
  $<TARGET_FILE:sycl-plugin-short_copies>)
sickle_expect_verdict(goes_on_after_a_crash_and_a_hang 1
  "BROKEN +what module_binary gives[^\n]*crashed.*BROKEN +a timed mark[^\n]*hung.*ok +the process exits cleanly"
  --timeout=5 $<TARGET_FILE:sycl-plugin-unsound>)
sickle_expect_verdict(refuses_a_library_that_is_no_plugin 1 "BROKEN[^\n]*does not export sickle_plugin_entry"
  $<TARGET_FILE:counting_module>)
sickle_expect_verdict(refuses_a_bad_timeout 2 "--timeout=soon: the timeout is a whole number" --timeout=soon)

# The example, built as a project of its own against a prefix that holds plugin.h and nothing else.
include(ExternalProject)
set(example "${CMAKE_CURRENT_BINARY_DIR}/example")
configure_file("${PROJECT_SOURCE_DIR}/include/sycl/plugin.h" "${example}/prefix/include/sycl/plugin.h" COPYONLY)
list(JOIN SICKLE_WARNINGS " " warnings)
ExternalProject_Add(example_plugin
  SOURCE_DIR "${PROJECT_SOURCE_DIR}/plugins/example"
  PREFIX "${example}/steps"
  BINARY_DIR "${example}/build"
  CMAKE_ARGS "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" "-DCMAKE_C_FLAGS=-O2 ${warnings} -Wno-unused-parameter"
             "-DSICKLE_HEADERS=${example}/prefix/include"
  BUILD_ALWAYS ON
  LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON
  INSTALL_COMMAND "")
sickle_check_plugin(example_plugin_conforms "${example}/build/libsycl-plugin-example.so")

sickle_add_sycl_program(third_party_test SOURCES third_party_test.cpp OPTIONS -std=c++20 LIBRARIES GTest::gmock GTest::gtest_main)
sickle_run_on(third_party_test.example $<TARGET_FILE:third_party_test> example "SYCL_PLUGIN_PATH=${example}/build")
sickle_run_on(third_party_test.short_table $<TARGET_FILE:third_party_test> short_table
  "SYCL_PLUGIN_PATH=${altered}/short_table")

# Never built: it puts the files that other builds compile in the compilation database, for linters and editors.
file(GLOB example_sources "${PROJECT_SOURCE_DIR}/plugins/example/*.c")
add_library(plugin_sources_built_elsewhere OBJECT EXCLUDE_FROM_ALL ${example_sources} third_party_test.cpp)
target_compile_definitions(plugin_sources_built_elsewhere PRIVATE _GNU_SOURCE CHIP_SOURCE="chip.c")
target_compile_options(plugin_sources_built_elsewhere PRIVATE -Wno-unused-parameter)
target_link_libraries(plugin_sources_built_elsewhere PRIVATE sickle_headers)

# HIP over CUDA. It has the first file name that the HIP plugin tries, so LD_LIBRARY_PATH puts it ahead of a real one.
if(TARGET sycl-plugin-cuda AND TARGET sycl-plugin-hip)
  find_library(SICKLE_CUDA_DRIVER cuda HINTS "${SICKLE_CUDA_HEADERS}/.." PATH_SUFFIXES lib64/stubs lib/stubs)
endif()
if(SICKLE_CUDA_DRIVER)
  add_library(hip_on_cuda MODULE hip_on_cuda.cpp)
  set_target_properties(hip_on_cuda PROPERTIES
    OUTPUT_NAME amdhip64 SUFFIX .so.7 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hip-on-cuda"
    CXX_VISIBILITY_PRESET default SKIP_BUILD_RPATH ON)
  target_include_directories(hip_on_cuda SYSTEM PRIVATE "${SICKLE_CUDA_HEADERS}" "${SICKLE_HIP_HEADERS}")
  target_link_libraries(hip_on_cuda PRIVATE "${SICKLE_CUDA_DRIVER}")
  sickle_check_plugin(hip_plugin_conforms_over_cuda $<TARGET_FILE:sycl-plugin-hip>)
  set_tests_properties(hip_plugin_conforms_over_cuda PROPERTIES
    ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:hip_on_cuda>")
endif()
