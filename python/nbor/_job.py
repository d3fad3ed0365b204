"""One call's arguments, read together and ready for a searcher."""

import math
from typing import Any

import numpy as np

from . import _core
from ._arrays import Arrays, coordinates, numbers, on_host, precision_of, wrong_shape
from ._frameworks import Array, Framework
from ._options import Options, read_table
from ._system import System, read_offsets


class Job:
    def __init__(self, options: Options, arrays: Arrays, framework: Framework) -> None:
        self.arrays, self.framework = arrays, framework
        self.table = b""
        if arrays.cutoff is not None:
            cutoff = read_table(arrays.cutoff)
            if isinstance(cutoff, float):
                options = options._replace(cutoff=cutoff)
            else:
                self.table = cutoff.tobytes()
        self.edges: list[float] = []
        if options.sum == "histogram":
            self.edges = read_edges(arrays.edges)
            options = options._replace(cutoff=self.edges[-1])
        elif not self.table and not (arrays.types is arrays.query_types is None):
            name = "query_types" if arrays.types is None else "types"
            raise ValueError(f"{name} need a square table as the cutoff")
        self.options = options

        self.positions = coordinates(framework, arrays.positions, "positions")
        self.rows, self.dimensions = self.positions.shape
        self.precision = precision_of(framework, self.positions)
        self.systems = None if arrays.batch is arrays.query_batch is None else self.count_systems()
        self.queries: System | None = None
        if arrays.queries is not None:
            self.queries = self.second_set()
            self.rows = self.queries.count
        elif not (
            arrays.query_radii is arrays.query_types is None
            and arrays.query_offsets is arrays.query_batch is None
        ):
            raise ValueError("query_radii, query_types, query_offsets and query_batch need queries")

    def second_set(self) -> System:
        given, framework, d = self.arrays, self.framework, self.dimensions
        if "r" in self.options.letters:
            raise ValueError("quantities has 'r', but with queries no entry has a reverse")
        points = coordinates(framework, given.queries, "queries", d)
        if points.shape[1] != d:
            raise wrong_shape("queries", points, f"(n, {d}), as positions is")
        if precision_of(framework, points) != self.precision:
            self.precision = "float64"
        labels = given.query_radii, given.query_types, given.query_offsets, given.query_batch
        return System(framework, points, self.precision, *labels, self.systems, "query_")

    def system(self) -> System:
        """The first set. An index needs it only once, so it is read on demand."""
        given = self.arrays
        labels = given.radii, given.types, given.offsets, given.batch
        system = System(self.framework, self.positions, self.precision, *labels, self.systems)
        system.set_cell(given.cell, given.periodic)
        return system

    def count_systems(self) -> int:
        """The last systems may be empty, so the shapes of other arrays go before `batch`."""
        given, framework, d = self.arrays, self.framework, self.dimensions
        for name in ("offsets", "query_offsets"):
            if (offsets := getattr(given, name)) is not None:
                return int(read_offsets(framework, offsets, name).shape[0]) - 1
        for name, each in (("cell", d * d), ("periodic", d)):
            if (value := getattr(given, name)) is not None:
                array = value if hasattr(value, "shape") else on_host(value, name)
                systems = math.prod(array.shape) // each
                if systems > 1:
                    return int(systems)
        return max(self.last_system(name) for name in ("batch", "query_batch")) + 1

    def last_system(self, name: str) -> int:
        if (value := getattr(self.arrays, name)) is None:
            return 0
        ids = numbers(self.framework, value, name, whole=True)
        # Empty systems change no list, so where the ids cannot be read, a bound will do. It is
        # past 3, so that no shape looks doubtful.
        if not self.framework.can_read(ids):
            return math.prod(ids.shape) + 3
        last = 0 if 0 in ids.shape else self.framework.largest(ids)
        if last > max(math.prod(ids.shape), 2**20):
            raise ValueError(f"{name} names system {last}; number the systems from 0")
        return max(last, 0)

    def add_up(self, searcher: _core.Searcher, system: System) -> list[Array]:
        """With queries, the searcher has indexed `system`."""
        rows, export = self.queries or system, self.framework.export
        shape: tuple[int, ...] = (rows.count,)
        type_count = 0
        if self.edges:
            type_count = self.count_types(system, rows)
            batch = () if rows.systems is None else (rows.systems,)
            shape = (*batch, *(type_count,) * 2 * (type_count > 0), len(self.edges) - 1)
            if math.prod(shape) > 2**28:
                raise ValueError(f"edges, types and the batch make {shape} bins, past 2^28")
        results = self.framework.empty(shape, "int64")
        source_types = export(system.types) if type_count and self.queries else None
        request = _core.Sum(
            self.options.sum or "", export(results), self.edges, type_count, source_types
        )
        searcher.add_up(request, rows.core(), self.queries is not None)
        return [results]

    def count_types(self, system: System, rows: System) -> int:
        if system.types is None or rows.types is None:
            if system.types is not rows.types:
                raise ValueError("a histogram of queries needs types and query_types, or neither")
            if self.options.type_count:
                raise ValueError("type_count needs types")
            return 0
        sets: Any = (each.types for each in (system, rows) if each.count)
        return self.options.type_count or max([0, *(int(types.max()) for types in sets)]) + 1


def read_edges(value: Any) -> list[float]:
    edges = on_host(value, "edges")
    if edges.ndim != 1 or len(edges) < 2:
        raise wrong_shape("edges", edges, "(bins + 1,), for 1 or more")
    if not (edges[0] >= 0 and np.all(edges[1:] > edges[:-1]) and 1e-100 <= edges[-1] <= 1e100):
        raise ValueError("edges must rise from 0 or more, and end between 1e-100 and 1e100")
    listed: list[float] = edges.tolist()
    return listed
