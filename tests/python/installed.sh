#!/bin/sh
# Builds the sdist and from it the manylinux wheel, installs it, and uses it from another folder.
# Usage: installed.sh PYTHON
set -eu
python=$1
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$work"
# Unoptimized and without CUDA, which the other tests cover, since that compiles faster.
"$source/scripts/wheel.sh" "$python" dist --no-isolation \
    -Ccmake.build-type=Debug -Ccmake.define.CMAKE_CXX_FLAGS_DEBUG= -Ccmake.define.NBOR_CUDA=OFF
"$python" -m pip install --quiet --no-deps --no-index --target site dist/nbor-*manylinux*.whl

cat >user.py <<'END'
from importlib.metadata import version

import nbor

assert "/site/" in nbor.__file__ and nbor.__version__ == version("nbor")
assert nbor.neighbor_list("j", [[0, 0], [0, 1]], 2.0).tolist() == [1, 0]


def mistake() -> None:
    nbor.NeighborList("ij", radius_rule="min")  # type: ignore[arg-type]
END
export PYTHONPATH="$work/site"
"$python" user.py
# It fails if the package has no types, or if they let the mistake through.
"$python" -m mypy --strict --cache-dir "$work/cache" user.py
if "$python" -c 'import jaxlib' 2>/dev/null; then
    "$python" -c 'import nbor.jax
assert nbor.jax.neighbor_list("j", [[0.0], [1.0]], 2.0, capacity=2)[0].tolist() == [1, 0]'
fi
if "$python" -c 'import torch' 2>/dev/null; then
    "$python" "$source/tests/python/beside_torch.py" nbor torch
    "$python" "$source/tests/python/beside_torch.py" torch nbor
fi
if ldd site/nbor/_core*.so | grep -E 'libnbor|libhwy|libgomp' | grep -v /site/; then exit 1; fi
