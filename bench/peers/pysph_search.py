"""All neighbors from PySPH's searches on the CPU, in open space: an update, and a filled cache."""

from functools import partial

import numpy as np
import pysph
from cyarray.api import UIntArray
from peer_problem import Indices, Problem, Search, Settings
from pysph.base import nnps
from pysph.base.utils import get_particle_array

VERSION = f"PySPH {pysph.__version__}"

# Each class, with the values to try of its main parameter.
CLASSES: dict[str, dict[str, list[int]]] = {
    "LinkedListNNPS": {},
    "BoxSortNNPS": {},
    "SpatialHashNNPS": {},
    "CellIndexingNNPS": {},
    "ZOrderNNPS": {},
    "ExtendedSpatialHashNNPS": {"H": [3, 6]},
    "ExtendedZOrderNNPS": {"H": [3]},
    "StratifiedHashNNPS": {"num_levels": [4, 8]},
    "StratifiedSFCNNPS": {"num_levels": [4]},
    "OctreeNNPS": {"leaf_max_particles": [10, 32, 64, 128, 256]},
    "CompressedOctreeNNPS": {"leaf_max_particles": [10, 32, 64, 128, 256]},
}


class CachedSearch(Search):
    def __init__(self, problem: Problem, name: str, **parameters: int) -> None:
        arrays = [
            get_particle_array(x=xyz[:, 0], y=xyz[:, 1], z=xyz[:, 2], h=h)
            for xyz, h in [
                (problem.positions, problem.radii),
                (problem.points, problem.point_radii),
            ]
            if h.size
        ]
        self.clock = problem.clock
        self.row_set = len(arrays) - 1
        self.rows = arrays[-1].get_number_of_particles()
        self.finder = getattr(nnps, name)(
            3, arrays, radius_scale=problem.radius_scale, cache=True, **parameters
        )

    def run(self) -> float:
        start = self.clock()
        self.finder.update()
        self.finder.set_context(0, self.row_set)
        self.finder.current_cache.find_all_neighbors()
        return self.clock() - start

    def estimate(self) -> float:
        every = max(self.rows // 500, 1)
        row, right_row = UIntArray(), UIntArray()
        start = self.clock()
        self.finder.update()
        updated = self.clock()
        for i in range(0, self.rows, every):
            self.finder.get_nearest_particles_no_cache(0, self.row_set, i, row, False)
        seconds = updated - start + every * (self.clock() - updated)
        # StratifiedSFCNNPS can give empty rows, and gives them quickly.
        self.finder.brute_force_neighbors(0, self.row_set, i, right_row)
        return seconds if len(row) == len(right_row) else np.inf

    def pairs(self) -> Indices:
        view = UIntArray()
        rows = []
        for i in range(self.rows):
            self.finder.get_nearest_particles(0, self.row_set, i, view)
            rows.append(view.get_npy_array().copy())
        owners = np.repeat(np.arange(self.rows), [len(row) for row in rows])
        return np.column_stack([owners, np.concatenate(rows)])


def settings(problem: Problem) -> Settings:
    ways: Settings = {}
    for name, parameters in CLASSES.items():
        if not parameters:
            ways[name] = partial(CachedSearch, problem, name)
        for key, values in parameters.items():
            for value in values:
                ways[f"{name}, {key} {value}"] = partial(
                    CachedSearch, problem, name, **{key: value}
                )
    return ways
