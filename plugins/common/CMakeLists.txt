add_library(sickle_plugin_common OBJECT table.cpp vendor_library.cpp)
target_include_directories(sickle_plugin_common PUBLIC "${PROJECT_SOURCE_DIR}/plugins")
target_link_libraries(sickle_plugin_common PUBLIC sickle_headers Threads::Threads ${CMAKE_DL_LIBS})
