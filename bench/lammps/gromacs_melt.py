"""The melt of whole_runs.py in GROMACS, for scale."""

import itertools
from pathlib import Path

from gmx_program import ON_ONE_CORE, fields, gmx, prepare

BOLTZMANN = 0.0083144626  # in kJ/mol/K
# GROMACS searches at a fixed interval. LAMMPS's check makes a list about every 8 steps.
PARAMETERS = """
nsteps = {steps}
dt = 0.005
nstlist = 8
verlet-buffer-tolerance = -1
rlist = 2.8
rvdw = 2.5
rcoulomb = 2.5
nstcalcenergy = {steps}
nstenergy = {steps}
nstcomm = {steps}
gen-vel = yes
gen-seed = 1
gen-temp = {temperature}
"""


def prepare_melt(folder: str, cells: int, steps: int) -> None:
    constant = (4 / 0.8442) ** (1 / 3)
    positions = [
        [constant * half / 2 for half in halves]
        for halves in itertools.product(range(2 * cells), repeat=3)
        if sum(halves) % 2 == 0
    ]
    parameters = PARAMETERS.format(steps=steps, temperature=1.44 / BOLTZMANN)
    prepare(folder, positions, [constant * cells] * 3, parameters)


def seconds_of_melt(folder: str) -> list[float]:
    """Of the whole loop, the forces and the search."""
    gmx(ON_ONE_CORE, folder)
    log = Path(folder, "md.log").read_text()
    rows = [r"Time: +\S+", r"Force +1 +1 +\d+", r"Neighbor search +1 +1 +\d+"]
    return [float(fields(rf"{row} +(\S+)", log)[0]) for row in rows]
