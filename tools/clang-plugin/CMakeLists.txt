# The plugin that sycl++ loads into clang. It takes LLVM and clang from the process that loads it.
include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")

sickle_embed_bitcode(extraction.cpp SICKLE_SUPPORT_BITCODE device/support.cpp)

add_library(sickle-clang MODULE
  attribute_watcher.cpp attributes.cpp default_vectors.cpp device_parse.cpp embedding.cpp external_calls.cpp extraction.cpp host_residue.cpp plugin.cpp restrictions.cpp source.cpp
  variables.cpp)
target_link_libraries(sickle-clang PRIVATE sickle_portable_ir)
target_sources(sickle-clang PRIVATE line_notes.cpp)
