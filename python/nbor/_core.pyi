from collections.abc import Sequence
from typing import Any, Final

from ._frameworks import Framework

RADIUS_SUM: Final[int]
RADIUS_MAX: Final[int]
RADIUS_OWN: Final[int]

class Request:
    def __init__(
        self,
        letters: str,
        wide_indices: bool,
        capacity: int | None,
        width: int | None,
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
        max_bytes: int,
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

class Sum:
    def __init__(
        self,
        kind: str,
        results: object,
        edges: Sequence[float],
        type_count: int,
        source_types: object,
    ) -> None: ...

class Searcher:
    def __init__(
        self, request: Request, gpu: int, stream: int, queued_rows: int | None = None
    ) -> None: ...
    def update(self, system: System, force: bool, /) -> bool: ...
    def enqueue(self, system: System, force: bool, stream: int, /) -> None: ...
    def index(self, system: System, /) -> None: ...
    def search(self, queries: System, /) -> None: ...
    def add_up(self, sum: Sum, system: System, two_sets: bool, /) -> None: ...
    def write(self, framework: Framework, /) -> list[Any]: ...
    def shrink(self) -> None: ...
    def bytes(self) -> int: ...

class BorrowedSearcher(Searcher):
    def __init__(self, request: Request, gpu: int, stream: int, rows: int, /) -> None: ...
    def finish(self, framework: Framework, /) -> list[Any]: ...
    def give_back(self) -> None: ...

def empty_cache() -> int: ...
def release_threads() -> None: ...
def version() -> str: ...

# Only in a package that was built with jaxlib at hand.
def xla_handler(on_gpu: bool, /) -> object: ...
