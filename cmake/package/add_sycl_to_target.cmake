# add_sycl_to_target(TARGET name [SOURCES file...] [OPTIONS flag...]), which docs/build-systems.md describes.
# Under another compiler, CMake writes the commands as ever, and compiler_launcher.sh hands the marked ones to sycl++.

set(SICKLE_SYCL_FLAGS "" CACHE STRING "Flags for each source that add_sycl_to_target names, such as --offload-arch=sm_90")

# Whether the project's compiler is sycl++, under any of its names.
function(_sickle_is_project_compiler result)
  file(REAL_PATH "${CMAKE_CXX_COMPILER}" compiler)
  cmake_path(GET compiler FILENAME name)
  string(COMPARE EQUAL "${name}" "sycl++" is_ours)
  set(${result} ${is_ours} PARENT_SCOPE)
endfunction()

function(_sickle_ask_project_compiler result question)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" ${flags} ${question}
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# The flags with which sycl++ sees the headers that the project's compiler sees unasked: its C++ library's, and those
# that a wrapper such as mpicxx adds.
function(_sickle_flags_to_match_project_compiler result)
  get_property(is_known GLOBAL PROPERTY _SICKLE_MATCHING_FLAGS SET)
  if(NOT is_known)
    _sickle_ask_project_compiler(start_file -print-file-name=crtbegin.o)
    _sickle_ask_project_compiler(sysroot -print-sysroot)
    # conda's clang is configured for a C library of its own.
    set(flags --no-default-config "--sysroot=${sysroot}/")
    if(IS_ABSOLUTE "${start_file}")
      cmake_path(GET start_file PARENT_PATH gcc_folder)
      list(APPEND flags "--gcc-install-dir=${gcc_folder}")
    endif()
    foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
      # A compiler's own headers are for it alone, and clang knows the system's.
      if(NOT folder MATCHES "/c\\+\\+(/|$)|/include-fixed$|/usr(/local)?/include(/x86_64-linux-gnu)?$"
         AND NOT EXISTS "${folder}/stdarg.h")
        list(APPEND flags -isystem "${folder}")
      endif()
    endforeach()
    set_property(GLOBAL PROPERTY _SICKLE_MATCHING_FLAGS "${flags}")
  endif()
  get_property(flags GLOBAL PROPERTY _SICKLE_MATCHING_FLAGS)
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Clang's OpenMP code calls LLVM's library. That one also serves g++'s code, and must come first: a thread of one
# library is unknown to the other.
function(_sickle_link_openmp target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_directory_property(project_flags DIRECTORY "${folder}" DEFINITION CMAKE_CXX_FLAGS)
  get_directory_property(is_found DIRECTORY "${folder}" DEFINITION OpenMP_CXX_FOUND)
  get_target_property(options ${target} COMPILE_OPTIONS)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  if(NOT is_found AND NOT "${project_flags};${options};${libraries};" MATCHES "-fopenmp[ ;>]|OpenMP::OpenMP_CXX")
    return()
  endif()
  get_target_property(llvm_folders Sickle::sycl++ SICKLE_LLVM_LIB_DIRS)
  find_library(SICKLE_OPENMP_LIBRARY NAMES omp libomp.so.5 NAMES_PER_DIR HINTS ${llvm_folders})
  if(NOT SICKLE_OPENMP_LIBRARY)
    message(WARNING "${target} will not link if its SYCL sources use OpenMP: LLVM's libomp was not found. "
                    "Install libomp-22-dev, or set SICKLE_OPENMP_LIBRARY.")
    return()
  endif()
  cmake_path(GET SICKLE_OPENMP_LIBRARY PARENT_PATH folder)
  target_link_options(${target} PUBLIC
    "LINKER:--push-state,--no-as-needed,${SICKLE_OPENMP_LIBRARY},--pop-state,-rpath,${folder}")
endfunction()

# Runs last, when the project has set the target's own launcher and flags.
function(_sickle_finish_target target)
  get_target_property(compiler Sickle::sycl++ IMPORTED_LOCATION)
  get_property(flags TARGET ${target} PROPERTY _SICKLE_MATCHING_FLAGS)
  get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiler_launcher.sh" "${compiler}" ${flags} --launcher ${launcher} --command)
  _sickle_link_openmp(${target})
endfunction()

function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET" "SOURCES;OPTIONS")
  if(NOT arg_TARGET AND arg_UNPARSED_ARGUMENTS)
    list(POP_FRONT arg_UNPARSED_ARGUMENTS arg_TARGET)
  endif()
  if(NOT TARGET "${arg_TARGET}" OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "add_sycl_to_target(${ARGV}): it takes TARGET name [SOURCES file...] [OPTIONS flag...], "
                        "after the add_executable or add_library that makes the target.")
  endif()
  set(target ${arg_TARGET})

  # Not target_link_libraries, which would hold the project to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Sickle::sycl)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Sickle::sycl)

  separate_arguments(flags UNIX_COMMAND "${SICKLE_SYCL_FLAGS}")
  list(APPEND flags ${arg_OPTIONS})
  _sickle_is_project_compiler(is_ours)
  if(is_ours)
    list(PREPEND flags -fsycl)
    target_link_options(${target} PRIVATE -fsycl)
  else()
    list(PREPEND flags -DSICKLE_SYCL_SOURCE)
    get_property(is_known TARGET ${target} PROPERTY _SICKLE_MATCHING_FLAGS SET)
    if(NOT is_known)
      _sickle_flags_to_match_project_compiler(matching)
      set_property(TARGET ${target} PROPERTY _SICKLE_MATCHING_FLAGS "${matching}")
      cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _sickle_finish_target ${target})")
    endif()
  endif()

  # As one group, or CMake would drop a flag's second use.
  if(NOT arg_SOURCES)
    list(JOIN flags "\" \"" group)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:\"${group}\">")
    set_property(TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES OFF)
    return()
  endif()
  # A source's properties hold in every target, and another may want the file as plain C++.
  list(TRANSFORM flags REPLACE ".+" "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:\\0>")
  # So a misspelt name is an error, and not a file whose kernels quietly run on the host alone.
  target_sources(${target} PRIVATE ${arg_SOURCES})
  set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${flags})
  set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} PROPERTY CXX_SCAN_FOR_MODULES OFF)
endfunction()
