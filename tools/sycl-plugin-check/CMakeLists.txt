add_library(sickle_plugin_session STATIC session.cpp)
target_include_directories(sickle_plugin_session PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(sickle_plugin_session PUBLIC sickle_headers Threads::Threads ${CMAKE_DL_LIBS})
