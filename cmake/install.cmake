# What `cmake --install` and CPack copy: whatever the build tree has in bin, lib, include, libexec and share.
# The component `runtime` runs programs, and `development` builds them. `clang` is installed only when asked for.

# Installs each program and library of `folder` and below that is built into bin or lib.
function(sickle_install_targets folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      get_target_property(output ${target} RUNTIME_OUTPUT_DIRECTORY)
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      get_target_property(output ${target} LIBRARY_OUTPUT_DIRECTORY)
    else()
      continue()
    endif()
    file(RELATIVE_PATH destination "${PROJECT_BINARY_DIR}" "${output}")
    if(NOT destination MATCHES "^(bin|lib)$")
      continue()
    endif()

    set(component development)
    if(target MATCHES "^sycl(-ls|-lower|-plugin-.*)?$" AND NOT target STREQUAL "sycl-plugin-check")
      set(component runtime)
    endif()
    set_target_properties(${target} PROPERTIES
      INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/sickle" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${target} RUNTIME_DEPENDENCY_SET sickle_dependencies
      RUNTIME DESTINATION bin COMPONENT ${component}
      LIBRARY DESTINATION lib COMPONENT ${component} NAMELINK_COMPONENT development)
  endforeach()

  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    sickle_install_targets("${child}")
  endforeach()
endfunction()

sickle_install_targets("${PROJECT_SOURCE_DIR}")
# Libraries that are not the system's, such as conda's, come along, in a folder that no other program searches.
install(RUNTIME_DEPENDENCY_SET sickle_dependencies POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/" LIBRARY DESTINATION lib/sickle
        COMPONENT runtime)
foreach(folder IN ITEMS include lib/cmake lib/pkgconfig libexec share)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${folder}/" DESTINATION ${folder} USE_SOURCE_PERMISSIONS COMPONENT development
          REGEX "/(CMakeFiles|cmake_install\\.cmake|CTestTestfile\\.cmake|Makefile)$" EXCLUDE)
endforeach()
install(DIRECTORY docs DESTINATION share/doc/sickle COMPONENT development)
install(FILES README.md CONTRIBUTING.md DESTINATION share/doc/sickle COMPONENT development)

install(CODE "set(llvm_bin [[${SICKLE_LLVM_BIN_DIR}]])
              set(llvm_lib [[${SICKLE_LLVM_LIB_DIR}]])
              include([[${CMAKE_CURRENT_LIST_DIR}/install_clang.cmake]])" COMPONENT clang EXCLUDE_FROM_ALL)
