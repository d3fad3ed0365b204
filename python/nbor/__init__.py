"""Exact neighbor lists for NumPy, PyTorch, CuPy and ASE.

i, j, S = nbor.neighbor_list("ijS", positions, 5.0, cell=cell)
"""

from . import _core
from ._ase import ase_neighbor_list
from ._lists import NeighborList, empty_cache, neighbor_list

__all__ = ["NeighborList", "ase_neighbor_list", "empty_cache", "neighbor_list"]
__version__: str = _core.version()
