# Sickle inside another project, by FetchContent or add_subdirectory. It needs clang 22 and flags of its own, whatever
# the project's are, so it gets a build tree of its own, which the project then uses as it would an install.
set(SICKLE_BUILD_DIR "${CMAKE_CURRENT_BINARY_DIR}/build" CACHE PATH "Where Sickle is built")
set(SICKLE_CMAKE_OPTIONS "" CACHE STRING "Further options for configuring Sickle, as a list")

# CMake reads these from the environment, where they are meant for the project.
set(apart "${CMAKE_COMMAND}" -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
          --unset=CMAKE_TOOLCHAIN_FILE --unset=CMAKE_BUILD_TYPE --unset=CMAKE_GENERATOR --unset=MAKEFLAGS --)
set(generator "")
find_program(SICKLE_NINJA ninja HINTS "${SICKLE_CONDA_DIR}/tools/bin")
if(SICKLE_NINJA)
  set(generator -G Ninja "-DCMAKE_MAKE_PROGRAM=${SICKLE_NINJA}")
endif()

message(STATUS "Configuring Sickle in ${SICKLE_BUILD_DIR}")
execute_process(
  COMMAND ${apart} "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${SICKLE_BUILD_DIR}" ${generator}
          "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}" "-DSICKLE_CONDA_DIR=${SICKLE_CONDA_DIR}"
          -DSICKLE_TESTS=OFF ${SICKLE_CMAKE_OPTIONS}
  OUTPUT_VARIABLE log ERROR_VARIABLE log RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${log}\nSickle could not be configured. ${CMAKE_CURRENT_SOURCE_DIR}/docs/install.md lists what it needs.")
endif()
string(REGEX MATCHALL "Leaving out [^\n]*" omissions "${log}")
foreach(omission IN LISTS omissions)
  message(STATUS "Sickle: ${omission}")
endforeach()

include("${SICKLE_BUILD_DIR}/lib/cmake/Sickle/SickleConfig.cmake")

# Ninja must be told what makes the library. Make need not be, and would delete it on `make clean`.
set(library "")
if(CMAKE_GENERATOR MATCHES "Ninja")
  get_target_property(library Sickle::sycl IMPORTED_LOCATION)
endif()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
add_custom_target(sickle_build
  COMMAND ${apart} "${CMAKE_COMMAND}" --build "${SICKLE_BUILD_DIR}" --parallel ${cores}
  BYPRODUCTS ${library}
  COMMENT "Building Sickle"
  USES_TERMINAL VERBATIM)
add_dependencies(Sickle::sycl sickle_build)
install(SCRIPT "${SICKLE_BUILD_DIR}/cmake_install.cmake" ALL_COMPONENTS)
