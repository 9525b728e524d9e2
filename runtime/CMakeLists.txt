# libsycl. Its objects are a library of their own, so that tests can reach what it does not export.
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(spdlog REQUIRED)
get_target_property(spdlog_headers spdlog::spdlog_header_only INTERFACE_INCLUDE_DIRECTORIES)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(sickle_runtime OBJECT ${sources})
target_include_directories(sickle_runtime PUBLIC "${PROJECT_SOURCE_DIR}")
# spdlog, fmt and xxHash are compiled in from their headers: a machine that runs SYCL programs needs none of them.
target_include_directories(sickle_runtime SYSTEM PUBLIC
  "${XXHASH_INCLUDE_DIR}" ${spdlog_headers})
target_compile_definitions(sickle_runtime PRIVATE SICKLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sickle_runtime PUBLIC sickle_headers Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

# A submit crosses a dozen files, and its cost is a headline. The thread-local variables are few enough for dlopen.
target_compile_options(sickle_runtime PRIVATE -flto=thin -ftls-model=initial-exec -fno-plt -fno-unroll-loops)
target_link_options(sickle_runtime INTERFACE -flto=thin -fuse-ld=lld "LINKER:--thinlto-cache-dir=${CMAKE_CURRENT_BINARY_DIR}/lto")
# See memory/host_reserve.cpp.
set(SICKLE_WRAP_NEW "LINKER:--wrap=_Znwm,--wrap=_ZnwmSt11align_val_t" CACHE INTERNAL "")
target_link_options(sickle_runtime INTERFACE ${SICKLE_WRAP_NEW})

add_library(sycl SHARED)
target_link_libraries(sycl PUBLIC sickle_headers PRIVATE sickle_runtime)
# Worker threads and exit handlers outlive any dlclose, so the library stays loaded.
target_link_options(sycl PRIVATE
  "LINKER:--lto-O3,-mllvm,-import-instr-limit=400" "LINKER:-z,defs,-z,nodelete,-Bsymbolic-functions,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(sycl PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
