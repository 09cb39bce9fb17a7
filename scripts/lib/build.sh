# shellcheck shell=bash
# Takes a fresh checkout to a built target. Every step is skipped when it is done, and redone if it was interrupted.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=scripts/lib/packages.sh
source "$project_root/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/kokkos.sh
source "$project_root/scripts/lib/kokkos.sh"

build_packages=(ninja-build pkg-config libgtest-dev libgmock-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libopenblas-openmp-dev libcsv-dev libfast-float-dev libjs-chart.js librapidcheck-dev)
if [[ ${GRIDSTRIDE_ENABLE_MPI:-} == ON ]]; then build_packages+=(libopenmpi-dev openmpi-bin); fi

provide_tools() {
  # Not installed here, like the compiler: a distribution's is often too old.
  have cmake || die "CMake 4.4 is needed; docs/building.md lists all requirements"
  # The libraries may have come from elsewhere, such as Spack, so CMake has the last word.
  install_packages "${build_packages[@]}" ||
    say "going on without them; if they are installed in another way, GRIDSTRIDE_NO_INSTALL=1 skips this step"
  have ninja || die "Ninja is needed; docs/building.md lists all requirements"
}

# nvcc seldom takes the latest GCC. Has CMake, nvcc and Kokkos's wrapper agree on one that it does take.
provide_cuda_host() {
  local compiler kokkos_compiler
  kokkos_compiler=$(sed -nE 's/^set\(Kokkos_CXX_COMPILER "(.*)"\)/\1/p' "$kokkos_dir/KokkosConfigCommon.cmake")
  for compiler in "${CXX:-}" "${NVCC_WRAPPER_DEFAULT_COMPILER:-}" "$kokkos_compiler" g++-{16..12} g++; do
    if [[ $compiler == *nvcc* ]] || ! have "$compiler"; then continue; fi
    if nvcc -ccbin "$compiler" -E -x cu /dev/null &>/dev/null; then
      [[ ${CXX:-} == *nvcc* ]] || export CXX=$compiler
      export CUDAHOSTCXX=$compiler NVCC_WRAPPER_DEFAULT_COMPILER=$compiler
      return 0
    fi
  done
  die "a CUDA build needs nvcc on PATH, and a g++ that it supports (12 to 15 for CUDA 13.0); name yours in CXX"
}

# Sets build_dir, and configures it unless it was last configured with the same settings.
configure() {
  local preset option
  preset=$(preset_for "$kokkos_dir")
  build_dir=$project_root/build/$preset
  if [[ $preset == cuda ]]; then provide_cuda_host; fi

  local settings=(-S "$project_root" --preset "$preset" "-DKokkos_DIR=$kokkos_dir")
  for option in GRIDSTRIDE_WERROR GRIDSTRIDE_CPU_ARCH GRIDSTRIDE_ENABLE_MPI; do
    if [[ -n ${!option+set} ]]; then settings+=("-D$option=${!option}"); fi
  done

  local stamp=$build_dir/configured-with
  if [[ -f $build_dir/CMakeCache.txt && -f $stamp && $(<"$stamp") == "${settings[*]}" ]]; then return 0; fi
  say "configuring $build_dir"
  rm -f "$stamp"
  # An old cache would keep what was found through the previous Kokkos.
  cmake --fresh "${settings[@]}" || die "configuring failed; docs/building.md lists the requirements"
  printf '%s\n' "${settings[*]}" >"$stamp"
}

compile() {
  cmake --build "$build_dir" --target "$1" |
    { grep --line-buffered -v -e '^ninja: no work to do' -e 'Re-checking globbed directories' || true; } ||
    die "the build failed"
}

# Builds the given CMake target and sets build_dir. Leaves standard input and output to the program.
build() {
  mkdir -p "$project_root/build"
  {
    if have flock && ! flock --wait 2 9; then
      say "waiting for another build in this checkout"
      flock 9
    fi
    # Children do not get the lock: a compiler cache's daemon would hold it for good.
    {
      provide_tools
      provide_kokkos
      configure
      compile "$1"
    } 9>&-
  } 9>"$project_root/build/lock" </dev/null >&2
}
