# shellcheck shell=bash
# What tools/demo and tools/check share: installing what is missing, and building. To be sourced.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build

build_packages=(
  clang-22 lld-22 llvm-22-dev libclang-22-dev liblld-22-dev cmake ninja-build g++ pkg-config zlib1g-dev libzstd-dev
  libspdlog-dev libxxhash-dev libboost-context-dev opencl-c-headers libze-dev rocm-device-libs
)

if [[ $(uname -sm) != "Linux x86_64" ]]; then
  echo "Sickle builds on Linux on x86-64 only; this is $(uname -sm)." >&2
  exit 1
fi

# Takes the packages needed beyond those for the build.
install_packages() {
  set -- "${build_packages[@]}" "$@"
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs what these Debian 12 packages hold: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Takes CMake's options.
configure_and_build() {
  cmake -S "$root" -B "$build" -G Ninja "$@"
  # More jobs than cores would only crowd the memory: a file that includes LLVM takes about 1 GiB.
  cmake --build "$build" --parallel "$(nproc)"
}
