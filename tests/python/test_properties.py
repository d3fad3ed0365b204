"""Seeded properties: any arguments give the oracle's answer, or an error that names one of them."""

import copy
import pickle
import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from support import assert_same_list, brute_force

import nbor

SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
pytestmark = pytest.mark.filterwarnings("ignore:(cell|periodic) h")

FORMS = [
    lambda a: a,
    lambda a: a.tolist() if a.size else a,
    np.asfortranarray,
    lambda a: a[::-1].copy()[::-1],
    lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    lambda a: a.astype(a.dtype.newbyteorder()),
    lambda a: a.astype(np.float32 if a.dtype.kind == "f" else np.uint8),
    np.ma.array,
]


@st.composite
def problems(draw):
    """Arguments, and the oracle's list. Lengths are in quarters, so no test of a pair rounds."""
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    d, count = draw(st.integers(1, 3)), draw(st.integers(0, 9))
    systems = draw(st.sampled_from([None, 1, 2, 3]))
    arguments = {"positions": random.integers(0, 12, (count, d)) / 4}
    ids = np.sort(random.integers(systems or 1, size=count))
    cells = random.integers(12, 16, (systems or 1, d, 1)) / 4 * np.eye(d)
    cells += np.tril(random.integers(-2, 3, cells.shape), -1) / 4
    flags = random.random((systems or 1, d)) < draw(st.sampled_from([0, 0.5, 1]))
    if systems is None:
        arguments |= {"cell": cells[0], "periodic": flags[0]}
    elif draw(st.booleans()):
        offsets = np.searchsorted(ids, np.arange(systems + 1))
        arguments |= {"cell": cells, "periodic": flags, "offsets": offsets}
    else:
        arguments |= {"cell": cells.reshape(-1, d), "periodic": flags.ravel(), "batch": ids}

    kind = draw(st.sampled_from(["uniform", "types", "sum", "max"]))
    labels = random.integers(3, size=count)
    if kind == "uniform":
        reach = np.full((count, count), cutoff := draw(st.sampled_from([0.25, 1, 2.5])))
        arguments["cutoff"] = cutoff
    elif kind == "types":
        table = random.integers(0, 6, (3, 3)) / 4
        reach = (table + table.T)[labels][:, labels]
        arguments |= {"cutoff": table + table.T, "types": labels}
    else:
        radii = labels / 2 + 0.25
        reach = (np.add if kind == "sum" else np.maximum).outer(radii, radii)
        arguments |= {"radii": radii, "radius_rule": kind}

    parts = []
    for system, (cell, periodic) in enumerate(zip(cells, flags, strict=True)):
        own = reach * np.outer(ids == system, ids == system)
        parts.append(brute_force(arguments["positions"], own, cell, periodic))
    for name, value in arguments.items():
        if isinstance(value, np.ndarray):
            arguments[name] = draw(st.sampled_from(FORMS))(value)
    return arguments, [np.concatenate(each) for each in zip(*parts, strict=True)]


@settings(SEEDED, max_examples=300)
@given(problems())
def test_any_spelling_gives_the_oracles_answer(problem):
    arguments, expected = problem
    assert_same_list(nbor.neighbor_list("ijSdD", **arguments), expected, 1e-6)
    counts = np.bincount(expected[0], minlength=len(arguments["positions"]))
    np.testing.assert_array_equal(nbor.count(**arguments), counts)


NUMBERS = st.sampled_from([0, 1, 2, -1, 0.0, 0.5, 3.0, np.nan, np.inf, 1e200, 2**31, 2**70, True])
ODDITIES = st.one_of(
    NUMBERS,
    st.sampled_from(
        ["", "ij", "1", b"i", 1j, Decimal(1), {}, {1}, object(), range(3), int, [None]]
    ),
    st.recursive(NUMBERS, lambda inner: st.lists(inner, max_size=3), max_leaves=6),
    st.builds(
        lambda shape, dtype, value: np.full(shape, value).astype(dtype),
        st.lists(st.sampled_from([0, 1, 2, 3, 4, 9]), max_size=3),
        st.sampled_from(["f2", "f8", "g", "i1", "u8", "?", "c16", "U1", "O", "m8[s]"]),
        st.sampled_from([0, 1, 2]),
    ),
)
SHARED = "positions cell periodic types offsets batch threads max_bytes"
QUERIES = "queries query_types query_offsets query_batch"
CALLS = {
    nbor.neighbor_list: f"{SHARED} {QUERIES} quantities cutoff radii radius_rule query_radii "
    "nearest half sorted self_pairs index_dtype",
    nbor.count: f"{SHARED} {QUERIES} cutoff radii radius_rule query_radii self_pairs",
    nbor.clusters: f"{SHARED} cutoff radii radius_rule",
    nbor.histogram: f"{SHARED} {QUERIES} edges type_count self_pairs",
}
# A change in one of these can make the others wrong instead.
RELATED = {
    "positions": "cell|periodic|radii|types|offsets|batch|queries",
    "offsets": "cell|periodic|batch",
    "batch": "cell|periodic",
    "queries": "query_",
    "periodic": "cell",
    "cutoff": "types|cell",
    "edges": "cutoff|cell",
    "radii": "cutoff|cell",
    "cell": "cutoff|batch|periodic",
    "types": "cutoff",
}


