from collections.abc import Sequence
from typing import Any, Final

from ._frameworks import Framework

RADIUS_SUM: Final[int]
RADIUS_MAX: Final[int]
RADIUS_OWN: Final[int]

class Request:
    def __init__(
        self,
        quantities: str,
        wide_indices: bool,
        cutoff: float,
        type_count: int,
        type_cutoffs: Sequence[float],
        radius_rule: int,
        skin: float,
        trim: bool,
        half: bool,
        sorted: bool,
        self_pairs: bool,
        nearest: int,
        threads: int,
        /,
    ) -> None: ...

class System:
    def __init__(
        self,
        positions: object,
        cells: object,
        periodic: Sequence[int],
        periodic_array: object,
        radii: object,
        types: object,
        offsets: object,
    ) -> None: ...

class Tracker:
    def __init__(self, request: Request, /) -> None: ...
    def update(
        self, system: System, force: bool, framework: Framework, /
    ) -> tuple[list[Any], bool]: ...
    def shrink(self) -> None: ...

def find(
    request: Request, system: System, queries: System | None, framework: Framework
) -> list[Any]: ...
def empty_cache() -> int: ...
def version() -> str: ...
