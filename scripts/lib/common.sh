# shellcheck shell=bash
# The project's location, and messages. Nothing in scripts/lib changes the caller's working directory.

# shellcheck disable=SC2034 # Read by the files that source this one.
project_root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

say() { printf 'gridstride: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

absolute() {
  if [[ $1 == /* ]]; then printf '%s\n' "$1"; else printf '%s\n' "$PWD/$1"; fi
}
