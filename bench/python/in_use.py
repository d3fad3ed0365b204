"""Times the Python package inside models, calculators and queries, on one thread."""

import ctypes
import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"  # before any library reads it

if not all(map(importlib.util.find_spec, ("jax", "torch"))):
    print("\nSkipped: timing the package in use needs make setup TORCH=1")
    sys.exit()

import ase.neighborlist
import jax
import numpy as np
import torch
from against_peers import CUTOFF, crystal, time_in_turns
from scipy.spatial import cKDTree

import nbor.jax
import nbor.torch

ATOMS = crystal("Si", [8, 8, 4])  # 57,344 entries
CAPACITY = 64_000


def report(title: str, tasks: dict[str, Callable[[], Any]]) -> None:
    for name, seconds in zip(tasks, time_in_turns(list(tasks.values()), 2), strict=True):
        print(f"| {title} | {name} | {1e3 * seconds:.2f} |", flush=True)


def reverse_by_sorting(i: Any, j: Any, S: Any) -> Any:
    def key(first: Any, second: Any, shifts: Any) -> Any:
        image = ((shifts + 1) * torch.tensor([9, 3, 1])).sum(1)
        return (first.long() * len(ATOMS) + second) * 27 + image

    keys, order = key(i, j, S).sort()
    return order[torch.searchsorted(keys, key(j, i, -S))]


def time_reverse_entries() -> None:
    x, cell = torch.tensor(ATOMS.positions), torch.tensor(ATOMS.cell.array)

    def search(quantities: str) -> Any:
        return nbor.torch.neighbor_list(quantities, x, CUTOFF, cell=cell)

    *entries, reverse = search("ijSr")
    assert torch.equal(reverse.long(), reverse_by_sorting(*entries))
    report(
        f"{len(reverse):,} entries",
        {
            "`ijS`": lambda: search("ijS"),
            "`ijSr`": lambda: search("ijSr"),
            "`ijS`, and the reverse by PyTorch's sort": lambda: reverse_by_sorting(*search("ijS")),
        },
    )


def time_forces() -> None:
    x = torch.tensor(ATOMS.positions, dtype=torch.float32, requires_grad=True)
    cell = torch.tensor(ATOMS.cell.array, dtype=torch.float32)

    def energy(d: Any) -> Any:
        return ((1 - (d / CUTOFF) ** 2) ** 2).sum()

    def by_hand() -> Any:
        i, j, S = nbor.neighbor_list("ijS", x, CUTOFF, cell=cell)
        return energy((x[j] - x[i] + S.float() @ cell).norm(dim=1))

    def with_torch() -> Any:
        return energy(nbor.torch.neighbor_list("d", x, CUTOFF, cell=cell))

    def with_jax(positions: Any) -> Any:
        options: dict[str, Any] = {"cell": ATOMS.cell.array, "capacity": CAPACITY}
        return energy(nbor.jax.neighbor_list("d", positions, CUTOFF, **options)[0])

    compiled, jitted = torch.compile(with_torch, fullgraph=True), jax.jit(jax.grad(with_jax))
    positions = jax.numpy.asarray(ATOMS.positions)
    tasks: dict[str, Callable[[], Any]] = {
        "vectors formed from `ijS` in PyTorch": lambda: torch.autograd.grad(by_hand(), x)[0],
        "`nbor.torch`": lambda: torch.autograd.grad(with_torch(), x)[0],
        "`nbor.torch`, compiled": lambda: torch.autograd.grad(compiled(), x)[0],
        "`nbor.jax`, under `jit`": lambda: jitted(positions).block_until_ready(),
    }
    for task in tasks.values():
        np.testing.assert_allclose(task(), torch.autograd.grad(by_hand(), x)[0], atol=1e-4)
    report("their pair forces, float32", tasks)


def time_ases_class() -> None:
    radii = np.full(len(ATOMS), CUTOFF / 2)
    report(
        "`NeighborList.update` of those atoms",
        {
            "`nbor.ase`": lambda: nbor.ase.NeighborList(radii, bothways=True).update(ATOMS),
            "ASE": lambda: ase.neighborlist.NeighborList(radii, bothways=True).update(ATOMS),
        },
    )


def time_an_index() -> None:
    random = np.random.default_rng(0)
    points, queries = random.random((1_000_000, 3)), random.random((1000, 3))
    index, tree = nbor.Index(points), cKDTree(points)
    nearest = index.neighbor_list("j", queries, nearest=8)
    np.testing.assert_array_equal(nearest, tree.query(queries, 8)[1].ravel())
    report(
        "1,000 queries among a million points",
        {
            "the 8 nearest, `Index`": lambda: index.neighbor_list("jd", queries, nearest=8),
            "the 8 nearest, `cKDTree`": lambda: tree.query(queries, 8),
            "33 in a ball, `Index`": lambda: index.neighbor_list("ij", queries, 0.02),
            "33 in a ball, `cKDTree`": lambda: tree.query_ball_point(queries, 0.02),
        },
    )


def resident_bytes() -> int:
    ctypes.CDLL(None).malloc_trim(0)
    with open("/proc/self/statm", encoding="ascii") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")


def weigh_a_training_set() -> None:
    structures = [crystal("Si", [2, 2, 2 + seed % 5], seed) for seed in range(1000)]
    before = resident_bytes()
    results = [nbor.ase_neighbor_list("ijSD", atoms, CUTOFF) for atoms in structures]
    ratio = (resident_bytes() - before) / sum(x.nbytes for result in results for x in result)
    verdict = "met" if ratio <= 1.1 else "MISSED"
    print(f"1,000 kept results hold {ratio:.2f} times their size; <= 1.1 {verdict}\n")


def main() -> None:
    print("\n## Python in use: one thread, median CPU milliseconds\n")
    weigh_a_training_set()
    print("| task | way | ms |\n|---|---|--:|")
    time_reverse_entries()
    time_forces()
    time_ases_class()
    time_an_index()


if __name__ == "__main__":
    main()
