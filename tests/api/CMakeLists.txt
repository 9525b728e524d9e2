sickle_add_device_test(api_test SOURCES buffers.cpp errors.cpp ordering.cpp random_programs.cpp usm.cpp)
