"""Counts, histograms, clusters and the Index, against the brute-force list."""

import copy
import pickle

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from support import BOX, assert_same_list, brute_force, cloud

import nbor

X, QUERIES = cloud(80), cloud(30, seed=1)
TYPES, QUERY_TYPES = np.arange(80) % 3, np.arange(30) % 2
RADII = np.linspace(0.1, 0.7, 80)
TABLE = np.array([[1.0, 0, 1.2], [0, 0.8, 1.5], [1.2, 1.5, 0]])
EDGES = [0.5, 1, 2.5, 3.5]
RULES = [
    ({"cutoff": 1.1}, 1.1),
    ({"radii": RADII}, np.add.outer(RADII, RADII)),
    ({"cutoff": TABLE, "types": TYPES}, TABLE[TYPES][:, TYPES]),
    (
        {"cutoff": 1.4, "batch": np.arange(80) // 50},
        1.4 * np.equal.outer(*2 * [np.arange(80) < 50]),
    ),
]


@pytest.mark.parametrize(("rule", "reach"), RULES)
def test_counts_and_clusters(rule, reach):
    i, j, *_ = brute_force(X, reach, BOX)
    found = nbor.count(X, cell=BOX, **rule)
    np.testing.assert_array_equal(found, np.bincount(i, minlength=80), strict=True)
    clusters, labels = connected_components(coo_array((np.ones(len(i)), (i, j)), shape=(80, 80)))
    assert 1 < clusters < 80
    np.testing.assert_array_equal(nbor.clusters(X, cell=BOX, **rule), labels)


def test_a_histogram_counts_both_orders():
    d = brute_force(X, 3.5, BOX)[3]
    found = nbor.histogram(X, EDGES, cell=BOX)
    np.testing.assert_array_equal(found, np.histogram(d, EDGES)[0], strict=True)
    assert nbor.histogram([[0], [1]], [0, 1, 2], self_pairs=True).tolist() == [2, 2]


def test_histograms_by_system_and_type():
    found = nbor.histogram(X, EDGES, cell=BOX, types=TYPES, type_count=4, offsets=[0, 50, 80])
    for histograms, part in zip(found, [np.s_[:50], np.s_[50:]], strict=True):
        i, j, _, d, _ = brute_force(X[part], 3.5, BOX)
        samples = TYPES[part][i], TYPES[part][j], d
        np.testing.assert_array_equal(
            histograms, np.histogramdd(samples, [range(5)] * 2 + [EDGES])[0]
        )


def test_sums_over_queries_with_and_without_an_index():
    i, j, _, d, _ = brute_force(X, 3.5, BOX, queries=QUERIES)
    counts = np.bincount(i)
    np.testing.assert_array_equal(nbor.count(X, 3.5, cell=BOX, queries=QUERIES), counts)
    np.testing.assert_array_equal(nbor.Index(X, cell=BOX).count(QUERIES, 3.5), counts)
    bins = np.histogramdd((QUERY_TYPES[i], TYPES[j], d), [range(4), range(4), EDGES])[0]
    second = {"queries": QUERIES, "edges": EDGES, "query_types": QUERY_TYPES}
    np.testing.assert_array_equal(nbor.histogram(X, cell=BOX, types=TYPES, **second), bins)
    np.testing.assert_array_equal(nbor.Index(X, cell=BOX, types=TYPES).histogram(**second), bins)


def test_no_list_is_stored():
    # The list would take 1.6 GB.
    assert (nbor.count(cloud(20000), 20.0, max_bytes=2**25, threads=2) == 19999).all()


def test_no_particles():
    assert nbor.count([], 1.0).shape == nbor.clusters([], 1.0).shape == (0,)
    assert nbor.histogram([], EDGES).tolist() == [0, 0, 0]
    assert nbor.Index([]).count(QUERIES, 1.0).tolist() == [0] * 30


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nbor.count(X), "give a cutoff"),
        (lambda: nbor.clusters(X, 0), "cutoff is 0"),
        (lambda: nbor.histogram(X, 10), r"edges has shape \(\)"),
        (lambda: nbor.histogram(X, None), r"edges has shape \(\)"),
        (lambda: nbor.histogram(X, [0, 2, 1]), "edges must rise"),
        (lambda: nbor.histogram(X, [0, np.nan]), "edges must rise"),
        (lambda: nbor.histogram(X, EDGES, types=TYPES, type_count=2), "^types: particle 2"),
        (lambda: nbor.histogram(X, EDGES, types=TYPES * 10**6), "types.* past 2"),
        (lambda: nbor.histogram(X, EDGES, types=TYPES, queries=X), "query_types"),
        (lambda: nbor.histogram(X, EDGES, types=-TYPES, queries=X, query_types=TYPES), "^types"),
        (lambda: nbor.histogram(X, EDGES, type_count=2), "type_count needs types"),
        (lambda: nbor.Index(X * np.nan), "^positions: particle 0"),
        (lambda: nbor.Index(X, cell=[1, 1, 0]), "^cell"),
        (lambda: nbor.Index(X, offsets=[0, 9]), "^offsets"),
        (lambda: nbor.Index(X).count(X * np.nan, 1.0), "^queries: particle 0"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_index_answers_as_scipys_tree():
    positions = X.copy()
    index, tree = nbor.Index(positions, cell=[6, 6, 6]), cKDTree(X, boxsize=6)
    positions[:] = np.nan
    assert len(index) == 80
    # More kinds of search than it keeps, and each twice.
    for step in range(12):
        queries, k = cloud(10 + step, seed=step).astype("f4" if step % 2 else "f8"), 1 + step % 3
        j, d = index.neighbor_list("jd", queries, nearest=k)
        wanted_d, wanted_j = tree.query(queries, k)
        np.testing.assert_array_equal(j, wanted_j.ravel())
        np.testing.assert_allclose(d, wanted_d.ravel())
        found = index.neighbor_list("ijSdD", queries, 1.0 + k)
        assert_same_list(found, brute_force(X, 1.0 + k, BOX, queries=queries))


def test_an_index_takes_its_particles_once(monkeypatch):
    taken = []
    take = nbor._core.Searcher.index
    monkeypatch.setattr(nbor._core.Searcher, "index", lambda *x: taken.append(take(*x)))
    index = nbor.Index(X)
    taken.clear()
    for seed in range(5):
        index.neighbor_list("j", cloud(1 + 9 * seed, seed), nearest=1)
        index.count(cloud(3, seed), 1.0)
    assert len(taken) == 2


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_an_index_of_a_batch_with_radii_and_its_copies(duplicate):
    first = {"cell": BOX, "radii": RADII, "offsets": [0, 50, 80]}
    second = {"queries": QUERIES, "query_radii": RADII[:30], "query_batch": np.arange(30) // 20}
    index = duplicate(nbor.Index(X, **first))
    with pytest.raises(ValueError, match="queries"):
        index.neighbor_list("ijS", **second | {"queries": QUERIES * np.nan})
    wanted = nbor.neighbor_list("ijS", X, **first, **second)
    assert_same_list(index.neighbor_list("ijS", **second), wanted)
    with pytest.raises(AttributeError):
        index.cell = 2 * BOX
