# The compiler driver. The target sickle_compiler is all that it needs to compile.
include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")

add_executable(sycl++ command_line.cpp dpcpp_flags.cpp main.cpp preprocessing.cpp process.cpp targets.cpp)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS "SICKLE_LLVM_BIN_DIR=\"${SICKLE_LLVM_BIN_DIR}\"")

add_custom_target(sickle_compiler)
add_dependencies(sickle_compiler sycl++ sickle-clang sycl-lower sickle_header_tree)
