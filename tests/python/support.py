"""Systems to search, an answer by brute force, and the comparison of two lists."""

import itertools
import subprocess
import sys

import numpy as np
from ase import Atoms
from ase.build import bulk, fcc111, graphene_nanoribbon, molecule


def rattled(atoms, seed=1):
    atoms.rattle(0.08, seed=seed)
    return atoms


def gas(count, cell, pbc=True, spread=1.0):
    """With a spread above 1, atoms lie outside the cell."""
    random = np.random.default_rng(count)
    fractions = 0.5 + spread * (random.random((count, 3)) - 0.5)
    return Atoms(random.choice([1, 6, 8], count), scaled_positions=fractions, cell=cell, pbc=pbc)


SKEWED = [[6.1, 0.3, -0.2], [7.9, 4.4, 0.1], [-5.2, 3.3, 5.0]]

STRUCTURES = {
    "water": lambda: molecule("H2O"),
    "C60": lambda: rattled(molecule("C60", vacuum=1.0)),
    "slab": lambda: rattled(fcc111("Al", (3, 2, 4), vacuum=6.0)),
    "slab without a third vector": lambda: rattled(fcc111("Pt", (2, 2, 3))),
    "ribbon": lambda: rattled(graphene_nanoribbon(2, 2, saturated=True, vacuum=4.0)),
    "crystal": lambda: rattled(bulk("NaCl", "rocksalt", 5.64, cubic=True) * 3),
    "skewed": lambda: gas(30, SKEWED),
    "left-handed": lambda: gas(31, np.array(SKEWED)[[1, 0, 2]]),
    "unwrapped": lambda: gas(32, SKEWED, spread=5),
    "skewed slab": lambda: gas(33, SKEWED, pbc=[True, False, True], spread=2),
    "one atom": lambda: bulk("Cu"),
    "tiny": lambda: gas(3, [[1.1, 0, 0], [0.4, 1.3, 0], [0.2, -0.3, 1.7]]),
}


def ordered(i, j, S, *others):
    order = np.lexsort((*S.T[::-1], j, i))
    return [array[order] for array in (i, j, S, *others)]


def assert_same_list(found, expected, tolerance=1e-12):
    """Each is i, j, S and any further arrays, in any order of entries."""
    found, expected = ordered(*map(np.asarray, found)), ordered(*expected)
    for got, wanted in zip(found[:3], expected[:3], strict=True):
        np.testing.assert_array_equal(got, wanted)
    for got, wanted in zip(found[3:], expected[3:], strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance)


def brute_force(positions, reach, cell=None, periodic=True, queries=None, images=2):
    """i, j, S, d, D. `reach` is a number, or a matrix with a row for each i."""
    positions = np.asarray(positions, float)
    rows = positions if queries is None else np.asarray(queries, float)
    dimensions = positions.shape[1]
    periodic = np.broadcast_to(periodic if cell is not None else False, dimensions)
    ranges = [range(-images, images + 1) if flag else [0] for flag in periodic]
    shifts = np.array(list(itertools.product(*ranges)))
    translations = shifts @ (np.eye(dimensions) if cell is None else np.asarray(cell, float))
    D = positions[None, :, None] - rows[:, None, None] + translations
    d = np.linalg.norm(D, axis=-1)
    i, j, k = np.nonzero(d < np.asarray(reach)[..., None])
    if queries is None:
        i, j, k = np.array([i, j, k])[:, (i != j) | shifts[k].any(axis=1)]
    return i, j, shifts[k], d[i, j, k], D[i, j, k]


def cloud(count, seed=0, side=6.0, dimensions=3):
    return side * np.random.default_rng(seed).random((count, dimensions))


BOX = 6.0 * np.eye(3)


def run_alone(script, given=b""):
    done = subprocess.run([sys.executable, "-c", script], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()
