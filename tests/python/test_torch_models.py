"""nbor.torch: gradients, batches, and arrays of a fixed size."""

import pickle

import numpy as np
import pytest
import torch_checks
from models import CELL, CUTOFF, expected, pair_energy, points
from tensor_checks import PLAIN, VARIATIONS

import nbor

torch = pytest.importorskip("torch")

X, LATTICE = torch.tensor(points(9, 0)), torch.tensor(CELL)
CELLS = torch.stack([LATTICE, 0.8 * LATTICE, 0.9 * LATTICE, 1.1 * LATTICE])
BATCH = torch.tensor([0, 0, 0, 0, 2, 2, 2, 2, 2])  # The second and the last are empty.
SIZES = [{}, {"capacity": 8000}, {"width": 400}]


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("variation", VARIATIONS, ids=" ".join)
def test_the_values_are_those_of_the_plain_function(variation, size):
    arguments = PLAIN | variation | {"sorted": True}
    arguments["positions"] = torch.tensor(arguments["positions"])
    wanted = nbor.neighbor_list("ijSdD", **arguments)
    found = nbor.torch.neighbor_list("ijSdD", **arguments, **size)
    if size:
        *found, count = found
        is_used = torch.arange(found[0].shape[-1]) < count[..., None]
        assert (found[3][~is_used] >= wanted[3].max() if len(wanted[3]) else found[3] > 0).all()
        found = [array[is_used] for array in found]
    torch.testing.assert_close(list(found), list(wanted), rtol=1e-14, atol=1e-14)


