#!/bin/sh
# Installs the packages of debian-packages.txt that are missing. Usage: setup.sh [hip]
set -eu

packages=$(awk -v group="${1:-}" '/^[a-z]/ && (NF == 1 || $2 == group) { print $1 }' \
    "$(dirname "$0")/debian-packages.txt")

give_up() {
    echo "setup: $1" >&2
    echo "Without root, or on other systems, use conda: conda env create -f environment.yml" >&2
    exit 1
}

command -v apt-get >/dev/null ||
    give_up "this system has no apt-get. Install its versions of these Debian packages:
$packages"

set --
for package in $packages; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
        grep -qx installed || set -- "$@" "$package"
done
if [ $# -eq 0 ]; then
    echo "setup: nothing is missing"
    exit 0
fi

sudo=
if [ "$(id -u)" -ne 0 ]; then
    sudo=$(command -v sudo) || give_up "as root, run: apt-get install $*"
fi
echo "setup: installing $*"
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
