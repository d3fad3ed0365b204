"""nbor.ase does what ASE's functions and class do, in their corners too."""

import ase.calculators.emt
import ase.calculators.lj
import ase.neighborlist
import numpy as np
import pytest
from ase import Atoms
from ase.neighborlist import natural_cutoffs, neighbor_list
from support import STRUCTURES, assert_same_list, gas

import nbor


def assert_as_ase(atoms, cutoff, self_interaction=False):
    """Returns the number of entries."""
    found = nbor.ase_neighbor_list("ijSdD", atoms, cutoff, self_interaction)
    expected = neighbor_list("ijSdD", atoms, cutoff, self_interaction)
    assert type(found) is tuple
    for got, wanted in zip(found, expected, strict=True):
        assert (type(got), got.dtype, got.shape) == (np.ndarray, wanted.dtype, wanted.shape)
        assert got.flags.writeable
    np.testing.assert_array_equal(found[0], expected[0])
    assert_same_list(found, expected)
    return len(found[0])


def by_species(atoms):
    first, *_, last = 2 * sorted(set(atoms.get_chemical_symbols()))
    return {(first, first): 2.1, (last, first): 3.3}


@pytest.mark.parametrize("self_interaction", [False, True])
@pytest.mark.parametrize(
    "cutoff_of", [lambda _: 3.3, lambda atoms: natural_cutoffs(atoms, 1.6), by_species]
)
@pytest.mark.parametrize("name", STRUCTURES)
def test_each_kind_of_cutoff(name, cutoff_of, self_interaction):
    atoms = STRUCTURES[name]()
    assert assert_as_ase(atoms, cutoff_of(atoms), self_interaction) > 0


@pytest.mark.parametrize("self_interaction", [False, True])
@pytest.mark.parametrize(
    "cutoff",
    [
        2,
        np.float32(2.5),
        np.int64(3),
        {(1, 6): 2.0, ("O", 8): 3.0, (np.int64(6), "O"): 1.5},
        {("H", "C"): 3.0, ("C", "H"): 1.5},
        {("H", "H"): 2.0, ("Au", "H"): 4.0, (79, 79): 1.0},
        {("H", "H"): 2.0, ("C", "C"): 0.0, ("O", "O"): -1.0},
        tuple(np.linspace(0, 1.5, 40)),
        np.linspace(-0.5, 1.5, 40),
        np.linspace(0.5, 1.5, 40, dtype=np.float32),
        [1] * 40,
    ],
    ids=lambda cutoff: type(cutoff).__name__,
)
def test_ways_to_write_a_cutoff(cutoff, self_interaction):
    assert assert_as_ase(gas(40, [5, 6, 7]), cutoff, self_interaction) > 0


@pytest.mark.parametrize("cutoff", [0, 0.0, -1.0, [0.0] * 9, [-1.0] * 9, {("Au", "Au"): 3.0}])
def test_cutoffs_that_reach_nothing(cutoff):
    assert assert_as_ase(gas(9, [3, 3, 3]), cutoff, self_interaction=True) == 0


@pytest.mark.parametrize("cutoff", [3.0, [], {("H", "H"): 1.0}])
@pytest.mark.parametrize("atoms", [Atoms(), Atoms(cell=[3, 3, 3], pbc=True)])
def test_no_atoms(atoms, cutoff):
    assert assert_as_ase(atoms, cutoff) == 0


@pytest.mark.parametrize("cell", [[0, 0, 0], [4, 0, 0], [[3, 1, 0], [0, 0, 0], [1, 0, 4]]])
@pytest.mark.parametrize("pbc", [False, True, [True, False, False]])
def test_cell_rows_of_zero(cell, pbc):
    atoms = Atoms("HO", [[0, 0, 0], [0.3, 0.4, 0.6]], cell=cell, pbc=pbc)
    assert assert_as_ase(atoms, 1.7) > 0


def test_a_pair_at_the_cutoff_is_out_and_coincident_atoms_are_in():
    assert assert_as_ase(Atoms("H3", [[0, 0, 0], [0, 0, 0], [2, 0, 0]]), 2.0) == 2


