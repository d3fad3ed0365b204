"""The /nbor pair styles give stock LAMMPS's results, and the log says which code computes them."""

import re

import pytest
from inputs import THERMO, liquid, molecules, peptide

SUFFIX = ["-sf", "nbor"]
TILES = "runs on nbor's tiles"
OWN = "runs LAMMPS's own code"
REPORT = """
thermo_style custom step temp evdwl ecoul pe press vol {}
thermo_modify format float %.12g
thermo 10
"""
RUN = REPORT.format("") + "neighbor 0.1 bin\nrun 20\n"
TYPES = "pair_coeff 1 2 0.5 1.1 2.0\npair_coeff 2 2 1.5 0.9 2.8\n"
TRICLINIC = "prism 0 5 0 5 0 5 1.5 -1 2"
NPT = "unfix move\nfix move all npt temp 2 2 0.5 tri 1 1 0.5\n"
ONE_TYPE = liquid().replace("create_box 2", "create_box 1").replace("set group", "#")
MANY_TYPES = """
lattice fcc 0.8442
region box block 0 5 0 5 0 5
create_box 20 box
create_atoms 1 box
variable kind atom id%20+1
set group all type v_kind
mass * 1
velocity all create 2 87287 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 1
pair_coeff 3*18 18 0.4 1.05
fix move all nve
"""
CHARMM = (
    molecules(pair="lj/charmm/coul/long 2 2.5 {}").replace("pair_coeff * *", "pair_coeff 1 1")
    + "pair_coeff 2 2 0.5 0.7\nkspace_style pppm 1e-4\n"
)
BRITTLE_BONDS = """
special_bonds lj/coul 0 1 1
create_bonds many all all 1 0 1.3
special_bonds lj 0 1 1 coul 1 1 1
bond_style bpm/spring
bond_coeff 1 10 0.05 0
comm_modify vel yes
"""
PER_ATOM = """
compute energy all pe/atom
compute stress all stress/atom NULL
compute sums all reduce sum c_energy c_stress[1]
"""

CASES = {
    "one type": (ONE_TYPE + "pair_modify shift yes\n" + RUN, TILES),
    "types": (liquid() + TYPES + "pair_modify shift yes\n" + RUN, TILES),
    "twenty types": (MANY_TYPES + THERMO + RUN, TILES),
    "mixing and tails": (
        liquid(pair="lj/cut 2.4")
        + "pair_coeff 1 1 1 1\npair_coeff 2 2 0.5 0.9 2\npair_modify mix sixthpower tail yes\n"
        + RUN,
        TILES,
    ),
    "triclinic npt": (liquid(region=TRICLINIC) + TYPES + NPT + RUN, TILES),
    "newton off": (liquid("newton off") + TYPES + RUN, TILES),
    "2d": (
        liquid("dimension 2", "block 0 25 0 14 -0.1 0.1", "hex 0.8")
        + "fix flat all enforce2d\n"
        + RUN,
        TILES,
    ),
    "an empty rank": (
        liquid("boundary f p p", "block -2 14 0 6 0 6").replace(
            "mass", "region far block 0 4 INF INF INF INF side out\ndelete_atoms region far\nmass"
        )
        + RUN,
        TILES,
    ),
    "special bonds": (molecules() + RUN, TILES),
    "excluded types": (liquid() + "neigh_modify exclude type 1 2\n" + RUN, TILES),
    "fix adapt": (
        liquid()
        + "variable depth equal ramp(1,2)\nfix deepen all adapt 1 pair lj/cut epsilon * 2 v_depth\n"
        + RUN,
        TILES,
    ),
    "types that are swapped with no new list": (
        liquid() + "pair_coeff 2 2 0.5 0.9\nfix swap all atom/swap 2 3 77 1 types 1 2\n" + RUN,
        TILES,
    ),
    "rRESPA by kind of force": (molecules() + "run_style respa 2 2\n" + RUN, TILES),
    "a list that a compute reads": (
        liquid() + "compute rdf all rdf 10\n" + REPORT.format("c_rdf[10][3]") + "run 20\n",
        TILES,
    ),
    "balancing by the rows": (
        liquid() + "fix even all balance 5 1 shift x 5 1 weight neigh 1\n" + RUN,
        TILES,
    ),
    "coefficients that wait for the next setup": (
        liquid() + RUN + "pair_coeff * * 2 1\nrun 10 pre no\nrun 10\n",
        TILES,
    ),
    "a run that goes on after write_restart": (
        liquid()
        + REPORT.format("")
        + "neigh_modify every 5 check no\nrun 10\nwrite_restart saved\nrun 10 pre no\n",
        OWN + " until the next list",
    ),
    "a command between the steps": (
        liquid() + REPORT.format("") + 'run 20 pre no post no every 10 "write_coeff saved"\n',
        OWN + " until the next list",
    ),
    "peptide": (peptide("0.0001") + REPORT.format("") + "run 20\n", TILES),
    "charmm": (CHARMM.format(2.2) + RUN, TILES),
    "charmm without tables": (CHARMM.format(3) + "pair_modify table 0\n" + RUN, TILES),
    "energy and stress of each atom": (
        liquid() + TYPES + PER_ATOM + REPORT.format("c_sums[1] c_sums[2]") + "run 20\n",
        OWN + " on steps that need the energy",
    ),
    "rRESPA by distance": (
        liquid() + "run_style respa 2 2 inner 1 1.5 1.8 outer 2\n" + RUN,
        OWN + ": its list is not built by nbor",
    ),
    "minimization": (liquid() + REPORT.format("") + "minimize 0 0 10 100\n", OWN + ": .*minimiz"),
    "excluded molecules": (
        molecules() + "neigh_modify exclude molecule/intra all\n" + RUN,
        OWN + ": neigh_modify",
    ),
    "a list that is built once": (
        liquid("boundary s s s")
        + "group one id 1\nunfix move\nfix fly one move linear -2560 0 0 units box\n"
        + "neigh_modify once yes\n"
        + REPORT.format("")
        + "run 10\n",
        OWN + ": neigh_modify once",
    ),
    "hybrid": (
        liquid(pair="hybrid/overlay lj/cut 2.5 soft 1")
        + "pair_coeff * * lj/cut 1 1\npair_coeff * * soft 5\n"
        + RUN,
        OWN,
    ),
    "a style with no suffix": (liquid(pair="morse 2.5") + "pair_coeff * * 1 3 1.1\n" + RUN, OWN),
}
ON_TWO_RANKS = [
    "types",
    "triclinic npt",
    "newton off",
    "an empty rank",
    "peptide",
    "balancing by the rows",
]


