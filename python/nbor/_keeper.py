"""Whatever keeps searchers from call to call, safely under threads, signals and forks."""

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from . import _core
from ._arrays import Arrays
from ._frameworks import Array
from ._job import Job

Result = TypeVar("Result")

# A traced graph holds only a key. If that names nothing, as in another process, it searches anew.
KEEPERS: "weakref.WeakValueDictionary[str, Keeper]" = weakref.WeakValueDictionary()

# Searchers that a fork caught in the middle of a call. Even freeing them could crash.
ABANDONED: list[object] = []


class Keeper(ABC):
    def __init__(self) -> None:
        self.key = os.urandom(16).hex()
        self.start()
        KEEPERS[self.key] = self

    def start(self) -> None:
        """Begins with no searchers."""
        self.lock = threading.RLock()
        self.is_busy = False

    def serves(self, arrays: Arrays) -> bool:
        return True

    @abstractmethod
    def answer(self, job: Job) -> list[Array]:
        """Runs in its turn."""

    def in_turn(self, work: Callable[..., Result], *arguments: object) -> Result:
        with self.lock:
            if self.is_busy:
                raise RuntimeError("a signal handler cannot use the object that it interrupted")
            try:
                self.is_busy = True
                return work(*arguments)
            finally:
                self.is_busy = False


def restart_busy_keepers() -> None:
    for keeper in list(KEEPERS.values()):
        if keeper.lock.acquire(blocking=False):
            keeper.lock.release()
        else:
            ABANDONED.append(vars(keeper).copy())
            keeper.start()


# A child's own use of OpenMP, as by PyTorch, would wait for the threads that nbor has started.
os.register_at_fork(before=_core.release_threads, after_in_child=restart_busy_keepers)
