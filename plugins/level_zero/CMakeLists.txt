find_path(SICKLE_LEVEL_ZERO_HEADERS level_zero/ze_api.h DOC "The folder that holds level_zero/ze_api.h")
if(NOT SICKLE_LEVEL_ZERO_HEADERS)
  message(STATUS "Leaving out the Level Zero plugin: its headers were not found (install libze-dev)")
  return()
endif()

sickle_add_plugin(level_zero SOURCES plugin.cpp api.cpp device.cpp details.cpp memory.cpp module.cpp event_pool.cpp lane.cpp mark.cpp)
target_include_directories(sycl-plugin-level_zero SYSTEM PRIVATE "${SICKLE_LEVEL_ZERO_HEADERS}")
