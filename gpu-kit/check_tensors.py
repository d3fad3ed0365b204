"""Runs tensor_checks.py, or exits with 77 where the node lacks something that it needs.

Usage: check_tensors.py torch|cupy
"""

import importlib.machinery
import importlib.util
import sys
from typing import NoReturn


def skip(reason: str) -> NoReturn:
    print(f"Not run: {reason}")
    sys.exit(77)


def require_modules(framework: str) -> None:
    """Looks without importing, so that what is there but broken counts as a failure."""
    python = "Python {}.{}".format(*sys.version_info)
    for module in (framework, "numpy"):
        if not importlib.util.find_spec(module):
            skip(f"this {python} has no {module}")
    package = importlib.util.find_spec("nbor")
    folders = package and package.submodule_search_locations
    if not (folders and importlib.machinery.PathFinder.find_spec("_core", folders)):
        skip(f"the kit has no package for {python}; name one in NBOR_KIT_PYTHON when packing")


def main() -> None:
    if sys.argv[1:] not in (["torch"], ["cupy"]):
        sys.exit(__doc__)
    name = sys.argv[1]
    require_modules(name)
    import tensor_checks

    framework = tensor_checks.Torch() if name == "torch" else tensor_checks.CuPy()
    if framework.gpus == 0:
        skip(f"this {name} sees no GPU")
    if not tensor_checks.run_checks(framework):
        sys.exit(1)
    tensor_checks.time_a_batch(framework)


if __name__ == "__main__":
    main()
