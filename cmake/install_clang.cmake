# Runs at install time: copies clang and LLD from llvm_bin and llvm_lib into the install, for machines that have neither.
set(to "${CMAKE_INSTALL_PREFIX}/libexec/sickle/llvm")
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()

file(REAL_PATH "${llvm_bin}/clang" clang)
file(REAL_PATH "${llvm_bin}/ld.lld" lld)
file(GLOB openmp "${llvm_lib}/libomp.so")
# The C library must be the machine's own, and so must a system's C++ library, which may be newer there.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${clang}" "${lld}" RESOLVED_DEPENDENCIES_VAR libraries
     CONFLICTING_DEPENDENCIES_PREFIX twice PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so"
     POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/.*lib(stdc\\+\\+|gcc_s)\\.so")
foreach(name IN LISTS twice_FILENAMES)
  list(GET twice_${name} 0 library)
  list(APPEND libraries "${library}")
endforeach()

# Copies what `path` leads to, under `name`.
function(sickle_install_original path name)
  file(REAL_PATH "${path}" original)
  cmake_path(GET name PARENT_PATH folder)
  cmake_path(GET name FILENAME name)
  file(INSTALL "${original}" DESTINATION "${to}/${folder}" TYPE PROGRAM RENAME "${name}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

sickle_install_original("${clang}" bin/clang-22)
sickle_install_original("${lld}" bin/ld.lld)
foreach(name IN ITEMS clang clang++)
  sickle_install_original("${CMAKE_CURRENT_LIST_DIR}/package/clang.sh" bin/${name})
endforeach()
foreach(library IN LISTS libraries openmp)
  cmake_path(GET library FILENAME name)
  sickle_install_original("${library}" "lib/${name}")
endforeach()
if(openmp)
  sickle_install_original("${openmp}" lib/libomp.so.5)  # The name that Debian's goes by.
endif()

file(GLOB resources "${llvm_lib}/clang/22/include" "${llvm_lib}/clang/22/lib" "${llvm_lib}/clang/22/share")
foreach(folder IN LISTS resources)
  cmake_path(GET folder FILENAME name)
  file(REAL_PATH "${folder}" original)
  file(INSTALL "${original}/" DESTINATION "${to}/lib/clang/22/${name}" MESSAGE_NEVER)
endforeach()

# conda's clang has C and C++ libraries of its own, and files that point it at them.
set(triple x86_64-conda-linux-gnu)
if(EXISTS "${llvm_bin}/${triple}-clang.cfg")
  file(INSTALL "${llvm_bin}/${triple}-clang.cfg" "${llvm_bin}/${triple}-clang++.cfg" DESTINATION "${to}/bin")
  file(INSTALL "${llvm_lib}/../${triple}" DESTINATION "${to}" MESSAGE_NEVER REGEX "/(s?bin|usr/share|lib64/locale)$" EXCLUDE)
  file(INSTALL "${llvm_lib}/gcc" DESTINATION "${to}/lib" MESSAGE_NEVER REGEX "/plugin$" EXCLUDE)
  file(INSTALL "${llvm_lib}/libatomic.so" DESTINATION "${to}/lib" FOLLOW_SYMLINK_CHAIN)
  file(INSTALL "${llvm_lib}/../include/omp.h" DESTINATION "${to}/include")
endif()
