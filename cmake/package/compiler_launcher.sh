#!/bin/bash
# Stands before a project's compiler, and gives sycl++ the commands that add_sycl_to_target has marked.
# usage: compiler_launcher.sh SYCL++ [FLAG...] --launcher [WORD...] --command COMPILER [ARGUMENT...]
set -eu

sycl=() launcher=()
while [[ $1 != --launcher ]]; do sycl+=("$1") && shift; done
shift
while [[ $1 != --command ]]; do launcher+=("$1") && shift; done
shift
command=(${launcher[@]+"${launcher[@]}"} "$@")

# Under CXX="ccache g++" the compiler is two words.
while [[ $1 != [-@]* ]]; do shift; done

is_marked=false arguments=()
while (($#)); do
  case $1 in
    -DSICKLE_SYCL_SOURCE) is_marked=true ;;
    @*) if grep -qs -e -DSICKLE_SYCL_SOURCE -- "${1#@}"; then is_marked=true; fi ;;
    # A precompiled header stays the project compiler's. sycl++ reads its text.
    c++-header) is_marked=false && break ;;
    -Xclang) if [[ $2 == -include-pch ]]; then shift 4 && continue; fi ;;
    # These only steer g++'s messages or optimizer, or allow what clang allows anyway.
    -flto* | -f*fat-lto-objects | -fuse-linker-plugin | -fconcepts* | -fcoroutines | -fopt-info* | -fanalyzer* | \
      -fipa-* | -fno-ipa-* | -fgraphite* | -floop-* | -fdiagnostics-urls* | -fvect-cost-model=*)
      shift && continue
      ;;
  esac
  arguments+=("$1") && shift
done
$is_marked || exec "${command[@]}"

# The project's linker cannot read LLVM's bitcode, hence -fno-lto.
exec ${launcher[@]+"${launcher[@]}"} "${sycl[@]}" -Wno-unknown-warning-option -Wno-ignored-optimization-argument \
  -Wno-ignored-gch -Qunused-arguments "${arguments[@]}" -fno-lto