def test_quantities_come_as_asked_and_one_comes_bare():
    atoms = STRUCTURES["skewed"]()
    arrays = dict(zip("ijSdD", nbor.ase_neighbor_list("ijSdD", atoms, 3.0), strict=True))
    for letter, array in arrays.items():
        np.testing.assert_array_equal(
            nbor.ase_neighbor_list(letter, atoms, 3.0), array, strict=True
        )
    for letter, array in zip("DjjSi", nbor.ase_neighbor_list("DjjSi", atoms, 3.0), strict=True):
        np.testing.assert_array_equal(array, arrays[letter], strict=True)
    with pytest.raises(ValueError, match="quantities is 'ix'"):
        nbor.ase_neighbor_list("ix", atoms, 3.0)


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        (("i",), {"a": gas(9, [4, 4, 4]), "cutoff": 2.0, "max_nbins": 1e6}),
        ((["i", "i"], gas(9, [4, 4, 4]), 2.0, 1, 10), {}),
        (("", gas(9, [4, 4, 4]), 2.0), {}),
        (("i", gas(9, [4, 4, 4]), [1.0] * 11), {}),
        (("i", gas(9, [4, 4, 4]), {"CO": 3.0}), {}),
        (("i", STRUCTURES["water"](), np.inf), {}),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_every_call_that_ase_accepts(arguments, keywords):
    expected = neighbor_list(*arguments, **keywords)
    for search in (nbor.ase_neighbor_list, nbor.ase.neighbor_list):
        np.testing.assert_array_equal(search(*arguments, **keywords), expected, strict=True)


def test_the_atoms_keep_their_released_name():
    assert len(nbor.ase_neighbor_list("i", atoms=STRUCTURES["water"](), cutoff=1.2)) == 4


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("with_numbers", [False, True])
@pytest.mark.parametrize("name", ["skewed slab", "unwrapped", "tiny"])
def test_the_primitive_function(name, with_numbers, scaled):
    atoms = STRUCTURES[name]()
    positions = atoms.get_scaled_positions(wrap=False) if scaled else atoms.positions
    arguments = "ijSdD", atoms.pbc.tolist(), atoms.cell, positions
    arguments += (by_species(atoms), atoms.numbers) if with_numbers else (3.0, None)
    arguments += True, scaled
    assert_same_list(
        nbor.ase.primitive_neighbor_list(*arguments),
        ase.neighborlist.primitive_neighbor_list(*arguments),
    )


def pairs_of(neighbors, count, bothways):
    """Either of (i, j, S) and (j, i, -S) may stand for a pair."""
    entries = [
        (i, j, *S) for i in range(count) for j, S in zip(*neighbors.get_neighbors(i), strict=True)
    ]
    mirrors = [(j, i, -a, -b, -c) for i, j, a, b, c in entries]
    return entries if bothways else sorted(map(min, entries, mirrors))


@pytest.mark.parametrize("bothways", [False, True])
@pytest.mark.parametrize("self_interaction", [False, True])
@pytest.mark.parametrize("name", ["water", "slab without a third vector", "unwrapped", "tiny"])
@pytest.mark.filterwarnings("ignore:Use, e.g.")
def test_the_class_follows_ases(name, self_interaction, bothways):
    atoms = STRUCTURES[name]()
    arguments = natural_cutoffs(atoms), 0.2, True, self_interaction, bothways
    theirs, ours = ase.neighborlist.NeighborList(*arguments), nbor.ase.NeighborList(*arguments)
    with pytest.raises(RuntimeError, match="update"):
        ours.get_neighbors(0)
    for step in range(6):
        assert ours.update(atoms) == theirs.update(atoms)
        assert pairs_of(ours, len(atoms), bothways) == pairs_of(theirs, len(atoms), bothways)
        atoms.rattle(0.05, seed=step)
        atoms.cell[0] *= 1.01 if step == 4 else 1
    for count in ("nupdates", "nneighbors", "npbcneighbors"):
        assert getattr(ours, count) == getattr(theirs, count)
    found, expected = (each.get_connectivity_matrix().toarray() for each in (ours, theirs))
    np.testing.assert_array_equal(found | found.T, expected | expected.T)
    with pytest.raises(ValueError, match="number of cutoff radii"):
        ours.update(atoms[1:])


@pytest.mark.parametrize(
    ("module", "name"), [(ase.calculators.emt, "EMT"), (ase.calculators.lj, "LennardJones")]
)
def test_ases_calculators_run_on_it(module, name, monkeypatch):
    def results():
        atoms = STRUCTURES["slab"]()
        atoms.calc = getattr(module, name)()
        return np.append(atoms.get_forces(), atoms.get_stress()), atoms.calc.nl

    expected, _ = results()
    monkeypatch.setattr(module, "NeighborList", nbor.ase.NeighborList)
    found, neighbors = results()
    assert type(neighbors) is nbor.ase.NeighborList
    np.testing.assert_allclose(found, expected, atol=1e-12)
