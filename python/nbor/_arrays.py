"""The caller's arrays, and the checks on each one alone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._frameworks import NUMPY, Array, Framework
from ._misreads import refuse_lossy, units_of, warn_of_units

LENGTHS = "positions", "cutoff", "cell", "radii", "queries", "query_radii", "edges"


class Arrays(NamedTuple):
    """As given. `cutoff` is here unless it is a plain number."""

    positions: Any
    cutoff: Any = None
    cell: Any = None
    periodic: Any = None
    radii: Any = None
    types: Any = None
    offsets: Any = None
    batch: Any = None
    queries: Any = None
    query_radii: Any = None
    query_types: Any = None
    query_offsets: Any = None
    query_batch: Any = None
    edges: Any = None


def check_units(arrays: Arrays) -> None:
    for array in arrays:
        if array is not None and (hasattr(array, "units") or hasattr(array, "unit")):
            warn_of_units(units_of({name: getattr(arrays, name) for name in LENGTHS}))
            return


def unreadable(name: str, error: Exception) -> Exception:
    kind = ValueError if isinstance(error, ValueError) else TypeError
    return kind(f"{name} cannot be read as an array: {error}")


def numbers(framework: Framework, value: Any, name: str, *, whole: bool = False) -> Array:
    try:
        array = framework.asarray(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        if framework.is_out_of_memory(error):
            raise
        raise unreadable(name, error) from error
    # An empty list has no type of its own.
    if framework.kind(array) not in ("iub" if whole else "fiub") and 0 not in array.shape:
        wanted = "integers" if whole else "real numbers"
        raise TypeError(f"{name} holds {array.dtype}; it must hold {wanted}")
    return array


def on_host(value: Any, name: str) -> NDArray[np.float64]:
    """A small array, from any device."""
    try:
        refuse_lossy(value)
        is_foreign = hasattr(value, "tolist") and not isinstance(value, np.ndarray)
        array = NUMPY.asarray(value.tolist() if is_foreign else value)
        if array.dtype.kind == "c":
            raise TypeError("it is complex")
        return np.array(array, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise unreadable(name, error) from error


def wrong_shape(name: str, array: Array, wanted: str) -> ValueError:
    return ValueError(f"{name} has shape {tuple(array.shape)}; it must be {wanted}")


def coordinates(framework: Framework, value: Any, name: str, dimensions: int = 3) -> Array:
    array = numbers(framework, value, name)
    if array.shape == (0,):
        return array.reshape(0, dimensions)
    if array.ndim != 2 or not 1 <= array.shape[1] <= 3:
        raise wrong_shape(name, array, "(n, 3), (n, 2) or (n, 1)")
    return array


def precision_of(framework: Framework, array: Array) -> str:
    return "float32" if framework.has_dtype(array, "float32") else "float64"
