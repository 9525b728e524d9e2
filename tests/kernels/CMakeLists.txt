sickle_add_device_test(kernel_api SOURCES groups.cpp hierarchy.cpp index_spaces.cpp memory.cpp reductions.cpp stream.cpp)
