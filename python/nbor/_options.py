"""The caller's options, as the extension takes them."""

from typing import Any, Literal

import numpy as np

from . import _core
from ._system import wrong_shape

IndexDtype = Literal["int32", "int64"]
RadiusRule = Literal["sum", "max", "own"]
RADIUS_RULES = {"sum": _core.RADIUS_SUM, "max": _core.RADIUS_MAX, "own": _core.RADIUS_OWN}

# As in nbor_options: cutoff, type_count, type_cutoffs and radius_rule.
Cutoffs = tuple[float, int, list[float], int]


def read_cutoffs(cutoff: Any, radius_rule: str | None) -> Cutoffs:
    rule = 0
    if radius_rule is not None:
        if radius_rule not in RADIUS_RULES:
            raise ValueError(f"radius_rule is {radius_rule!r}; it must be 'sum', 'max' or 'own'")
        if radius_rule != "sum" and cutoff is not None:
            raise ValueError(f"radius_rule {radius_rule!r} takes no cutoff; the radii set it")
        rule = RADIUS_RULES[radius_rule]
    if cutoff is None:
        return 0.0, 0, [], rule
    if isinstance(cutoff, float):
        return cutoff, 0, [], rule
    # tolist() also fetches from a GPU.
    table = np.asarray(cutoff.tolist() if hasattr(cutoff, "tolist") else cutoff, float)
    if table.ndim == 0:
        return float(table), 0, [], rule
    if table.ndim != 2 or not 0 < len(table) == table.shape[1]:
        raise wrong_shape("cutoff", table, "a number or a square table; radii= takes one each")
    return 0.0, len(table), table.ravel().tolist(), rule


def require_table(cutoffs: Cutoffs, has_types: bool) -> None:
    if has_types and cutoffs[1] == 0:
        raise ValueError("types need a square table as the cutoff")


def make_request(
    quantities: str,
    cutoffs: Cutoffs,
    *,
    half: bool,
    sorted: bool,
    self_pairs: bool,
    index_dtype: str,
    threads: int | None,
    skin: float = 0.0,
    trim: bool = False,
    nearest: int | None = None,
) -> _core.Request:
    if index_dtype not in ("int32", "int64"):
        raise ValueError(f"index_dtype is {index_dtype!r}; it must be 'int32' or 'int64'")
    wide = index_dtype == "int64"
    flags = bool(trim), bool(half), bool(sorted), bool(self_pairs)
    return _core.Request(
        quantities, wide, *cutoffs, float(skin), *flags, nearest or 0, threads or 0
    )
