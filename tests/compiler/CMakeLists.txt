foreach(level O0 O2)
  sickle_add_sycl_program(host_ir_${level} SOURCES host_ir_test.cpp OPTIONS -std=c++20 -${level}
                          LIBRARIES sickle_device_main)
  sickle_run_on_every_device(host_ir_${level} "$<TARGET_FILE:host_ir_${level}>")
endforeach()
