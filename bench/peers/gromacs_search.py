"""GROMACS's pair search in a periodic box, as its log times it during a run in which little moves.

It sorts the atoms and lists pairs of clusters, whose kernels then test the pairs of atoms.
"""

import tempfile
from functools import partial
from pathlib import Path

from gmx_program import GMX, ON_ONE_CORE, fields, gmx, prepare, version
from peer_problem import Indices, Problem, Search, Settings

if GMX is None:
    raise ModuleNotFoundError("no gmx beside it or in PATH")

VERSION = version()
PARAMETERS = """
nsteps = 12
dt = 1e-9
nstlist = 1
verlet-buffer-tolerance = -1
rlist = {radius}
rvdw = {cutoff}
rcoulomb = {cutoff}
"""


class ClusterSearch(Search):
    def __init__(self, problem: Problem, kernel_variable: str) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.environment = {kernel_variable: "1"}
        self.radius = problem.cutoff + problem.skin
        parameters = PARAMETERS.format(cutoff=problem.cutoff, radius=self.radius)
        prepare(self.folder.name, problem.positions, problem.edges, parameters)

    def run(self) -> float:
        gmx(f"{ON_ONE_CORE} -resetstep 3", self.folder.name, **self.environment)
        log = Path(self.folder.name, "md.log").read_text()
        (radius,) = fields(r"updated every 1 steps, buffer \S+ nm, rlist (\S+)", log)
        if abs(float(radius) - self.radius) > 1e-3:
            raise RuntimeError(f"GROMACS searched out to {radius}")
        searches, seconds = fields(r"Neighbor search +1 +1 +(\d+) +(\S+)", log)
        return float(seconds) / int(searches)

    def pairs(self) -> Indices:
        raise NotImplementedError("GROMACS does not give out its list")


def settings(problem: Problem) -> Settings:
    return {
        f"{layout} clusters": partial(ClusterSearch, problem, f"GMX_NBNXN_SIMD_{layout}")
        for layout in ("4XN", "2XNN")
    }
