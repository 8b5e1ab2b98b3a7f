# shellcheck shell=bash
# Installs pinned development programs into the ignored .tools folder.
# Each has a folder of its own there and a link in .tools/bin.
# The other scripts source this file, which moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=$PWD/.tools
mkdir -p "$tools/bin"
export PATH=$tools/bin:$PATH

die() {
  echo "$0: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# need PROGRAM... stops unless the machine has each of them.
need() {
  local program
  for program; do
    has "$program" || die "$program is not on PATH; install it and run this again"
  done
}

# system PROGRAM:PACKAGE... installs the Debian package of each program that the machine lacks.
system() {
  local pair missing=()
  for pair; do
    has "${pair%:*}" || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  has apt-get || die "install these packages, or your system's equivalents, and run this again: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --yes --quiet)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2
}

# provide NAME SOURCE PACKAGE PROGRAM links .tools/bin/NAME to the PROGRAM that
# from_SOURCE installs from PACKAGE, unless it already came from that package.
provide() {
  local name=$1 source=$2 package=$3 program=$4
  local dir=$tools/$name
  if [[ -e $tools/bin/$name && $(cat "$dir/.package" 2>/dev/null) == "$package" ]]; then
    return
  fi
  echo "installing $package" >&2
  rm -rf "$dir"
  "from_$source" "$dir" "$package" >&2
  [[ -e $dir/$program ]] || die "$package did not install $program"
  ln -sfn "../$name/$program" "$tools/bin/$name"
  echo "$package" >"$dir/.package"
}

from_npm() { npm install --prefix "$1" --no-audit --no-fund --loglevel=error "$2"; }
from_go() { GOBIN=$1/bin go install "$2"; }
from_conda() { micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2"; }
