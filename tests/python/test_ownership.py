"""Results stay the caller's, memory is given back, and threads work."""

import ctypes
import gc
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import BOX, assert_same_list, brute_force, cloud

import nbor


def once(positions):
    return nbor.neighbor_list("ijSdD", positions, 1.5, cell=BOX, sorted=True)


def widened(positions):
    return nbor.neighbor_list("ijSdD", positions, 1.5, cell=BOX, index_dtype="int64")


def reused():
    neighbors = nbor.NeighborList("ijSdD", 1.5, skin=0.5, trim=True, sorted=True)
    return lambda positions: neighbors.update(positions, cell=BOX)


def assert_equal(found, expected):
    for got, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize("count", [8, 600])
@pytest.mark.parametrize("make_search", [lambda: once, lambda: widened, reused])
def test_later_builds_leave_results_alone(make_search, count):
    search = make_search()
    kept = []
    for step in range(40):
        positions = cloud(count + step // 20, seed=step // 3) + 0.01 * step
        # Only a slice of one array survives.
        part = search(positions)[step % 5][1:]
        kept.append((part, part.copy()))
    del search
    nbor.empty_cache()
    once(cloud(count))
    assert_equal(*zip(*kept, strict=True))


@pytest.mark.parametrize("make_search", [lambda: once, reused])
def test_writing_to_results_does_not_reach_later_ones(make_search):
    search, positions = make_search(), cloud(600)
    expected = [array.copy() for array in search(positions)]
    for array in search(positions):
        array[...] = -(2**30)
    del array
    assert_equal(search(positions), expected)


def test_storage_returns_with_the_last_array():
    nbor.empty_cache()
    i, *others = once(cloud(600))
    size = sum(array.nbytes for array in (i, *others))
    del others
    assert nbor.empty_cache() == 0
    del i
    assert size <= nbor.empty_cache() <= 3 * size


def test_a_small_result_holds_no_large_context():
    nbor.empty_cache()
    dense_bytes = sum(array.nbytes for array in once(cloud(600)))
    few = nbor.neighbor_list("ijSdD", cloud(600, side=60), 1.5, cell=10 * BOX, sorted=True)
    assert len(few[0]) > 0
    assert nbor.empty_cache() > dense_bytes


def allocated_bytes():
    """glibc's count of the bytes in use, in its heaps and in mappings of their own."""

    class Counts(ctypes.Structure):
        _fields_ = [("fields", ctypes.c_size_t * 10)]

    count = ctypes.CDLL(None).mallinfo2
    count.restype = Counts
    fields = count().fields
    return fields[7] + fields[4]


@pytest.mark.parametrize(("dimensions", "index_dtype"), [(3, "int32"), (3, "int64"), (2, "int32")])
def test_a_training_set_holds_little_but_itself(dimensions, index_dtype):
    gc.collect()
    nbor.empty_cache()
    before = allocated_bytes()
    results = [
        nbor.neighbor_list("ijSD", cloud(100, seed, 4, dimensions), 2.0, index_dtype=index_dtype)
        for seed in range(1000)
    ]
    size = sum(array.nbytes for result in results for array in result)
    assert size < allocated_bytes() - before < 1.1 * size


def test_a_simulation_beside_a_training_set_gets_views_again():
    training_set = [once(cloud(300)) for _ in range(40)]
    for _ in range(3):
        last = once(cloud(600))
    nbor.empty_cache()
    del last
    assert nbor.empty_cache() > 0 < len(training_set)


def test_max_bytes():
    positions = cloud(600)
    for search in (
        lambda **limit: nbor.neighbor_list("ijSD", positions, 5.0, **limit),
        lambda **limit: nbor.NeighborList("ijSD", 5.0, **limit).update(positions),
        lambda **limit: nbor.Index(positions, **limit).neighbor_list("ijSD", positions, 5.0),
    ):
        with pytest.raises(ValueError, match="max_bytes"):
            search(max_bytes=2**20)
        assert len(search(max_bytes=2**26)[0]) > 2**20 / 40


def test_the_cache_holds_16_contexts():
    positions = cloud(600)
    nbor.empty_cache()
    once(positions)
    one = nbor.empty_cache()
    results = [once(positions) for _ in range(40)]
    del results
    assert nbor.empty_cache() == 16 * one


@pytest.mark.parametrize("index_dtype", ["int32", "int64"])
def test_one_dense_frame_does_not_stay_in_the_cache(index_dtype):
    def search(positions):
        return nbor.neighbor_list("ijS", positions, 1.5, cell=BOX, index_dtype=index_dtype)

    positions = cloud(600)
    nbor.empty_cache()
    expected = [array.copy() for array in search(positions)]
    fresh = nbor.empty_cache()
    search(positions / 100)
    assert_equal(search(positions), expected)
    assert nbor.empty_cache() <= fresh


def test_a_shrunk_list_is_still_kept():
    positions = cloud(600)
    neighbors = nbor.NeighborList("ijS", 1.5, skin=0.3, sorted=True)
    neighbors.shrink()
    neighbors.update(positions / 100, cell=BOX)
    expected = neighbors.update(positions, cell=BOX)
    neighbors.shrink()
    assert_equal(neighbors.update(positions + 0.01, cell=BOX), expected)
    assert neighbors.builds == 2


def test_the_cache_holds_1_gib():
    positions = cloud(3300)
    nbor.empty_cache()
    results = [nbor.neighbor_list("ijSdD", positions, 100.0) for _ in range(2)]
    size = sum(array.nbytes for array in results[0])
    del results
    assert size <= nbor.empty_cache() <= 1 << 30 < 2 * size


@pytest.mark.parametrize("make_search", [lambda: once, reused])
def test_threads_may_search_at_once(make_search):
    search = make_search()
    systems = [cloud(300 + seed % 2, seed) for seed in range(24)]
    with ThreadPoolExecutor(4) as threads:
        for found, positions in zip(threads.map(search, systems), systems, strict=True):
            assert_equal(found, once(positions))


def test_the_gil_is_released():
    positions = cloud(1000)
    turns, finished = [], threading.Event()

    def take_turns():
        while not finished.is_set():
            turns.append(None)
            time.sleep(0.0005)

    def lets_others_run():
        before = len(turns)
        once(positions)
        return len(turns) > before

    # Now the other thread runs only when this one lets go.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=take_turns)
    thread.start()
    try:
        assert any(lets_others_run() for _ in range(200))
    finally:
        finished.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore:periodic has 2 flags in a batch of 2")
@pytest.mark.parametrize("index_dtype", ["int32", "int64"])
def test_a_cached_context_serves_any_kind_of_system_next(index_dtype):
    random = np.random.default_rng(5)
    for seed in range(150):
        # All counts are of one size class, so that the calls share their contexts.
        dimensions, count, rows = random.integers([1, 32, 32], [4, 64, 64])
        real = random.choice(["f4", "f8"])
        positions = cloud(count, seed, dimensions=dimensions).astype(real)
        queries = cloud(rows, seed + 1, dimensions=dimensions).astype(real) if seed % 3 else None
        cell = np.diag(random.uniform(3.1, 7, dimensions))
        system = {"cell": cell, "periodic": random.random(dimensions) < 0.6, "queries": queries}
        split, row_split, batch = 0, 0, {}
        if random.random() < 0.5:
            split = row_split = random.integers(32)
            batch = {"offsets": [0, split, count]}
            if queries is not None:
                row_split = random.integers(32)
                batch["query_offsets"] = [0, row_split, rows]
        rows = count if queries is None else rows
        reach = 3.0 * np.equal.outer(np.arange(rows) < row_split, np.arange(count) < split)
        found = nbor.neighbor_list(
            "ijSdD", positions, 3.0, index_dtype=index_dtype, **system, **batch
        )
        assert_same_list(found, brute_force(positions, reach, **system), 1e-6)
