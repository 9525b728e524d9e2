# What the clang plugin and sycl-lower share. Each links it against its own LLVM.
include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")

add_library(sickle_portable_ir STATIC format.cpp integer_expansion.cpp math.cpp memory_types.cpp odd_integers.cpp optimizer.cpp variables.cpp)
target_link_libraries(sickle_portable_ir PUBLIC sickle_llvm_headers sickle_headers)
