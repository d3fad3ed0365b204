"""A pair energy with a smooth cutoff, and its values by brute force."""

import numpy as np
from support import SKEWED, brute_force

CUTOFF = 3.0
CELL = np.array(SKEWED)


def points(count, seed):
    return np.random.default_rng(seed).random((count, 3)) @ CELL


def pair_energy(d):
    """It is 0 at the cutoff alone, so padding at any other distance would show."""
    return ((1 - (d / CUTOFF) ** 2) ** 2).sum()


def expected(positions, cell=CELL):
    """The energy, and its gradients in the positions and the cell."""
    i, j, S, d, D = brute_force(positions, CUTOFF, cell, images=4)
    slopes = (-4 / CUTOFF**2 * (1 - (d / CUTOFF) ** 2))[:, None] * D
    gradient = np.zeros(np.shape(positions))
    np.add.at(gradient, j, slopes)
    np.subtract.at(gradient, i, slopes)
    return pair_energy(d), gradient, S.T @ slopes
