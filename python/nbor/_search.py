"""The one way from any call to its results: through PyTorch's operator, if it has tensors."""

import contextlib
import sys
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Arrays, check_units
from ._frameworks import NUMPY, Array, Framework, framework_of, outside_compiler
from ._job import Job
from ._keeper import Keeper
from ._options import Options, request_of
from ._queues import QUEUES
from ._system import system_as_given


def run(options: Options, arrays: Arrays, keeper: Keeper | None = None) -> list[Array]:
    """Returns an array for each letter, and then the count if their size is fixed."""
    check_units(arrays)
    torch = sys.modules.get("torch")
    # Before version 2.5 PyTorch cannot hold the operator, and only its eager mode works.
    if (
        torch
        and isinstance(arrays.positions, torch.Tensor)
        and hasattr(torch.library, "register_vmap")
    ):
        # torch.compile follows this import, and a user's type checker need not.
        if TYPE_CHECKING:
            _torch_operator: Any
        else:
            from . import _torch_operator
        results: list[Array] = _torch_operator.search(options, arrays, keeper.key if keeper else "")
        return results
    return execute(options, arrays, keeper)


@outside_compiler
def execute(options: Options, arrays: Arrays, keeper: Keeper | None) -> list[Array]:
    framework = framework_of(arrays.positions)
    if framework.gpu >= 0 and can_be_queued(options, arrays):
        framework.may_wait = False
    with framework.scope:
        try:
            return attempt(options, arrays, keeper, framework)
        except (MemoryError, RuntimeError, ValueError) as error:
            # By default the library's limit follows the free memory.
            is_over_limit = options.max_bytes is None and "more than max_bytes" in str(error)
            if not (is_over_limit or framework.is_out_of_memory(error)) or not make_room(framework):
                raise
        # Out here, the failed attempt's storage has gone with its traceback.
        return attempt(options, arrays, keeper, framework)


def can_be_queued(options: Options, arrays: Arrays) -> bool:
    return options.is_fixed() and arrays.queries is None


def make_room(framework: Framework) -> bool:
    if framework.is_capturing():
        return False
    freed = empty_cache()
    with contextlib.suppress(Exception):  # The first error says more.
        freed += framework.empty_cache()
    return freed > 0


def attempt(
    options: Options, arrays: Arrays, keeper: Keeper | None, framework: Framework
) -> list[Array]:
    if framework.may_wait and framework.is_capturing():
        raise RuntimeError("a captured search needs capacity or width, and cannot have queries")
    if keeper is None and options.sum is None and (system := system_as_given(arrays)):
        searcher = _core.BorrowedSearcher(request_of(options, b""), -1, 0, len(arrays.positions))
        searcher.update(system, True)
        return searcher.finish(framework)
    job = Job(options, arrays, framework)
    keeper = keeper or (None if framework.may_wait else QUEUES)
    results = keeper.in_turn(keeper.answer, job) if keeper else search_once(job)
    if (d := job.dimensions) < 3:
        for k, letter in enumerate(options.letters):
            if letter in "SD" and not options.sum:
                results[k] = first_columns(framework, results[k], d)
    return framework.adopt(results)


def first_columns(framework: Framework, array: Array, d: int) -> Array:
    """A copy, since a view would keep the other columns alive."""
    framework = NUMPY if type(array).__module__ == "numpy" else framework
    part = array[:, :d] if array.ndim == 2 else array[:, :, :d]
    columns = framework.empty(tuple(part.shape), str(part.dtype).removeprefix("torch."))
    columns[...] = part
    return columns


def search_once(job: Job) -> list[Array]:
    framework = job.framework
    request = request_of(job.options, job.table)
    system = job.system()
    searcher = _core.BorrowedSearcher(request, framework.gpu, framework.stream, job.rows)
    if job.queries:
        searcher.index(system.core())
    if job.options.sum:
        results = job.add_up(searcher, system)
        searcher.give_back()
        return results
    if job.queries:
        searcher.search(job.queries.core())
    else:
        searcher.update(system.core(), True)
    return searcher.finish(framework)


def arranged(quantities: str, letters: str, results: list[Array]) -> Any:
    """As the caller spelled them: a repeated letter gives the same array again."""
    if quantities != letters:
        results = [results[letters.index(each)] for each in quantities] + results[len(letters) :]
    return results[0] if len(results) == 1 else tuple(results)


def empty_cache() -> int:
    """Free the storage that the functions keep for their next calls. Returns its bytes."""
    return _core.empty_cache() + QUEUES.clear()
