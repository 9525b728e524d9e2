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
  install(TARGETS ${target} LIBRARY DESTINATION lib)
endfunction()

sickle_add_subdirectories()
