"""Times whole runs of LAMMPS on one core, stock and with the plugin, in turn."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gmx_program import GMX, version
from gromacs_melt import prepare_melt, seconds_of_melt
from lmp_program import Run, run_lammps

MELT_CELLS = 20
MELT = """
lattice fcc 0.8442
region box block 0 {cells} 0 {cells} 0 {cells}
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix move all nve
"""
COPPER = """
units metal
lattice fcc 3.615
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
pair_style eam
pair_coeff 1 1 ${examples}/../potentials/Cu_u3.eam
velocity all create 1600 376847 loop geom
timestep 0.005
fix move all nve
"""
CHAINS = """
atom_style bond
special_bonds fene
read_data ${examples}/COUPLE/multiple/data.chain
bond_style fene
bond_coeff 1 30 1.5 1 1
pair_style lj/cut 1.12
pair_modify shift yes
pair_coeff 1 1 1 1
timestep 0.012
fix move all nve
fix heat all langevin 1 1 10 904297
"""
PEPTIDE = """
units real
atom_style full
pair_style lj/charmm/coul/long 8 10 10
bond_style harmonic
angle_style charmm
dihedral_style charmm
improper_style harmonic
kspace_style pppm 0.0001
read_data ${examples}/peptide/data.peptide
timestep 2
fix move all nvt temp 275 275 100 tchain 1
fix rigid all shake 0.0001 10 0 b 4 6 8 10 12 14 18 a 31
"""
SILICON = """
units metal
lattice diamond 5.431
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 box
mass 1 28.06
pair_style tersoff
pair_coeff * * ${examples}/../potentials/Si.tersoff Si
velocity all create 2000 376847 loop geom
fix move all nve
"""
GRAINS = """
atom_style sphere
newton off
comm_modify vel yes
lattice fcc 1.2
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
set group all type 1 diameter 1.05
velocity all create 1 376847 loop geom
pair_style gran/hooke/history 2000 NULL 5 NULL 0.5 0
pair_coeff * *
timestep 0.001
fix move all nve/sphere
"""
DISKS = """
dimension 2
lattice hex 0.8
region box block 0 4 0 4 -0.1 0.1
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.5 87287 loop geom
pair_style lj/cut 1.12246
pair_coeff 1 1 1 1
fix move all nve
fix flat all enforce2d
"""


@dataclass
class Workload:
    name: str
    system: str
    steps: int
    skins: list[float]  # each side takes the one that is fastest for it
    target: float = 1
    # These run with the suffixes nbor and opt too. The targets are for the first.
    targets_by_instruction_set: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Side:
    name: str
    has_plugin: bool
    suffix: str = ""


STOCK, LISTS = Side("stock", False), Side("nbor", True)
SUFFIXED = [Side("-sf opt", False, "opt"), Side("-sf nbor", True, "nbor")]


WORKLOADS = [
    Workload("melt", MELT.format(cells=MELT_CELLS), 200, [0.3], 1.35, {"AVX2": 3.2, "AVX3": 4.5}),
    Workload(
        "melt, best skin", MELT.format(cells=MELT_CELLS), 200, [0.15, 0.2, 0.25, 0.3, 0.4], 1.6
    ),
    Workload("copper, best skin", COPPER, 100, [0.3, 0.4, 0.5, 0.6, 0.8, 1], 1.5),
    Workload("FENE chains", CHAINS, 300, [0.4], 1.3),
    Workload("peptide", PEPTIDE, 100, [2], 1, {"AVX2": 2.2, "AVX3": 2.2}),
    Workload("silicon", SILICON, 40, [1]),
    Workload("grains", GRAINS, 300, [0.1]),
    Workload("melt of 108 atoms", MELT.format(cells=3), 5000, [0.3]),
    Workload("32 disks", DISKS, 100000, [0.3]),
]


def skins_in_rounds(workload: Workload, seconds: float) -> Iterator[float]:
    end = time.monotonic() + seconds * len(workload.skins)
    yield from workload.skins
    while time.monotonic() < end:
        yield from workload.skins


def run_side(side: Side, script: str, arguments: argparse.Namespace) -> Run:
    command = [arguments.lmp, "-var", "examples", arguments.examples]
    command += ["-sf", side.suffix] if side.suffix else []
    preload = arguments.plugin.resolve() if side.has_plugin else ""
    with tempfile.TemporaryDirectory() as folder:
        run = run_lammps(command, script, Path(folder), {"LD_PRELOAD": preload})
    expected = ["nbor: list 1"] * side.has_plugin + [f"/{side.suffix}"] * bool(side.suffix)
    expected += ["runs on nbor's tiles"] * (side.suffix == "nbor")
    if run.status != 0 or not all(words in run.output for words in expected):
        raise SystemExit(run.output)
    return run


def fastest_runs(
    workload: Workload, arguments: argparse.Namespace
) -> dict[Side, tuple[float, Run]]:
    """The skin and the run of each side."""
    sides = [STOCK, LISTS, *(SUFFIXED if workload.targets_by_instruction_set else [])]
    runs: dict[Side, list[tuple[float, Run]]] = {side: [] for side in sides}
    for skin in skins_in_rounds(workload, arguments.seconds * len(sides) / 2):
        script = f"""{workload.system}
            neighbor {skin} bin
            neigh_modify every 1 delay 0 check yes
            run {workload.steps}"""
        for side in sides:
            runs[side].append((skin, run_side(side, script, arguments)))
    return {side: min(runs[side], key=lambda timed: timed[1].seconds("Loop")) for side in sides}


def target_of(workload: Workload, side: Side, run: Run) -> str:
    if side == LISTS:
        return f"{workload.target:7.2f}"
    targets = workload.targets_by_instruction_set.items()
    return "".join(f"{value:7.2f}" for name, value in targets if f"with {name}" in run.output)


def print_gromacs(workload: Workload, stock_seconds: float, seconds: float) -> None:
    if GMX is None:
        print("Not measured: GROMACS, since there is no gmx in PATH")
        return
    with tempfile.TemporaryDirectory() as folder:
        prepare_melt(folder, MELT_CELLS, workload.steps)
        times = min(seconds_of_melt(folder) for _ in skins_in_rounds(workload, seconds))
    figures = (f"{each:7.3f}" for each in times)
    print(f"{version():>27}{0.3:7.2f}", *figures, f"{stock_seconds / times[0]:7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--lmp", default="lmp")
    parser.add_argument("--seconds", type=float, default=15, help="for each input and skin")
    parser.add_argument("--only", default="", help="a part of the workloads' names")
    arguments = parser.parse_args()

    sections = ["Loop", "Pair", "Neigh"]
    print("Whole runs of LAMMPS: the fastest of each side, in seconds")
    print(f"{'':27}{'skin':>7}", *(f"{name:>7}" for name in [*sections, "times", "target"]))
    for workload in (each for each in WORKLOADS if arguments.only in each.name):
        fastest = fastest_runs(workload, arguments)
        for side, (skin, run) in fastest.items():
            gain = fastest[STOCK][1].seconds("Loop") / run.seconds("Loop")
            print(
                f"{workload.name if side == STOCK else '':18} {side.name:8}{skin:7.2f}",
                *(f"{run.seconds(section):7.3f}" for section in sections),
                "" if side == STOCK else f"{gain:7.2f} {target_of(workload, side, run)}",
                flush=True,
            )
        if workload.name == "melt":
            print_gromacs(workload, fastest[STOCK][1].seconds("Loop"), arguments.seconds / 2)


if __name__ == "__main__":
    main()
