#!/bin/sh
# The clang and clang++ of an install that carries its own. Some of their libraries have no run path to the others.
bin=${0%/*}
export LD_LIBRARY_PATH="$bin/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
case " $* " in *" -fopenmp "*) set -- --start-no-unused-arguments -Xlinker -rpath -Xlinker "$bin/../lib" --end-no-unused-arguments "$@" ;; esac
case $0 in *++) set -- --driver-mode=g++ "$@" ;; esac
exec "$bin/clang-22" "$@"
