"""Searches of a fixed size, as nbor.torch makes them on a GPU, here with the stand-in for CuPy."""

import ctypes
from contextlib import contextmanager

import cupy
import numpy as np
import pytest
from tensor_checks import BATCH, CELL, POSITIONS

import nbor
from nbor._arrays import Arrays
from nbor._frameworks import CuPy
from nbor._options import read_options
from nbor._search import run
from nbor._tracker import Tracker

LIBRARY = cupy.library
LIBRARY.nbor_emulator_end_capture.restype = ctypes.c_void_p
LIBRARY.nbor_emulator_pending.restype = ctypes.c_int64


class Search:
    def __init__(self, skin=0.0, **arrays):
        self.options = read_options("ijSr", 2.5, skin=skin, capacity=6000)
        self.keeper = Tracker() if skin else None
        self.given = {"positions": POSITIONS, "cell": CELL} | arrays
        self.arrays = Arrays(**{name: cupy.asarray(x) for name, x in self.given.items()})

    def __call__(self):
        return run(self.options, self.arrays, self.keeper)

    def move_to(self, positions):
        self.given["positions"] = self.arrays.positions[...] = positions

    def expect(self, found):
        *arrays, count = (array.get() for array in found)
        cutoff = 2.5 + self.options.skin
        for got, wanted in zip(
            arrays, nbor.neighbor_list("ijSr", cutoff=cutoff, **self.given), strict=True
        ):
            np.testing.assert_array_equal(got[:count], wanted)


@pytest.fixture
def capture(monkeypatch):
    @contextmanager
    def capturing():
        graphs = []
        with cupy.Stream() as stream, monkeypatch.context() as patch:
            patch.setattr(CuPy, "is_capturing", lambda _: True)
            # A framework's allocator serves a capture from a pool.
            pool = [cupy.Memory(24 * 6000) for _ in range(10)]
            patch.setattr(cupy, "Memory", lambda _: pool.pop())
            LIBRARY.nbor_emulator_begin_capture(ctypes.c_void_p(stream.ptr))
            try:
                yield lambda: LIBRARY.nbor_emulator_launch_graph(ctypes.c_void_p(*graphs), None)
            finally:
                graphs.append(LIBRARY.nbor_emulator_end_capture(ctypes.c_void_p(stream.ptr)))
        assert graphs[0], "something waited or allocated"

    return capturing


@pytest.mark.parametrize(
    "arrays",
    [{}, {"offsets": BATCH["offsets"], "cell": np.array([CELL] * 4)}],
    ids=["one", "batch"],
)
def test_only_the_first_call_waits(arrays):
    nbor.empty_cache()
    search = Search(**arrays)
    search.expect(search())
    search.move_to(0.8 * POSITIONS)
    found = search()
    assert LIBRARY.nbor_emulator_pending(None) > 8
    search.expect(found)
    assert nbor.empty_cache() > 16 * 6000


def test_a_call_whose_object_is_gone_keeps_no_list():
    search = Search(skin=0.5)
    search.keeper = None
    search()
    search.move_to(0.99 * POSITIONS)
    search.expect(search())


def test_flags_on_the_device_are_not_fetched(monkeypatch):
    search = Search(periodic=np.array([True, False, True]))
    monkeypatch.setattr(cupy.ndarray, "tolist", lambda _: pytest.fail("it waited"))
    search.expect(search())


@pytest.mark.parametrize("skin", [0.0, 0.2])
def test_a_graph_follows_the_positions_and_reports_each_failure(skin, capture):
    search = Search(skin)
    search()
    cupy.streams[0].synchronize()
    with capture() as replay:
        search()
        found = search()
    # Neither may touch what the graph uses.
    search()
    nbor.empty_cache()
    for scale, count in [(0.9, None), (0.1, 120 * 119), (0.7, None), (np.nan, -1), (1, None)]:
        search.move_to(scale * POSITIONS)
        replay()
        if count:
            assert found[-1].get() == count
        else:
            search.expect(found)


def test_what_cannot_be_captured_is_refused(capture):
    search = Search()
    search.options = search.options._replace(capacity=5999)
    cupy.streams[0].synchronize()
    with capture():
        with pytest.raises(RuntimeError, match="only after a call"):
            search()
        with pytest.raises(RuntimeError, match="needs capacity"):
            nbor.neighbor_list("i", search.arrays.positions, 1.0)


@pytest.mark.parametrize("holder", ["nbor", "framework"])
@pytest.mark.parametrize("short", ["nbor", "framework"])
def test_idle_storage_goes_to_the_side_that_runs_short(holder, short, monkeypatch):
    positions = cupy.asarray(POSITIONS)
    nbor.empty_cache()
    if holder == "nbor":
        nbor.neighbor_list("i", POSITIONS, 1.0)
    monkeypatch.setattr(CuPy, "empty_cache", lambda _: int(holder == "framework"))
    if short == "nbor":
        LIBRARY.nbor_emulator_fail_allocation(ctypes.c_int64(3))
    else:

        def fail_once(*_):
            monkeypatch.setattr(cupy, "empty", empty)
            raise MemoryError

        empty = cupy.empty
        monkeypatch.setattr(cupy, "empty", fail_once)
    found = nbor.neighbor_list("j", positions, 2.0, sorted=True)
    assert found.tolist() == nbor.neighbor_list("j", POSITIONS, 2.0, sorted=True).tolist()


def test_sums_and_an_index_on_the_device():
    positions, queries = cupy.asarray(POSITIONS), POSITIONS[:7] + 0.1
    for call in (
        lambda x: nbor.count(x, 2.0, cell=CELL),
        lambda x: nbor.clusters(x, 1.0),
        lambda x: nbor.histogram(x, [0, 1, 2], types=np.arange(120) % 2, type_count=2),
        lambda x: nbor.Index(x, cell=CELL).neighbor_list("j", queries, nearest=3),
    ):
        assert call(positions).tolist() == call(POSITIONS).tolist()