def outcome_of(function, arguments, name):
    """The result, or None if the error names the argument."""
    try:
        return function(**arguments)
    except (TypeError, ValueError) as error:
        assert re.search(rf"\b({name}|{RELATED.get(name, name)})", str(error)), error
    return None


@settings(SEEDED, max_examples=1500)
@given(problems(), st.sampled_from(list(CALLS)), st.data())
def test_an_odd_argument_is_named_or_read_as_its_plain_form(problem, function, data):
    names = CALLS[function].split()
    arguments = {"quantities": "ijS", "edges": [0, 1, 2], "sorted": True, "max_bytes": 2**24}
    arguments = {name: x for name, x in (arguments | problem[0]).items() if name in names}
    name, odd = data.draw(st.sampled_from(names)), data.draw(ODDITIES)
    # A sum has no list to be refused for, and would take years over this many images.
    assume(function is nbor.neighbor_list or "2147483648" not in repr(odd))
    found = outcome_of(function, arguments | {name: odd}, name)
    if found is not None and hasattr(odd, "tolist") and np.size(odd) > 0:
        np.testing.assert_equal(found, function(**arguments | {name: np.array(odd.tolist())}))


class Calls(RuleBasedStateMachine):
    """Whatever happened to a NeighborList before, it lists what the function does."""

    def __init__(self):
        super().__init__()
        self.options = {"quantities": "ijSd", "cutoff": 1.0, "skin": 0.5, "trim": True}
        self.neighbors = nbor.NeighborList(**self.options)
        self.system = {"positions": np.random.default_rng(0).random((12, 3)) * 3}

    @rule(
        change=st.sampled_from(
            [{"cutoff": x} for x in (0.5, 2.0, [[1.0, 2], [2, 0]])]
            + [{"skin": x} for x in (0.0, 1.0)]
            + [{name: x} for name in ("half", "self_pairs") for x in (False, True)]
        )
    )
    def set_an_option(self, change):
        self.options |= change
        setattr(self.neighbors, *next(iter(change.items())))

    @rule(name=st.sampled_from(["cutoff", "skin", "half", "threads", "quantities"]), odd=ODDITIES)
    def try_an_odd_option(self, name, odd):
        before = getattr(self.neighbors, name)
        try:
            setattr(self.neighbors, name, odd)
        except (TypeError, ValueError) as error:
            assert name in str(error) and getattr(self.neighbors, name) == before
        else:
            setattr(self.neighbors, name, before)

    @rule(duplicate=st.sampled_from([copy.copy, lambda x: pickle.loads(pickle.dumps(x))]))
    def go_on_with_a_copy(self, duplicate):
        self.neighbors = duplicate(self.neighbors)

    @rule()
    def free_storage(self):
        self.neighbors.shrink()
        nbor.empty_cache()

    @rule(name=st.sampled_from(["positions", "cell", "offsets", "types"]), odd=ODDITIES)
    def update_with_an_oddity(self, name, odd):
        outcome_of(self.neighbors.update, self.arguments() | {name: odd}, name)

    @rule(
        step=st.sampled_from([0, 0.01, 0.3]),
        change=st.sampled_from(
            [{}, {"cell": None}, {"cell": [3, 3, 3]}, {"cell": [3, 4, 2]}]
            + [{"offsets": x} for x in (None, [0, 5, 12], [0, 6, 12])]
        ),
    )
    def update(self, step, change):
        self.system |= change
        self.system["positions"] += step * np.sin(7 * self.system["positions"][::-1])
        options = {name: x for name, x in self.options.items() if name not in ("skin", "trim")}
        expected = nbor.neighbor_list(**options, **self.arguments())
        assert_same_list(self.neighbors.update(**self.arguments()), expected)

    def arguments(self):
        types = (self.system["positions"][:, 0] > 1.5).astype(int)
        return self.system | {"types": types if np.ndim(self.options["cutoff"]) else None}


TestCalls = Calls.TestCase
TestCalls.settings = settings(SEEDED, max_examples=60, stateful_step_count=25)
