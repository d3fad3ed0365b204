"""Input that can be read, but perhaps not as it was meant."""

import inspect
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

PLAIN_TYPES = {type(None), bool, float, int, np.ndarray, list, tuple}


def warn(message: str) -> None:
    """Blames the first caller outside nbor and PyTorch's dispatcher."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("nbor", "torch"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def refuse_lossy(value: Any) -> None:
    """Raises if turning `value` into a plain array would drop some of its meaning."""
    if isinstance(value, list | tuple):
        for item in value:
            if type(item) is not float:
                refuse_lossy(item)
    if type(value) in PLAIN_TYPES:
        return
    # NumPy loads its masked arrays only on demand.
    if (masked := sys.modules.get("numpy.ma")) and masked.is_masked(value):
        raise ValueError("it has masked values; leave them out, or fill them")
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor) and is_traced():
        raise TypeError("a trace would keep this tensor as a constant")


def is_traced() -> bool:
    tracer: Any = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return hasattr(tracer, "get_proxy_mode") and tracer.get_proxy_mode() is not None


def units_of(lengths: dict[str, Any]) -> dict[str, str]:
    """Of those that Pint, unyt, Astropy or OpenMM have given one."""
    units = {name: getattr(x, "units", getattr(x, "unit", None)) for name, x in lengths.items()}
    return {name: str(unit) for name, unit in units.items() if unit is not None}


def warn_of_units(units: dict[str, str]) -> None:
    if len(set(units.values())) > 1:
        listed = ", ".join(f"{name} is in {unit}" for name, unit in units.items())
        warn(f"{listed}; nbor reads their bare numbers, so convert them to one unit")


def are_independent(cells: NDArray[Any], flags: NDArray[np.bool_]) -> bool:
    periodic_rows = (cell[row] for cell, row in zip(cells, flags, strict=True) if row.any())
    return all(
        np.isfinite(rows).all() and np.linalg.matrix_rank(rows) == len(rows)
        for rows in periodic_rows
    )


def check_square_batch(cell: NDArray[Any], periodic: NDArray[np.bool_], d: int) -> None:
    """In a batch of d systems in d dimensions, an axis of d could count either."""
    cells = np.diag(cell) if cell.ndim == 1 else cell.reshape(-1, d, d)
    cells, flags = np.broadcast_to(cells, (d, d, d)), np.broadcast_to(periodic, (d, d))
    doubts = []
    if cell.shape == (d, d) and (cell[flags] > 0).all():
        boxes = np.array([np.diag(lengths) for lengths in cell])
        if (boxes[flags] != cells[flags]).any():
            doubts.append(
                f"cell has shape ({d}, {d}) in a batch of {d} systems, and is read as one matrix "
                f"for all, not as a box for each. Give it the shape ({d}, {d}, {d}): "
                f"[cell] * {d} for one matrix, or [numpy.diag(box) for box in cell]"
            )
    if periodic.shape == (d,) and len(set(periodic)) > 1 and are_independent(cells, flags.T):
        doubts.append(
            f"periodic has {d} flags in a batch of {d} systems, and they are read as one for each "
            f"axis, not one for each system. Give it the shape ({d}, {d}): "
            f"[periodic] * {d} for the axes, or [[flag] * {d} for flag in periodic]"
        )
    if doubts and not are_independent(cells, flags):
        raise ValueError(f"cell: the periodic rows are zero or linearly dependent. {doubts[0]}")
    for doubt in doubts:
        warn(doubt)
