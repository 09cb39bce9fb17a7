# shellcheck shell=bash
# Installs system packages: the only step that needs root.

# Installs those of the named Debian packages that are missing. Does nothing on systems without apt.
install_packages() {
  if [[ -n ${GRIDSTRIDE_NO_INSTALL:-} ]] || ! have apt-get; then return 0; fi

  local installed package missing=()
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "installing system packages, which needs root: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if ((EUID != 0)); then
    if ! have sudo; then
      say "sudo is missing; as root, run: apt-get install ${missing[*]}"
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  # One broken third-party source fails the update, yet the packages may still be there.
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --no-install-recommends --no-remove "${missing[@]}"
}
