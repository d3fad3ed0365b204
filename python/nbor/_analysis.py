"""Sums over pairs. No list is stored, so the cutoff may be one whose list would never fit."""

from typing import Any

from numpy.typing import ArrayLike

from ._arrays import Arrays
from ._keeper import Keeper
from ._options import RadiusRule, read_options, rule_for, whole_number
from ._search import run


def add_up(
    kind: str,
    arrays: Arrays,
    keeper: Keeper | None = None,
    radius_rule: RadiusRule | None = None,
    type_count: int | None = None,
    **rest: Any,
) -> Any:
    radius_rule = rule_for(radius_rule, arrays.radii)
    if kind != "histogram" and arrays.cutoff is None and radius_rule is None:
        raise ValueError("give a cutoff or radii")
    options = read_options("j", arrays.cutoff, radius_rule, **rest)._replace(
        sum=kind, type_count=whole_number(type_count, "type_count", 1, 2**14)
    )
    if options.cutoff is not None:
        arrays = arrays._replace(cutoff=None)
    return run(options, arrays, keeper)[0]


def count(
    positions: ArrayLike,
    cutoff: ArrayLike | None = None,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    radius_rule: RadiusRule | None = None,
    types: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    queries: ArrayLike | None = None,
    query_radii: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_offsets: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    self_pairs: bool = False,
    threads: int | None = None,
    max_bytes: int | None = None,
) -> Any:
    """Return how many entries `neighbor_list` would give each particle, or each query, as int64."""
    second_set = queries, query_radii, query_types, query_offsets, query_batch
    arrays = Arrays(positions, cutoff, cell, periodic, radii, types, offsets, batch, *second_set)
    return add_up(
        "count",
        arrays,
        radius_rule=radius_rule,
        self_pairs=self_pairs,
        threads=threads,
        max_bytes=max_bytes,
    )


def histogram(
    positions: ArrayLike,
    edges: ArrayLike,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    types: ArrayLike | None = None,
    type_count: int | None = None,
    offsets: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    queries: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_offsets: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    self_pairs: bool = False,
    threads: int | None = None,
    max_bytes: int | None = None,
) -> Any:
    """Count the entries with edges[b] <= d < edges[b + 1]: both (i, j) and (j, i).

    Args:
        edges: Rising distances, one more than there are bins.
        types: Gives a histogram for each type of i and type of j.
        type_count: By default, one more than the highest type.

    The other arguments are those of `neighbor_list`.

    Returns:
        int64 of shape (bins,), or with types (type_count, type_count, bins). A batch adds a first
        axis for its systems.
    """
    second_set = queries, None, query_types, query_offsets, query_batch
    arrays = Arrays(
        positions, None, cell, periodic, None, types, offsets, batch, *second_set, edges
    )
    return add_up(
        "histogram",
        arrays,
        type_count=type_count,
        self_pairs=self_pairs,
        threads=threads,
        max_bytes=max_bytes,
    )


def clusters(
    positions: ArrayLike,
    cutoff: ArrayLike | None = None,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    radius_rule: RadiusRule | None = None,
    types: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    threads: int | None = None,
    max_bytes: int | None = None,
) -> Any:
    """Return the cluster of each particle, as int64: a chain of neighbors joins two into one.

    Clusters are numbered from 0, in the order of their lowest particles. The arguments are those
    of `neighbor_list`.
    """
    arrays = Arrays(positions, cutoff, cell, periodic, radii, types, offsets, batch)
    return add_up("clusters", arrays, radius_rule=radius_rule, threads=threads, max_bytes=max_bytes)
