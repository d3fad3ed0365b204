"""Options name the LAMMPS under test, so that these tests can be run on any version."""

import os
from pathlib import Path

import pytest
from lmp_program import run_lammps


def pytest_addoption(parser):
    parser.addoption("--plugin", required=True, help="libnbor_lammps.so")
    parser.addoption("--faults", required=True, help="the library built from faults.c")
    parser.addoption("--lmp", default="lmp")
    parser.addoption("--mpiexec", default="mpiexec")
    parser.addoption("--examples", default="/usr/share/lammps/examples")


@pytest.fixture
def plugin(request):
    return Path(request.config.option.plugin)


@pytest.fixture
def lammps(request, tmp_path, plugin):
    """Runs a script: "stock", with the "plugin", or in its "verify" mode."""
    option = request.config.option

    def run(script, mode="plugin", ranks=1, flags=(), fault=None, **environment):
        if mode != "stock":
            environment["LD_PRELOAD"] = os.pathsep.join(
                [option.faults] * bool(fault) + [str(plugin)]
            )
            environment.setdefault("NBOR_LAMMPS_VERIFY", str(int(mode == "verify")))
            environment["FAULT"] = fault or ""
        launcher = [option.mpiexec, "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, option.lmp, "-var", "examples", option.examples, *flags]
        return run_lammps(command, script, tmp_path, environment, timeout=120)

    return run
