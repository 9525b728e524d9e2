# Random programs, injected faults, memory pressure and the life of a process. docs/failures.md gives the long runs.
set(plugin_folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/simulated")

function(sickle_add_simulated_plugin target folder)
  add_library(${target} SHARED simulated_plugin.cpp simulated_machine.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME sycl-plugin-simulated LIBRARY_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(${target} PRIVATE sickle_plugin_common)
endfunction()

# Runs the further arguments, a command, on the simulated GPUs of `folder` and the host.
function(sickle_simulate name folder)
  add_test(NAME ${name} COMMAND ${ARGN})
  sickle_set_test_environment(${name} SYCL_DEVICE_FILTER=simulated,host "SYCL_PLUGIN_PATH=${folder}:${SICKLE_LIB_DIR}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 255)
endfunction()

sickle_add_simulated_plugin(sycl-plugin-simulated "${plugin_folder}")

# For real devices.
sickle_add_sycl_program(random_programs SOURCES random_programs.cpp program.cpp runner.cpp OPTIONS -std=c++20
                        LIBRARIES sycl-plugin-simulated)
sickle_run_on_every_device(random_programs "$<TARGET_FILE:random_programs>")

# The model, with no device compiler, over the libsycl and the simulated plugin given.
function(sickle_add_model suffix runtime plugin)
  add_library(model${suffix} OBJECT program.cpp runner.cpp)
  target_link_libraries(model${suffix} PUBLIC ${runtime} ${plugin} Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(model${suffix} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(model${suffix} sycl-plugin-host)
  add_executable(simulated_programs${suffix} random_programs.cpp)
  target_link_libraries(simulated_programs${suffix} PRIVATE model${suffix})
  set_target_properties(simulated_programs${suffix} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

sickle_add_model("" sycl sycl-plugin-simulated)
target_compile_options(model PUBLIC -O1)
sickle_simulate(simulated_programs "${plugin_folder}" simulated_programs 5000)
set_tests_properties(simulated_programs PROPERTIES FAIL_REGULAR_EXPRESSION "with 0 simulated batches")

add_executable(fault_sweep fault_sweep.cpp)
target_link_libraries(fault_sweep PRIVATE model)
sickle_simulate(fault_sweep "${plugin_folder}" fault_sweep 1 1 1)

# libsycl, the simulated plugin and the model again, under sanitizers. Unoptimised, they build in half the time.
function(sickle_add_sanitized name sanitizers)
  set(folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name}")
  add_library(sanitizer_${name} INTERFACE)
  target_compile_options(sanitizer_${name} INTERFACE -fsanitize=${sanitizers} -fno-sanitize-recover=all -O0 -g1)
  target_link_options(sanitizer_${name} INTERFACE -fsanitize=${sanitizers} -fuse-ld=lld)

  get_target_property(sources sickle_runtime SOURCES)
  add_library(runtime_${name} OBJECT ${sources})
  target_include_directories(runtime_${name} PUBLIC "$<TARGET_PROPERTY:sickle_runtime,INCLUDE_DIRECTORIES>")
  target_compile_definitions(runtime_${name} PRIVATE "$<TARGET_PROPERTY:sickle_runtime,COMPILE_DEFINITIONS>")
  target_link_libraries(runtime_${name} PUBLIC sanitizer_${name})
  add_library(sycl_${name} SHARED)
  target_link_libraries(sycl_${name} PUBLIC sickle_headers sanitizer_${name} PRIVATE runtime_${name})
  target_link_options(sycl_${name} PRIVATE ${SICKLE_WRAP_NEW}
    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/exports.map")
  set_target_properties(sycl_${name} PROPERTIES OUTPUT_NAME sycl LIBRARY_OUTPUT_DIRECTORY "${folder}")

  sickle_add_simulated_plugin(simulated_${name} "${folder}")
  target_link_libraries(simulated_${name} PRIVATE sanitizer_${name})
  set_target_properties(runtime_${name} simulated_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  sickle_add_model(_${name} sycl_${name} simulated_${name})
  sickle_simulate(simulated_programs.${name} "${folder}" simulated_programs_${name} 200)
endfunction()

sickle_add_sanitized(tsan thread)
sickle_add_sanitized(asan address,undefined)

add_executable(fault_sweep_asan fault_sweep.cpp)
target_link_libraries(fault_sweep_asan PRIVATE model_asan)
set_target_properties(fault_sweep_asan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
sickle_simulate(fault_sweep.asan "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/asan" fault_sweep_asan 1 23 1)

add_library(unloadable MODULE unloadable.cpp)
target_link_libraries(unloadable PRIVATE sycl_asan)
sickle_add_test(failure_test SOURCES failure_test.cpp process_test.cpp LIBRARIES sycl_asan simulated_asan)
target_compile_definitions(failure_test PRIVATE UNLOADABLE_LIBRARY="$<TARGET_FILE:unloadable>")
add_dependencies(failure_test unloadable sycl-plugin-host)
sickle_set_test_environment(failure_test SYCL_DEVICE_FILTER=simulated,host
  "SYCL_PLUGIN_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/asan:${SICKLE_LIB_DIR}")

sickle_add_sycl_program(device_limits SOURCES device_limits.cpp OPTIONS -std=c++20 -O1)
sickle_run_on(device_limits.discrete "$<TARGET_FILE:device_limits>" discrete "SYCL_PLUGIN_PATH=${SICKLE_DISCRETE_PLUGIN_DIR}")
if(TARGET sycl-plugin-cuda)
  sickle_run_on(device_limits.cuda "$<TARGET_FILE:device_limits>" cuda,host)
  set_tests_properties(device_limits.cuda PROPERTIES RUN_SERIAL ON)  # It fills the card.
endif()

add_executable(soak soak.cpp)
target_include_directories(soak PRIVATE ..)
target_link_libraries(soak PRIVATE sycl Threads::Threads)
add_dependencies(soak sycl-plugin-host sycl-plugin-simulated)
sickle_run_on(soak.host "$<TARGET_FILE:soak>" host)
sickle_simulate(soak.simulated "${plugin_folder}" soak)

# Each fuzzer compiles its parser again, with coverage, and takes the rest of libsycl from an archive.
add_library(runtime_archive STATIC)
target_link_libraries(runtime_archive PRIVATE runtime_asan)
add_library(fuzzing INTERFACE)
target_compile_options(fuzzing INTERFACE -fsanitize=fuzzer -O1)
target_link_options(fuzzing INTERFACE -fsanitize=fuzzer)
function(sickle_add_fuzzer name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE parser_sources)
  add_executable(fuzz_${name} fuzz/${name}.cpp ${parser_sources})
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/plugins")
  target_link_libraries(fuzz_${name} PRIVATE runtime_archive sanitizer_asan fuzzing sickle_headers)
  set_target_properties(fuzz_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_library(lint_fuzz_${name} OBJECT EXCLUDE_FROM_ALL fuzz/${name}.cpp)
  target_include_directories(lint_fuzz_${name} PRIVATE "$<TARGET_PROPERTY:fuzz_${name},INCLUDE_DIRECTORIES>")
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=10000 -verbosity=0
                                     "-dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/words.dict")
endfunction()
sickle_add_fuzzer(filter runtime/devices/filter.cpp)
sickle_add_fuzzer(cache_entry runtime/kernels/disk_cache.cpp)
sickle_add_fuzzer(kernel_image)
sickle_add_fuzzer(driver_arguments tools/sycl++/command_line.cpp tools/sycl++/dpcpp_flags.cpp tools/sycl++/targets.cpp)
