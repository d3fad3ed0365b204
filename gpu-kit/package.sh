#!/usr/bin/env bash
# Usage: package.sh FOLDER LIBNBOR [PYTHON PACKAGE]
# Makes FOLDER/nbor, the kit's Python package. It gets the extension of the build's own PACKAGE,
# and one for the Python that NBOR_KIT_PYTHON names. PYTHON lends its nanobind to that one.
set -euo pipefail

source_folder=$(dirname "$0")
folder=${1:?usage: package.sh FOLDER LIBNBOR [PYTHON PACKAGE]}
library=$2 own_python=${3:-} own_package=${4:-}

rm -rf "$folder/nbor"
mkdir -p "$folder/nbor"
cp "$source_folder"/../python/nbor/{*.py,*.pyi,py.typed} "$folder/nbor"
if [[ -n $own_package ]]; then
    cp "$own_package"/_core*.so "$folder/nbor"
fi
[[ -n ${NBOR_KIT_PYTHON:-} ]] || exit 0

refuse() {
    echo "NBOR_KIT_PYTHON is $NBOR_KIT_PYTHON, which $1" >&2
    exit 1
}

# A name on PATH may be a shim, which could stand for another Python the next time.
python=$("$NBOR_KIT_PYTHON" -c 'import sys; print(sys.executable)') || refuse "does not run"
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' || refuse "is older than 3.10"
headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
[[ -f $headers/Python.h ]] || refuse "has no headers in $headers"
# nanobind is only sources and CMake files, so any Python's copy serves.
nanobind=$("${own_python:-$python}" -m nanobind --cmake_dir) ||
    refuse "has no nanobind; run make setup"
xla=$("${own_python:-$python}" "$source_folder/../python/xla_headers.py")

# CMake remembers the Python that it found, so each has a build directory of its own.
build=$folder/build-$(cksum <<<"$python" | cut -d ' ' -f 1)
"${CMAKE:-cmake}" -S "$source_folder/extension" -B "$build" --log-level=NOTICE \
    -DPython_EXECUTABLE="$python" -Dnanobind_ROOT="$nanobind" -DNBOR_LIBRARY="$library" \
    -DNBOR_XLA_HEADERS="$xla"
"${CMAKE:-cmake}" --build "$build"
cp "$build"/python/nbor/_core*.so "$folder/nbor"
