"""freud's radial distribution function. Its "pairs" are the bins' numbers, each with its count."""

from functools import partial

import freud
import numpy as np
from peer_problem import Indices, Problem, Search, Settings

VERSION = f"freud {freud.__version__}"
BINS = 200

freud.parallel.set_num_threads(1)


class Histogram(Search):
    def __init__(self, problem: Problem, with_cells: bool) -> None:
        self.problem = problem
        self.with_cells = with_cells
        self.box = freud.box.Box(*problem.edges)
        self.points = self.box.wrap(problem.positions - problem.edges / 2)
        self.rdf = freud.density.RDF(BINS, problem.cutoff)

    def run(self) -> float:
        start = self.problem.clock()
        if self.with_cells:
            index = freud.locality.LinkCell(self.box, self.points, self.problem.cutoff)
        else:
            index = freud.locality.AABBQuery(self.box, self.points)
        self.counts = self.rdf.compute(index).bin_counts
        return self.problem.clock() - start

    def pairs(self) -> Indices:
        return np.column_stack([np.arange(BINS), self.counts])


def settings(problem: Problem) -> Settings:
    return {
        "AABBQuery": partial(Histogram, problem, with_cells=False),
        "LinkCell": partial(Histogram, problem, with_cells=True),
    }
