sickle_add_device_test(kernel_api SOURCES groups.cpp index_spaces.cpp memory.cpp reductions.cpp stream.cpp)
