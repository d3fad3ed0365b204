"""Drop-ins for ase.neighborlist, with its arguments, results and dtypes.

The order within one atom's neighbors differs, unless it is sorted.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _lists
from ._arrays import numbers as read_numbers
from ._arrays import on_host
from ._frameworks import NUMPY, outside_compiler

if TYPE_CHECKING:
    from ase import Atoms

__all__ = ["NeighborList", "PrimitiveNeighborList", "neighbor_list", "primitive_neighbor_list"]

Cutoff = ArrayLike | Mapping[Any, float]


@outside_compiler
def neighbor_list(
    quantities: Iterable[str],
    a: "Atoms | None" = None,
    cutoff: Cutoff | None = None,
    self_interaction: bool = False,
    max_nbins: float = 1e6,
    *,
    atoms: "Atoms | None" = None,
) -> Any:
    """A replacement for ase.neighborlist.neighbor_list.

    Args:
        quantities: One letter of "ijSdD" for each array to return.
        a: The atoms. `atoms` is another name for it.
        cutoff: A distance; or a radius for each atom, so that overlapping spheres are neighbors; or
            distances by pair of species, such as {("C", "H"): 1.3, (6, 6): 1.85}.
        self_interaction: List each atom as its own neighbor too.
        max_nbins: Not needed: nbor's memory does not follow the volume.

    Returns:
        A tuple of arrays in ascending order of i, or for one letter the array itself.
    """
    given = atoms if a is None else a
    if given is None or (a is not None and atoms is not None):
        raise TypeError("give the atoms once, as a or as atoms")
    if not hasattr(given, "get_cell"):
        raise TypeError(f"a, the atoms, is a {type(given).__name__}; it must be an ase.Atoms")
    cell = given.cell.array
    if not all(map(any, cell.tolist())):
        # ASE repeats a periodic axis that has no vector every 1 angstrom.
        cell = given.cell.complete().array
    return _search(
        quantities, given.pbc, cell, given.positions, cutoff, given.numbers, self_interaction
    )


ase_neighbor_list = neighbor_list


@outside_compiler
def primitive_neighbor_list(
    quantities: Iterable[str],
    pbc: ArrayLike,
    cell: ArrayLike,
    positions: ArrayLike,
    cutoff: Cutoff,
    numbers: ArrayLike | None = None,
    self_interaction: bool = False,
    use_scaled_positions: bool = False,
    max_nbins: float = 1e6,
) -> Any:
    """A replacement for ase.neighborlist.primitive_neighbor_list: the same from plain arrays."""
    cell, positions = on_host(cell, "cell"), _cartesian(positions, cell, use_scaled_positions)
    flags = read_numbers(NUMPY, pbc, "pbc") != 0
    return _search(quantities, flags, cell, positions, cutoff, numbers, self_interaction)


def _cartesian(positions: ArrayLike, cell: ArrayLike, are_scaled: bool) -> NDArray[np.float64]:
    points = on_host(positions, "positions")
    return points @ on_host(cell, "cell") if are_scaled and len(points) else points


def _search(
    quantities: Iterable[str],
    pbc: NDArray[np.bool_],
    cell: NDArray[np.float64],
    positions: NDArray[np.float64],
    cutoff: Any,
    numbers: Any,
    self_interaction: bool,
    sorted: bool = False,
) -> Any:
    letters = quantities if isinstance(quantities, str) else "".join(quantities)
    if not letters:
        return ()
    radii = types = None
    if not (isinstance(cutoff, float) and 0 < cutoff < 1e50):
        cutoff, radii, types = _rule_of(cutoff, pbc, positions, numbers)
    return _lists.neighbor_list(
        letters,
        positions,
        cutoff,
        radii=radii,
        types=types,
        cell=cell,
        periodic=pbc,
        self_pairs=self_interaction,
        sorted=sorted,
        index_dtype="int64",
    )


def _rule_of(
    cutoff: Any, pbc: NDArray[np.bool_], positions: NDArray[np.float64], numbers: Any
) -> tuple[Any, Any, Any]:
    """Returns nbor's cutoff, radii and types."""
    if cutoff is None:
        raise TypeError("give a cutoff")
    types = None
    if isinstance(cutoff, Mapping):
        if numbers is None:
            raise ValueError("a cutoff by pairs of species needs numbers")
        species, types = np.unique(numbers, return_inverse=True)
        lengths = _table_of(cutoff, species.tolist())
    else:
        lengths = on_host(cutoff, "cutoff")
    if (lengths <= 0).all():
        # ASE finds nothing, where nbor would refuse: one type, switched off.
        return [[0.0]], None, np.zeros(len(positions), np.int32)
    if lengths.max() >= 1e50 and not pbc.any():
        # Among open axes, ASE takes infinity for "all pairs".
        lengths = np.where(lengths < 1e50, lengths, 4 * np.abs(positions).max(initial=0) + 1)
    if lengths.ndim == 1:
        if len(lengths) < len(positions):
            raise ValueError(f"cutoff has {len(lengths)} radii, for {len(positions)} atoms")
        return None, lengths[: len(positions)], None
    return lengths, None, types


