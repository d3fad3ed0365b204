"""Each input has LAMMPS's pairs at every build, and gives stock LAMMPS's results."""

import re

import pytest
from inputs import THERMO, grain_forces, grains, liquid, molecules, peptide

RUN = "run 60\n"
NBOR = "is built by nbor"
TRICLINIC = "prism 0 5 0 5 0 5 1.5 -1 2"
HALVES = "region low block INF INF INF INF INF 2\ngroup low region low\ngroup two type 2\n"
SILICON = (
    liquid("units metal", lattice="diamond 5.431", region="block 0 4 0 4 0 4", pair="tersoff")
    + "pair_coeff * * ${examples}/../potentials/Si.tersoff Si Si\n"
)
RDF = """
compute rdf all rdf 10 {}
compute sum all reduce sum c_count
thermo_style custom step pe c_sum c_rdf[5][2] c_rdf[10][3]
thermo_modify format float %.12g
thermo 20
"""
COUNT = "compute count all coord/atom cutoff 1.5\n"
HYBRID = """
pair_coeff 1 1 lj/cut 1 1
pair_coeff 1 2 morse 1 3 1.1
pair_coeff 2 2 soft 5
"""
SWAPS = """
atom_style bond
special_bonds fene
read_data ${examples}/COUPLE/multiple/data.chain
variable along atom (id-1)%100+1
set group all mol v_along
bond_style fene
bond_coeff 1 30 1.5 1 1
pair_style lj/cut 1.12
pair_coeff 1 1 1 1
fix move all nve
fix swap all bond/swap 5 1 1.3 12345
thermo_style custom step pe f_swap[1] f_swap[2]
run 10
"""
TEMPLATES = """
units real
molecule ring ${examples}/template/cyclohexane.mol
atom_style template ring
pair_style lj/cut 8
bond_style harmonic
angle_style harmonic
dihedral_style harmonic
read_data ${examples}/template/template-mix.data
fix move all nve
"""
CHANGES = """
run 20
pair_coeff 1 2 1 1 2.0
neighbor 0.1 bin
run 20
neigh_modify exclude type 2 2
run 20 post no
run 20 pre no
reset_timestep 0
neighbor 0.4 nsq
pair_style morse 2
pair_coeff * * 1 3 1.1
run 20
"""

