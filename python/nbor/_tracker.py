"""The list behind a NeighborList."""

from . import _core
from ._frameworks import Array
from ._job import Job
from ._keeper import Keeper
from ._options import request_of
from ._queues import Queues


class Tracker(Keeper):
    builds = 0

    def start(self) -> None:
        super().start()
        self.searcher: _core.Searcher | None = None
        self.purpose: object = None  # what the searcher was made for
        self.labels: list[Array | None] | None = None  # of its list, if it has one
        self.queues: Queues | None = None

    def answer(self, job: Job) -> list[Array]:
        framework = job.framework
        if not framework.may_wait:
            self.queues = self.queues or Queues()
            return self.queues.answer(job)
        system = job.system()
        purpose = job.options, job.table, type(framework), framework.gpu, framework.stream
        if self.searcher is None or purpose != self.purpose:
            self.searcher = self.labels = None
            request = request_of(job.options, job.table)
            self.purpose = purpose
            self.searcher = _core.Searcher(request, framework.gpu, framework.stream)
        labels, self.labels = self.labels, None  # until the update has succeeded
        relabelled = labels is None or not all(map(same, system.labels(), labels))
        if relabelled:
            labels = [None if label is None else label + 0 for label in system.labels()]
        self.builds += self.searcher.update(system.core(), relabelled)
        self.labels = labels
        return self.searcher.write(framework)

    def shrink(self) -> None:
        if self.queues:
            self.queues.clear()
        if self.searcher:
            self.searcher.shrink()


def same(new: Array | None, old: Array | None) -> bool:
    if new is None or old is None:
        return new is old
    return bool(new.shape == old.shape and (new == old).all())
