foreach(rule IN ITEMS
    a_project_builds_from_the_deb
    a_project_builds_from_a_moved_install
    a_project_builds_from_a_git_url
    a_makefile_builds_through_pkg_config
    the_driver_is_a_cmake_compiler
    a_project_for_dpcpp_builds_unchanged
    kernels_survive_a_projects_habits
    the_runtime_component_runs_a_program
    the_clang_component_compiles
    modulefiles_find_their_prefix
    libsycl_exports_only_its_interface)
  add_test(NAME packaging.${rule} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging_test.sh" "${PROJECT_BINARY_DIR}" ${rule})
  set_tests_properties(packaging.${rule} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1500)
endforeach()

file(GLOB sources "${PROJECT_SOURCE_DIR}/docs/examples/project/*.cpp")
sickle_lint(${sources})
