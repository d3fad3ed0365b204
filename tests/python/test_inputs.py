"""Every form of array gives the right list, and every mistake a clear error."""

import tracemalloc

import numpy as np
import pytest
from support import BOX, assert_same_list, brute_force, cloud

import nbor

# Whole numbers, so that every dtype holds them.
GRID = np.random.default_rng(0).integers(0, 6, (40, 3))


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def in_records(array, leading):
    records = np.zeros(len(array), [("id", leading), ("x", array.dtype, array.shape[1:])])
    records["x"] = array
    return records["x"]


IN_PLACE = {
    "packed": lambda a: a,
    "Fortran order": np.asfortranarray,
    "every other row": lambda a: a.repeat(2, axis=0)[::2],
    "every other column": lambda a: a.repeat(2, axis=-1)[..., ::2],
    "columns backward": lambda a: a[..., ::-1].copy()[..., ::-1],
    "records": lambda a: in_records(a, "i8"),
    "read-only": read_only,
    "DLPack": OnlyDLPack,
}
FORMS = IN_PLACE | {
    "list": lambda a: a.tolist(),
    "rows backward": lambda a: a[::-1].copy()[::-1],
    "unaligned": lambda a: in_records(a, "i1"),
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "int64", "int32", "uint8"])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_forms_of_arrays(form, dtype):
    positions, cell = form(GRID.astype(dtype)), form(BOX.astype(dtype))
    column = GRID[:, 0] % 3
    found = nbor.neighbor_list("ijSdD", positions, 0.5, cell=cell, radii=form(column.astype(dtype)))
    assert_same_list(found, brute_force(GRID, np.add.outer(column, column) + 0.5, BOX), 1e-6)
    if dtype[0] != "f":
        table = np.add.outer(range(3), range(3)) + 0.5
        types = form(column.astype(dtype))
        assert_same_list(
            nbor.neighbor_list("ijSdD", positions, table, cell=cell, types=types), found
        )


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("name", ["positions", "cell", "periodic"])
def test_one_array_of_a_plain_call_in_another_form(name, form, dtype):
    given = {"positions": GRID.astype(float), "cell": BOX.astype(float)}
    given["periodic"] = np.array([True, False, True])
    expected = brute_force(GRID, 2.5, BOX, given["periodic"])
    given[name] = form(given[name].astype(dtype))
    assert_same_list(nbor.neighbor_list("ijSdD", cutoff=2.5, **given), expected, 1e-6)


@pytest.mark.parametrize("count", [0, 1, 40])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("periodic", [None, False, True, np.array([False, True, True])])
@pytest.mark.parametrize("cell", [None, np.array([[2.0, 0, 0], [1, 3, 0], [0, 1, 4]])])
def test_a_plain_call_is_not_converted_and_gives_the_same(
    monkeypatch, cell, periodic, dtype, count
):
    positions, given = cloud(count).astype(dtype), {"cell": cell, "periodic": periodic}
    if cell is None and np.any(periodic):
        with pytest.raises(ValueError, match="periodic axes need a cell"):
            nbor.neighbor_list("ijSdD", positions, 2.5, **given)
        return
    converted = nbor.NeighborList("ijSdD", 2.5).update(positions, **given)
    monkeypatch.delattr("nbor._search.Job")
    found = nbor.neighbor_list("ijSdD", positions, 2.5, **given)
    assert_same_list(found, converted)
    assert [x.dtype for x in found] == [x.dtype for x in converted]


@pytest.mark.parametrize("index", ["int32", "int64"])
@pytest.mark.parametrize("count", [0, 1, 2, 2000])
@pytest.mark.parametrize(("given", "real"), [("f4", "f4"), ("f8", "f8"), ("i4", "f8")])
def test_dtypes_and_shapes(count, given, real, index):
    positions, cell = cloud(count).astype(given), [6, 6, 1]
    i, j, S, d, D = found = nbor.neighbor_list(
        "ijSdD", positions, 1.1, cell=cell, index_dtype=index
    )
    kept = nbor.NeighborList("ijSdD", 1.1, index_dtype=index).update(positions, cell=cell)
    for arrays in (found, kept):
        assert [array.dtype for array in arrays] == [index, index, index, real, real]
    assert_same_list(found, kept)
    assert i.shape == j.shape == d.shape and S.shape == D.shape == (len(i), 3)
    assert len(i) >= 2 * count


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_one_particle_whatever_its_strides(form):
    D = nbor.neighbor_list("D", form(np.array([[1.0, 2, 3]])), 1.5, queries=[[1, 2, 4]])
    assert D.tolist() == [[0, 0, -1]]


def test_broadcast_rows_and_an_empty_list():
    assert len(nbor.neighbor_list("i", np.broadcast_to([1.0, 2, 3], (4, 3)), 1)) == 12
    assert nbor.neighbor_list("D", [], [[1.0]], types=[]).shape == (0, 3)


