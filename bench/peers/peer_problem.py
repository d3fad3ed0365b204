"""What a peer is asked, and the choice of its fastest setting."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]


@dataclass
class Problem:
    cutoff: float
    skin: float
    radius_scale: float
    nearest: int
    clock: Callable[[], float]
    edges: Reals  # empty in open space
    positions: Reals
    radii: Reals
    points: Reals  # the second set, if there is one
    point_radii: Reals


class Search(ABC):
    @abstractmethod
    def run(self) -> float:
        """Searches from scratch, and returns the seconds that this took."""

    @abstractmethod
    def pairs(self) -> Indices:
        """A row (i, j) for each entry of the last run."""

    def estimate(self) -> float:
        """The seconds of a run, roughly. A search that may take minutes samples its rows."""
        return self.run()


Settings = dict[str, Callable[[], Search]]


def read_problem(numbers: str, channel: BinaryIO) -> Problem:
    def array() -> Reals:
        size = int.from_bytes(channel.read(8), sys.byteorder)
        return np.frombuffer(channel.read(size)).copy()

    cutoff, skin, radius_scale, nearest, on_processor = map(float, numbers.split())
    return Problem(
        cutoff,
        skin,
        radius_scale,
        int(nearest),
        clock=time.process_time if on_processor else time.perf_counter,
        edges=array(),
        positions=array().reshape(-1, 3),
        radii=array(),
        points=array().reshape(-1, 3),
        point_radii=array(),
    )


def fastest(settings: Settings) -> str:
    """The best estimates go on to a final, since each alone is noisy."""
    finalists = sorted(settings, key=lambda name: settings[name]().estimate())[:3]
    searches = {name: settings[name]() for name in finalists}
    return min(searches, key=lambda name: min(searches[name].run() for _ in range(2)))
