find_package(Sickle REQUIRED)
add_library(kernels STATIC ../saxpy.cpp)
add_sycl_to_target(TARGET kernels)
