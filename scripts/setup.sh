#!/bin/sh
# Installs the packages of debian-packages.txt that are missing. Usage: setup.sh [hip]
set -eu
cd "$(dirname "$0")/.."

packages=$(awk -v group="${1:-}" '/^[a-z]/ && (NF == 1 || $2 == group) { print $1 }' \
    scripts/debian-packages.txt)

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
    echo "setup: no Debian package is missing"
else
    sudo=
    if [ "$(id -u)" -ne 0 ]; then
        sudo=$(command -v sudo) || give_up "as root, run: apt-get install $*"
    fi
    echo "setup: installing $*"
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
fi

# Debian 12 has no Ruff. Only `make lint` needs it, so a machine that cannot reach PyPI goes on.
if [ ! -x .venv/bin/ruff ]; then
    echo "setup: installing ruff from PyPI into .venv"
    /usr/bin/python3 -m venv .venv
    .venv/bin/pip install --quiet --retries 1 'ruff==0.12.*' ||
        echo "setup: Ruff was not installed; everything but make lint will work" >&2
fi