def _table_of(cutoffs: Mapping[Any, float], species: list[int]) -> NDArray[np.float64]:
    from ase.data import atomic_numbers

    row_of = {number: row for row, number in enumerate(species)}
    table = np.zeros((max(len(species), 1),) * 2)
    for pair, distance in cutoffs.items():
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"cutoff has the key {pair!r}; each must be a pair of species")
        first, second = (row_of.get(atomic_numbers.get(name, name)) for name in pair)
        if first is not None and second is not None:
            table[first, second] = table[second, first] = distance
    return table


class PrimitiveNeighborList:
    """A replacement for ASE's class of this name, which also serves as its `primitive`.

    As there, `skin` is added to each radius, and the list stands until an atom has moved that far.
    """

    def __init__(
        self,
        cutoffs: ArrayLike,
        skin: float = 0.3,
        sorted: bool = False,
        self_interaction: bool = True,
        bothways: bool = False,
        use_scaled_positions: bool = False,
    ) -> None:
        self.cutoffs = on_host(cutoffs, "cutoffs") + skin
        self.skin = skin
        self.sorted = sorted
        self.self_interaction = self_interaction
        self.bothways = bothways
        self.use_scaled_positions = use_scaled_positions
        self.nupdates = 0

    @outside_compiler
    def update(self, pbc: ArrayLike, cell: ArrayLike, coordinates: ArrayLike) -> bool:
        """Builds the list if it must, and returns whether it did."""
        positions = _cartesian(coordinates, cell, self.use_scaled_positions)
        if (
            self.nupdates > 0
            and np.array_equal(self.pbc, pbc)
            and np.array_equal(self.cell, cell)
            and positions.shape == self._positions.shape
            and (((positions - self._positions) ** 2).sum(axis=-1) <= self.skin**2).all()
        ):
            return False
        self.build(pbc, cell, coordinates)
        return True

    @outside_compiler
    def build(self, pbc: ArrayLike, cell: ArrayLike, coordinates: ArrayLike) -> None:
        positions = _cartesian(coordinates, cell, self.use_scaled_positions)
        if self.cutoffs.shape != (len(positions),):
            raise ValueError(
                f"Wrong number of cutoff radii: {self.cutoffs.size} != {len(positions)}"
            )
        flags, vectors = read_numbers(NUMPY, pbc, "pbc") != 0, on_host(cell, "cell")
        i, j, S = _search(
            "ijS", flags, vectors, positions, self.cutoffs, None, self.self_interaction, self.sorted
        )
        if not self.bothways:
            # As in ASE, the first part of (S, j - i) that is not 0 is positive.
            is_kept = np.sign(S) @ [8, 4, 2] + np.sign(j - i) >= 0
            i, j, S = i[is_kept], j[is_kept], S[is_kept]
        starts = np.searchsorted(i, np.arange(len(positions) + 1)).tolist()
        rows = list(map(slice, starts, starts[1:]))
        self.neighbors = [j[row] for row in rows]
        self.displacements = [S[row] for row in rows]
        self.pbc, self.cell, self._positions = flags, vectors, positions
        self.coordinates = np.array(coordinates)
        self.nupdates += 1

    def get_neighbors(self, a: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Returns the neighbors of atom `a`, and their shifts in cell vectors."""
        return self.neighbors[a], self.displacements[a]


class NeighborList:
    """A replacement for ase.neighborlist.NeighborList, which ASE's calculators use."""

    def __init__(
        self,
        cutoffs: ArrayLike,
        skin: float = 0.3,
        sorted: bool = False,
        self_interaction: bool = True,
        bothways: bool = False,
        primitive: Any = PrimitiveNeighborList,
    ) -> None:
        self.nl = primitive(
            cutoffs, skin, sorted, self_interaction=self_interaction, bothways=bothways
        )

    def update(self, atoms: "Atoms") -> bool:
        """Builds the list if it must, and returns whether it did."""
        return bool(self.nl.update(atoms.pbc, atoms.get_cell(complete=True), atoms.positions))

    def get_neighbors(self, a: int) -> Any:
        """Returns the neighbors of atom `a`, and their shifts in cell vectors."""
        if self.nl.nupdates <= 0:
            raise RuntimeError("Must call update(atoms) on your neighborlist first!")
        return self.nl.get_neighbors(a)

    def get_connectivity_matrix(self, sparse: bool = True) -> Any:
        from ase.neighborlist import get_connectivity_matrix

        return get_connectivity_matrix(self.nl, sparse)

    @property
    def nupdates(self) -> int:
        return int(self.nl.nupdates)

    @property
    def nneighbors(self) -> int:
        """How many pairs there are, without those of an atom with itself."""
        entries = sum(map(len, self.nl.neighbors))
        entries -= len(self.nl.neighbors) if self.nl.self_interaction else 0
        return entries // 2 if self.nl.bothways else entries

    @property
    def npbcneighbors(self) -> int:
        """How many pairs cross a face of the cell."""
        entries = sum(int(shifts.any(axis=1).sum()) for shifts in self.nl.displacements)
        return entries // 2 if self.nl.bothways else entries
