# The loader wants every table that its headers declare. Those that the driver does not define stay empty.
file(GLOB headers "${SICKLE_LEVEL_ZERO_HEADERS}/level_zero/*_ddi.h")
set(empty_tables "")
foreach(header IN LISTS headers)
  file(STRINGS "${header}" getters REGEX "^ze[a-z]?Get[A-Za-z]+ProcAddrTable\\($")
  list(TRANSFORM getters REPLACE "(.+)" "__attribute__((weak, visibility(\"default\"))) int \\1void) { return 0\\\\; }\n")
  string(APPEND empty_tables ${getters})
endforeach()
file(CONFIGURE OUTPUT empty_tables.c CONTENT "${empty_tables}")

add_library(level_zero_test_driver MODULE
  driver.cpp device.cpp module.cpp schedule.cpp commands.cpp "${CMAKE_CURRENT_BINARY_DIR}/empty_tables.c")
target_include_directories(level_zero_test_driver SYSTEM PRIVATE "${SICKLE_LEVEL_ZERO_HEADERS}" "${SICKLE_OPENCL_HEADERS}")
target_link_libraries(level_zero_test_driver PRIVATE "${SICKLE_OPENCL_LOADER}" Threads::Threads)
target_compile_options(level_zero_test_driver PRIVATE -O1)
# Its workers never end.
target_link_options(level_zero_test_driver PRIVATE "LINKER:-z,nodelete")

sickle_add_test(level_zero_test_driver_test SOURCES driver_test.cpp LIBRARIES "${SICKLE_LEVEL_ZERO_LOADER}")
target_include_directories(level_zero_test_driver_test SYSTEM PRIVATE "${SICKLE_LEVEL_ZERO_HEADERS}")
add_dependencies(level_zero_test_driver_test level_zero_test_driver)
set_tests_properties(level_zero_test_driver_test PROPERTIES ENVIRONMENT "${SICKLE_LEVEL_ZERO_ENVIRONMENT}")
if(NOT SICKLE_TEST_OPENCL_PREFIX)
  set_tests_properties(level_zero_test_driver_test PROPERTIES SKIP_REGULAR_EXPRESSION "zeInit")
endif()
