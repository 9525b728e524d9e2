# shellcheck shell=bash
# What tools/demo and tools/check share: installing what is missing, and building. To be sourced.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
conda_folder=''

debian_packages=(
  clang-22 lld-22 llvm-22-dev libclang-22-dev liblld-22-dev cmake ninja-build g++ pkg-config zlib1g-dev libzstd-dev
  libspdlog-dev libxxhash-dev libboost-context-dev opencl-c-headers libze-dev rocm-device-libs libomp-22-dev
)
# Old C and C++ libraries, so that what is built also runs on a cluster's older nodes.
conda_packages=(
  clangxx=22 clangdev=22 llvmdev=22 lld=22 gxx=12 sysroot_linux-64=2.28
  llvm-openmp cmake ninja zlib zstd-static spdlog xxhash libboost-devel opencl-headers
)
# Only their headers, bitcode and ptxas are used. What they depend on is not, and includes other versions of LLVM.
declare -A conda_vendor_packages=(
  [cuda]="cuda-cudart-dev_linux-64=13.0 cuda-nvvm-tools=13.0 cuda-nvcc-tools=13.0"
  [amdgpu]="rocm-device-libs=6.4"
  [hip]="hip-devel=6.3"
  [level_zero]="level-zero-devel=1.29"
)

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

[[ $(uname -sm) == "Linux x86_64" ]] || fail "Sickle builds on Linux on x86-64 only; this is $(uname -sm)."

missing_debian_packages() {
  local package
  for package in "${debian_packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

can_install_debian_packages() {
  grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release || return
  ((EUID == 0)) || { command -v sudo >/dev/null && { [[ " $(id -nG) " == *" sudo "* ]] || sudo -n true 2>/dev/null; }; }
}

install_from_debian() {
  local missing as_root=()
  mapfile -t missing < <(missing_debian_packages)
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# A shell that micromamba has set up may know it only as MAMBA_EXE.
conda_client() {
  local name
  for name in micromamba "${MAMBA_EXE:-}" "$HOME/.local/bin/micromamba" mamba conda; do
    type -P "$name" && return
  done
}

# usage: fill_conda_prefix FOLDER [OPTION...] PACKAGE...
fill_conda_prefix() {
  local prefix=$1 client action=create
  shift
  grep -qsxF -e "$*" "$prefix/installed" && return

  client=$(conda_client) || fail \
    "Without Debian 12 and root, what Sickle needs comes from conda-forge, and micromamba is not here to fetch it." \
    "It is one file and needs no root. Get it as https://mamba.readthedocs.io describes, and run this again:" \
    '  bash <(curl -L micro.mamba.pm/install.sh)'
  echo "Installing from conda-forge in $prefix: $*"
  [[ -d $prefix/conda-meta ]] && action=install
  "$client" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null || return
  echo "$*" >>"$prefix/installed"
}

install_from_conda() {
  conda_folder=$(readlink -m "${SICKLE_CONDA_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/sickle}")
  local tools=$conda_folder/tools vendors=$conda_folder/vendors part packages
  fill_conda_prefix "$tools" "${conda_packages[@]}"
  fill_conda_prefix "$vendors" --no-deps libstdcxx-devel_linux-64=11  # For cmake/conda.cmake.
  # One at a time, so that a site whose mirror lacks one vendor's packages keeps the other backends.
  for part in "${!conda_vendor_packages[@]}"; do
    read -ra packages <<<"${conda_vendor_packages[$part]}"
    fill_conda_prefix "$vendors" --no-deps "${packages[@]}" ||
      echo "Could not install ${packages[*]}. Unless this machine has the same files, the build leaves out $part." >&2
  done
  export PATH=$tools/bin:$PATH

  # Sickle's own flags, and no others that a cluster's modules have set.
  unset CFLAGS CXXFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH
}

# Installs debian_packages, or else conda_packages.
install_packages() {
  local package_source=${SICKLE_PACKAGES:-}
  if [[ ! $package_source ]]; then
    package_source=conda
    if [[ ! $(missing_debian_packages) ]] || can_install_debian_packages; then package_source=debian; fi
  fi
  case ${package_source,,} in
    debian) install_from_debian ;;
    conda) install_from_conda ;;
    none) ;;
    *) fail "SICKLE_PACKAGES=\"$package_source\": the choices are debian, conda and none." ;;
  esac
}

# Takes CMake's options.
configure_and_build() {
  # CMake would keep what it found among other packages.
  grep -qsxF "SICKLE_CONDA_DIR:PATH=$conda_folder" "$build/CMakeCache.txt" || set -- --fresh "$@"
  cmake -S "$root" -B "$build" -G Ninja "-DSICKLE_CONDA_DIR:PATH=$conda_folder" "$@"
  # More jobs than cores would only crowd the memory: a file that includes LLVM takes about 1 GiB.
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