# The input, and what the log must say about its first list.
CASES = {
    "half list": (liquid() + RUN, NBOR),
    "newton off": (liquid("newton off") + RUN, NBOR),
    "full list": (SILICON + "neighbor 0.02 bin\n" + RUN, NBOR),
    "triclinic box under pressure": (
        liquid(region=TRICLINIC) + "unfix move\nfix move all npt temp 2 2 0.5 tri 3 3 1\n" + RUN,
        NBOR,
    ),
    "shear with a flip": (
        liquid(region="prism 0 5 0 5 0 5 2.3 0 0") + "fix shear all deform 1 xy erate 0.5\n" + RUN,
        NBOR,
    ),
    "2D": (
        liquid("dimension 2", "block 0 16 0 10 -0.1 0.1", "hex 0.8")
        + f"fix flat all enforce2d\n{RUN}",
        NBOR,
    ),
    "open box": (liquid("boundary s s p") + RUN, NBOR),
    "box smaller than the cutoff": (liquid(region="block 0 1 0 1 0 20") + RUN, NBOR),
    "cutoffs by type": (liquid() + "pair_coeff 1 2 1 1 1.7\npair_coeff 2 2 1 1 3\n" + RUN, NBOR),
    "a rank with no atoms": (
        liquid("processors 1 1 *\nboundary p p f")
        + f"change_box all z final -2 40 units box\n{RUN}",
        NBOR,
    ),
    "special bonds": (molecules() + RUN, NBOR),
    "special bonds, newton off": (molecules("newton off") + RUN, NBOR),
    "special bonds, triclinic": (molecules(region="prism 0 6 0 6 0 6 1 0 -1") + RUN, NBOR),
    "special bonds with dsf": (
        molecules(special="lj/coul 0 0 0", pair="lj/cut/coul/dsf 0.5 2.5") + RUN,
        NBOR,
    ),
    "special bonds and their images": (
        molecules(pair="lj/cut 8", region="block 0 6 0 5 0 5") + "run 20\n",
        NBOR,
    ),
    "special bonds and their images, triclinic": (
        molecules(pair="lj/cut 8", region="prism 0 6 0 5 0 5 2 1 2") + "run 20\n",
        "from step 0 on: in so small a triclinic box",
    ),
    "peptide": (peptide("0.001") + THERMO + "run 10\n", NBOR),
    "molecule templates": (TEMPLATES + THERMO + "run 10\n", "molecule templates"),
    "excluded types": (liquid() + "neigh_modify exclude type 1 2\n" + RUN, NBOR),
    "all types excluded": (
        liquid() + "neigh_modify exclude type 1 1 exclude type 1 2 exclude type 2 2\n" + RUN,
        NBOR,
    ),
    "excluded groups": (liquid() + HALVES + "neigh_modify exclude group low two\n" + RUN, NBOR),
    "excluded molecules": (
        molecules()
        + HALVES
        + f"neigh_modify exclude molecule/intra two exclude molecule/inter low\n{RUN}",
        NBOR,
    ),
    "an included group": (
        liquid("atom_modify first low")
        + HALVES
        + f"neigh_modify include low\nunfix move\nfix move low nve\n{RUN}",
        "neigh_modify include",
    ),
    "grains with history": (grains() + RUN + RUN, NBOR),
    "grains with history, newton off": (grains("newton off") + RUN + RUN, NBOR),
    "grains without history": (grains(style="gran/hooke 2000 NULL 20 NULL 0.5 1") + RUN, NBOR),
    "grains with exclusions": (
        grains() + HALVES + "neigh_modify exclude type 1 2 exclude group low low\n" + RUN,
        NBOR,
    ),
    "frozen grains that are larger than the rest": (
        grains()
        + HALVES
        + "set group low diameter 4\nfix hold low freeze\nvelocity low set 0 0 0\nrun 10\n",
        "from step 0 on: two grains reach farther",
    ),
    "grains that grow": (
        grains().replace("atom_style sphere", "atom_style sphere 1")
        + "variable size equal ramp(1,1.4)\nfix grow all adapt 1 atom diameter v_size\n"
        + RUN,
        "from step [1-9][0-9]* on: two grains reach farther",
    ),
    "grains in a hybrid": (
        grains(style="hybrid gran/hooke/history 2000 NULL 20 NULL 0.5 1 soft 1").replace(
            "pair_coeff * *", "pair_coeff 1 * gran/hooke/history\npair_coeff 2 2 soft 5"
        )
        + RUN,
        "is derived by LAMMPS",
    ),
    "multi": (
        liquid() + "pair_coeff 1 1 1 1 1.2\nneighbor 0.3 multi\ncomm_modify mode multi\n" + RUN,
        NBOR,
    ),
    "multi with fewer ghosts": (
        liquid()
        + "pair_coeff 1 1 1 1 1.2\nneighbor 0.3 multi\ncomm_modify mode multi reduce/multi\n"
        + RUN,
        "reduce/multi",
    ),
    "ghosts of one group": (
        liquid("atom_modify first low") + HALVES + "comm_modify group low\nrun 20\n",
        "comm_modify group",
    ),
    # Only later versions give each sub-style's list a cutoff of its own.
    "multi in a hybrid": (
        liquid(pair="hybrid/overlay lj/cut 1.2 morse 4")
        + "pair_coeff * * lj/cut 1 1\npair_coeff 1 2 lj/cut 1 1 3\npair_coeff 2 2 morse 0.1 3 1.1\n"
        + f"neighbor 0.3 multi\n{RUN}",
        "(built by nbor|only a part of its own cutoff)",
    ),
    "hybrid with skip lists": (
        liquid(pair="hybrid lj/cut 2.5 morse 2 soft 1.2") + HYBRID + RUN,
        "is derived by LAMMPS",
    ),
    "overlay with a copied list": (
        liquid(pair="hybrid/overlay lj/cut 2.5 morse 2")
        + f"pair_coeff * * lj/cut 1 1\npair_coeff * * morse 0.1 3 1.1\n{RUN}",
        NBOR,
    ),
    "computes": (liquid() + COUNT + RDF.format("") + RUN, NBOR),
    "a compute with its own cutoff": (liquid() + COUNT + RDF.format("cutoff 2") + RUN, NBOR),
    "minimization": (liquid() + "neighbor 0.05 bin\nminimize 0 0 20 60\n", NBOR),
    "changes between runs": (liquid() + CHANGES, NBOR),
    "restart": (
        molecules() + RUN + "write_restart saved\nclear\nread_restart saved\n"
        f"fix move all nve/limit 0.02\n{THERMO}{RUN}",
        NBOR,
    ),
    "rRESPA": (
        liquid() + "run_style respa 2 2 inner 1 1.2 1.5 outer 2\n" + RUN,
        "rRESPA splits it",
    ),
    "random forces": (
        grains(style="brownian 1 0 1 1.01 1.5 1 77") + "set group all diameter 1\n" + RUN,
        "pair brownian draws random numbers",
    ),
    "swapped bonds": (SWAPS, "fix bond/swap acts on the pairs in their order"),
    # From its fourth trial on, the fix goes by the clock.
    "a tuned cutoff": (
        molecules(pair="lj/charmm/coul/long 2 2.5").replace(" pxy", "")
        + "kspace_style pppm 1e-4\nfix tune all tune/kspace 5\nrun 12\n",
        "fix tune/kspace changes the cutoff",
    ),
    "atoms without IDs": (
        liquid("atom_modify id no") + RUN,
        "the atoms have no IDs",
    ),
}
ON_TWO_RANKS = [
    "half list",
    "triclinic box under pressure",
    "a rank with no atoms",
    "special bonds, newton off",
    "special bonds, triclinic",
    "grains with history",
    "multi",
    "hybrid with skip lists",
]


