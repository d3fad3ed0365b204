"""Neighbor lists for PyTorch models: differentiable, and of a fixed size if asked.

Importing this registers the operator that an exported program needs.
"""

from typing import Any

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from . import _lists
from ._arrays import Arrays, check_units
from ._geometry import geometry, searched_letters
from ._job import Job
from ._keeper import Keeper
from ._options import IndexDtype, Options, RadiusRule, read_options, rule_for
from ._search import run
from ._torch_operator import as_tensors, real_dtype
from ._tracker import Tracker

__all__ = ["NeighborList", "neighbor_list"]


class _Algebra:
    """It works in float64, as the search does. Autocast and TF32 leave that alone."""

    def __init__(self, device: torch.device) -> None:
        self.xp: Any = torch
        self.device = device

    def real(self, array: Tensor) -> Tensor:
        return array.to(self.device, torch.float64)

    def constant(self, array: Tensor) -> Tensor:
        return array.detach().double()

    def arange(self, count: int) -> Tensor:
        return torch.arange(count, device=self.device)

    def take(self, array: Tensor, indices: Tensor) -> Tensor:
        # With int32, the gradient is several times slower.
        taken = array.index_select(0, indices.flatten().long())
        return taken if indices.ndim == 1 else taken.unflatten(0, indices.shape)

    def unstack(self, array: Tensor, axis: int) -> tuple[Tensor, ...]:
        return tuple(array.unbind(axis))

    def whole(self, array: Tensor) -> Tensor:
        return array.to(self.device, torch.int64).contiguous()


class _Tracker(Tracker):
    def answer(self, job: Job) -> list[Tensor]:
        options = job.options
        is_repeatable = not options.skin or (options.trim and options.sorted)
        # torch.utils.checkpoint compares only shapes, and a crystal's count outlasts its order.
        if not is_repeatable and torch._C._current_graph_task_id() != -1:
            raise RuntimeError(
                "a list with a skin may have changed since the forward pass; "
                "update it outside the checkpoint, or give it trim=True and sorted=True"
            )
        return super().answer(job)


def _search(quantities: str, options: Options, given: Arrays, keeper: Keeper | None = None) -> Any:
    if not isinstance(given.positions, Tensor):
        raise TypeError(f"positions is a {type(given.positions).__name__}; it must be a tensor")
    check_units(given)
    arrays = as_tensors(given)
    letters = searched_letters(options.letters, arrays)
    results = run(Options(letters, *options[1:]), arrays, keeper)
    found = {letter: results[k] for k, letter in enumerate(letters)}
    count = results[len(letters) :]
    if letters != options.letters:
        algebra = _Algebra(arrays.positions.device)
        formed = geometry(algebra, options, arrays, found, count[0] if count else None)
        for letter in formed:
            found[letter] = formed[letter].to(real_dtype(arrays))
    results = [found[letter] for letter in quantities] + count
    return results[0] if len(results) == 1 else tuple(results)


def neighbor_list(
    quantities: str,
    positions: Tensor,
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
    nearest: int | None = None,
    half: bool = False,
    sorted: bool = False,
    self_pairs: bool = False,
    index_dtype: IndexDtype | torch.dtype = "int32",
    threads: int | None = None,
    max_bytes: int | None = None,
    capacity: int | None = None,
    width: int | None = None,
) -> Any:
    """`nbor.neighbor_list`, with d and D differentiable in the positions, queries and cell.

    Args:
        capacity: Pads each array to this many entries. The true count follows as a last result.
        width: In place of capacity, gives arrays of shape (rows, width), and then the true count
            of each row. "r" counts through the flattened rows.

    Padding has d at the cutoff, and no gradient. If a count is too large for its room, or -1, the
    list is incomplete, and d and D are NaN. On a GPU only the first call with these options and
    shapes waits for it, so later ones can be captured in a graph.
    """
    radius_rule = rule_for(radius_rule, radii)
    rest = half, sorted, self_pairs, index_dtype, threads, max_bytes
    options = read_options(
        quantities, cutoff, radius_rule, nearest, *rest, capacity=capacity, width=width
    )
    table = cutoff if options.cutoff is None else None
    second_set = queries, query_radii, query_types, query_offsets, query_batch
    arrays = Arrays(positions, table, cell, periodic, radii, types, offsets, batch, *second_set)
    return _search(quantities, options, arrays)


class NeighborList(_lists.NeighborList):
    """`nbor.NeighborList`, with the results and further arguments of `neighbor_list` here."""

    capacity: int | None
    width: int | None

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
        index_dtype: IndexDtype | torch.dtype = "int32",
        threads: int | None = None,
        max_bytes: int | None = None,
        capacity: int | None = None,
        width: int | None = None,
    ) -> None:
        self._nbor_start(
            quantities=quantities,
            cutoff=cutoff,
            skin=skin,
            trim=trim,
            radius_rule=radius_rule,
            half=half,
            sorted=sorted,
            self_pairs=self_pairs,
            index_dtype=index_dtype,
            threads=threads,
            max_bytes=max_bytes,
            capacity=capacity,
            width=width,
        )

    def _nbor_start(self, **given: Any) -> None:
        super()._nbor_start(**given)
        self._nbor_tracker = _Tracker()

    def _nbor_search(self, settings: _lists.Settings, arrays: Arrays) -> Any:
        return _search(settings.by_name["quantities"], settings.options, arrays, self._nbor_tracker)
