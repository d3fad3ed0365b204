"""The examples, and the samples of the manual's Python pages."""

import re
import runpy
import sys
from pathlib import Path

import ase.io
import matplotlib.pyplot
import numpy as np
import pytest
from ase.build import bulk, molecule
from ase.calculators.lj import LennardJones
from support import gas, rattled

ROOT = Path(__file__).parents[2]
PAGE = "".join((ROOT / f"docs/{x}.md").read_text(encoding="utf-8") for x in ("python", "models"))
SAMPLES = re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", PAGE, re.DOTALL)


def test_each_sample_shows_its_output():
    assert len(SAMPLES) == PAGE.count("```python") > 0


@pytest.mark.parametrize(("source", "output"), SAMPLES, ids=range(len(SAMPLES)))
def test_samples(source, output, capsys):
    for framework in re.findall(r"^import (torch|jax)$", source, re.MULTILINE):
        pytest.importorskip(framework)
    exec(source, {})
    assert capsys.readouterr().out == output


@pytest.fixture
def rdf_of(tmp_path, monkeypatch):
    def run(frames, name):
        ase.io.write(name, frames)
        monkeypatch.setattr(sys, "argv", ["rdf.py", name])
        names = runpy.run_path(str(ROOT / "examples/python/rdf.py"))
        assert Path("rdf.png").read_bytes().startswith(b"\x89PNG")
        return names["r"], names["g"]

    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    return run


def test_rdf_of_a_crystal_has_twelve_atoms_in_its_first_peak(rdf_of):
    atoms = rattled(bulk("Cu", cubic=True) * 3)
    r, g = rdf_of(atoms, "copper.cif")
    shells = 4 * np.pi * r**2 * (r[1] - r[0]) * len(atoms) / atoms.get_volume()
    assert (g * shells)[r < 3.1].sum() == pytest.approx(12, rel=1e-3)


def test_rdf_of_an_ideal_gas_is_one(rdf_of):
    r, g = rdf_of([gas(count, [20, 22, 24]) for count in (900, 1000)], "gas.extxyz")
    assert g[r > 3].mean() == pytest.approx(1, abs=0.02)


def test_rdf_needs_a_density(rdf_of, capsys):
    with pytest.raises(SystemExit):
        rdf_of(molecule("H2O"), "water.xyz")
    assert "must be periodic" in capsys.readouterr().err


def test_forces_are_those_of_ases_lennard_jones():
    pytest.importorskip("torch")
    names = runpy.run_path(str(ROOT / "examples/python/forces.py"))
    atoms = names["atoms"]
    atoms.calc = LennardJones(epsilon=names["EPSILON"], sigma=names["SIGMA"], rc=names["CUTOFF"])
    assert np.abs(atoms.get_forces()).max() > 0.01
    np.testing.assert_allclose(names["forces"].cpu(), atoms.get_forces(), atol=1e-12)
