sickle_add_test(runtime_test SOURCES copy_plan_test.cpp filter_test.cpp geometry_test.cpp graph_test.cpp optimizations_test.cpp variants_test.cpp
                run_history_test.cpp block_cache_test.cpp
                LIBRARIES sickle_runtime)
target_link_options(runtime_test PRIVATE "LINKER:--lto-O0")
