add_library(sickle_plugin_session STATIC session.cpp)
target_include_directories(sickle_plugin_session PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(sickle_plugin_session PUBLIC sickle_headers Threads::Threads ${CMAKE_DL_LIBS})

set(kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels.o")
add_custom_command(
  OUTPUT "${kernels}"
  COMMAND sycl++ -std=c++20 -O2 -fPIC ${SICKLE_WARNINGS} -MD -MF "${kernels}.d" -c "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cpp"
          -o "${kernels}"
  DEPENDS kernels.cpp sycl++ sickle-clang sickle_header_tree
  DEPFILE "${kernels}.d"
  VERBATIM)

add_executable(sycl-plugin-check
  main.cpp examiner.cpp rule.cpp code.cpp table_rules.cpp memory_rules.cpp kernel_rules.cpp lane_rules.cpp
  batch_rules.cpp "${kernels}")
target_link_libraries(sycl-plugin-check PRIVATE sickle_plugin_session)
add_dependencies(sycl-plugin-check sycl-lower)
