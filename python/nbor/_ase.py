"""ase.neighborlist.neighbor_list, on nbor."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._lists import neighbor_list

if TYPE_CHECKING:
    from ase import Atoms


def ase_neighbor_list(
    quantities: str,
    atoms: "Atoms",
    cutoff: ArrayLike | Mapping[Any, float],
    self_interaction: bool = False,
) -> Any:
    """A replacement for ase.neighborlist.neighbor_list, with the same results and dtypes.

    Args:
        quantities: One letter of "ijSdD" for each array to return.
        atoms: The positions, cell and periodic axes.
        cutoff: A distance; or a radius for each atom, so that overlapping spheres are neighbors; or
            distances by pair of species, such as {("C", "H"): 1.3, (6, 6): 1.85}.
        self_interaction: List each atom as its own neighbor too.

    Returns:
        A tuple of arrays in ascending order of i, or for one letter the array itself.
    """
    reach: ArrayLike | None = None
    radii = types = None
    if isinstance(cutoff, float) and cutoff > 0:
        reach = cutoff
    elif isinstance(cutoff, Mapping):
        species, types = np.unique(atoms.numbers, return_inverse=True)
        reach = table_of(cutoff, species.tolist())
    elif ((lengths := np.asarray(cutoff)) <= 0).all():
        # ASE finds nothing, where nbor would refuse: one type, switched off.
        reach, types = [[0.0]], np.zeros(len(atoms), np.int32)
    elif lengths.ndim == 0:
        reach = lengths
    else:
        radii = lengths

    cell = atoms.cell.array
    if not all(map(any, cell.tolist())):
        # ASE repeats a periodic axis that has no vector every 1 angstrom.
        cell = atoms.cell.complete().array
    return neighbor_list(
        quantities,
        atoms.positions,
        reach,
        cell=cell,
        periodic=atoms.pbc,
        radii=radii,
        types=types,
        self_pairs=self_interaction,
        index_dtype="int64",
    )


def table_of(cutoffs: Mapping[Any, float], species: list[int]) -> NDArray[np.float64]:
    from ase.data import atomic_numbers

    row_of = {number: row for row, number in enumerate(species)}
    table = np.zeros((max(len(species), 1),) * 2)
    for pair, distance in cutoffs.items():
        first, second = (row_of.get(atomic_numbers.get(name, name)) for name in pair)
        if first is not None and second is not None:
            table[first, second] = table[second, first] = distance
    return table
