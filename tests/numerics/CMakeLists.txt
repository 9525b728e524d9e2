sickle_add_test(numerics_test SOURCES half_test.cpp containers_test.cpp overloads_test.cpp)
