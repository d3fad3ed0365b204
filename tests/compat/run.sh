#!/usr/bin/env bash
# Unpacks release 0.1, and runs one part of it on this build.
# Usage: run.sh PART [ARGUMENT...], with a part and the environment of CMakeLists.txt
set -euo pipefail
release=fd53485
part=$1
shift

if ! git -C "$SOURCE" cat-file -e "$release^{commit}"; then
    echo "skipped: this needs a clone with the history back to $release"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$SOURCE" archive "$release" | tar -x -C "$work"
cd "$work"
git apply "$SOURCE/tests/compat/exemptions.patch"

case $part in
programs)
    "$CMAKE" --install "$BINARY" --prefix "$work/prefix" --component Unspecified >/dev/null
    # C programs get the structs of their own release, as if they had been compiled then.
    cp include/*.h prefix/include
    "$CMAKE" -S "$SOURCE/tests/compat/released" -B build -DRELEASE="$work" \
        -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_BUILD_TYPE=Release --no-warn-unused-cli "$@"
    "$CMAKE" --build build
    ctest --test-dir build --output-on-failure --no-tests=error
    ;;
abi)
    # The script reads the records that lie beside it.
    cp "$SOURCE/tests/abi/abi.py" tests/abi
    for library; do
        name=$(basename "$library" | sed -E 's/^lib|[.]so.*//g')
        python3 tests/abi/abi.py check "$library" "$SOURCE/include/$name.h"
    done
    ;;
python)
    PYTHONPATH=$BINARY/python "$1" -m pytest --quiet tests/python --ignore tests/python/emulated
    ;;
python_emulated)
    PYTHONPATH=$BINARY/python LD_LIBRARY_PATH=$BINARY/emulated \
        "$1" -m pytest --quiet tests/python/emulated
    ;;
esac
