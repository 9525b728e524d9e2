# The plugin libsycl-plugin-NAME.so, whose SOURCES define what common/driver.hpp declares.
function(sickle_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(target sycl-plugin-${name})
  set(exports "${PROJECT_SOURCE_DIR}/plugins/common/exports.map")
  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE sickle_plugin_common ${arg_LIBRARIES})
  # A plugin's threads and handles last as long as the process, so its code must too.
  target_link_options(${target} PRIVATE "LINKER:-z,nodelete" "LINKER:--version-script=${exports}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${exports}")
endfunction()

# A plugin on a driver shaped like CUDA's: common/streams, compiled against the vendor.hpp of the calling folder.
function(sickle_add_stream_plugin name vendor_headers)
  set(sources plugin.cpp device.cpp details.cpp memory.cpp module.cpp lane.cpp mark.cpp)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/plugins/common/streams/")
  sickle_add_plugin(${name} SOURCES vendor.cpp ${sources})
  target_include_directories(sycl-plugin-${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(sycl-plugin-${name} SYSTEM PRIVATE "${vendor_headers}")
endfunction()

sickle_add_subdirectories()
