"""Checks that an engine follows LAMMPS's energies from the same start.

    follow_lammps.py --lammps LMP -- [LAUNCHER...] ENGINE [ARGUMENT...]

The command is run with two more arguments: the start file and the number of steps. The start file
is text, with numbers separated by blanks:

    N                       the number of atoms
    ax ay az                the three rows of a triclinic cell with its corner at the origin,
    bx by bz                periodic along all three
    cx cy cz
    tag x y z vx vy vz      N lines; tags are 1 to N in any order, and atoms may be outside the cell

The engine runs velocity Verlet at constant energy with a time step of 0.005, on the Lennard-Jones
potential with epsilon = sigma = mass = 1, cut at 2.5 with no shift and no tail correction. For each
step from 0 to the last, one rank prints this line, with totals over all atoms, to at least 12
digits. Other lines are ignored.

    energy STEP POTENTIAL KINETIC
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path

STEPS = 100
TOLERANCE = 1e-8
SKIPPED = 77
CELLS = (6, 7, 8)
SPACING = (4 / 0.8442) ** (1 / 3)
FCC = ((0, 0, 0), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5))
# Tilts of whole lattice spacings keep the crystal intact.
CELL = [
    [SPACING * n for n in row] for row in ((CELLS[0], 0, 0), (2, CELLS[1], 0), (-1, 1, CELLS[2]))
]

LAMMPS_INPUT = """
units lj
read_data start.data
mass 1 1.0
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neighbor 0.3 bin
neigh_modify delay 0 every 1 check yes
timestep 0.005
fix move all nve
thermo_style custom step pe ke
thermo_modify norm no format float %.17g format 1 "energy %d"
thermo 1
run {steps}
"""


def hot_crystal():
    """(tag, position, velocity) of each atom. A drift carries many across the domains' borders."""
    rng = random.Random(5)
    sites = list(itertools.product(itertools.product(*map(range, CELLS)), FCC))
    rng.shuffle(sites)
    return [
        (
            tag,
            [
                SPACING * (c + b) + rng.uniform(-0.05, 0.05)
                for c, b in zip(corner, basis, strict=True)
            ],
            [rng.gauss(drift, 1.7) for drift in (1.5, -1.0, 2.0)],
        )
        for tag, (corner, basis) in enumerate(sites, 1)
    ]


def write_lines(path, lines):
    path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))


def write_lammps_data(path, atoms):
    a, b, c = CELL
    header = [["start"], [], [len(atoms), "atoms"], ["1 atom types"]]
    box = [
        [0, a[0], "xlo xhi"],
        [0, b[1], "ylo yhi"],
        [0, c[2], "zlo zhi"],
        [b[0], c[0], c[1], "xy xz yz"],
    ]
    positions = [["\nAtoms\n"]] + [[tag, 1, *x] for tag, x, _ in atoms]
    velocities = [["\nVelocities\n"]] + [[tag, *v] for tag, _, v in atoms]
    write_lines(path, header + box + positions + velocities)


def energies(command, folder=None):
    """The potential and kinetic energy that a command prints for each step."""
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    lines = map(str.split, output.stdout.splitlines())
    rows = [words[1:] for words in lines if words[:1] == ["energy"]]
    if output.returncode or [int(row[0]) for row in rows] != list(range(STEPS + 1)):
        sys.exit(f"{output.stdout}\n{command} failed, or did not print steps 0 to {STEPS}")
    return [(float(potential), float(kinetic)) for _, potential, kinetic in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lammps", required=True)
    parser.add_argument("engine", nargs="+")
    arguments = parser.parse_args()
    if not Path(arguments.lammps).is_file():
        print("skipped: LAMMPS is not installed")
        sys.exit(SKIPPED)

    atoms = hot_crystal()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start = folder / "start.txt"
        write_lines(start, [[len(atoms)], *CELL] + [[tag, *x, *v] for tag, x, v in atoms])
        write_lammps_data(folder / "start.data", atoms)
        (folder / "in.melt").write_text(LAMMPS_INPUT.format(steps=STEPS))
        expected = energies([arguments.lammps, "-in", "in.melt", "-log", "none"], folder)
        found = energies([*arguments.engine, start, str(STEPS)])

    errors = [
        abs(f / e - 1)
        for both in zip(found, expected, strict=False)
        for f, e in zip(*both, strict=False)
    ]
    for index, error in enumerate(errors):
        if not error <= TOLERANCE:
            step = index // 2
            sys.exit(f"step {step}: the engine has {found[step]}, LAMMPS {expected[step]}")
    print(f"{len(atoms)} atoms, {STEPS} steps: within {max(errors):.1e} of LAMMPS")


if __name__ == "__main__":
    main()
