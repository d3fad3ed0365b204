"""Runs a framework's checks, or exits with 77 where the node lacks something that it needs.

Usage: check_tensors.py torch|cupy|jax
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
    if sys.argv[1:] not in (["torch"], ["cupy"], ["jax"]):
        sys.exit(__doc__)
    name = sys.argv[1]
    require_modules(name)
    import tensor_checks
    import torch_checks

    if name == "jax":
        if importlib.import_module("jax").default_backend() != "gpu":
            skip("this jax sees no GPU")
        import jax_checks

        sys.exit(not tensor_checks.run_checks(None, jax_checks.CHECKS))
    framework = tensor_checks.Torch() if name == "torch" else tensor_checks.CuPy()
    if framework.gpus == 0:
        skip(f"this {name} sees no GPU")
    further = torch_checks.CHECKS if name == "torch" else []
    if not tensor_checks.run_checks(framework, [*tensor_checks.CHECKS, *further]):
        sys.exit(1)
    tensor_checks.time_a_batch(framework)


if __name__ == "__main__":
    main()
