#!/usr/bin/env bash
# Whole programs under the environments that users give them: filters, plugins, the kernel cache and partial installs.
# usage: process_test.sh BUILD_FOLDER
set -uo pipefail
build=$1 sources=$(dirname "$0")
work=$(mktemp -d "${TMPDIR:-/tmp}/sickle tést.XXXXXX")
trap 'rm -rf "$work"' EXIT
unset SYCL_DEVICE_FILTER ONEAPI_DEVICE_SELECTOR SYCL_PLUGIN_PATH
export SYCL_CACHE_DIR=$work/cache
passed=0 failed=0

# expect RULE STATUS PATTERN [VARIABLE=value...] COMMAND...
expect() {
  local rule=$1 status=$2 pattern=$3 output
  shift 3
  output=$(timeout 60 env "$@" 2>&1)
  if [[ $? == "$status" && $output =~ $pattern ]]; then
    ((++passed))
  else
    ((++failed))
    printf 'FAILED: %s\n  expected status %s and /%s/, saw:\n%s\n' "$rule" "$status" "$pattern" "$output"
  fi
}

# An install of its own, moved under an awkward name, with the host and the two pretend GPUs as its only devices.
prefix=$work/prefix
mkdir -p "$prefix/bin" "$prefix/lib"
cp -P "$build"/lib/libsycl.so* "$build/lib/libsycl-plugin-host.so" "$prefix/lib"
cp "$build/bin/sycl-ls" "$prefix/bin"
ln -s "$build/bin/sycl-lower" "$prefix/bin"
export LD_LIBRARY_PATH=$prefix/lib
gpus=SYCL_PLUGIN_PATH=$build/tests/lib/discrete
ls=$prefix/bin/sycl-ls probe=$build/tests/bin/probe

expect "GPUs come first" 0 '^\[discrete:gpu:0\] .*\[discrete:gpu:1\] .*\[host:cpu:0\] [^,]+, .+ \[.+\]$' "$gpus" "$ls"
expect "the default is the best device" 0 '^discrete:gpu:0 says 42$' "$gpus" "$probe"
expect "numbers stay the same under a filter" 0 '^discrete:gpu:1 says' "$gpus" SYCL_DEVICE_FILTER=' Discrete:1' "$probe"
expect "ONEAPI_DEVICE_SELECTOR excludes" 0 '^host:cpu:0 says' "$gpus" ONEAPI_DEVICE_SELECTOR='!*:gpu' "$probe"
expect "--verbose says why" 0 'Left out: discrete: the filter rules it out' "$gpus" SYCL_DEVICE_FILTER=host "$ls" --verbose
expect "a bad filter is an error" 1 'no backend "cuad". Backends here: host\.' SYCL_DEVICE_FILTER=cuad:gpu "$probe"
expect "no device outside the filter is used" 1 'found no device under SYCL_DEVICE_FILTER="gpu"' SYCL_DEVICE_FILTER=gpu "$probe"
expect "nor for a selector" 1 'found no GPU under .*host:cpu:0' "$gpus" SYCL_DEVICE_FILTER=cpu "$probe" gpu-selector
expect "sycl-ls fails on an empty list" 1 'found no device under' SYCL_DEVICE_FILTER=host:7 "$ls"
expect "an unhandled asynchronous error is shown" 134 'no async_handler: planned' "$probe" throw

altered=$build/tests/lib/altered
mkdir "$work/broken"
echo 'not a library' >"$work/broken/libsycl-plugin-garbage.so"
cp "$prefix/lib/libsycl-plugin-host.so" "$work/broken/libsycl-plugin-renamed.so"
expect "a broken plugin hides no other" 0 'garbage.so is left out.*not named "renamed".*host:cpu:0 says 42' SYCL_PLUGIN_PATH="$work/broken" "$probe"
expect "a wrong version is named" 0 'has version 2 of the plugin interface.*says 42' SYCL_PLUGIN_PATH="$altered/wrong_version" "$probe"
expect "a missing function is named" 0 'no function fill.*says 42' SYCL_PLUGIN_PATH="$altered/null_entry" "$probe"
expect "a plugin that is ruled out is not loaded" 0 '^host:cpu:0 says 42$' SYCL_PLUGIN_PATH="$work/broken" SYCL_DEVICE_FILTER=host "$probe"
expect "plugins never load from the working directory" 0 '^host:cpu:0 says 42$' -C "$work/broken" SYCL_PLUGIN_PATH=: "$probe"

for name in probe at_exit; do
  g++ -Wall -Wextra -Werror -I "$build/include" "$sources/$name.cpp" -L "$prefix/lib" -Wl,-rpath,"$prefix/lib" -lsycl -o "$work/$name"
done
expect "under g++ the default is the host" 0 '^host:cpu:0 says 42$' "$gpus" "$work/probe"
expect "under g++ a GPU selector says what to do" 1 'found no GPU.*build it with sycl\+\+' "$gpus" "$work/probe" gpu-selector
expect "under g++ a GPU kernel says what to do" 1 '^kernel not supported.*with sycl\+\+' "$gpus" "$work/probe" first-gpu
expect "under g++ work is finished at exit" 0 '^on host: all work was done$' "$work/at_exit"

