"""Particles that are indexed once, and searched many times."""

import copy
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._analysis import add_up
from ._arrays import Arrays, coordinates
from ._frameworks import NUMPY, Array, framework_of
from ._job import Job
from ._keeper import Keeper
from ._options import IndexDtype, RadiusRule, read_options, request_of, rule_for
from ._search import arranged, run
from ._system import System

MOST_KINDS = 4
STATE_VERSION = 1
PARTICLE_ARRAYS = "positions", "cell", "periodic", "radii", "types", "offsets", "batch"


class Indexes(Keeper):
    """The library fits an index to its search, so each recent kind of search has its own."""

    def __init__(self, particles: Arrays) -> None:
        super().__init__()
        self.particles = particles

    def start(self) -> None:
        super().start()
        self.by_kind: dict[object, tuple[_core.Searcher, System]] = {}  # the oldest first

    def serves(self, arrays: Arrays) -> bool:
        # A graph that traced the constructor brings other particles at each call.
        return all(
            getattr(arrays, name).data_ptr() == own.data_ptr()
            for name in PARTICLE_ARRAYS
            if hasattr(own := getattr(self.particles, name), "data_ptr")
            and getattr(arrays, name) is not None  # A histogram leaves out the radii.
        )

    def answer(self, job: Job) -> list[Array]:
        assert job.queries
        framework = job.framework
        kind = job.options, job.table, job.precision, job.systems, framework.stream
        if not (index := self.by_kind.pop(kind, None)):
            request = request_of(job.options, job.table)
            index = _core.Searcher(request, framework.gpu, framework.stream), job.system()
            index[0].index(index[1].core())
        self.by_kind = dict([*self.by_kind.items(), (kind, index)][-MOST_KINDS:])
        searcher, system = index
        if job.options.sum:
            return job.add_up(searcher, system)
        searcher.search(job.queries.core())
        return searcher.write(framework)


def own_copy(value: Any) -> Any:
    if hasattr(value, "detach"):
        return value.detach().clone()
    if isinstance(value, list | tuple) and any(hasattr(item, "detach") for item in value):
        return [own_copy(item) for item in value]
    return copy.deepcopy(value)


class Index:
    """Holds a copy of these particles, for searches that cost what their queries do.

    The arguments are those of `neighbor_list`, and each method gives what the function of its name
    would for these particles. The first search of a kind sorts them: the kind is all its arguments
    but the queries' arrays. The last four kinds are kept.
    """

    __module__ = "nbor"  # as pickles name it
    __slots__ = ("__weakref__", "_indexes", "_limits")  # so that no option is set in vain

    def __init__(
        self,
        positions: ArrayLike,
        *,
        cell: ArrayLike | None = None,
        periodic: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        types: ArrayLike | None = None,
        offsets: ArrayLike | None = None,
        batch: ArrayLike | None = None,
        threads: int | None = None,
        max_bytes: int | None = None,
    ) -> None:
        if (framework := framework_of(positions)) is NUMPY and not hasattr(positions, "shape"):
            positions = coordinates(framework, positions, "positions")  # not again in each search
        given = positions, None, cell, periodic, radii, types, offsets, batch
        self._indexes = Indexes(Arrays(*map(own_copy, given)))
        self._limits: dict[str, Any] = {"threads": threads, "max_bytes": max_bytes}
        # A search for no points finds most mistakes in the particles now.
        particles = self._indexes.particles
        is_batch = not (offsets is batch is None)
        add_up(
            "count",
            particles._replace(
                types=None,
                queries=[],
                query_radii=[],
                query_batch=[] if is_batch else None,
            ),
            radius_rule="own" if radii is None else "sum",
            **self._limits,
        )

    def __len__(self) -> int:
        return len(self._indexes.particles.positions)

    def _with(self, queries: ArrayLike, **arrays: Any) -> Arrays:
        if queries is None:
            raise TypeError("queries is None; it must be an array of points")
        return self._indexes.particles._replace(queries=queries, **arrays)

    def neighbor_list(
        self,
        quantities: str,
        queries: ArrayLike,
        cutoff: ArrayLike | None = None,
        *,
        nearest: int | None = None,
        radius_rule: RadiusRule | None = None,
        query_radii: ArrayLike | None = None,
        query_types: ArrayLike | None = None,
        query_offsets: ArrayLike | None = None,
        query_batch: ArrayLike | None = None,
        sorted: bool = False,
        index_dtype: IndexDtype = "int32",
    ) -> Any:
        """Find the particles j within reach of each query i, or the `nearest` ones."""
        radius_rule = rule_for(radius_rule, self._indexes.particles.radii)
        rest = self._limits | {"sorted": sorted, "index_dtype": index_dtype}
        options = read_options(quantities, cutoff, radius_rule, nearest, **rest)
        arrays = self._with(
            queries,
            cutoff=cutoff if options.cutoff is None else None,
            query_radii=query_radii,
            query_types=query_types,
            query_offsets=query_offsets,
            query_batch=query_batch,
        )
        return arranged(quantities, options.letters, run(options, arrays, self._indexes))

    def count(
        self,
        queries: ArrayLike,
        cutoff: ArrayLike | None = None,
        *,
        radius_rule: RadiusRule | None = None,
        query_radii: ArrayLike | None = None,
        query_types: ArrayLike | None = None,
        query_offsets: ArrayLike | None = None,
        query_batch: ArrayLike | None = None,
    ) -> Any:
        """Return how many particles are within reach of each query."""
        arrays = self._with(
            queries,
            cutoff=cutoff,
            query_radii=query_radii,
            query_types=query_types,
            query_offsets=query_offsets,
            query_batch=query_batch,
        )
        return add_up("count", arrays, self._indexes, radius_rule, **self._limits)

    def histogram(
        self,
        queries: ArrayLike,
        edges: ArrayLike,
        *,
        query_types: ArrayLike | None = None,
        type_count: int | None = None,
        query_offsets: ArrayLike | None = None,
        query_batch: ArrayLike | None = None,
    ) -> Any:
        """Count the distances from the queries to the particles in each bin."""
        arrays = self._with(
            queries,
            edges=edges,
            radii=None,
            query_types=query_types,
            query_offsets=query_offsets,
            query_batch=query_batch,
        )
        return add_up("histogram", arrays, self._indexes, None, type_count, **self._limits)

    def __getstate__(self) -> dict[str, Any]:
        arrays = {name: getattr(self._indexes.particles, name) for name in PARTICLE_ARRAYS}
        own = getattr(self, "__dict__", {})
        return {"version": STATE_VERSION, "arguments": arrays | self._limits, "attributes": own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != STATE_VERSION:
            raise ValueError(f"this Index has version {state['version']}; it needs a newer nbor")
        Index.__init__(self, **state["arguments"])
        for name, value in state["attributes"].items():
            setattr(self, name, value)
