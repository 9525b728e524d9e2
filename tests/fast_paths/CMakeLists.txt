# Each test compares with serial arithmetic, so passing with and without the optimizations shows that they change nothing.
sickle_add_sycl_program(fast_paths_test SOURCES graphs.cpp replay.cpp transfers.cpp OPTIONS -std=c++20 -O1
                        LIBRARIES sickle_device_main ${CMAKE_DL_LIBS})
foreach(setting all none)
  set(program "$<TARGET_FILE:fast_paths_test>")
  sickle_run_on(fast_paths_test.discrete.${setting} "${program}" discrete SYCL_OPTIMIZATIONS=${setting}
                "SYCL_PLUGIN_PATH=${SICKLE_DISCRETE_PLUGIN_DIR}")
  if(TARGET sycl-plugin-cuda)
    sickle_run_on(fast_paths_test.cuda.${setting} "${program}" cuda SYCL_OPTIMIZATIONS=${setting})
  endif()
endforeach()
