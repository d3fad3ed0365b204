"""The same lists as ASE, matscipy and vesin give."""

import ase.neighborlist
import matscipy.neighbours
import numpy as np
import pytest
import vesin
from support import STRUCTURES, assert_same_list

import nbor


def by_ase(atoms, cutoff):
    return ase.neighborlist.neighbor_list("ijSdD", atoms, cutoff)


def by_matscipy(atoms, cutoff):
    # It inverts the cell, so every row must be there.
    atoms = atoms.copy()
    atoms.cell = atoms.cell.complete()
    return matscipy.neighbours.neighbour_list("ijSdD", atoms, cutoff)


def by_vesin(atoms, cutoff):
    calculator = vesin.NeighborList(cutoff=cutoff, full_list=True)
    return calculator.compute(atoms.positions, atoms.cell.array, atoms.pbc, "ijSdD")


def by_nbor(atoms, cutoff, **options):
    return nbor.neighbor_list(
        "ijSdD", atoms.positions, cutoff, cell=atoms.cell, periodic=atoms.pbc, **options
    )


@pytest.mark.parametrize("peer", [by_ase, by_matscipy, by_vesin])
@pytest.mark.parametrize("cutoff", [2.9, 5.2])
@pytest.mark.parametrize("name", STRUCTURES)
def test_full_lists(name, cutoff, peer):
    atoms = STRUCTURES[name]()
    expected = peer(atoms, cutoff)
    assert len(expected[0]) > 0
    assert_same_list(by_nbor(atoms, cutoff), expected)


@pytest.mark.parametrize("name", STRUCTURES)
def test_a_half_list_and_its_mirror_are_the_full_one(name):
    atoms = STRUCTURES[name]()
    i, j, S, d, D = half = by_nbor(atoms, 4.1, half=True)
    assert (i <= j).all()
    both = [np.concatenate(pair) for pair in zip(half, (j, i, -S, d, -D), strict=True)]
    assert_same_list(both, by_vesin(atoms, 4.1))


def test_a_batch_is_its_systems_in_a_row():
    systems = [make() for make in STRUCTURES.values()]
    offsets = np.cumsum([0, *map(len, systems)])
    expected = []
    for atoms, first in zip(systems, offsets, strict=False):
        i, j, *rest = by_vesin(atoms, 4.1)
        expected.append((i + first, j + first, *rest))
    found = nbor.neighbor_list(
        "ijSdD",
        np.concatenate([atoms.positions for atoms in systems]),
        4.1,
        cell=[atoms.cell for atoms in systems],
        periodic=[atoms.pbc for atoms in systems],
        offsets=offsets,
    )
    assert_same_list(found, [np.concatenate(parts) for parts in zip(*expected, strict=True)])