entries() { find "$1" -type f -printf '%i %p\n'; }
before=$(entries "$SYCL_CACHE_DIR")
"$probe" >/dev/null
expect "a warm start reuses the cache" 0 '' test -n "$before" -a "$before" = "$(entries "$SYCL_CACHE_DIR")"
find "$SYCL_CACHE_DIR" -type f -exec truncate -s -100 {} +
expect "a damaged entry is rebuilt" 0 '^host:cpu:0 says 42$' "$probe"
chmod o+w "$SYCL_CACHE_DIR/sickle"
expect "a cache that others can write is refused" 0 'other users can write.*says 42' "$probe"
expect "no cache folder is needed" 0 '^host:cpu:0 says 42$' -u SYCL_CACHE_DIR -u XDG_CACHE_HOME HOME=/dev/null "$probe"
expect "kernels build while SIGCHLD is ignored" 0 'says 42' --ignore-signal=CHLD SYCL_CACHE_DIR="$work/second" "$gpus" "$probe"
# shellcheck disable=SC2016
expect "kernels build while the standard streams are closed" 0 '^$' SYCL_CACHE_DIR="$work/closed" "$gpus" bash -c '"$0" <&- >&- 2>&-' "$probe"
expect "a read-only home is no cache" 0 '^host:cpu:0 says 42$' -u SYCL_CACHE_DIR -u XDG_CACHE_HOME HOME=/proc "$probe"

export SYCL_CACHE_DIR=$work/troubled
disk=LD_PRELOAD=$build/tests/lib/libfaulty_disk.so
# expect_files RULE PATTERN [find's tests...]: for the names in the cache.
expect_files() { expect "$1" 0 "$2" find "$SYCL_CACHE_DIR/sickle" ! -type d "${@:3}" -printf '%f '; }
expect "a full disk costs only the cache" 0 '^host:cpu:0 says 42$' "$disk" "$probe"
expect_files "and leaves nothing behind" '^$'
expect "a writer can be killed" 137 '' "$disk" KILL_WRITER=1 "$probe"
expect_files "which leaves no entry" '^[0-9a-f]+\.sickle1\.[^ ]+ $'
find "$SYCL_CACHE_DIR" -type f -exec touch -d '2 hours ago' {} +
# shellcheck disable=SC2016
expect "32 processes can start at once" 0 '^ +32 host:cpu:0 says 42$' bash -c 'for _ in {1..32}; do "$0" & done 2>&1 | sort | uniq -c' "$probe"
expect_files "and leave one private entry, and nothing of the killed one" '^[0-9a-f]+\.sickle1 $'
expect "no one else can read the cache" 0 '^$' find "$SYCL_CACHE_DIR/sickle" -perm /go=rwx

entry=$(find "$SYCL_CACHE_DIR" -type f)
chmod o+w "$entry"
"$probe" >/dev/null
expect_files "an entry that others can write is replaced" '^$' -perm /o=w
rm "$entry" && mkfifo "$entry"
expect "an entry that is no file is not waited for" 0 '^host:cpu:0 says 42$' "$probe"
rm "$entry"
for age in 1 2 3; do
  old=$(dirname "$entry")/$(printf '%032d' "$age").sickle1
  truncate -s 30M "$old" && touch -d "$age days ago" "$old"
done
"$probe" >/dev/null
expect "the longest unused entries make room" 0 '' test ! -e "$old" -a -e "${old/3.sickle1/2.sickle1}" -a -e "$entry"

# Giving a file to another group takes root, and a mount that honours the bit.
cp "$(command -v id)" "$work/id"
if chgrp 65534 "$work/id" "$work/probe" 2>/dev/null && chmod g+s "$work/id" "$work/probe" && [[ $("$work/id" -g) != "$(id -g)" ]]; then
  expect "a set-ID program ignores SYCL_PLUGIN_PATH" 0 '^host:cpu:0 says 42$' SYCL_PLUGIN_PATH="$work/broken" "$work/probe"
  "$build/bin/sycl++" "$sources/probe.cpp" -o "$work/privileged"
  chgrp 65534 "$work/privileged" && chmod g+s "$work/privileged"
  expect "and the cache's variables" 0 'says 42' SYCL_DEVICE_FILTER=host SYCL_CACHE_DIR="$work/fourth" HOME="$work/fourth" "$work/privileged"
  expect "so it writes nothing there" 0 '' test ! -e "$work/fourth"
else
  echo "Skipped: set-ID programs"
fi

rm "$prefix/bin/sycl-lower"
expect "without sycl-lower the host still runs" 0 '^host:cpu:0 says 42$' SYCL_CACHE_DIR="$work/third" "$probe"
expect "and a GPU says what is missing" 1 'has no code for discrete:gpu:0.*no .*/bin/sycl-lower' "$gpus" SYCL_CACHE_DIR="$work/third" "$probe"

echo "$passed passed, $failed failed"
((failed == 0))
