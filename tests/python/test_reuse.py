"""NeighborList is right at every step, and searches only when it must."""

import copy
import pickle

import numpy as np
import pytest
from support import BOX, assert_same_list, brute_force, cloud

import nbor


def within(found, reach):
    i, j, _, d, _ = found
    inside = d < (reach[i, j] if np.ndim(reach) else reach)
    return [array[inside] for array in found]


@pytest.mark.parametrize("trim", [False, True])
@pytest.mark.parametrize("offsets", [None, [0, 25, 60]])
def test_a_walk_with_wrapping_and_shear(trim, offsets):
    random = np.random.default_rng(3)
    fractions, cell = random.random((60, 3)), BOX.copy()
    first = np.arange(60) < (offsets[1] if offsets else 60)
    reach = 2.0 * np.equal.outer(first, first)
    neighbors = nbor.NeighborList("ijSdD", 2.0, skin=0.6, trim=trim)
    for _ in range(30):
        fractions = (fractions + random.normal(0, 0.004, fractions.shape)) % 1
        cell[1, 0] += 0.01
        found = neighbors.update(fractions @ cell, cell=cell, offsets=offsets)
        expected = brute_force(fractions @ cell, reach, cell)
        assert_same_list(found if trim else within(found, 2.0), expected)
        assert trim or len(found[0]) > len(expected[0])
    assert 1 < neighbors.builds < 15


def test_grown_radii_are_noticed():
    positions, radii = cloud(50), np.linspace(0.3, 1, 50)
    neighbors = nbor.NeighborList("ijSdD", radius_rule="sum", skin=0.3)
    for scale, builds in [(1, 1), (1.01, 1), (1.5, 2)]:
        reach = np.add.outer(scale * radii, scale * radii)
        found = neighbors.update(positions, radii=scale * radii)
        assert_same_list(within(found, reach), brute_force(positions, reach))
        assert neighbors.builds == builds


def test_types_changed_in_place_are_noticed():
    positions, types = cloud(50), np.zeros(50, np.int32)
    table = np.array([[1.0, 3.0], [3.0, 0.0]])
    neighbors = nbor.NeighborList("ijSdD", table, skin=0.3, trim=True)
    for changed, builds in [(0, 1), (0, 1), (1, 2), (1, 2)]:
        types[::2] = changed
        found = neighbors.update(positions, types=types)
        assert_same_list(found, brute_force(positions, table[types][:, types]))
        assert neighbors.builds == builds


@pytest.mark.parametrize(
    "change",
    [
        {"offsets": [0, 30, 50]},
        {"offsets": None, "periodic": True},
        {"periodic": [[1, 1, 1], [1, 1, 1]]},
        {"periodic": False},
        {"cell": [BOX, 0.7 * BOX]},
        {"positions": cloud(51), "offsets": [0, 20, 51]},
        {"positions": cloud(50).astype(np.float32)},
    ],
    ids=" ".join,
)
def test_any_argument_may_change(change):
    before = {"positions": cloud(50), "cell": BOX, "offsets": [0, 20, 50]}
    before["periodic"] = [[1, 1, 1], [0, 1, 0]]
    neighbors = nbor.NeighborList("ijS", 2.0, skin=0.5, trim=True, half=True, self_pairs=True)
    for system in (before, before | change, before):
        expected = nbor.neighbor_list("ijS", cutoff=2.0, half=True, self_pairs=True, **system)
        assert_same_list(neighbors.update(**system), expected)


def test_it_survives_an_error():
    positions = cloud(50)
    neighbors = nbor.NeighborList("ijSdD", 2.0, skin=0.5, trim=True)
    neighbors.update(positions)
    with pytest.raises(ValueError, match="particle 0"):
        neighbors.update(positions * np.nan)
    assert_same_list(neighbors.update(positions), brute_force(positions, 2.0))


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "give a cutoff"), ({"cutoff": 1, "skin": -1}, "skin is -1")],
)
def test_options_are_checked_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        nbor.NeighborList("ij", **options)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_keep_the_options(duplicate):
    neighbors = nbor.NeighborList("ijSdD", 2.0, skin=0.5)
    neighbors.update(cloud(50))
    assert_same_list(duplicate(neighbors).update(cloud(50)), brute_force(cloud(50), 2.5))
    assert neighbors.builds == 1