@pytest.mark.parametrize("form", IN_PLACE.values(), ids=IN_PLACE)
def test_numpy_copies_neither_positions_nor_results(form):
    positions = cloud(20000, side=25)
    given = form(positions)
    nbor.neighbor_list("ijSD", given, 2.0)
    tracemalloc.start()
    found = nbor.neighbor_list("ijSD", given, 2.0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found[0]) > len(positions)
    assert peak < positions.nbytes / 10


TWO = [[0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        # The library's own.
        ({"positions": [[0, 0, 0], [0, np.nan, 0]]}, ValueError, "particle 1"),
        ({"cutoff": -1}, ValueError, "cutoff is -1"),
        ({"cell": [[1, 0, 0], [2, 0, 0], [0, 0, 1]]}, ValueError, "dependent"),
        ({"cell": 1e-10 * BOX}, ValueError, "cell|max_bytes"),
        ({"cutoff": [[1, 2], [3, 1]], "types": [0, 1]}, ValueError, "not symmetric"),
        ({"cutoff": [[1]], "types": [0, 1]}, ValueError, "particle 1"),
        ({"cutoff": [[1]], "types": [0, 2**32]}, ValueError, "particle 1"),
        ({"cutoff": [[1]]}, ValueError, "needs system.types"),
        ({"radius_rule": "sum"}, ValueError, "needs system.radii"),
        ({"offsets": [0, 3]}, ValueError, "system_offsets"),
        ({"offsets": [0, 2], "queries": TWO}, ValueError, "system_count"),
        ({"nearest": 1, "half": True}, ValueError, "NBOR_FULL"),
        ({"threads": -1}, ValueError, "threads is -1"),
        # The package's.
        ({"quantities": ""}, ValueError, "letters in 'ijSdD'"),
        ({"positions": [1, 2, 3]}, ValueError, r"positions has shape \(3,\)"),
        ({"positions": np.zeros((3, 4))}, ValueError, r"positions has shape \(3, 4\)"),
        ({"positions": np.zeros((2, 3), complex)}, TypeError, "positions holds complex128"),
        ({"positions": None}, TypeError, "positions holds object"),
        ({"cutoff": None}, ValueError, "give a cutoff"),
        ({"cutoff": [1, 2]}, ValueError, "cutoff has shape .*radii"),
        ({"cell": np.eye(2)}, ValueError, r"cell has shape \(2, 2\)"),
        ({"cell": [BOX] * 3, "offsets": [0, 1, 2]}, ValueError, r"or \(2, 3, 3\)"),
        ({"periodic": True}, ValueError, "need a cell"),
        ({"periodic": "xy", "cell": BOX}, TypeError, "periodic holds"),
        ({"periodic": [1, 1], "cell": BOX}, ValueError, r"periodic has shape \(2,\)"),
        ({"radii": [1]}, ValueError, r"radii has shape \(1,\); it must be \(2,\)"),
        ({"radii": [1, 1], "radius_rule": "min"}, ValueError, "radius_rule is 'min'"),
        ({"radii": [1, 1], "radius_rule": "max"}, ValueError, "takes no cutoff"),
        ({"types": [0, 0]}, ValueError, "types need a square table"),
        ({"cutoff": [[1]], "types": [0, 0.5]}, TypeError, "must hold integers"),
        ({"offsets": [0]}, ValueError, r"offsets has shape \(1,\)"),
        ({"queries": [[0, 0]]}, ValueError, r"queries has shape \(1, 2\)"),
        ({"queries": TWO, "radii": [1, 1], "query_radii": [1]}, ValueError, "query_radii has"),
        ({"query_offsets": [0, 2]}, ValueError, "need queries"),
        ({"index_dtype": "int16"}, ValueError, "index_dtype is 'int16'"),
        ({"nearest": 0}, ValueError, "nearest is 0"),
        ({"batch": [0, 0], "offsets": [0, 2]}, ValueError, "offsets or batch"),
        ({"batch": [1, 0]}, ValueError, "batch must never fall"),
        ({"batch": [0, 2**40]}, ValueError, "batch names system"),
        ({"quantities": "ir", "half": True}, ValueError, "quantities has 'r'"),
        ({"quantities": "ir", "queries": TWO}, ValueError, "quantities has 'r'"),
        # To the library these would be "not given".
        ({"cutoff": 0.0, "nearest": 1}, ValueError, "cutoff is 0"),
        ({"cutoff": np.array(-0.0), "nearest": 1}, ValueError, "cutoff is 0"),
        ({"cutoff": 0, "radii": [0, 0], "nearest": 1}, ValueError, "cutoff and the radii"),
        ({"max_bytes": 0}, ValueError, "max_bytes is 0"),
        # These would be misread.
        ({"half": "False"}, TypeError, "half is 'False'"),
        ({"sorted": [False]}, TypeError, "sorted is"),
        ({"periodic": np.str_("no"), "cell": BOX}, TypeError, "periodic holds"),
        ({"positions": np.ma.masked_equal(TWO, 1)}, ValueError, "positions .* masked"),
        ({"positions": list(np.ma.masked_equal(TWO, 1))}, ValueError, "positions .* masked"),
        ({"cutoff": np.ma.masked}, ValueError, "cutoff .* masked"),
        ({"cutoff": np.complex128(1 + 1j)}, TypeError, "cutoff .* complex"),
        # Each message names the argument, and first if the library wrote it.
        ({"queries": [[0, np.nan, 0]]}, ValueError, "^queries: particle 0"),
        ({"positions": [[0, np.nan, 0]], "queries": TWO}, ValueError, "^positions: particle 0"),
        ({"queries": TWO, "radii": [1, 1], "query_radii": [1, np.inf]}, ValueError, "^query_radii"),
        ({"queries": TWO, "radii": [1, 1]}, ValueError, "^query_radii"),
        ({"queries": TWO, "cutoff": [[1]], "types": [0, 0]}, ValueError, "^query_types"),
        ({"queries": TWO, "offsets": [0, 2], "query_offsets": [0, 1]}, ValueError, "^query_offs"),
        ({"queries": TWO, "half": True}, ValueError, "^half, queries"),
        ({"positions": [[0, 0, 0], [1, 0]]}, ValueError, "^positions cannot be read"),
        ({"cutoff": {"H": 1}}, TypeError, "^cutoff cannot be read"),
        ({"quantities": ["i"]}, TypeError, "^quantities is"),
        ({"nearest": 1.5}, TypeError, "^nearest is 1.5"),
        ({"threads": 2**40}, ValueError, "^threads is"),
    ],
)
def test_mistakes(arguments, error, message):
    good = {"quantities": "ij", "positions": TWO, "cutoff": 1.5}
    with pytest.raises(error, match=message):
        nbor.neighbor_list(**good | arguments)
    assert [array.tolist() for array in nbor.neighbor_list(**good)] == [[0, 1], [1, 0]]


