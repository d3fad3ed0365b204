"""The one-call function, and the list that is kept while particles move."""

import functools
import threading
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._frameworks import Array, Framework, framework_of
from ._options import IndexDtype, RadiusRule, make_request, read_cutoffs, require_table
from ._system import System, coordinates, precision_of, wrong_shape


def neighbor_list(
    quantities: str,
    positions: ArrayLike,
    cutoff: ArrayLike | None = None,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    radius_rule: RadiusRule | None = None,
    types: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    queries: ArrayLike | None = None,
    query_radii: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_offsets: ArrayLike | None = None,
    nearest: int | None = None,
    half: bool = False,
    sorted: bool = False,
    self_pairs: bool = False,
    index_dtype: IndexDtype = "int32",
    threads: int | None = None,
) -> Any:
    """Find every (i, j, S) for which D = positions[j] - positions[i] + S @ cell is within reach.

    Args:
        quantities: One letter for each array to return: "i" and "j" for the indices, "S" for the
            shifts, "D" for the vectors and "d" for their lengths.
        positions: Shape (n, 3), (n, 2) or (n, 1). A PyTorch or CuPy array is searched on its own
            device and current stream.
        cutoff: A distance, or with `types` a symmetric table, where 0 switches a pair off.
        cell: The lattice vectors as rows, or the edge lengths of a box. In a batch, there may be
            a matrix for each system.
        periodic: One flag, or one for each axis; in a batch, there may be a row for each system.
            By default, all axes are periodic if there is a cell.
        radii: One for each particle.
        radius_rule: "sum", the default, reaches Ri + Rj + cutoff; "max" reaches max(Ri, Rj);
            "own" reaches Ri.
        types: For each particle, its row of the table of cutoffs.
        offsets: Makes a batch, whose system s is positions[offsets[s]:offsets[s + 1]].
        queries: A second set of points. i then counts these, and j the positions.
        query_radii, query_types, query_offsets: As radii, types and offsets, for the queries.
        nearest: Keep only this many neighbors of each i, nearest first. It needs no cutoff.
        half: Leave out (j, i, -S), so that i <= j.
        sorted: Order the entries of each i by (j, S).
        self_pairs: List (i, i, 0) too.
        index_dtype: Of i, j and S.
        threads: The most CPU threads to use; by default, OpenMP's setting.

    Returns:
        A tuple of arrays in ascending order of i, or for one letter the array itself. They are of
        the positions' framework and device, and carry no gradient. d and D are float32 if the
        positions are, and else float64.
    """
    if radius_rule is None and radii is not None:
        radius_rule = "sum"
    if nearest is not None and nearest < 1:
        raise ValueError(f"nearest is {nearest}; it must be 1 or more")
    if cutoff is None and radius_rule is None and nearest is None:
        raise ValueError("give a cutoff, radii or nearest")
    if queries is None and not (query_radii is query_types is query_offsets is None):
        raise ValueError("query_radii, query_types and query_offsets need queries")
    cutoffs = read_cutoffs(cutoff, radius_rule)
    require_table(cutoffs, types is not None or query_types is not None)
    request = make_request(
        quantities,
        cutoffs,
        half=half,
        sorted=sorted,
        self_pairs=self_pairs,
        nearest=nearest,
        index_dtype=index_dtype,
        threads=threads,
    )

    framework = framework_of(positions)
    with framework.scope:
        particles = coordinates(framework, positions, "positions")
        dimensions = particles.shape[1]
        precision = precision_of(framework, particles)
        second_set = None
        if queries is not None:
            points = coordinates(framework, queries, "queries", dimensions)
            if points.shape[1] != dimensions:
                raise wrong_shape("queries", points, f"(n, {dimensions}), as positions is")
            if precision_of(framework, points) != precision:
                precision = "float64"
            second_set = System(
                framework,
                points,
                precision,
                radii=query_radii,
                types=query_types,
                offsets=query_offsets,
                prefix="query_",
            ).core
        system = System(
            framework,
            particles,
            precision,
            cell=cell,
            periodic=periodic,
            radii=radii,
            types=types,
            offsets=offsets,
        )
        arrays = _core.find(request, system.core, second_set, framework)
        return present(arrays, framework, dimensions)


class NeighborList:
    """A list that reaches `skin` beyond the cutoff, and is searched again only when it must be.

    Each update lists every pair within the cutoff. Unless `trim` is set, it lists some beyond it
    too. The other arguments are those of `neighbor_list`; radii need a `radius_rule` here.

    Attributes:
        builds: How many updates had to search.
    """

    def __init__(
        self,
        quantities: str,
        cutoff: ArrayLike | None = None,
        *,
        skin: float = 0.0,
        trim: bool = False,
        radius_rule: RadiusRule | None = None,
        half: bool = False,
        sorted: bool = False,
        self_pairs: bool = False,
        index_dtype: IndexDtype = "int32",
        threads: int | None = None,
    ) -> None:
        if cutoff is None and radius_rule is None:
            raise ValueError("give a cutoff or a radius_rule")
        self.builds = 0
        self._cutoffs = read_cutoffs(cutoff, radius_rule)
        self._make_request = functools.partial(
            make_request,
            quantities,
            self._cutoffs,
            skin=skin,
            trim=trim,
            half=half,
            sorted=sorted,
            self_pairs=self_pairs,
            index_dtype=index_dtype,
            threads=threads,
        )
        self._start()

    def _start(self) -> None:
        self._tracker = _core.Tracker(self._make_request())
        self._lock = threading.Lock()
        self._place: tuple[type, int] | None = None
        self._labels: list[Array | None] = []

    # A copy or a pickle has the options, and builds a list of its own.
    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("builds", "_cutoffs", "_make_request")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def update(
        self,
        positions: ArrayLike,
        *,
        cell: ArrayLike | None = None,
        periodic: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        types: ArrayLike | None = None,
        offsets: ArrayLike | None = None,
    ) -> Any:
        """Return the quantities for these positions, in new arrays. Any argument may change."""
        require_table(self._cutoffs, types is not None)
        framework = framework_of(positions)
        with self._lock, framework.scope:
            particles = coordinates(framework, positions, "positions")
            system = System(
                framework,
                particles,
                precision_of(framework, particles),
                cell=cell,
                periodic=periodic,
                radii=radii,
                types=types,
                offsets=offsets,
            )
            place = (type(framework), framework.gpu)
            relabelled = place != self._place or not all(map(same, system.labels, self._labels))
            if relabelled:
                self._place = None  # until the build has succeeded
                self._labels = [None if label is None else label + 0 for label in system.labels]
            arrays, rebuilt = self._tracker.update(system.core, relabelled, framework)
            self._place = place
            self.builds += rebuilt
            return present(arrays, framework, system.dimensions)

    def shrink(self) -> None:
        """Give back the storage that the present list does not need, as after one dense frame."""
        with self._lock:
            self._tracker.shrink()


def empty_cache() -> int:
    """Free the storage that `neighbor_list` keeps for its next calls. Returns its bytes."""
    return _core.empty_cache()


def same(new: Array | None, old: Array | None) -> bool:
    if new is None or old is None:
        return new is old
    return bool(new.shape == old.shape and (new == old).all())


def present(arrays: list[Array], framework: Framework, dimensions: int) -> Any:
    arrays = framework.adopt(arrays)
    if dimensions < 3:
        arrays = [array[:, :dimensions] if array.ndim == 2 else array for array in arrays]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)
