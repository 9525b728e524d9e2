add_library(counting_module MODULE counting_module.c)
target_link_libraries(counting_module PRIVATE sickle_headers)

sickle_add_test(host_plugin_test SOURCES host_test.cpp LIBRARIES sickle_plugin_session)
target_compile_definitions(host_plugin_test PRIVATE
  HOST_PLUGIN="$<TARGET_FILE:sycl-plugin-host>" COUNTING_MODULE="$<TARGET_FILE:counting_module>")
add_dependencies(host_plugin_test sycl-plugin-host counting_module)
# Masks that name no CPU of the process fail, so take the first that it has.
add_test(NAME host_plugin_test_on_one_core COMMAND sh -c
  [[exec taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" "$0"]]
  $<TARGET_FILE:host_plugin_test>)
set_tests_properties(host_plugin_test_on_one_core PROPERTIES TIMEOUT 600)
