# shellcheck shell=bash disable=SC2154 # project_root comes from common.sh.
# Chooses the Kokkos to build against, and fetches Debian's where there is none.

unpacked_kokkos=$project_root/build/kokkos

# Prints the folder of Kokkos's CMake files, or nothing.
find_kokkos() { cmake "-DFALLBACK=$unpacked_kokkos/usr" -P "$project_root/scripts/lib/find_kokkos.cmake"; }

die_without_kokkos() {
  say "$1"
  cat >&2 <<'EOF'
Install Kokkos 4.7.01 or newer in one of these ways, and run this command again:
  Spack:        spack install kokkos +openmp && export Kokkos_ROOT="$(spack location -i kokkos)"
  conda-forge:  conda install -c conda-forge kokkos && export Kokkos_ROOT="$CONDA_PREFIX"
  Homebrew:     brew install kokkos && export Kokkos_ROOT="$(brew --prefix kokkos)"
docs/building.md has the lines for CUDA.
EOF
  exit 1
}

# Sets kokkos_dir to the folder of Kokkos's CMake files.
provide_kokkos() {
  kokkos_dir=$(find_kokkos)
  [[ -z $kokkos_dir ]] || return 0
  [[ -z ${Kokkos_ROOT:-} ]] || die_without_kokkos "Kokkos_ROOT is $Kokkos_ROOT, which holds no recent enough Kokkos"

  say "no recent enough Kokkos found; unpacking Debian unstable's into $unpacked_kokkos"
  if "$project_root/scripts/lib/unpack-debian-kokkos" "$unpacked_kokkos"; then kokkos_dir=$(find_kokkos); fi
  [[ -n $kokkos_dir ]] || die_without_kokkos "could not install Kokkos"
}

# Prints the CMake preset that suits the Kokkos in the given folder.
preset_for() {
  if grep -qiE '^set\(Kokkos_DEVICES .*CUDA' "$1/KokkosConfigCommon.cmake"; then echo cuda; else echo cpu; fi
}
