file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/examples/*.cpp")
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  sickle_add_sycl_program(${name} SOURCES "${example}")
  sickle_run_on(example.${name} "$<TARGET_FILE:${name}>" "")
  sickle_run_on(example.${name}.discrete "$<TARGET_FILE:${name}>" discrete "SYCL_PLUGIN_PATH=${SICKLE_DISCRETE_PLUGIN_DIR}")
endforeach()

add_test(NAME manual_test COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/manual_test.sh" "${PROJECT_SOURCE_DIR}")
