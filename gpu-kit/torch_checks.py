"""Checks nbor.torch on a GPU: gradients, calls that do not wait, and CUDA graphs."""

from typing import Any

import numpy as np
from tensor_checks import CELL, POSITIONS, Torch

import nbor

CUTOFF = 2.5


def step(search: Any, positions: Any, cell: Any) -> tuple[Any, Any]:
    """The forces of a soft repulsion, and the count."""
    positions = positions.detach().requires_grad_()
    d, count = search(positions, cell=cell)
    (CUTOFF - d).clamp(min=0).square().sum().backward()
    return -positions.grad, count


def expect_forces(framework: Torch, forces: Any, positions: Any) -> None:
    i, d, D = nbor.neighbor_list("idD", positions, CUTOFF, cell=CELL)
    wanted = np.zeros_like(positions)
    np.add.at(wanted, i, -4 * (CUTOFF / d - 1)[:, None] * D)
    np.testing.assert_allclose(framework.download(forces), wanted, atol=1e-9)


def searches() -> list[Any]:
    import nbor.torch

    def once(positions: Any, cell: Any) -> Any:
        return nbor.torch.neighbor_list("d", positions, CUTOFF, cell=cell, capacity=9000)

    return [once, nbor.torch.NeighborList("d", CUTOFF, skin=0.3, capacity=9000).update]


def gradients(framework: Torch) -> None:
    for search in searches():
        for scale in (1, 0.99, 0.9):
            forces, _ = step(search, framework.upload(scale * POSITIONS), framework.upload(CELL))
            expect_forces(framework, forces, scale * POSITIONS)


def a_captured_step(framework: Torch) -> None:
    """A capture fails if anything in it waits or allocates."""
    torch = framework.torch
    for search in searches():
        positions, cell = framework.upload(POSITIONS), framework.upload(CELL)
        with framework.busy_stream():
            step(search, positions, cell)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            forces, count = step(search, positions, cell)
        nbor.empty_cache()
        # At a tenth of the size, every particle is near all others.
        for scale in (0.99, 0.1, 0.9):
            positions.copy_(framework.upload(scale * POSITIONS))
            graph.replay()
            if scale == 0.1:
                assert count.item() == 120 * 119, count
            else:
                expect_forces(framework, forces, scale * POSITIONS)


def idle_storage_goes_when_pytorch_runs_short(framework: Torch) -> None:
    torch = framework.torch
    nbor.neighbor_list("ij", framework.upload(POSITIONS), CUTOFF)
    try:
        torch.empty(2**44, dtype=torch.uint8, device="cuda")
    except torch.cuda.OutOfMemoryError:
        assert nbor.empty_cache() == 0
    else:
        raise AssertionError("16 TiB were allocated")


CHECKS = [gradients, a_captured_step, idle_storage_goes_when_pytorch_runs_short]
