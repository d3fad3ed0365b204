"""Each option reaches the library, by comparison with brute force."""

import numpy as np
import pytest
from support import BOX, SKEWED, assert_same_list, brute_force, cloud, ordered

import nbor

POSITIONS = cloud(50)
QUERIES = cloud(20, seed=1) - 1
RADII = np.linspace(0.2, 1.6, 50)
QUERY_RADII = np.linspace(2.0, 0.1, 20)
TABLE = np.array([[1.5, 2.5, 0], [2.5, 3.0, 1.0], [0, 1.0, 2.0]])
TYPES = np.arange(50) % 3
QUERY_TYPES = np.arange(20) // 7

RULES = [
    ({}, np.add.outer),
    ({"radius_rule": "sum", "cutoff": 0.4}, lambda a, b: np.add.outer(a, b) + 0.4),
    ({"radius_rule": "max"}, np.maximum.outer),
    ({"radius_rule": "own"}, lambda a, b: np.add.outer(a, 0 * b)),
]


def find(*arguments, **options):
    return nbor.neighbor_list("ijSdD", *arguments, **options)


@pytest.mark.parametrize(("options", "reach"), RULES)
def test_radii(options, reach):
    found = find(POSITIONS, cell=BOX, radii=RADII, **options)
    assert_same_list(found, brute_force(POSITIONS, reach(RADII, RADII), BOX))


def test_types():
    found = find(POSITIONS, TABLE, cell=BOX, types=TYPES)
    assert_same_list(found, brute_force(POSITIONS, TABLE[TYPES][:, TYPES], BOX))


def test_self_pairs():
    found = find(POSITIONS, 2.0, cell=BOX, self_pairs=True)
    assert_same_list(found, brute_force(POSITIONS, 2.0, BOX, queries=POSITIONS))


def test_sorted():
    found = find(POSITIONS, 4.0, cell=BOX, sorted=True)
    for got, wanted in zip(found, ordered(*brute_force(POSITIONS, 4.0, BOX)), strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-12)


def test_the_order_does_not_depend_on_threads():
    positions = cloud(20000, side=30)
    one, three = (find(positions, 2.0, cell=[30] * 3, threads=threads) for threads in (1, 3))
    assert (np.diff(one[0]) >= 0).all()
    for got, wanted in zip(three, one, strict=True):
        np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("periodic", [None, True, False, np.True_, "some"])
def test_dimensions_and_axes(dimensions, periodic):
    positions = POSITIONS[:, :dimensions]
    cell = np.array(SKEWED)[:dimensions, :dimensions]
    periodic = [1, 0, 1][:dimensions] if periodic == "some" else periodic
    expected = brute_force(positions, 2.0, cell, True if periodic is None else periodic, images=5)
    assert_same_list(find(positions, 2.0, cell=cell, periodic=periodic), expected)


def test_a_cell_as_edge_lengths():
    expected = brute_force(POSITIONS, 2.0, np.diag([5, 6, 7]))
    assert_same_list(find(POSITIONS, 2.0, cell=(5, 6, 7)), expected)


def test_two_sets():
    found = find(POSITIONS, 2.0, cell=BOX, queries=QUERIES)
    assert_same_list(found, brute_force(POSITIONS, 2.0, BOX, queries=QUERIES))
    assert len(nbor.neighbor_list("i", POSITIONS[:, :2], 2.0, queries=[])) == 0


@pytest.mark.parametrize(("options", "reach"), RULES)
def test_two_sets_with_radii(options, reach):
    radii = None if options.get("radius_rule") == "own" else RADII
    found = find(
        POSITIONS, cell=BOX, radii=radii, queries=QUERIES, query_radii=QUERY_RADII, **options
    )
    assert_same_list(found, brute_force(POSITIONS, reach(QUERY_RADII, RADII), BOX, queries=QUERIES))


def test_two_sets_with_types():
    found = find(POSITIONS, TABLE, types=TYPES, queries=QUERIES, query_types=QUERY_TYPES)
    assert_same_list(found, brute_force(POSITIONS, TABLE[QUERY_TYPES][:, TYPES], queries=QUERIES))


def test_two_sets_of_mixed_precision_lose_none():
    found = find(POSITIONS.astype(np.float32), 2.0, queries=QUERIES)
    assert_same_list(found, brute_force(POSITIONS.astype(np.float32), 2.0, queries=QUERIES))


@pytest.mark.parametrize("queries", [None, QUERIES])
@pytest.mark.parametrize("cutoff", [None, 1.6])
@pytest.mark.parametrize("cell", [None, BOX])
def test_nearest(cell, cutoff, queries):
    every = brute_force(POSITIONS, cutoff or np.inf, cell, queries=queries)
    order = np.lexsort((every[3], every[0]))
    i = every[0][order]
    kept = order[np.arange(len(i)) - np.searchsorted(i, i) < 5]
    found = find(POSITIONS, cutoff, cell=cell, queries=queries, nearest=5)
    for got, wanted in zip(found, every, strict=True):
        np.testing.assert_allclose(got, wanted[kept], atol=1e-12)


OFFSETS = [0, 20, 20, 21, 50]
SYSTEM = np.repeat(range(4), np.diff(OFFSETS))


@pytest.mark.parametrize("cell", [None, BOX, [6, 6, 6], [BOX] * 4])
def test_a_batch_with_empty_and_one_atom_systems(cell):
    reach = 6.5 * np.equal.outer(SYSTEM, SYSTEM)
    expected = brute_force(POSITIONS, reach, None if cell is None else BOX)
    assert_same_list(find(POSITIONS, 6.5, cell=cell, offsets=OFFSETS), expected)


def test_a_batch_of_two_sets_in_a_plane():
    query_offsets = [0, 0, 5, 9, 20]
    reach = 2.0 * np.equal.outer(np.repeat(range(4), np.diff(query_offsets)), SYSTEM)
    positions, queries, cell = POSITIONS[:, :2], QUERIES[:, :2], BOX[:2, :2]
    found = find(
        positions,
        2.0,
        cell=[cell] * 4,
        periodic=[[True, False]] * 4,
        offsets=OFFSETS,
        queries=queries,
        query_offsets=query_offsets,
    )
    assert_same_list(found, brute_force(positions, reach, cell, [True, False], queries))


@pytest.mark.parametrize("index_dtype", ["int32", "int64"])
@pytest.mark.parametrize("count", [1, 3, 400])
def test_reverse_entries(count, index_dtype):
    system = {"positions": 3 * cloud(count), "cell": [1.5, 6, 6], "offsets": [0, 1, count]}
    options = {"cutoff": 2.0, "self_pairs": True, "index_dtype": index_dtype}
    kept = nbor.NeighborList("ijSr", skin=0.2, **options)
    kept.update(**system | {"positions": system["positions"] % [1.5, 6, 6]})
    for i, j, S, r in (nbor.neighbor_list("ijSr", **system, **options), kept.update(**system)):
        assert r.dtype == index_dtype and len(r) >= 3 * count
        np.testing.assert_array_equal(np.c_[j[r], i[r], -S[r]], np.c_[i, j, S])


def test_ties_may_leave_a_particle_out_of_its_own_nearest():
    j = nbor.neighbor_list("j", np.zeros((3, 3)), nearest=2, self_pairs=True)
    assert j.tolist() == 3 * [0, 1]
