"""The k nearest neighbors from SciPy's cKDTree, building the tree included."""

from functools import partial

import numpy as np
import scipy
from peer_problem import Indices, Problem, Search, Settings
from scipy.spatial import cKDTree

VERSION = f"SciPy {scipy.__version__}"


class TreeSearch(Search):
    def __init__(self, problem: Problem, leaf_size: int, balanced: bool, compact: bool) -> None:
        self.problem = problem
        self.points = problem.points if problem.points.size else problem.positions
        self.build = partial(
            cKDTree,
            problem.positions,
            leafsize=leaf_size,
            balanced_tree=balanced,
            compact_nodes=compact,
            boxsize=problem.edges if problem.edges.size else None,
        )

    def seconds(self, every: int) -> float:
        clock, problem = self.problem.clock, self.problem
        start = clock()
        tree = self.build()
        built = clock()
        _, self.nearest = tree.query(
            self.points[: len(self.points) // every],
            problem.nearest,
            distance_upper_bound=problem.cutoff or np.inf,
        )
        return built - start + every * (clock() - built)

    def run(self) -> float:
        return self.seconds(1)

    def estimate(self) -> float:
        return self.seconds(8)

    def pairs(self) -> Indices:
        nearest = self.nearest.reshape(len(self.points), -1)
        found = nearest < len(self.problem.positions)
        return np.column_stack([np.nonzero(found)[0], nearest[found]])


def settings(problem: Problem) -> Settings:
    return {
        f"leaves of {size}, {'median' if balanced else 'midpoint'}{', compact' * compact}": partial(
            TreeSearch, problem, size, balanced, compact
        )
        for size in (16, 32, 64)
        for balanced in (True, False)
        for compact in (True, False)
    }
