"""Every search on tensors, as an operator, so that PyTorch's tracers can see it.

nbor::queued_search has the searches that a CUDA graph can capture, and nbor::search all others.
Exported programs hold their schema. It may only grow at its end, by arguments with defaults.
"""

import contextlib
import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ._arrays import Arrays, numbers, on_host
from ._frameworks import NUMPY, native_copy, outside_compiler, require_device
from ._keeper import KEEPERS
from ._options import Options
from ._search import can_be_queued, empty_cache, execute

LIBRARY = torch.library.Library("nbor", "DEF")
SCHEMA = (
    "(Tensor positions, Tensor? cutoffs, Tensor? cell, Tensor? periodic, Tensor? radii, "
    "Tensor? types, Tensor? offsets, Tensor? batch, Tensor? queries, Tensor? query_radii, "
    "Tensor? query_types, Tensor? query_offsets, Tensor? query_batch, Tensor? edges, "
    "str letters, float? cutoff, str? radius_rule, int? nearest, bool half, bool sorted, "
    "bool self_pairs, bool wide_indices, int threads, int? max_bytes, float skin, bool trim, "
    "SymInt? capacity, SymInt? width, str? sum, int? type_count, "
    "bool? all_periodic, str keeper) -> Tensor[]"
)
SEQUENCES = list, tuple
FIELDS = Arrays._fields
ARRAYS = len(FIELDS)


def holds_tensors(value: Any) -> bool:
    if isinstance(value, SEQUENCES):
        return any(holds_tensors(item) for item in value)
    return isinstance(value, Tensor)


def as_tensor(value: Any, name: str, device: torch.device) -> Any:
    """What is not a tensor yet stays on the host, where the search can read it without a wait."""
    if value is None or isinstance(value, Tensor):
        return value
    if holds_tensors(value):
        parts = [as_tensor(item, name, device).to(device) for item in value]
        if any(part.shape != parts[0].shape for part in parts):
            raise ValueError(f"{name} cannot be read as an array: its parts differ in shape")
        return torch.stack(parts)
    # Through NumPy, since PyTorch would round a list to float32.
    if torch.compiler.is_dynamo_compiling():
        return torch.as_tensor(np.asarray(value))
    array = on_host(value, name) if name in ("cutoff", "edges") else numbers(NUMPY, value, name)
    is_known = array.dtype.kind in "fiub" and array.itemsize <= 8
    return torch.from_numpy(native_copy(array) if is_known else array.real.astype(np.float64))


def as_tensors(arrays: Arrays) -> Arrays:
    device = arrays.positions.device
    require_device(device)
    tensors = []
    for k, name in enumerate(FIELDS):
        is_flag = name == "periodic" and isinstance(arrays[k], bool)
        tensors.append(arrays[k] if is_flag else as_tensor(arrays[k], name, device))
    return Arrays(*tensors)


def search(options: Options, arrays: Arrays, keeper: str) -> list[Tensor]:
    arrays = as_tensors(arrays)
    all_periodic = arrays.periodic if isinstance(arrays.periodic, bool) else None
    tensors = [each.detach() if isinstance(each, Tensor) else None for each in arrays]
    results: list[Tensor] = operator_for(options, arrays)(*tensors, *options, all_periodic, keeper)
    return results


def operator_for(options: Options, arrays: Arrays) -> Any:
    # The host reads the cutoffs, and would wait for those on a GPU.
    if can_be_queued(options, arrays) and (arrays.cutoff is None or not arrays.cutoff.is_cuda):
        return torch.ops.nbor.queued_search.default
    return torch.ops.nbor.search.default


def unpacked(arguments: tuple[Any, ...]) -> tuple[Options, Arrays]:
    arrays = Arrays(*arguments[:ARRAYS])
    if arguments[-2] is not None:
        arrays = arrays._replace(periodic=arguments[-2])
    return Options(*arguments[ARRAYS:-2]), arrays


def free_idle_storage(*_: int) -> None:
    """PyTorch has run short, and a second try can have it. Freeing would spoil a capture."""
    if not torch.cuda.is_current_stream_capturing():
        empty_cache()


