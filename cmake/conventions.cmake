# What every target of the project shares: language level, warnings, and a build tree laid out like an install.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(SICKLE_WARNINGS -Wall -Wextra -Werror)
add_compile_options(${SICKLE_WARNINGS})

set(SICKLE_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(SICKLE_LIB_DIR "${PROJECT_BINARY_DIR}/lib")
set(SICKLE_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
set(SICKLE_LIBEXEC_DIR "${PROJECT_BINARY_DIR}/libexec/sickle")
set(SICKLE_SHARE_DIR "${PROJECT_BINARY_DIR}/share/sickle")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${SICKLE_BIN_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${SICKLE_LIB_DIR}")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(Threads REQUIRED)

# Adds every folder below the current one that has a CMakeLists.txt.
function(sickle_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()
