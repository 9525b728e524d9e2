find_package(GTest REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/lib")
set(SICKLE_TEST_ENVIRONMENT "SYCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache")

# A GoogleTest program NAME from SOURCES, built by the project's own compiler and run once.
function(sickle_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE sickle_headers GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
  # Optimising tests costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${SICKLE_TEST_ENVIRONMENT}" TIMEOUT 600)
endfunction()

include(devices.cmake)

sickle_add_subdirectories()
