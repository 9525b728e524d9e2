# The plugin that sycl++ loads into clang. It takes LLVM and clang from the process that loads it.
include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")

set(support "${CMAKE_CURRENT_BINARY_DIR}/support.bc")
add_custom_command(
  OUTPUT "${support}"
  COMMAND "${SICKLE_LLVM_BIN_DIR}/clang++" -std=c++20 ${SICKLE_WARNINGS} -O1 -Xclang -disable-llvm-passes -fno-exceptions
          -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/device/support.cpp" -o "${support}"
  DEPENDS device/support.cpp
  VERBATIM)
sickle_embed(extraction.cpp SICKLE_SUPPORT_BITCODE "${support}")

add_library(sickle-clang MODULE
  attribute_watcher.cpp attributes.cpp default_vectors.cpp device_parse.cpp embedding.cpp external_calls.cpp extraction.cpp host_residue.cpp plugin.cpp restrictions.cpp source.cpp
  variables.cpp)
target_link_libraries(sickle-clang PRIVATE sickle_portable_ir)
