add_executable(sycl-ls main.cpp)
target_link_libraries(sycl-ls PRIVATE sycl)
