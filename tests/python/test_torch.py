"""PyTorch tensors on the CPU. Those on a GPU are the GPU kit's to check."""

import numpy as np
import pytest
import tensor_checks
from support import BOX, SKEWED, assert_same_list, brute_force, cloud

import nbor

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("count", [5, 300])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16, torch.int64])
def test_tensors_give_tensors(dtype, count):
    positions = torch.tensor(cloud(count)).to(dtype)
    found = nbor.neighbor_list("ijSdD", positions, torch.tensor(3.25), cell=torch.tensor(BOX))
    real = torch.float32 if dtype == torch.float32 else torch.float64
    assert [tensor.dtype for tensor in found] == 3 * [torch.int32] + 2 * [real]
    assert_same_list(found, brute_force(positions.double(), 3.25, BOX, images=1), 1e-6)


def test_lists_beside_tensors_keep_their_precision():
    found = nbor.neighbor_list("ijSdD", torch.tensor(cloud(30)), 2.0, cell=SKEWED)
    assert_same_list(found, brute_force(cloud(30), 2.0, SKEWED, images=5))


def test_tensors_that_need_gradients():
    positions = torch.tensor(cloud(30), requires_grad=True)
    cell = torch.tensor(BOX, requires_grad=True)
    found = nbor.NeighborList("ijSdD", 2.0).update(positions, cell=cell)
    assert not any(tensor.requires_grad for tensor in found)
    assert_same_list(found, brute_force(cloud(30), 2.0, BOX))


def test_one_object_serves_both_frameworks():
    neighbors = nbor.NeighborList("i", [[2.0]], skin=0.1)
    for make in (torch.tensor, np.array, torch.tensor):
        positions = make(cloud(30))
        assert type(neighbors.update(positions, types=[0] * 30)) is type(positions)


def test_a_histogram_from_an_index_with_radii():
    positions = torch.tensor(cloud(30))
    found = nbor.Index(positions, radii=torch.ones(30)).histogram(positions, [0, 2, 4])
    assert found.tolist() == nbor.histogram(cloud(30), [0, 2, 4], queries=cloud(30)).tolist()


def test_mistakes():
    with pytest.raises(ValueError, match="on the device 'meta'"):
        nbor.neighbor_list("i", torch.zeros(2, 3, device="meta"), 1.0)
    with pytest.raises(TypeError, match="positions holds torch.complex64"):
        nbor.neighbor_list("i", torch.zeros(2, 3, dtype=torch.complex64), 1.0)
    with pytest.raises(TypeError, match="must hold integers"):
        nbor.neighbor_list("i", torch.zeros(2, 3), 1.0, offsets=torch.tensor([0.0, 2.0]))


@pytest.mark.parametrize(
    "check",
    ["every_option", "strided_positions", "results_outlive_later_builds", "reuse_with_a_skin"],
)
def test_the_gpu_kits_checks(check):
    getattr(tensor_checks, check)(tensor_checks.Torch("cpu"))
