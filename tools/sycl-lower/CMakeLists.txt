# sycl-lower, with LLVM and LLD linked statically so that it runs where they are not installed.
include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")
find_package(ZLIB REQUIRED)
find_library(SICKLE_ZSTD NAMES libzstd.a zstd REQUIRED)

add_executable(sycl-lower builtins.cpp derived_builtins.cpp device_math.cpp joining.cpp linker.cpp logarithm.cpp machine.cpp main.cpp rewriting.cpp spirv.cpp
                          spirv_legalization.cpp vectorization.cpp x86.cpp)
target_sources(sycl-lower PRIVATE cpu/accumulator.cpp cpu/barriers.cpp cpu/crossings.cpp cpu/exponential.cpp
                                  cpu/item_loops.cpp cpu/prefetching.cpp cpu/preparation.cpp
                                  cpu/schedule.cpp cpu/shapes.cpp cpu/vectorizer.cpp cpu/wide_calls.cpp
                                  cpu/wide_memory.cpp cpu/widener.cpp cpu/work_groups.cpp)
target_sources(sycl-lower PRIVATE arithmetic.cpp copies.cpp hierarchy.cpp hints.cpp variant/aliasing.cpp variant/facts.cpp
                                  variant/merged_layout.cpp variant/merging.cpp variant/short_kernel.cpp
                                  variant/substitution.cpp variant/variant.cpp)
set(back_ends X86 SPIRV)

target_sources(sycl-lower PRIVATE inspection/checks.cpp inspection/strides.cpp)
sickle_embed_bitcode(inspection/checks.cpp SICKLE_CHECK_SUPPORT inspection/check_support.cpp inspection/check_abi.hpp)

find_file(SICKLE_LIBDEVICE libdevice.10.bc
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME
  PATHS /usr/local/cuda /opt/cuda /usr/lib/cuda
  PATH_SUFFIXES nvvm/libdevice)
if(SICKLE_LIBDEVICE)
  list(APPEND back_ends NVPTX)
  target_sources(sycl-lower PRIVATE approximations.cpp nvptx.cpp ptxas.cpp)
  sickle_embed(nvptx.cpp SICKLE_LIBDEVICE "${SICKLE_LIBDEVICE}")
  cmake_path(SET toolkit NORMALIZE "${SICKLE_LIBDEVICE}/../../..")
  set_property(SOURCE ptxas.cpp PROPERTY COMPILE_DEFINITIONS "SICKLE_CUDA_PATH=\"${toolkit}\"")
else()
  message(STATUS "Leaving out NVIDIA code generation: no CUDA toolkit found (set CUDAToolkit_ROOT)")
endif()

find_path(SICKLE_ROCM_BITCODE ocml.bc
  HINTS ENV ROCM_PATH
  PATHS /opt/rocm "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}"
  PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode)
if(SICKLE_ROCM_BITCODE)
  list(APPEND back_ends AMDGPU)
  target_sources(sycl-lower PRIVATE amdgpu.cpp)
  sickle_embed(amdgpu.cpp SICKLE_OCML "${SICKLE_ROCM_BITCODE}/ocml.bc")
  sickle_embed(amdgpu.cpp SICKLE_OCKL "${SICKLE_ROCM_BITCODE}/ockl.bc")
else()
  message(STATUS "Leaving out AMD code generation: no ROCm device libraries found (set ROCM_PATH)")
endif()

# LLD starts up every back end that LLVM was built with. Those that we leave out become empty functions.
sickle_llvm_config(built_back_ends --targets-built)
separate_arguments(omitted UNIX_COMMAND "${built_back_ends}")
list(REMOVE_ITEM omitted ${back_ends})
foreach(back_end IN LISTS omitted)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    target_link_options(sycl-lower PRIVATE "LINKER:--defsym=LLVMInitialize${back_end}${part}=sickle_omitted_back_end")
  endforeach()
endforeach()
list(TRANSFORM back_ends PREPEND SICKLE_WITH_ OUTPUT_VARIABLE switches)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS ${switches})

sickle_llvm_config(archives --link-static --libnames ${back_ends} dtlto irreader linker lto option passes)
separate_arguments(archives UNIX_COMMAND "${archives}")
list(FILTER archives EXCLUDE REGEX "Polly|Extensions")
list(PREPEND archives liblldELF.a liblldCommon.a)
list(TRANSFORM archives PREPEND "${SICKLE_LLVM_LIB_DIR}/")
target_link_libraries(sycl-lower PRIVATE sickle_portable_ir ${archives} ZLIB::ZLIB "${SICKLE_ZSTD}" Threads::Threads
                                         ${CMAKE_DL_LIBS})
# Relocating a program of this size would double its start-up time.
target_link_options(sycl-lower PRIVATE -no-pie -fuse-ld=lld "-B${SICKLE_LLVM_BIN_DIR}" LINKER:--gc-sections
                                       $<$<CONFIG:Release>:-s>)
