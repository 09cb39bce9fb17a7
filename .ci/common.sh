# shellcheck shell=bash disable=SC2034 # The checks read the variables.
# Shared by the checks, which all work in the project's root.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/common.sh"
cd "$project_root" || exit 1

# Each is the name of both a command and its Debian package. Debian 12's default clang-tidy, 14, can parse neither
# libstdc++'s ranges nor CUDA 13.
clang_format=clang-format-14
clang_tidy=clang-tidy-22

# Sets files to the project's files that match the given git patterns, committed or not.
select_files() {
  local listing file
  listing=$(git -c core.quotePath=false ls-files --cached --others --exclude-standard -- "$@")
  files=()
  while IFS= read -r file; do
    if [[ -f $file ]]; then files+=("$file"); fi
  done <<<"$listing"
  ((${#files[@]} > 0)) || die "no file matches $*"
}

select_cpp_files() { select_files '*.hpp' '*.cpp' '*.cuh' '*.cu'; }

# Runs clang-tidy with the given arguments on each of files, two at a time. Warnings are the real compiler's to give.
tidy_files() { printf '%s\0' "${files[@]}" | xargs -0 -P 2 -I '{}' "$clang_tidy" --quiet --extra-arg=-w '{}' "$@"; }