@functools.cache
def yield_to_pytorch() -> None:
    # Only PyTorch's native allocator takes an observer: cudaMallocAsync and plugged ones refuse.
    with contextlib.suppress(RuntimeError):
        torch._C._cuda_attach_out_of_memory_observer(free_idle_storage)


@outside_compiler
def real_search(*arguments: Any) -> list[Tensor]:
    options, arrays = unpacked(arguments)
    if arrays.positions.is_cuda:
        yield_to_pytorch()
    keeper = KEEPERS.get(arguments[-1]) if arguments[-1] else None
    return execute(options, arrays, keeper if keeper and keeper.serves(arrays) else None)


def real_dtype(arrays: Arrays) -> torch.dtype:
    """Of d and D."""
    points = arrays.positions if arrays.queries is None else arrays.queries
    is_single = arrays.positions.dtype == points.dtype == torch.float32
    return torch.float32 if is_single else torch.float64


def fake_search(*arguments: Any) -> list[Tensor]:
    options, arrays = unpacked(arguments)
    positions = arrays.positions
    points = positions if arrays.queries is None else arrays.queries
    for name, array in (("positions", positions), ("queries", points)):
        if array.ndim != 2 and array.shape != (0,):
            raise ValueError(f"{name} has shape {tuple(array.shape)}; it must have two axes")
    rows = points.shape[0]
    if options.sum:
        shape = histogram_shape(options, arrays) if options.sum == "histogram" else [rows]
        return [positions.new_empty(shape, dtype=torch.int64)]

    index = torch.int64 if options.wide_indices else torch.int32
    real = real_dtype(arrays)
    if options.width is not None:
        slots, count = [rows, options.width], [positions.new_empty([rows], dtype=index)]
    elif options.capacity is not None:
        slots, count = [options.capacity], [positions.new_empty([], dtype=torch.int64)]
    else:
        slots, count = [torch.library.get_ctx().new_dynamic_size()], []
    columns = [positions.shape[1] if positions.ndim == 2 else 3]
    return [
        positions.new_empty(
            slots + (columns if letter in "SD" else []), dtype=real if letter in "dD" else index
        )
        for letter in options.letters
    ] + count


def histogram_shape(options: Options, arrays: Arrays) -> list[Any]:
    shape = [arrays.edges.shape[0] - 1]
    if arrays.types is not None:
        shape = 2 * [options.type_count or torch.library.get_ctx().new_dynamic_size()] + shape
    if arrays.offsets is not None:
        return [arrays.offsets.shape[0] - 1, *shape]
    return shape if arrays.batch is None else [torch.library.get_ctx().new_dynamic_size(), *shape]


def mapped_search(info: Any, axes: tuple[Any, ...], *arguments: Any) -> tuple[Any, Any]:
    options, arrays = unpacked(arguments)
    if not (options.is_fixed() or options.sum):
        raise RuntimeError(
            "under vmap all lists must have one size: "
            "give nbor.torch.neighbor_list a capacity or a width, or search a batch"
        )
    # One kept list could not serve all the systems, so each is searched anew.
    each = [
        operator_for(options, arrays)(
            *[
                value if axis is None else value.select(axis, k)
                for value, axis in zip(arguments[:-1], axes[:-1], strict=True)
            ],
            "",
        )
        for k in range(info.batch_size)
    ]
    results = [torch.stack(parts) for parts in zip(*each, strict=True)]
    return results, [0] * len(results)


def register(name: str, tags: list[Any]) -> None:
    LIBRARY.define(name + SCHEMA, tags=tags)
    LIBRARY.impl(name, real_search, "CompositeExplicitAutograd")
    LIBRARY.impl(name, torch.library.fallthrough_kernel, "Autograd")
    torch.library.register_fake(f"nbor::{name}", fake_search, lib=LIBRARY)
    torch.library.register_vmap(f"nbor::{name}", mapped_search, lib=LIBRARY)


register("queued_search", [])
# Older versions of PyTorch lack the tag.
register("search", [torch.Tag.cudagraph_unsafe] if hasattr(torch.Tag, "cudagraph_unsafe") else [])
