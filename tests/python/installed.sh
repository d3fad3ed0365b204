#!/bin/sh
# Builds a wheel from the source archive, installs it, and uses it from another folder.
# Usage: installed.sh PYTHON
set -eu
python=$1
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$source"
archive=$("$python" -c "from scikit_build_core.build import build_sdist
print(build_sdist('$work'))" | tail -n 1)
cd "$work"
# Unoptimized and without CUDA, which the other tests cover, since that compiles faster.
"$python" -m pip install --quiet --no-build-isolation --no-deps --no-index \
    --no-cache-dir --target site --config-settings cmake.build-type=Debug \
    --config-settings cmake.define.CMAKE_CXX_FLAGS_DEBUG= \
    --config-settings cmake.define.NBOR_CUDA=OFF "./$archive"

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
if ldd site/nbor/_core*.so | grep libnbor; then exit 1; fi
