# The public headers, and their copy in the build tree, where sycl++ looks for them.
add_library(sickle_headers INTERFACE)
target_include_directories(sickle_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.def *.h *.hpp *.inc)
foreach(header IN LISTS headers)
  add_custom_command(
    OUTPUT "${SICKLE_INCLUDE_DIR}/${header}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${header}" "${SICKLE_INCLUDE_DIR}/${header}"
    DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${header}"
    COMMENT "Copying ${header}"
    VERBATIM)
endforeach()
list(TRANSFORM headers PREPEND "${SICKLE_INCLUDE_DIR}/")
add_custom_target(sickle_header_tree ALL DEPENDS ${headers})

include(split_headers.cmake)
