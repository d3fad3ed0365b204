"""Searches of a fixed size on a GPU, which after the first of their kind do not wait for it."""

from . import _core
from ._frameworks import Array
from ._job import Job
from ._keeper import Keeper
from ._options import request_of

MOST_WARM = 16

# Nothing says when a graph is gone, so what it has captured is never freed.
CAPTURED: list[_core.Searcher] = []


class Queues(Keeper):
    def start(self) -> None:
        super().start()
        # By kind of search and stream, each with its bytes. The oldest comes first.
        self.warm: dict[tuple[object, int], tuple[_core.Searcher, int]] = {}
        # Only graphs use these, since they may be replayed on any stream.
        self.captured: dict[object, _core.Searcher] = {}

    def answer(self, job: Job) -> list[Array]:
        framework, system = job.framework, job.system()
        labelled = tuple(label is not None for label in system.labels())
        shape = system.count, system.dimensions, system.systems, tuple(system.axes)
        kind = job.options, job.table, framework.gpu, job.precision, shape, labelled
        # Comparing the labels with the last ones would wait. A call with no object keeps no list.
        force = job.options.skin == 0 or any(labelled) or self is QUEUES
        if framework.is_capturing():
            searcher = self.for_graph(kind)
            searcher.enqueue(system.core(), force, framework.stream)
            return searcher.write(framework)

        key = kind, framework.stream
        if warm := self.warm.pop(key, None):
            warm[0].enqueue(system.core(), force, framework.stream)
        else:
            request = request_of(job.options, job.table)
            searcher = _core.Searcher(request, framework.gpu, framework.stream, job.rows)
            searcher.update(system.core(), True)
            warm = searcher, searcher.bytes()
        results = warm[0].write(framework)
        self.warm = dict([*self.warm.items(), (key, warm)][-MOST_WARM:])
        return results

    def for_graph(self, kind: object) -> _core.Searcher:
        if keys := [key for key in self.warm if key[0] == kind]:
            self.captured[kind], _ = self.warm.pop(keys[-1])
            CAPTURED.append(self.captured[kind])
        if kind not in self.captured:
            raise RuntimeError(
                "a search can be captured only after a call with the same options and shapes, "
                f"with fewer than {MOST_WARM} other kinds of call and no empty_cache() since"
            )
        return self.captured[kind]

    def clear(self) -> int:
        """Needs no turn: a searcher that is in use is not among the warm ones."""
        warm, self.warm = self.warm, {}
        return sum(size for _, size in list(warm.values()))


QUEUES = Queues()
