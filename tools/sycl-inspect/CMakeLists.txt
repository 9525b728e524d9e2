# sycl-inspect, the library that it has a program load, and gdb's pretty printers.
include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")
find_package(ZLIB REQUIRED)
find_library(SICKLE_ZSTD NAMES libzstd.a zstd REQUIRED)

add_library(sickle-inspect MODULE
  observer/adviser.cpp observer/call_sites.cpp observer/notebook.cpp observer/read_watch.cpp observer/recorder.cpp
  observer/check/arena.cpp observer/check/checker.cpp observer/check/device.cpp observer/check/kernel_hooks.cpp)
target_include_directories(sickle-inspect PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(sickle-inspect SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(sickle-inspect PRIVATE sickle_headers Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(sickle-inspect PRIVATE "LINKER:-z,defs,-z,nodelete")

add_executable(sycl-inspect
  advice.cpp findings.cpp graph.cpp kernel_advice.cpp main.cpp memory_advice.cpp places.cpp process.cpp recording.cpp
  summary.cpp timeline.cpp "$<FILTER:$<TARGET_OBJECTS:sickle_runtime>,INCLUDE,diagnostics/text>")
target_include_directories(sycl-inspect PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(sycl-inspect SYSTEM PRIVATE "${SICKLE_LLVM_INCLUDE_DIR}"
                                                       "$<TARGET_PROPERTY:sickle_runtime,INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>")
target_compile_options(sycl-inspect PRIVATE -fno-rtti $<$<CONFIG:Release>:-O1>)
sickle_llvm_config(symbolizer --link-static --libnames symbolize)
separate_arguments(symbolizer UNIX_COMMAND "${symbolizer}")
list(TRANSFORM symbolizer PREPEND "${SICKLE_LLVM_LIB_DIR}/")
target_link_libraries(sycl-inspect PRIVATE sickle_headers ${symbolizer} ZLIB::ZLIB "${SICKLE_ZSTD}")
target_link_options(sycl-inspect PRIVATE -flto=thin -fuse-ld=lld LINKER:--gc-sections,--lto-O1 $<$<CONFIG:Release>:-s>)
add_dependencies(sycl-inspect sickle-inspect)

configure_file(gdb/sycl_printers.py "${SICKLE_SHARE_DIR}/gdb/sycl_printers.py" COPYONLY)
