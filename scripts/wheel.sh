#!/bin/sh
# Builds an sdist, and from it a wheel that holds the libraries that it needs.
# Usage: wheel.sh PYTHON FOLDER [OPTION OF `python -m build`...]
set -eu
python=$(realpath -s "$1") folder=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m build --outdir "$work" "$@" "$(dirname "$0")/.."
# auditwheel calls patchelf, which pip puts beside the Python.
PATH=$(dirname "$python"):$PATH "$python" -m auditwheel repair --wheel-dir "$folder" "$work"/*.whl
cp "$work"/*.tar.gz "$folder"
