#!/bin/sh
# Installs the packages of debian-packages.txt that are missing. Usage: setup.sh [hip] [arm] [torch]
set -eu
cd "$(dirname "$0")/.."

groups=$*
packages=$(awk -v groups="$groups" '/^[a-z]/ && (NF == 1 || index(groups, $2)) { print $1 }' \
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
    case $* in *:arm64*) $sudo dpkg --add-architecture arm64 ;; esac
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
fi

# The libraries need none of these, so a machine that cannot reach PyPI goes on.
if ! cmp -s scripts/python-packages.txt .venv/installed.txt; then
    echo "setup: installing scripts/python-packages.txt from PyPI into .venv"
    /usr/bin/python3 -m venv .venv
    export PIP_RETRIES="${PIP_RETRIES:-1}"
    if .venv/bin/pip install --quiet --requirement scripts/python-packages.txt; then
        cp scripts/python-packages.txt .venv/installed.txt
    else
        echo "setup: that failed; all but the Python package and make lint will work" >&2
    fi
fi

# PyPI's build for Linux brings 5 GB of CUDA libraries, and runs on the CPU without a GPU.
case $groups in *torch*)
    echo "setup: installing PyTorch into .venv"
    .venv/bin/pip install --quiet torch
    ;;
esac