@pytest.mark.parametrize("size", [{}, {"capacity": 200}, {"width": 24}], ids=str)
@pytest.mark.parametrize(
    ("arrays", "options"),
    [
        ({"cell": LATTICE}, {}),
        ({"cell": torch.tensor([4.0, 5, 6]).double()}, {"half": True}),
        ({"cell": LATTICE[:2, :2], "positions": X[:, :2]}, {"periodic": [True, False]}),
        ({"cell": CELLS}, {"offsets": [0, 4, 4, 9, 9]}),
        ({"cell": CELLS.reshape(12, 3)}, {"batch": BATCH}),
        ({"cell": LATTICE, "queries": X[:3] + 0.3}, {"nearest": 4}),
        ({}, {"self_pairs": True}),
    ],
    ids=["skewed", "box", "plane", "offsets", "PyG", "queries", "self pairs"],
)
def test_two_derivatives(arrays, options, size):
    arrays = {"positions": X} | arrays

    def search(*tensors):
        given = dict(zip(arrays, tensors, strict=True))
        return nbor.torch.neighbor_list(
            "dD", cutoff=CUTOFF, sorted=True, **given, **options, **size
        )[:2]

    tensors = [array.clone().requires_grad_() for array in arrays.values()]
    assert search(*tensors)[0].requires_grad
    assert torch.autograd.gradcheck(search, tensors, fast_mode=True, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(search, tensors, fast_mode=True)


def test_the_spellings_of_pyg():
    pbc = torch.tensor([[1, 1, 1], [0, 0, 0], [1, 0, 1], [1, 1, 0]]).bool()
    wanted = nbor.neighbor_list(
        "ijSD", X, CUTOFF, cell=CELLS, periodic=pbc, offsets=[0, 4, 4, 9, 9], index_dtype="int64"
    )
    for search in (nbor.neighbor_list, nbor.torch.neighbor_list):
        batch = {"batch": BATCH, "cell": CELLS.reshape(12, 3), "periodic": pbc.flatten()}
        torch.testing.assert_close(
            search("ijSD", X, CUTOFF, index_dtype=torch.long, **batch), wanted
        )


def test_the_rows_of_open_axes_are_not_read():
    cell = LATTICE.clone()
    cell[2] = torch.nan
    cell.requires_grad_()
    d = nbor.torch.neighbor_list("d", X, CUTOFF, cell=cell, periodic=[True, True, False])
    d.sum().backward()
    assert d.isfinite().all() and cell.grad[:2].all() and not cell.grad[2].any()


def test_single_precision_far_from_the_origin_and_under_autocast():
    x, cell = (X + 1000 * LATTICE[0] * torch.arange(9)[:, None]).float(), LATTICE.float()
    with torch.autocast("cpu"):
        D = nbor.torch.neighbor_list("D", x, CUTOFF, cell=cell)
    torch.testing.assert_close(D, nbor.neighbor_list("D", x, CUTOFF, cell=cell), rtol=0, atol=1e-7)


def test_padding_keeps_the_order_and_is_its_own_reverse():
    i, j, S, D, r, count = nbor.torch.neighbor_list("ijSDr", X, CUTOFF, cell=LATTICE, capacity=200)
    assert count.shape == () and 0 < count < 200
    assert (i[count:] == 8).all() and (j[count:] == 8).all() and not S[count:].any()
    assert D[count:].tolist() == [[CUTOFF, 0, 0]] * (200 - count)
    assert r[count:].tolist() == list(range(count, 200))
    torch.testing.assert_close(D[r][:count], -D[:count])


def test_reverse_entries_count_through_the_flattened_rows():
    i, j, r, counts = nbor.torch.neighbor_list("ijr", X, CUTOFF, cell=LATTICE, width=20)
    is_used = torch.arange(20) < counts[:, None]
    assert i.tolist() == [[row] * 20 for row in range(9)]
    assert torch.equal(j.flatten()[r][is_used], i[is_used])


@pytest.mark.parametrize("size", [{"capacity": 0}, {"capacity": 10}, {"width": 2}], ids=str)
def test_an_overflow_has_the_true_count_and_no_usable_distance(size):
    j, d, D, r, count = nbor.torch.neighbor_list("jdDr", X, CUTOFF, cell=LATTICE, **size)
    wanted = nbor.count(X, CUTOFF, cell=LATTICE)
    assert count.tolist() == (wanted if "width" in size else wanted.sum()).tolist()
    assert d.isnan().all() and D.isnan().all() and (r < j.numel()).all()


@pytest.mark.parametrize("size", SIZES[:2], ids=str)
def test_dynamics_with_a_skin(size):
    neighbors = pickle.loads(pickle.dumps(nbor.torch.NeighborList("d", CUTOFF, skin=0.5, **size)))
    x = X.clone().requires_grad_()
    for _ in range(20):
        d = neighbors.update(x, cell=LATTICE)
        (gradient,) = torch.autograd.grad(pair_energy((d[0] if size else d).clamp(max=CUTOFF)), x)
        np.testing.assert_allclose(gradient, expected(x.detach().numpy())[1], atol=1e-12)
        x = x - 0.05 * gradient
    assert 1 < neighbors.builds < 10


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"positions": X.numpy()}, TypeError, "positions is a ndarray"),
        ({"positions": X.to_sparse()}, TypeError, "positions cannot be read.*sparse"),
        ({"capacity": 5, "width": 5}, ValueError, "capacity or width"),
        ({"width": 0}, ValueError, "width is 0"),
        ({"capacity": 2.5}, TypeError, "capacity is 2.5"),
        ({"batch": BATCH.flip(0)}, ValueError, "batch must never fall"),
        ({"batch": BATCH, "cell": CELLS[:2]}, ValueError, "batch must .* at most 1"),
        ({"cell": [LATTICE[0], LATTICE[1, :2]]}, ValueError, "cell cannot be read"),
        ({"index_dtype": torch.int16}, ValueError, "index_dtype is torch.int16"),
    ],
)
def test_mistakes(arguments, error, message):
    with pytest.raises(error, match=message):
        nbor.torch.neighbor_list(**{"quantities": "d", "positions": X, "cutoff": 1.0} | arguments)


def test_a_view_that_negates_its_storage():
    negated = torch.complex(X, X).conj().imag
    assert negated.is_neg()
    torch.testing.assert_close(nbor.neighbor_list("D", negated, 3), nbor.neighbor_list("D", -X, 3))


def test_the_gpu_kits_model():
    torch_checks.gradients(torch_checks.Torch("cpu"))
