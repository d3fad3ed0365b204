"""Runs GROMACS on one core, on Lennard-Jones atoms in reduced units.

With sigma as 1 nm, epsilon as 1 kJ/mol and a mass of 1, its picosecond is the unit of time too.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

GMX = shutil.which("gmx", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
ON_ONE_CORE = "mdrun -ntmpi 1 -ntomp 1 -nb cpu -pin off -noconfout"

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


def version() -> str:
    return "GROMACS " + fields(r"GROMACS version: +([\d.]+)", gmx("--version"))[0]


def prepare(
    folder: str, positions: Iterable[Sequence[float]], edges: Iterable[float], parameters: str
) -> None:
    atoms = [f"{1:5}atom {'A':>5}{1:5}{x:12.7f}{y:12.7f}{z:12.7f}\n" for x, y, z in positions]
    for name, text in {
        "conf.gro": f"melt\n{len(atoms)}\n{''.join(atoms)}{' '.join(map(str, edges))}\n",
        "topol.top": TOPOLOGY.format(count=len(atoms)),
        "grompp.mdp": parameters,
    }.items():
        Path(folder, name).write_text(text)
    gmx("grompp", folder)
