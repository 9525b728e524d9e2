#!/usr/bin/env bash
# Users' projects, built outside the checkout against each form that Sickle ships in.
# usage: packaging_test.sh BUILD_FOLDER RULE
set -euo pipefail
shopt -s inherit_errexit
build=$1 rule=$2

setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
source_folder=$(setting Sickle_SOURCE_DIR) conda=$(setting SICKLE_CONDA_DIR)
PATH=$(dirname "$(setting CMAKE_COMMAND)"):$PATH
unset SYCL_DEVICE_FILTER ONEAPI_DEVICE_SELECTOR SYCL_PLUGIN_PATH LD_LIBRARY_PATH CMAKE_PREFIX_PATH CC CXX

work=$(readlink -f "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
trap 'echo "FAILED in line $LINENO: $BASH_COMMAND"' ERR
set -E
cd "$work"
project="$work/mon été/saxpy" prefix="$work/mon été/préfixe déplacé"
mkdir "$work/mon été"
cp -r "$source_folder/docs/examples/project" "$project"

skip() { echo "Skipped: $1" && exit 77; }

# prints PATTERN COMMAND...
prints() {
  local output
  output=$("${@:2}" 2>&1) && [[ $output =~ $1 ]] && return
  printf 'Expected /%s/ from %s, and saw:\n%s\n' "$1" "${*:2}" "$output"
  return 1
}

# Takes the components, or none for the usual install.
install_and_move() {
  local component
  for component in "${@:-}"; do
    cmake --install "$build" --prefix "$work/first" ${component:+--component "$component"} >/dev/null
  done
  mv "$work/first" "$prefix"
}

# Takes CMake's options.
build_project() {
  cmake -S "$project" -B "$project/build" "$@"
  cmake --build "$project/build"
}

# runs_everywhere PROGRAM PREFIX: with an empty environment, on that prefix's libsycl. The pretend GPU, like a real one,
# refuses kernels that sycl++ has not compiled.
runs_everywhere() {
  local library
  library=$(ldd "$1" | sed -n 's/^\tlibsycl.so.0 => \(.*\) (0x.*/\1/p')
  [[ $library -ef $2/lib/libsycl.so.0 ]]
  prints 'is right' env -i "$1"
  prints 'is right' env -i SYCL_DEVICE_FILTER=host "$1"
  prints 'is right' env -i SYCL_DEVICE_FILTER=discrete "SYCL_PLUGIN_PATH=$build/tests/lib/discrete" "$1"
  if [[ $(env -i "$2/bin/sycl-ls") == *'[cuda:'* ]]; then prints 'is right on NVIDIA' env -i SYCL_DEVICE_FILTER=cuda "$1"; fi
}

# builds_under_gcc PREFIX [OPTION...]
builds_under_gcc() {
  build_project -DCMAKE_CXX_COMPILER=g++ "${@:2}"
  prints 'GCC: ' readelf -p .comment "$project/build/CMakeFiles/saxpy.dir/main.cpp.o"
  runs_everywhere "$project/build/saxpy" "$1"
}

use_project() {
  rm -r "$project"
  cp -r "$source_folder/tests/packaging/$1" "$project"
  cp "$source_folder"/docs/examples/project/saxpy.?pp "$project"
}

a_project_builds_from_the_deb() {
  if [[ $conda ]] || ! command -v dpkg-shlibdeps; then skip "the .deb is made from Debian's packages."; fi
  cpack --config "$build/CPackConfig.cmake" -B "$work"
  if ((EUID == 0)) && unshare --mount "$0" "$build" overlay_system; then
    unshare --mount "$0" "$build" install_deb_and_build "$work"/sickle_*.deb
  else
    echo "Unpacking the package, since it takes root and a mount namespace to install it without a trace."
    dpkg-deb --extract sickle_*.deb unpacked
    builds_under_gcc "$work/unpacked/usr" "-DCMAKE_PREFIX_PATH=$work/unpacked/usr"
  fi
}

# Within this process's mount namespace, what is written to the system goes to the work folder.
overlay_system() {
  local folder
  for folder in /usr /etc /var/lib /var/log /var/cache; do
    mkdir -p "upper$folder" "spare$folder"
    mount -t overlay overlay -o "lowerdir=$folder,upperdir=$work/upper$folder,workdir=$work/spare$folder" "$folder" || exit
  done
}

install_deb_and_build() {
  overlay_system
  dpkg --no-triggers --install "$1"
  builds_under_gcc /usr
  /usr/bin/sycl++ "$project"/*.cpp -o direct
  runs_everywhere ./direct /usr
  dpkg --no-triggers --remove sickle
  [[ ! -e /usr/include/sycl && ! -e /usr/libexec/sickle ]]
}

a_project_builds_from_a_moved_install() {
  install_and_move
  if grep -rIlF -e "$work/first" -e "$build/" -e "$source_folder/include" "$prefix" || find "$prefix" -xtype l | grep .; then false; fi
  builds_under_gcc "$prefix" "-DCMAKE_PREFIX_PATH=$prefix"

  build_project -DSICKLE_SYCL_FLAGS=-fsycl-targets=native_cpu
  prints 'clang version' readelf -p .comment "$project/build/CMakeFiles/saxpy.dir/saxpy.cpp.o"
  rm "$prefix/bin/sycl-lower"
  prints 'is right' env -i SYCL_DEVICE_FILTER=discrete "SYCL_PLUGIN_PATH=$build/tests/lib/discrete" "$project/build/saxpy"
}

a_project_builds_from_a_git_url() {
  mkdir sickle.git
  cp -r "$source_folder"/{CMakeLists.txt,*.md,cmake,docs,include,plugins,runtime,tools} sickle.git
  git -C sickle.git init --quiet --initial-branch=main
  git -C sickle.git add .
  git -C sickle.git -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message "The working tree"

  # Sickle's build folder lies in its sources as this one does, so that ccache knows the commands.
  local tree=$work/fetched/sickle-src/build
  export CCACHE_BASEDIR=$work
  builds_under_gcc "$tree" -G Ninja "-DSICKLE_URL=file://$work/sickle.git" "-DFETCHCONTENT_BASE_DIR=$work/fetched" \
    "-DSICKLE_BUILD_DIR=$tree" "-DSICKLE_CONDA_DIR=$conda" "-DCMAKE_CXX_COMPILER_LAUNCHER=$(setting CMAKE_CXX_COMPILER_LAUNCHER)"

  cmake --install "$project/build" --prefix "$prefix" >/dev/null
  rm -rf fetched
  runs_everywhere "$prefix/bin/saxpy" "$prefix"
}

a_makefile_builds_through_pkg_config() {
  install_and_move
  PKG_CONFIG_PATH=$prefix/lib/pkgconfig make -C "$project"
  runs_everywhere "$project/saxpy" "$prefix"
}

the_driver_is_a_cmake_compiler() {
  install_and_move
  PATH=$prefix/bin:$PATH build_project -DCMAKE_CXX_COMPILER=sycl++
  runs_everywhere "$project/build/saxpy" "$prefix"
}

a_project_for_dpcpp_builds_unchanged() {
  install_and_move
  use_project dpcpp_project
  cp "$source_folder/docs/examples/project/main.cpp" "$project"
  PATH=$prefix/libexec/sickle/dpcpp/bin:$PATH build_project -DCMAKE_C_COMPILER=icx -DCMAKE_CXX_COMPILER=icpx
  runs_everywhere "$project/build/by_function" "$prefix"
  runs_everywhere "$project/build/by_target" "$prefix"
}

kernels_survive_a_projects_habits() {
  install_and_move
  use_project awkward_project
  # A wrapper like mpicxx, which alone knows where a header is, and a launcher that counts its uses.
  mkdir wrapped
  echo 'constexpr float wrapped_factor = 3;' >wrapped/wrapped.h
  printf '#!/bin/sh\nexec g++ "-I%s" "$@"\n' "$work/wrapped" >wrapper
  printf '#!/bin/sh\necho "$@" >>"%s"\nexec "$@"\n' "$work/launched" >launcher
  chmod +x wrapper launcher
  build_project -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_CXX_COMPILER=$work/wrapper" "-DLAUNCHER=$work/launcher"
  runs_everywhere "$project/build/awkward" "$prefix"
  grep -q 'sycl++ .*saxpy\.cpp' launched
}

the_runtime_component_runs_a_program() {
  install_and_move runtime
  [[ ! -e $prefix/include && ! -e $prefix/bin/sycl++ ]]
  # shellcheck disable=SC2016
  "$build/bin/sycl++" "$project"/*.cpp -o "$prefix/bin/saxpy" -Wl,-rpath,'$ORIGIN/../lib'
  runs_everywhere "$prefix/bin/saxpy" "$prefix"
}

the_clang_component_compiles() {
  install_and_move runtime development clang
  env -i LD_DEBUG=libs "LD_DEBUG_OUTPUT=$work/loaded" "$prefix/bin/sycl++" -fopenmp -include omp.h "$project"/*.cpp -o saxpy
  prints "libomp[^ ]* => $prefix" ldd saxpy
  grep -qF "calling init: $prefix/libexec/sickle/llvm/bin/../lib/libLLVM" loaded.*
  # The machine lends only its C and C++ libraries.
  if grep -h 'calling init: ' loaded.* | grep -vF "$prefix" | grep -Ev 'lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so|ld-linux'; then
    false
  fi
  runs_everywhere ./saxpy "$prefix"
}

modulefiles_find_their_prefix() {
  command -v modulecmd || skip "Environment Modules is not here."
  install_and_move
  eval "$(MODULEPATH=$prefix/share/modulefiles modulecmd bash load sickle sickle-dpcpp)"
  [[ $(type -P sycl++) == "$prefix/bin/sycl++" && $(type -P icpx) -ef $prefix/bin/sycl++ ]]
  pkg-config --exists sycl
}

libsycl_exports_only_its_interface() {
  local symbols name
  symbols=$(nm --dynamic --defined-only --demangle --format=just-symbols "$build/lib/libsycl.so")
  grep -q '^sycl::queue::wait' <<<"$symbols"
  # A hidden copy of the C++ library would have its own streams, handlers and current exception.
  prints 'NEEDED.*libstdc\+\+' readelf --dynamic "$build/lib/libsycl.so"
  if grep -Ev '^sickle_|sycl::' <<<"$symbols" || grep -E '(boost|fmt|spdlog)::' <<<"$symbols"; then false; fi
  # What the public headers do not name, no program can use.
  while read -r name; do
    grep -rqw "$name" "$build/include" || { echo "sycl::detail::$name is exported, but in no header" && false; }
  done < <(grep -oP '^sycl::detail::\K\w+' <<<"$symbols" | sort -u)
}

"$rule" "${@:3}"
