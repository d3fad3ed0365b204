"""Neighbor lists of a fixed size for JAX, as a custom call of XLA on the CPU and CUDA."""

from collections.abc import Iterable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Arrays, check_units, numbers
from ._frameworks import NUMPY, Array, Framework
from ._geometry import geometry, searched_letters
from ._job import Job
from ._options import (
    IndexDtype,
    RadiusRule,
    read_options,
    read_table,
    request_fields,
    request_of,
    rule_for,
)

__all__ = ["neighbor_list"]

if not hasattr(_core, "xla_handler"):
    raise ImportError("nbor was built without jaxlib's headers; install jaxlib, then nbor again")
jax.ffi.register_ffi_target("nbor_search", _core.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target("nbor_search", _core.xla_handler(True), platform="CUDA")


def _is_traced(value: Any) -> bool:
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(value))


class _Jax(Framework):
    """Other arrays than JAX's stay NumPy's until the call, so they are checked even under jit."""

    def asarray(self, value: Any) -> Array:
        is_own = isinstance(value, jax.Array) or _is_traced(value)
        return jnp.asarray(value) if is_own else NUMPY.asarray(value)

    def can_read(self, array: Array) -> bool:
        return not _is_traced(array)

    def kind(self, array: Array) -> str:
        return "f" if jnp.issubdtype(array.dtype, jnp.floating) else super().kind(array)

    def packed(self, array: Array, dtype: str) -> Array:
        is_own = isinstance(array, jax.Array)
        return array.astype(jax.dtypes.canonicalize_dtype(dtype) if is_own else dtype)

    def rows_ascend(self, array: Array) -> bool:
        return True

    def assembled(
        self, shape: tuple[int, ...], dtype: str, parts: Iterable[tuple[Any, Array]]
    ) -> Array:
        array = jnp.zeros(shape, jax.dtypes.canonicalize_dtype(dtype))
        for index, value in parts:
            array = array.at[index].set(jnp.asarray(value, array.dtype))
        return array

    def starts(self, ids: Array, systems: int) -> Array:
        xp: Any = jnp if isinstance(ids, jax.Array) else np
        return xp.searchsorted(ids, xp.arange(systems + 1))

    def largest(self, array: Array) -> int:
        return int(np.asarray(array).max())  # Under jit, JAX's own would be traced.

    def export(self, array: Array) -> Array:
        if isinstance(array, np.ndarray) and array.dtype.kind == "i":
            array = array.clip(-(2**31), 2**31 - 1)  # JAX may wrap them around.
        return jax.lax.stop_gradient(jnp.asarray(array))


class _Algebra:
    """It works in float64, as the search does, if JAX allows that."""

    def __init__(self) -> None:
        self.xp: Any = jnp
        self.dtype = jax.dtypes.canonicalize_dtype(np.float64)

    def real(self, array: Array) -> Array:
        return jnp.asarray(array, self.dtype)

    def constant(self, array: Array) -> Array:
        return jax.lax.stop_gradient(self.real(array))

    def arange(self, count: int) -> Array:
        return jnp.arange(count)

    def take(self, array: Array, indices: Array) -> Array:
        return array.at[indices].get(mode="promise_in_bounds")

    def unstack(self, array: Array, axis: int) -> tuple[Array, ...]:
        return jnp.unstack(array, axis=axis)

    def whole(self, array: Array) -> Array:
        return jnp.asarray(array, jnp.int32)


