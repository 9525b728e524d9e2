# Points the build at the packages that tools/setup.sh has taken from conda-forge. It comes before project().
set(SICKLE_CONDA_DIR "" CACHE PATH "The folder that tools/demo filled from conda-forge, or empty for the system's packages")
if(NOT SICKLE_CONDA_DIR)
  return()
endif()
if(NOT EXISTS "${SICKLE_CONDA_DIR}/tools/bin/llvm-config")
  message(FATAL_ERROR "SICKLE_CONDA_DIR: ${SICKLE_CONDA_DIR} holds no LLVM. tools/demo fills it, under SICKLE_PACKAGES=conda.")
endif()

set(CMAKE_C_COMPILER "${SICKLE_CONDA_DIR}/tools/bin/clang" CACHE FILEPATH "The C compiler")
set(CMAKE_CXX_COMPILER "${SICKLE_CONDA_DIR}/tools/bin/clang++" CACHE FILEPATH "The C++ compiler")
set(SICKLE_LLVM_CONFIG "${SICKLE_CONDA_DIR}/tools/bin/llvm-config" CACHE FILEPATH "LLVM 22's llvm-config")
set(Boost_USE_STATIC_LIBS OFF CACHE BOOL "conda-forge has only the shared ones")
list(PREPEND CMAKE_PREFIX_PATH
  "${SICKLE_CONDA_DIR}/tools" "${SICKLE_CONDA_DIR}/vendors" "${SICKLE_CONDA_DIR}/vendors/targets/x86_64-linux")

# Before glibc 2.34 these are libraries of their own, which a build on Debian never finds missing.
link_libraries(-pthread dl)

# libsycl and the plugins share a program's C++ library. Linked against GCC 11's, they take that of RHEL 9 and later.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "\"-L${SICKLE_CONDA_DIR}/vendors/x86_64-conda-linux-gnu/lib\"")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT}")

# LLVM's archives need a newer one, at run time too, where a cluster's LD_LIBRARY_PATH may offer an
# old one. An RPATH, unlike a RUNPATH, is searched first.
cmake_language(DEFER CALL set_property TARGET sycl-lower sycl-inspect APPEND PROPERTY LINK_OPTIONS
               "-L${SICKLE_CONDA_DIR}/tools/lib" LINKER:--disable-new-dtags)
