# Tests that run on every device.

set(SICKLE_TEST_OPENCL_PREFIX "" CACHE PATH
  "A conda prefix that holds an OpenCL CPU driver which takes SPIR-V, such as conda-forge's intel-opencl-rt")
if(SICKLE_TEST_OPENCL_PREFIX)
  if(NOT IS_DIRECTORY "${SICKLE_TEST_OPENCL_PREFIX}/etc/OpenCL/vendors")
    message(FATAL_ERROR "SICKLE_TEST_OPENCL_PREFIX: ${SICKLE_TEST_OPENCL_PREFIX} has no folder etc/OpenCL/vendors")
  endif()
  # The driver needs the prefix's C++ library, which is newer than the system's.
  set(SICKLE_OPENCL_ENVIRONMENT "OCL_ICD_VENDORS=${SICKLE_TEST_OPENCL_PREFIX}/etc/OpenCL/vendors"
    "LD_LIBRARY_PATH=${SICKLE_TEST_OPENCL_PREFIX}/lib" "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/pocl-cache")
else()
  message(STATUS "The tests on OpenCL and Level Zero will be skipped: SICKLE_TEST_OPENCL_PREFIX is not set")
  set(SICKLE_OPENCL_ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR}")  # It lists no driver.
endif()

# Level Zero's real loader and validation layer, over drivers/level_zero, over that OpenCL driver.
find_library(SICKLE_OPENCL_LOADER OpenCL)
find_library(SICKLE_LEVEL_ZERO_LOADER ze_loader)
if(TARGET sycl-plugin-opencl AND TARGET sycl-plugin-level_zero AND SICKLE_OPENCL_LOADER AND SICKLE_LEVEL_ZERO_LOADER)
  set(SICKLE_TEST_LEVEL_ZERO ON)
  set(SICKLE_LEVEL_ZERO_ENVIRONMENT ${SICKLE_OPENCL_ENVIRONMENT}
    "ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:level_zero_test_driver>" ZE_ENABLE_VALIDATION_LAYER=1
    ZE_ENABLE_PARAMETER_VALIDATION=1 ZE_ENABLE_HANDLE_LIFETIME=1)
endif()

# Gives the test the environment of the further arguments. It is skipped if it finds no device, unless it was given a
# driver: then that is a failure.
function(sickle_set_test_environment name)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${SICKLE_TEST_ENVIRONMENT};${ARGN}" FAIL_REGULAR_EXPRESSION "Level Zero rule broken" TIMEOUT 600)
  if(NOT SICKLE_TEST_OPENCL_PREFIX OR NOT ARGN MATCHES "OCL_ICD_VENDORS=")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# Runs `program` on the device that `filter` picks, as the test `name`. Without that device, the test is skipped.
function(sickle_run_on name program filter)
  add_test(NAME ${name} COMMAND "${program}")
  sickle_set_test_environment(${name} "SYCL_DEVICE_FILTER=${filter}" ${ARGN})
endfunction()

function(sickle_run_on_every_device name program)
  sickle_run_on(${name}.host "${program}" host)
  sickle_run_on(${name}.discrete "${program}" discrete,host "SYCL_PLUGIN_PATH=${SICKLE_DISCRETE_PLUGIN_DIR}")
  if(TARGET sycl-plugin-cuda)
    sickle_run_on(${name}.cuda "${program}" cuda)
  endif()
  if(TARGET sycl-plugin-opencl)
    sickle_run_on(${name}.opencl "${program}" opencl ${SICKLE_OPENCL_ENVIRONMENT})
  endif()
  if(SICKLE_TEST_LEVEL_ZERO)
    sickle_run_on(${name}.level_zero "${program}" level_zero ${SICKLE_LEVEL_ZERO_ENVIRONMENT})
  endif()
endfunction()

# Puts sources that only sycl++ compiles in the compilation database, once each, for clang-tidy and editors.
add_library(sickle_lint_only OBJECT EXCLUDE_FROM_ALL)
target_include_directories(sickle_lint_only PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(sickle_lint_only PRIVATE -Wno-unknown-attributes)
target_link_libraries(sickle_lint_only PRIVATE sickle_headers)
function(sickle_lint)
  target_sources(sickle_lint_only PRIVATE ${ARGN})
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
  add_dependencies(${name} sickle_compiler sycl-plugin-host sycl-plugin-discrete)
  sickle_lint(${arg_SOURCES})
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
  set_target_properties(${name}_plain PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(${name}_plain sycl-plugin-host)
  sickle_run_on(${name}.plain "$<TARGET_FILE:${name}_plain>" host)
endfunction()

set(SICKLE_DISCRETE_PLUGIN_DIR "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/discrete")
add_library(sycl-plugin-discrete MODULE discrete_plugin.cpp fast_path_tables.cpp)
set_target_properties(sycl-plugin-discrete PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SICKLE_DISCRETE_PLUGIN_DIR}")
target_compile_definitions(sycl-plugin-discrete PRIVATE HOST_PLUGIN="$<TARGET_FILE:sycl-plugin-host>")
target_link_libraries(sycl-plugin-discrete PRIVATE sickle_headers ${CMAKE_DL_LIBS})