def _search(job: Job, framework: _Jax) -> list[Array]:
    """Returns the letters' arrays, and each row's count. python/src/xla.cpp is the other side."""
    options, system = job.options, job.system()
    operands = {"c": system.cells, "p": system.axes_by_system}
    for letters, each in (("xrto", system), ("XRTO", job.queries)):
        if each:
            arrays = each.positions, each.radii, each.types, each.offsets
            operands |= dict(zip(letters, arrays, strict=True))
    if (
        job.queries
        and job.queries.systems is None
        and job.arrays.offsets is job.arrays.batch is None
    ):
        # Traced flags have made a batch of the one system.
        operands["O"] = None if system.offsets is None else np.array([0, job.rows])
    operands = {letter: array for letter, array in operands.items() if array is not None}

    _core.Searcher(request_of(options, job.table), -1, 0)  # checks the options before any run
    fields = request_fields(options, job.table)
    attributes = {
        name: np.int64(value) if type(value) is int else value
        for name, value in fields.items()
        if value is not None
    }
    index = np.int64 if options.wide_indices else np.int32
    slots = (options.capacity,) if options.width is None else (job.rows, options.width)
    shapes = [(*slots, 3) if letter == "S" else slots for letter in options.letters]
    exported = [framework.export(array) for array in operands.values()]
    # Under shard_map a custom call must say over which devices its results vary, as this sum does.
    varying = sum(jnp.zeros_like(array, index, shape=()) for array in exported)
    call: Any = jax.ffi.ffi_call(
        "nbor_search",
        [jnp.broadcast_to(varying, shape) for shape in [*shapes, (job.rows,)]],
        vmap_method="sequential",
    )
    axes = np.array(system.axes, np.int32)
    return list(call(*exported, operands="".join(operands), axes=axes, **attributes))


def neighbor_list(
    quantities: str,
    positions: ArrayLike,
    cutoff: ArrayLike | None = None,
    *,
    capacity: int | None = None,
    width: int | None = None,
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
    index_dtype: IndexDtype = "int32",
    threads: int | None = None,
    max_bytes: int | None = None,
) -> Any:
    """`nbor.neighbor_list` for jit, grad and vmap: the padded quantities, and then the true count.

    d and D are differentiable in the positions, queries and cell. The cutoff and the other options
    are static.

    Args:
        capacity: The entries in each array.
        width: In place of capacity, gives arrays of shape (rows, width), and then the true count
            of each row. "r" counts through the flattened rows.

    Padding has d at the cutoff, and no gradient. If a count is too large for its room, the list is
    incomplete, and d and D are NaN.
    """
    radius_rule = rule_for(radius_rule, radii)
    rest = half, sorted, self_pairs, index_dtype, threads, max_bytes
    for name, value in (("cutoff", cutoff), ("capacity", capacity), ("width", width)):
        if _is_traced(value):
            raise TypeError(f"{name} is traced, but it must be static")
    options = read_options(
        quantities, cutoff, radius_rule, nearest, *rest, capacity=capacity, width=width
    )
    if not options.is_fixed():
        raise TypeError("JAX needs arrays of a fixed size: give capacity, or width")
    if options.wide_indices and jax.dtypes.canonicalize_dtype(np.int64) != np.int64:
        raise ValueError("index_dtype is 'int64', which needs jax_enable_x64")
    table = read_table(cutoff) if options.cutoff is None and cutoff is not None else None
    second_set = queries, query_radii, query_types, query_offsets, query_batch
    given = Arrays(positions, table, cell, periodic, radii, types, offsets, batch, *second_set)

    check_units(given._replace(cutoff=cutoff))
    framework = _Jax()
    arrays = Arrays(
        *(
            None if value is None else numbers(framework, value, name)
            for name, value in given._asdict().items()
        )
    )
    letters = searched_letters(options.letters, arrays)
    job = Job(options._replace(letters=letters), arrays, framework)
    *results, count = _search(job, framework)
    found = dict(zip(letters, results, strict=True))
    if "S" in found:
        found["S"] = found["S"][..., : job.dimensions]
    if options.width is None:
        # A sum that wrapped around could look like one that fits.
        is_vast = count.sum(dtype=np.float32) > 0.99 * np.iinfo(count.dtype).max
        count = jnp.where(is_vast, np.iinfo(count.dtype).max, count.sum(dtype=count.dtype))
    if letters != options.letters:
        # A GPU would multiply in TF32.
        with jax.default_matmul_precision("highest"):
            formed = geometry(_Algebra(), options, arrays, found, count)
        found |= {letter: framework.packed(formed[letter], job.precision) for letter in formed}
    return (*(found[letter] for letter in quantities), count)
