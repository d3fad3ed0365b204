"""Exact neighbor lists for NumPy, PyTorch, JAX, CuPy and ASE.

i, j, S = nbor.neighbor_list("ijS", positions, 5.0, cell=cell)
"""

import importlib
from typing import TYPE_CHECKING

from . import _openmp as _openmp  # It must come before the extension.

# isort: split
from . import _core
from . import ase as ase
from ._analysis import clusters, count, histogram
from ._index import Index
from ._lists import NeighborList, neighbor_list
from ._search import empty_cache
from .ase import ase_neighbor_list

__all__ = [
    "Index",
    "NeighborList",
    "ase_neighbor_list",
    "clusters",
    "count",
    "empty_cache",
    "histogram",
    "neighbor_list",
]
__version__: str = _core.version()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # These import their frameworks, so they wait until they are used.
        if name in ("jax", "torch"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