def assert_same_results(expected, found):
    assert (expected.status, found.status) == (0, 0), expected.output + found.output
    assert len(expected.thermo()) >= 2
    for stock, plugin in zip(expected.thermo(), found.thermo(), strict=True):
        assert plugin == pytest.approx(stock, rel=1e-7, abs=1e-9)
    builds = [re.findall(r"list builds = (\d+)", run.output) for run in (expected, found)]
    assert builds[0] == builds[1]


def run_beside_stock(lammps, script, mode="plugin", **settings):
    """The run with the plugin, whose results must be stock LAMMPS's."""
    run = lammps(script, mode, **settings)
    assert_same_results(lammps(script, "stock", **settings), run)
    return run


@pytest.mark.parametrize(
    ("name", "ranks"), [(name, 1) for name in CASES] + [(name, 2) for name in ON_TWO_RANKS]
)
def test_input(lammps, name, ranks):
    script, verdict = CASES[name]
    stock = lammps(script, "stock", ranks)
    for mode in ("plugin", "verify"):
        run = lammps(script, mode, ranks)
        assert_same_results(stock, run)
        assert re.search(rf"nbor: list 1 .*{verdict}", run.output), run.nbor_lines()
        if verdict in (NBOR, "is derived by LAMMPS"):
            assert NBOR in run.output and "from step" not in run.output, run.nbor_lines()


@pytest.mark.parametrize(("writer", "reader"), [("plugin", "stock"), ("stock", "plugin")])
def test_contacts_survive_a_restart_file(lammps, writer, reader):
    unbroken = lammps(grains() + "restart 60 saved.*\n" + RUN + RUN, writer)
    # LAMMPS leaves a setting of this pair style undefined unless the style is given again.
    script = f"read_restart saved.60\n{grain_forces()}{RUN}"
    restarted = lammps(script, reader)
    assert restarted.thermo()[-1] == pytest.approx(unbroken.thermo()[-1], rel=1e-7)
    assert NBOR in unbroken.output + restarted.output


def test_deleted_overlaps_are_the_same_atoms(lammps):
    run = run_beside_stock(lammps, SILICON + "delete_atoms overlap 2.3 all all\n" + RUN)
    assert "a command acts on the pairs in their order" in run.output


def test_stress_profiles_are_the_same(lammps):
    if "stress/spherical" not in lammps("info styles compute", "stock").output:
        pytest.skip("this LAMMPS has no compute stress/spherical")
    profile = "compute shells all stress/spherical 4 4 4 0.5 4\n"
    script = liquid() + profile + "thermo_style custom step c_shells[6][6] c_shells[6][7]\n" + RUN
    run = run_beside_stock(lammps, script)
    assert "compute stress/spherical can depend on which row holds a pair" in run.output


def test_a_growing_system_moves_to_nbor(lammps):
    script = (
        liquid(lattice="sc 0.002")
        + "fix add all deposit 400 1 1 5 region box near 1.5 units box\nrun 420"
    )
    script = script.replace("create_atoms 1 box", "create_atoms 1 box subset 20 3")
    run = run_beside_stock(lammps, script)
    few, many = run.nbor_lines()[1:]
    assert "with so few pairs" in few and NBOR in many


def test_rows_beyond_the_limit_go_back_to_lammps_on_all_ranks(lammps):
    run = run_beside_stock(lammps, grains() + RUN, ranks=2, fault="long row")
    assert "a row is longer than neigh_modify one" in run.output


def test_the_limit_of_lammps_on_a_row_still_holds(lammps):
    run = lammps(grains() + "neigh_modify one 3\n" + RUN)
    assert run.status != 0 and "Neighbor list overflow" in run.output


def test_special_bonds_that_only_one_atom_names(lammps):
    run = run_beside_stock(lammps, molecules() + RUN, ranks=2, fault="one-sided special")
    assert "nbor cannot use the special bonds" in run.output


def test_threads(lammps):
    if "OPENMP" not in lammps("info configuration", "stock").output:
        pytest.skip("this LAMMPS has no OPENMP package")
    threaded = {"flags": ["-sf", "omp"], "OMP_NUM_THREADS": "2"}
    for system, verdict in [
        (liquid(), NBOR),
        (molecules(), NBOR),
        (grains("newton off"), NBOR),
        (grains(), "contact history depends on which row holds a pair"),
        (grains("package omp 2 neigh no"), "contact history depends on which row holds a pair"),
    ]:
        run = run_beside_stock(lammps, system + RUN, "verify", **threaded)
        assert verdict in run.output