def test_a_reach_of_0_finds_no_nearest():
    assert len(nbor.neighbor_list("d", TWO, [[0.0]], types=[0, 0], nearest=1)) == 0


THREE = {"positions": cloud(30), "cutoff": 2.0, "offsets": [0, 10, 20, 30]}
BOXES = [[6, 7, 8], [7, 6, 9], [9, 8, 6]]


@pytest.mark.parametrize(
    ("given", "as_read", "message"),
    [
        ({"cell": BOXES}, {"cell": [BOXES] * 3}, r"cell .* shape \(3, 3, 3\).*numpy.diag"),
        (
            {"cell": BOX, "periodic": [True, False, True]},
            {"cell": BOX, "periodic": [[True, False, True]] * 3},
            r"periodic .* shape \(3, 3\)",
        ),
        ({"cell": BOX, "periodic": [0, 1, 2]}, {"cell": BOX, "periodic": [[0, 1, 1]] * 3}, "flag"),
    ],
)
def test_doubtful_input_is_read_as_before_with_a_warning(given, as_read, message):
    with pytest.warns(UserWarning, match=message) as caught:
        found = nbor.neighbor_list("ijS", **THREE, **given)
    assert caught[0].filename == __file__
    assert_same_list(found, nbor.neighbor_list("ijS", **THREE, **as_read))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "given",
    [
        {"cell": BOX},
        {"cell": np.tril(BOXES)},
        {"cell": BOXES, "periodic": False},
        {"cell": BOXES, "offsets": [0, 10, 30]},
        {"cell": [BOXES] * 3, "periodic": [True] * 3},
        {"cell": [6, 6, 0], "periodic": [True, True, False]},
    ],
)
def test_no_warning_where_only_one_reading_is_valid_or_both_agree(given):
    assert len(nbor.neighbor_list("i", **THREE | given)) > 0


def test_three_equal_boxes_are_refused_with_the_right_spelling():
    with pytest.raises(ValueError, match="dependent.*numpy.diag"):
        nbor.neighbor_list("i", **THREE, cell=[[6, 6, 6]] * 3)


class WithUnits(np.ndarray):
    @staticmethod
    def of(value, units):
        array = np.array(value, float).view(WithUnits)
        array.units = units
        return array


@pytest.mark.filterwarnings("error")
def test_lengths_in_different_units():
    positions = WithUnits.of(TWO, "nm")
    assert len(nbor.neighbor_list("i", positions, WithUnits.of(2, "nm"))) == 2
    with pytest.warns(UserWarning, match="positions is in nm, cutoff is in angstrom"):
        nbor.neighbor_list("i", positions, WithUnits.of(2, "angstrom"))
    with pytest.warns(UserWarning, match="cutoff is in angstrom, positions is in nm"):
        nbor.NeighborList("i", WithUnits.of(2, "angstrom")).update(positions)
