"""How the plugin gets into LAMMPS, what it logs, and how it stops."""

import os
import shutil
import subprocess
import sys

import pytest
from inputs import grains, liquid, molecules
from lmp_program import Run
from test_physics import COUNT, NBOR, RDF, RUN, assert_same_results

# What `plugin load` does, for a LAMMPS without that command. The library is opened privately.
LOAD_BETWEEN_COMMANDS = """
import ctypes, sys
library, plugin, before, after = sys.argv[1:]
lammps = ctypes.CDLL(library)
lammps.lammps_open_no_mpi.restype = ctypes.c_void_p
words = (ctypes.c_char_p * 4)(b"lmp", b"-log", b"none", b"-nocite")
lmp = ctypes.c_void_p(lammps.lammps_open_no_mpi(len(words), words, None))
lammps.lammps_commands_string(lmp, before.encode())
for _ in range(2):
    ctypes.CDLL(plugin).lammpsplugin_init(lmp, None, lammps.lammps_version)
lammps.lammps_commands_string(lmp, after.encode())
lammps.lammps_close(lmp)
lammps.lammps_mpi_finalize()
"""


@pytest.fixture
def with_plugin_package(lammps):
    if "PLUGIN" not in lammps("info configuration", "stock").output:
        pytest.skip("this LAMMPS has no PLUGIN package")


def test_each_list_is_logged_once_until_its_builder_changes(lammps):
    run = lammps(liquid() + COUNT + RDF.format("") + "run 0\n" * 3 + "neighbor 0.3 nsq\nrun 0")
    loaded, pair, count, rdf, changed = run.nbor_lines()
    assert loaded.endswith("is loaded")
    assert pair.startswith("nbor: list 1 (pair lj/cut) is built by nbor, in place of half/bin")
    assert count.startswith("nbor: list 2 (compute coord/atom) stays with LAMMPS: it is occasional")
    assert rdf == "nbor: list 3 (compute rdf) is derived by LAMMPS from list 1"
    assert "half/nsq" in changed


def test_loading_late_keeps_settings_and_outlives_clear(request, lammps, plugin, tmp_path):
    before, after = grains() + RUN, "run 20 pre no\n" + RUN + "clear\n" + liquid() + RUN
    program = shutil.which(request.config.option.lmp)
    libraries = subprocess.check_output(["ldd", program], text=True).split()
    library = next(word for word in libraries if "/liblammps" in word)
    host = [sys.executable, "-c", LOAD_BETWEEN_COMMANDS, library, plugin, before, after]
    run = Run(0, subprocess.check_output(host, text=True, cwd=tmp_path))
    assert_same_results(lammps(before + after, "stock"), run)
    assert run.output.count("is loaded") == run.output.count(NBOR) == 2


def test_plugin_load(lammps, plugin, with_plugin_package):
    run = lammps(f"plugin load {plugin}\n" + liquid() + RUN + "clear\n" + liquid() + RUN, "stock")
    assert run.output.count(NBOR) == 2


def test_plugin_path(lammps, plugin, with_plugin_package):
    assert NBOR in lammps(liquid() + RUN, "stock", LAMMPS_PLUGIN_PATH=plugin.parent).output


def test_other_programs_are_unharmed_by_the_preload(plugin):
    environment = {**os.environ, "LD_PRELOAD": plugin, "LD_BIND_NOW": "1"}
    run = subprocess.run(["echo", "well"], env=environment, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("well\n", "")


@pytest.mark.parametrize(
    ("fault", "reason"), [("version", "and this is LAMMPS 20200303"), ("sizes", "other sizes")]
)
def test_another_lammps_is_refused(lammps, fault, reason):
    run = lammps(liquid() + RUN, fault=fault)
    (refusal,) = run.nbor_lines()
    assert run.status == 0 and "the plugin is refused" in refusal and reason in refusal


def test_an_error_of_nbor_stops_lammps(lammps):
    run = lammps(liquid() + "pair_coeff * * 1 1 1e-120\nneighbor 0 nsq\n" + RUN, "verify")
    assert run.status != 0 and "Loop time" not in run.output
    assert "ERROR on proc 0: nbor: " in run.output and "1e-120" in run.output


def test_a_misspelled_mode_is_refused(lammps):
    run = lammps(liquid() + RUN, NBOR_LAMMPS_VERIFY="yes")
    assert run.status != 0 and "must be 0 or 1, not yes" in run.output


@pytest.mark.parametrize(
    ("fault", "script", "ranks", "difference"),
    [
        ("lost entry", liquid(), 1, "only LAMMPS lists atoms"),
        ("lost entry", liquid("newton off"), 2, "only LAMMPS lists atoms"),
        ("repeated entry", liquid(), 2, "only nbor lists atoms"),
        ("wrong level", molecules(), 1, "only LAMMPS lists atoms"),
    ],
    ids=["lost", "lost on 2 ranks", "repeated", "level"],
)
def test_verify_mode_stops_at_a_difference(lammps, fault, script, ranks, difference):
    run = lammps(script + RUN, "verify", ranks, fault=fault)
    assert run.status != 0 and "Loop time" not in run.output
    assert "list 1 (pair lj/cut) differs at step" in run.output and difference in run.output
