"""A NeighborList's attributes and pickles: nothing is ignored, and nothing is lost."""

import copy
import pickle
import pickletools
import threading
from unittest import mock

import numpy as np
import pytest

import nbor

LINE = [[0.0], [1.5], [4.0]]

# Written by version 0.1, commit fd53485.
RELEASED_WITH_A_TABLE = (
    b"\x80\x04\x953\x01\x00\x00\x00\x00\x00\x00\x8c\x0bnbor._lists\x94\x8c\x0cNeighborList\x94\x93"
    b"\x94)\x81\x94}\x94(\x8c\x06builds\x94K\x01\x8c\x08_cutoffs\x94(G\x00\x00\x00\x00\x00\x00\x00"
    b"\x00K\x02]\x94(G?\xf0\x00\x00\x00\x00\x00\x00G@\x00\x00\x00\x00\x00\x00\x00G@\x00\x00\x00\x00"
    b"\x00\x00\x00G\x00\x00\x00\x00\x00\x00\x00\x00eK\x00t\x94\x8c\r_make_request\x94\x8c\tfunctool"
    b"s\x94\x8c\x07partial\x94\x93\x94\x8c\rnbor._options\x94\x8c\x0cmake_request\x94\x93\x94\x85"
    b"\x94R\x94(h\x0f\x8c\x04ijSd\x94h\x08\x86\x94}\x94(\x8c\x04skin\x94G?\xe0\x00\x00\x00\x00\x00"
    b"\x00\x8c\x04trim\x94\x88\x8c\x04half\x94\x88\x8c\x06sorted\x94\x88\x8c\nself_pairs\x94\x88"
    b"\x8c\x0bindex_dtype\x94\x8c\x05int64\x94\x8c\x07threads\x94K\x01uNt\x94bub."
)
RELEASED_WITH_RADII = (
    b"ccopy_reg\n_reconstructor\np0\n(cnbor._lists\nNeighborList\np1\nc__builtin__\nobject\np2\nNtp"
    b"3\nRp4\n(dp5\nVbuilds\np6\nI0\nsV_cutoffs\np7\n(F0.0\nI0\n(lp8\nI2\ntp9\nsV_make_request\np10"
    b"\ncfunctools\npartial\np11\n(cnbor._options\nmake_request\np12\ntp13\nRp14\n(g12\n(Vij\np15\n"
    b"g9\ntp16\n(dp17\nVskin\np18\nF0.0\nsVtrim\np19\nI00\nsVhalf\np20\nI00\nsVsorted\np21\nI00\nsV"
    b"self_pairs\np22\nI00\nsVindex_dtype\np23\nVint32\np24\nsVthreads\np25\nNsNtp26\nbsb."
)


def test_released_pickles_load():
    neighbors = pickle.loads(RELEASED_WITH_A_TABLE)
    assert neighbors.__getstate__() == {
        "version": 1,
        "builds": 1,
        "attributes": {},
        "options": {
            "quantities": "ijSd",
            "cutoff": ((1, 2), (2, 0)),
            "skin": 0.5,
            "radius_rule": None,
            "index_dtype": "int64",
            "threads": 1,
            "max_bytes": None,
        }
        | dict.fromkeys(["trim", "half", "sorted", "self_pairs"], True),
    }
    assert neighbors.update(LINE, types=[0, 1, 1])[3].tolist() == [0, 1.5]
    i, j = pickle.loads(RELEASED_WITH_RADII).update(LINE, radii=[0, 0, 3])
    assert (i.tolist(), j.tolist()) == ([1, 2], [2, 1])


def test_a_pickle_names_nothing_private():
    stored = pickle.dumps(pickle.loads(RELEASED_WITH_A_TABLE))
    words = [word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)]
    assert words[:2] == ["nbor", "NeighborList"]
    assert not any(word.startswith("_") or "." in word for word in words)


def test_a_newer_pickle_is_refused():
    neighbors = nbor.NeighborList("i", 1.0)
    with pytest.raises(ValueError, match="version 2"):
        neighbors.__setstate__(neighbors.__getstate__() | {"version": 2})


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("cutoff", 3.0, [1.5, 1.5, 2.5, 2.5]),
        ("skin", 1.0, [1.5, 1.5, 2.5, 2.5]),
        ("half", True, [1.5]),
        ("self_pairs", True, [0, 0, 0, 1.5, 1.5]),
        ("quantities", "i", [0, 1]),
    ],
)
def test_a_new_option_takes_effect(name, value, expected):
    neighbors = nbor.NeighborList("d", 2.0)
    neighbors.update(LINE)
    setattr(neighbors, name, value)
    for each in (neighbors, copy.copy(neighbors)):
        assert getattr(each, name) == value
        assert sorted(each.update(LINE)) == expected


def test_a_bad_option_changes_nothing():
    neighbors = nbor.NeighborList("d", [[2.0]])
    with pytest.raises(ValueError, match="skin is -1"):
        neighbors.skin = -1
    with pytest.raises(AttributeError, match="cell is no option"):
        neighbors.cell = [3.0]
    with pytest.raises(TypeError):
        neighbors.cutoff[0][0] = 3.0
    assert neighbors.skin == 0 and not hasattr(neighbors, "cell")
    assert neighbors.update(LINE, types=[0, 0, 0]).tolist() == [1.5, 1.5]


class WithMargin(nbor.NeighborList):
    def __init__(self, cutoff, margin):
        self.skin = 0.0
        super().__init__("d", cutoff + margin)
        self.set_up(cutoff)

    def set_up(self, cutoff):
        self.cutoff, self.cell, self._options = np.array(cutoff), [9.0], "its own"


@pytest.mark.parametrize(
    "duplicate", [lambda x: x, copy.copy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_subclass_keeps_its_own_attributes(duplicate):
    neighbors = duplicate(WithMargin(1.0, margin=1.0))
    assert (neighbors.cutoff, neighbors.cell, neighbors._options) == (1.0, [9.0], "its own")
    assert len(neighbors.update(LINE)) == 2


@pytest.mark.parametrize("name", ["cutoff", "skin"])
def test_what_a_subclass_only_repeats_is_still_an_option(name):
    class Calculator:
        def __init__(self):
            self.neighbors = WithMargin(1.0, margin=0.0)
            assert type(self.neighbors.cutoff) is np.ndarray
            setattr(self.neighbors, name, 2.0)

    neighbors = Calculator().neighbors
    assert getattr(neighbors, name) == 2 and 1.5 in neighbors.update(LINE)


def test_a_subclass_may_see_to_its_own_state():
    class WithLock(nbor.NeighborList):
        def __setstate__(self, state):
            super().__setstate__(state)
            self.lock = threading.Lock()

    assert len(copy.deepcopy(copy.copy(WithLock("d", 2.0))).update(LINE)) == 2


def test_a_patched_option_is_restored():
    neighbors = nbor.NeighborList("d", 2.0)
    with mock.patch.object(neighbors, "cutoff", 3.0):
        assert len(neighbors.update(LINE)) == 4
    assert len(neighbors.update(LINE)) == 2
