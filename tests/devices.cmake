# Tests that run on every device.

# Runs `program` on the device that `filter` picks, as the test `name`. Without that device, the test is skipped.
function(sickle_run_on name program filter)
  add_test(NAME ${name} COMMAND "${program}")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${SICKLE_TEST_ENVIRONMENT};SYCL_DEVICE_FILTER=${filter};${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

function(sickle_run_on_every_device name program)
  sickle_run_on(${name}.host "${program}" host)
  sickle_run_on(${name}.discrete "${program}" discrete,host "SYCL_PLUGIN_PATH=${SICKLE_DISCRETE_PLUGIN_DIR}")
  if(TARGET sycl-plugin-cuda)
    sickle_run_on(${name}.cuda "${program}" cuda)
  endif()
endfunction()

# The program `name`, compiled from SOURCES and linked with LIBRARIES (targets) by the sycl++ of this build.
function(sickle_add_sycl_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS;LIBRARIES")
  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.${stem}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND sycl++ ${SICKLE_WARNINGS} "-I${PROJECT_SOURCE_DIR}/tests" ${arg_OPTIONS} -MD -MF "${object}.d"
              -c "${source}" -o "${object}"
      DEPENDS "${source}" sycl++ sickle-clang sickle_header_tree
      DEPFILE "${object}.d"
      COMMENT "sycl++ ${name}: ${stem}"
      VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  add_executable(${name} ${objects})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE sycl Threads::Threads ${arg_LIBRARIES})
  add_dependencies(${name} sickle_compiler sycl-plugin-host)
endfunction()

add_library(sickle_device_main STATIC device_main.cpp)
target_link_libraries(sickle_device_main PUBLIC sycl GTest::gmock)

# GoogleTest SOURCES that use SYCL, twice: `name` from sycl++ for every device, and `name`_plain, with no device
# compiler, for the host. Kernels are optimised whatever the flags, so both are built quickly, with none.
function(sickle_add_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES")
  sickle_add_sycl_program(${name} SOURCES ${arg_SOURCES} OPTIONS -std=c++20 LIBRARIES sickle_device_main)
  sickle_run_on_every_device(${name} "$<TARGET_FILE:${name}>")

  add_executable(${name}_plain ${arg_SOURCES})
  target_include_directories(${name}_plain PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_options(${name}_plain PRIVATE -O0 -Wno-unknown-attributes)
  target_link_libraries(${name}_plain PRIVATE sickle_device_main)
  add_dependencies(${name}_plain sycl-plugin-host)
  sickle_run_on(${name}.plain "$<TARGET_FILE:${name}_plain>" host)
endfunction()

set(SICKLE_DISCRETE_PLUGIN_DIR "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/discrete")
add_library(sycl-plugin-discrete MODULE discrete_plugin.cpp)
set_target_properties(sycl-plugin-discrete PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SICKLE_DISCRETE_PLUGIN_DIR}")
target_compile_definitions(sycl-plugin-discrete PRIVATE HOST_PLUGIN="$<TARGET_FILE:sycl-plugin-host>")
target_link_libraries(sycl-plugin-discrete PRIVATE sickle_headers ${CMAKE_DL_LIBS})