def assert_agree(stock, run):
    assert stock.status == 0, stock.output
    assert run.status == 0, run.output
    assert len(stock.thermo()) > 1
    for expected, row in zip(stock.thermo(), run.thermo(), strict=True):
        assert row == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "ranks"), [(name, 1) for name in CASES] + [(name, 2) for name in ON_TWO_RANKS]
)
def test_input(lammps, name, ranks):
    script, verdict = CASES[name]
    run = lammps(script, ranks=ranks, flags=SUFFIX)
    assert_agree(lammps(script, "stock", ranks), run)
    assert re.search(rf"nbor: pair \S+ {verdict}", run.output), run.nbor_lines()
    if verdict == TILES:
        assert OWN not in run.output, run.nbor_lines()


@pytest.mark.parametrize("name", ["types", "special bonds"])
def test_the_tiles_have_the_pairs_of_lammps(lammps, name):
    run = lammps(CASES[name][0], "verify", 2, SUFFIX)
    assert run.status == 0 and TILES in run.output, run.output


@pytest.mark.parametrize(
    "end", ["", "variable now equal step\nfix stop all halt 1 v_now > 14 error continue\n"]
)
def test_the_tiles_compute_the_forces_and_the_summary_counts_them(lammps, end):
    script = liquid() + TYPES + end + RUN
    stock, run = lammps(script, "stock"), lammps(script, flags=SUFFIX)
    # Only mixed precision leaves a difference of this size.
    assert 1e-10 < abs(run.thermo()[-1]["PotEng"] / stock.thermo()[-1]["PotEng"] - 1) < 1e-5
    counts = [
        int(re.search(r"Total # of neighbors = (\d+)", each.output)[1]) for each in (stock, run)
    ]
    assert counts[1] == pytest.approx(counts[0], abs=2)


def test_bonds_that_break_between_builds(lammps):
    if "bpm/spring" not in lammps("info styles bond", "stock").output:
        pytest.skip("this LAMMPS has no BPM package")
    room = "bond/types 1 extra/bond/per/atom 12 extra/special/per/atom 12"
    solid = liquid("newton on off\natom_style bond").replace("2 box", f"2 box {room}")
    script = solid + BRITTLE_BONDS + RUN
    run = lammps(script, flags=SUFFIX)
    assert_agree(lammps(script, "stock"), run)
    assert OWN + ": a bond style changes the list" in run.output


def test_runs_change_style_and_survive_clear(lammps):
    script = (
        liquid() + RUN + "minimize 0 0 3 10\npair_coeff 1 2 0.5 1.1\nrun 10\n"
        "pair_style soft 1.2\npair_coeff * * 5\nrun 10\nclear\n" + ONE_TYPE + RUN
    )
    run = lammps(script, flags=SUFFIX)
    assert_agree(lammps(script, "stock"), run)
    verdicts = re.findall(r"nbor: pair (\S+) runs (on|LAMMPS)", run.output)
    ours = "lj/cut/nbor"
    assert verdicts == [
        (ours, "on"),
        (ours, "LAMMPS"),
        (ours, "on"),
        ("soft", "LAMMPS"),
        (ours, "on"),
    ]


def test_a_restart_file_names_the_style_and_converts_to_data(lammps):
    # Newer versions strip the suffix of -sf, but not one that the input spells out.
    named = liquid(pair="lj/cut/nbor 2.5") + "pair_coeff * * 1 1\n"
    assert lammps(named + TYPES + RUN + "write_restart saved\n").status == 0
    resume = "read_restart saved\nfix move all nve\n" + RUN
    resumed = lammps(resume)
    assert f"nbor: pair lj/cut/nbor {TILES}" in resumed.output
    assert "lj/cut/nbor" in lammps(resume, "stock").output.partition("ERROR")[2]

    # docs/lammps.md gives this way back.
    assert lammps("read_restart saved\nwrite_data saved.data pair ij\n").status == 0
    stock = "pair_style lj/cut 2.5\nread_data saved.data\nreset_timestep 20\nfix move all nve\n"
    assert_agree(lammps(stock + RUN, "stock"), resumed)
