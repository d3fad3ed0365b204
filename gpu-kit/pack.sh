#!/usr/bin/env bash
# Usage: pack.sh FOLDER PROGRAM... [PYTHON_PACKAGE]
# Replaces FOLDER with a kit: the programs, their libraries, the package if that folder is given,
# run.sh, and the data in NBOR_SHARED_DIR.
set -euo pipefail

readonly most_bytes=${NBOR_KIT_MOST_BYTES:-40000000}
# Every node has these. Its glibc must match its loader and libcuda its driver, and a copy of the
# C++ runtime would ask for a newer glibc than the programs do.
readonly left_to_node='^lib(c|m|mvec|dl|rt|pthread|cuda|stdc\+\+|gcc_s)\.so'

source_folder=$(dirname "$0")
kit=${1:?usage: pack.sh FOLDER PROGRAM... [PYTHON_PACKAGE]}
shift

if [[ -e $kit && ! (-f $kit/run.sh && -x $kit/bin/nbor_bench_gpu) ]]; then
    echo "$kit is no earlier kit, so it is not replaced" >&2
    exit 1
fi
rm -rf "$kit"
mkdir -p "$kit/bin" "$kit/lib" "$kit/python"
cp "$source_folder/run.sh" "$kit"
cp "$source_folder"/*.py "$kit/python"
if [[ -d ${!#} ]]; then
    cp -RL "${!#}" "$kit/python"
    set -- "${@:1:$#-1}"
fi
cp -t "$kit/bin" "$@"

# A library that ldd does not find has "not" for its path, on which cp fails.
ldd "$@" | awk '$2 == "=>" { print $1, $3 }' | grep -Ev "$left_to_node" | sort -u |
    while read -r name path; do cp -L "$path" "$kit/lib/$name"; done
strip --strip-unneeded "$kit"/bin/* "$kit"/lib/*

if [[ -n ${NBOR_SHARED_DIR:-} ]]; then
    mkdir "$kit/data"
    cp -RL --no-preserve=mode "$NBOR_SHARED_DIR"/{nist,geometry-cases.json} "$kit/data"
else
    echo "NBOR_SHARED_DIR is not set: unless it is on the node, tests of its data are skipped."
fi

revision=$(git -C "$source_folder" describe --always --dirty 2>/dev/null || echo unknown)
newest() {
    objdump -p "$kit"/bin/* "$kit"/lib/* | grep -o "$1_[0-9][0-9.]*" | sort -V | tail -n 1
}
pythons=$(find "$kit/python" -name '_core*.so' -printf '%f\n' | sort |
    sed -E 's/.*cpython-3([0-9]+).*/3.\1/; s/.*abi3.*/3.12+/' | paste -sd /)
echo "revision $revision, needs $(uname -m), $(newest GLIBC), $(newest GLIBCXX);" \
    "package for Python: ${pythons:-none}" >"$kit/VERSION"

bytes=$(du -sb "$kit" | cut -f 1)
echo "$kit: $((bytes / 1000000)) MB, $(<"$kit/VERSION")"
if ((bytes >= most_bytes)); then
    echo "The kit must stay under $((most_bytes / 1000000)) MB. Name fewer GPUs, as with" \
        "CMAKE_ARGS=-DCMAKE_CUDA_ARCHITECTURES=90." >&2
    exit 1
fi
