# Finds LLVM 22, for the parts of the compiler.
include_guard(GLOBAL)

find_program(SICKLE_LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)

function(sickle_llvm_config result)
  execute_process(COMMAND "${SICKLE_LLVM_CONFIG}" ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${output}" CACHE INTERNAL "")
endfunction()

sickle_llvm_config(SICKLE_LLVM_VERSION --version)
if(NOT SICKLE_LLVM_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "Sickle needs LLVM 22, but ${SICKLE_LLVM_CONFIG} is ${SICKLE_LLVM_VERSION}. "
                      "Set SICKLE_LLVM_CONFIG to LLVM 22's llvm-config.")
endif()
sickle_llvm_config(SICKLE_LLVM_BIN_DIR --bindir)
sickle_llvm_config(SICKLE_LLVM_LIB_DIR --libdir)
sickle_llvm_config(SICKLE_LLVM_INCLUDE_DIR --includedir)

add_library(sickle_llvm_headers INTERFACE)
target_include_directories(sickle_llvm_headers SYSTEM INTERFACE "${SICKLE_LLVM_INCLUDE_DIR}")
target_include_directories(sickle_llvm_headers INTERFACE "${PROJECT_SOURCE_DIR}/tools")
# The time goes to LLVM's own code, so optimising ours harder would only slow the build.
target_compile_options(sickle_llvm_headers INTERFACE -fno-exceptions -fno-rtti $<$<CONFIG:Release>:-O1>)

# Defines MACRO as the path of FILE in SOURCE, for SICKLE_EMBED.
function(sickle_embed source macro file)
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS "${macro}=\"${file}\"")
  set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS "${file}")
endfunction()

# The same, for the unoptimised bitcode of the C++ FILE. Further arguments are the project's headers that it includes.
function(sickle_embed_bitcode source macro file)
  cmake_path(GET file STEM stem)
  set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc")
  add_custom_command(
    OUTPUT "${bitcode}"
    COMMAND "${SICKLE_LLVM_BIN_DIR}/clang++" -std=c++20 ${SICKLE_WARNINGS} -O1 -Xclang -disable-llvm-passes -fno-exceptions
            -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/${file}" -o "${bitcode}"
    DEPENDS ${file} ${ARGN}
    VERBATIM)
  sickle_embed(${source} ${macro} "${bitcode}")
endfunction()
