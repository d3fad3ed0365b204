"""The arguments that are not arrays: checked, and then as the extension takes them."""

import functools
import operator
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np

from . import _core
from ._arrays import on_host, wrong_shape

IndexDtype = Literal["int32", "int64"]
RadiusRule = Literal["sum", "max", "own"]
NO_FLAGS = str, bytes, list, tuple, type
RADIUS_RULES = {"sum": _core.RADIUS_SUM, "max": _core.RADIUS_MAX, "own": _core.RADIUS_OWN}


class Options(NamedTuple):
    """Plain values, which a traced graph can hold. No letter comes twice."""

    letters: str
    cutoff: float | None
    radius_rule: str | None
    nearest: int | None
    half: bool
    sorted: bool
    self_pairs: bool
    wide_indices: bool
    threads: int
    max_bytes: int | None
    skin: float
    trim: bool
    capacity: int | None
    width: int | None
    sum: str | None = None  # "count", "histogram" or "clusters", in place of a list
    type_count: int | None = None  # of a histogram

    def is_fixed(self) -> bool:
        return self.capacity is not None or self.width is not None


def flag(value: Any, name: str) -> bool:
    # bool() would take "False" and [False] for True.
    if not isinstance(value, NO_FLAGS):
        if all(extent == 1 for extent in getattr(value, "shape", ())):
            return bool(value)
    raise TypeError(f"{name} is {value!r}; it must be True or False")


def whole_number(value: Any, name: str, lowest: int, highest: int) -> int | None:
    if value is None:
        return None
    try:
        number: int = value if isinstance(value, int) else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; it must be an integer") from None
    if not lowest <= number <= highest:
        raise ValueError(f"{name} is {number}; it must be from {lowest} to {highest}")
    return number + 0  # not a bool


def length(value: Any, name: str) -> float:
    if isinstance(value, float):
        return float(value)
    array = on_host(value, name)
    if array.size != 1 or value is None:
        raise TypeError(f"{name} is {value!r}; it must be a number")
    return float(array.item())


def is_plain_number(cutoff: object) -> bool:
    return isinstance(cutoff, float) or (isinstance(cutoff, int) and abs(cutoff) < 2**53)


def distinct_letters(quantities: Any) -> str:
    if not isinstance(quantities, str):
        raise TypeError(f"quantities is {quantities!r}; it must be a string such as 'ijS'")
    if not quantities or quantities.strip("ijSdDr"):
        raise ValueError(
            f"quantities is {quantities!r}; it must be made of the letters in 'ijSdD', and 'r'"
        )
    return (
        quantities
        if len(set(quantities)) == len(quantities)
        else "".join(dict.fromkeys(quantities))
    )


def is_wide(index_dtype: Any) -> bool:
    name = index_dtype.__name__ if isinstance(index_dtype, type) else str(index_dtype)
    if name not in ("int32", "int64", "torch.int32", "torch.int64"):
        raise ValueError(f"index_dtype is {index_dtype!r}; it must be 'int32' or 'int64'")
    return "64" in name


def rule_for(radius_rule: RadiusRule | None, radii: object) -> RadiusRule | None:
    return "sum" if radius_rule is None and radii is not None else radius_rule


def read_options(
    quantities: Any,
    cutoff: Any,
    radius_rule: Any = None,
    nearest: Any = None,
    half: Any = False,
    sorted: Any = False,
    self_pairs: Any = False,
    index_dtype: Any = "int32",
    threads: Any = None,
    max_bytes: Any = None,
    skin: Any = 0.0,
    trim: Any = False,
    capacity: Any = None,
    width: Any = None,
) -> Options:
    """A cutoff that is no plain number is left out, and goes with the arrays."""
    if radius_rule is not None and not (
        isinstance(radius_rule, str) and radius_rule in RADIUS_RULES
    ):
        raise ValueError(f"radius_rule is {radius_rule!r}; it must be 'sum', 'max' or 'own'")
    if capacity is not None and width is not None:
        raise ValueError("give capacity or width, not both")
    letters = distinct_letters(quantities)
    # The tests before the calls spare small systems a tenth of their time.
    return Options(
        letters,
        float(cutoff) if is_plain_number(cutoff) else None,
        radius_rule,
        None if nearest is None else whole_number(nearest, "nearest", 1, 4096),
        half is not False and flag(half, "half"),
        (sorted is not False and flag(sorted, "sorted")) or "r" in letters,
        self_pairs is not False and flag(self_pairs, "self_pairs"),
        is_wide(index_dtype),
        0 if threads is None else whole_number(threads, "threads", 0, 4096) or 0,
        None if max_bytes is None else whole_number(max_bytes, "max_bytes", 1, 2**63 - 1),
        skin if type(skin) is float else length(skin, "skin"),
        trim is not False and flag(trim, "trim"),
        None if capacity is None else whole_number(capacity, "capacity", 0, 2**40),
        None if width is None else whole_number(width, "width", 1, 2**31 - 1),
    )


def read_table(cutoff: Any) -> float | np.ndarray[Any, Any]:
    table = on_host(cutoff, "cutoff")
    if table.ndim == 0:
        return float(table)
    if table.ndim != 2 or not 0 < len(table) == table.shape[1]:
        raise wrong_shape("cutoff", table, "a number or a square table; radii= takes one each")
    return table


def request_fields(options: Options, table: bytes) -> dict[str, Any]:
    """Checks the options together. `table` has the doubles of the cutoffs by type, if any."""
    rule, has_cutoff = options.radius_rule, options.cutoff is not None or bool(table)
    if not has_cutoff and rule is None and options.nearest is None:
        raise ValueError("give a cutoff, radii or nearest")
    if has_cutoff and rule not in (None, "sum"):
        raise ValueError(f"radius_rule {rule!r} takes no cutoff; the radii set it")
    # To the library, 0 says that there is no cutoff.
    if options.cutoff == 0 and rule is None:
        raise ValueError(
            "cutoff is 0; it must be positive, or with radii or nearest it may be None"
        )
    if "r" in options.letters and (options.half or options.nearest or rule == "own"):
        raise ValueError(
            "quantities has 'r', but with half, nearest or 'own' entries lack a reverse"
        )
    cutoffs = np.frombuffer(table)
    return {
        "letters": options.letters,
        "wide_indices": options.wide_indices,
        "capacity": options.capacity,
        "width": options.width,
        "cutoff": options.cutoff or 0.0,
        "type_count": round(len(cutoffs) ** 0.5),
        "type_cutoffs": cutoffs,
        "radius_rule": RADIUS_RULES[rule] if rule else 0,
        "skin": options.skin,
        "trim": options.trim,
        "half": options.half,
        "sorted": options.sorted,
        "self_pairs": options.self_pairs,
        "nearest": options.nearest or 0,
        "threads": options.threads,
        "max_bytes": options.max_bytes or 0,
    }


@functools.lru_cache(maxsize=16)
def request_of(options: Options, table: bytes) -> _core.Request:
    fields = request_fields(options, table)
    return _core.Request(**fields | {"type_cutoffs": fields["type_cutoffs"].tolist()})


def make_request() -> NoReturn:
    """Pickles of version 0.1 name this function, beside the arguments that they hold for it."""
    raise TypeError("make_request is only a name for old pickles")
