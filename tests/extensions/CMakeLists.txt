sickle_add_device_test(extensions_test SOURCES commands.cpp kernels.cpp other_file.cpp variables.cpp)
