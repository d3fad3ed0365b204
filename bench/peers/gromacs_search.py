"""GROMACS's pair search in a periodic box, as its log times it during a run in which little moves.

It sorts the atoms and lists pairs of clusters, whose kernels then test the pairs of atoms.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from peer_problem import Indices, Problem, Search, Settings

GMX = shutil.which("gmx", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
if GMX is None:
    raise ModuleNotFoundError("no gmx beside it or in PATH")

TOPOLOGY = """
[ defaults ]
1 2
[ atomtypes ]
A 1 0 A 1 1
[ moleculetype ]
atom 0
[ atoms ]
1 A 1 atom A 1
[ system ]
melt
[ molecules ]
atom {count}
"""

PARAMETERS = """
nsteps = 12
dt = 1e-9
nstlist = 1
verlet-buffer-tolerance = -1
rlist = {radius}
rvdw = {cutoff}
rcoulomb = {cutoff}
"""


def gmx(arguments: str, folder: str = ".", **environment: str) -> str:
    result = subprocess.run(
        [str(GMX), "-nobackup", *arguments.split()],
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    return result.stdout


def fields(pattern: str, text: str) -> tuple[str, ...]:
    match = re.search(pattern, text)
    if match is None:
        raise RuntimeError(f"GROMACS wrote nothing like {pattern}")
    return match.groups()


VERSION = "GROMACS " + fields(r"GROMACS version: +([\d.]+)", gmx("--version"))[0]


class ClusterSearch(Search):
    def __init__(self, problem: Problem, kernel_variable: str) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.environment = {kernel_variable: "1"}
        self.radius = problem.cutoff + problem.skin
        count = len(problem.positions)
        atoms = "".join(
            f"{1:5}atom {'A':>5}{1:5}{x:12.7f}{y:12.7f}{z:12.7f}\n" for x, y, z in problem.positions
        )
        for name, text in {
            "conf.gro": f"melt\n{count}\n{atoms}{' '.join(map(str, problem.edges))}\n",
            "topol.top": TOPOLOGY.format(count=count),
            "grompp.mdp": PARAMETERS.format(cutoff=problem.cutoff, radius=self.radius),
        }.items():
            Path(self.folder.name, name).write_text(text)
        gmx("grompp", self.folder.name)

    def run(self) -> float:
        arguments = "mdrun -ntmpi 1 -ntomp 1 -nb cpu -pin off -resetstep 3 -noconfout"
        gmx(arguments, self.folder.name, **self.environment)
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
