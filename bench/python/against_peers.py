"""Times "ijSD" at 5 angstrom from Python, on one thread, against vesin and matscipy."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

# Before any library reads it. ase_neighbor_list has no setting of its own.
os.environ["OMP_NUM_THREADS"] = "1"

import matscipy.neighbours
import numpy as np
import vesin
from ase import Atoms
from ase.build import bulk

import nbor

QUANTITIES, CUTOFF = "ijSD", 5.0
Task = Callable[[], Any]


def time_in_turns(tasks: list[Task], seconds: float) -> list[float]:
    """The median seconds of each. As in a simulation, a result lives until the next is there."""

    def sample(task: Task, calls: int) -> float:
        # The processor's time, so that other programs count for little and hidden threads in full.
        start = time.process_time()
        for _ in range(calls):
            _result = task()
        return (time.process_time() - start) / calls

    for task in tasks:
        sample(task, 2)  # the first calls allocate
    calls = [max(2, round(0.01 / sample(task, 2))) for task in tasks]
    rounds: list[list[float]] = []
    end = time.perf_counter() + seconds
    while len(rounds) < 5 or time.perf_counter() < end:
        rounds.append([sample(*pair) for pair in zip(tasks, calls, strict=True)])
    return [statistics.median(samples) for samples in zip(*rounds, strict=True)]


def require_same_list(lists: list[Any]) -> int:
    """Returns the number of entries."""
    tables = [np.column_stack(arrays) for arrays in lists]
    tables = [table[np.lexsort(table.T[4::-1])] for table in tables]
    for table in tables[1:]:
        np.testing.assert_allclose(table, tables[0], rtol=0, atol=1e-9)
    return len(tables[0])


def crystal(element: str, repeats: Any, seed: int = 0) -> Atoms:
    atoms: Atoms = bulk(element, cubic=True) * repeats
    atoms.rattle(0.05, seed=seed)
    return atoms


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:.1f} | >= {target} {'met' if ratio >= target else 'MISSED'}"


def time_one_system(atoms: Atoms, seconds: float) -> None:
    positions, cell = atoms.positions, atoms.cell.array
    calculator = vesin.NeighborList(cutoff=CUTOFF, full_list=True, n_threads=1)
    tasks: list[Task] = [
        lambda: nbor.neighbor_list(QUANTITIES, positions, CUTOFF, cell=cell),
        lambda: nbor.ase_neighbor_list(QUANTITIES, atoms, CUTOFF),
        lambda: calculator.compute(positions, cell, True, QUANTITIES),
        lambda: matscipy.neighbours.neighbour_list(QUANTITIES, atoms, CUTOFF),
    ]
    entries = require_same_list([task() for task in tasks])
    ours, as_ase, *peers = times = time_in_turns(tasks, seconds)
    print(
        f"| {atoms.symbols[0]}, {len(atoms):,} atoms | {entries:,} |",
        *(f"{1e6 * each:,.1f} |" for each in times),
        f"{min(peers) / as_ase:.1f} |",
        f"{verdict(min(peers) / ours, 8 if len(atoms) >= 1000 else 2)} |",
        flush=True,
    )


def time_a_batch(seconds: float) -> None:
    random = np.random.default_rng(0)
    systems = []
    for seed in range(1000):
        # Silicon's density, in cells of varied size and shape.
        atoms = crystal("Si", 2, seed)[random.choice(64, 50, replace=False)]
        strain = (50 / 64) ** (1 / 3) * (np.eye(3) + random.uniform(-0.05, 0.05, (3, 3)))
        atoms.set_cell(atoms.cell @ strain, scale_atoms=True)
        systems.append((atoms.positions, atoms.cell.array))
    positions, cells = np.concatenate([x for x, _ in systems]), np.array([c for _, c in systems])
    offsets = 50 * np.arange(len(systems) + 1)
    calculator = vesin.NeighborList(cutoff=CUTOFF, full_list=True, n_threads=1)

    def batch() -> Any:
        return nbor.neighbor_list(QUANTITIES, positions, CUTOFF, cell=cells, offsets=offsets)

    def loop() -> Any:
        return [calculator.compute(x, cell, True, QUANTITIES) for x, cell in systems]

    parts = [(i + 50 * s, j + 50 * s, S, D) for s, (i, j, S, D) in enumerate(loop())]
    entries = require_same_list([batch(), list(map(np.concatenate, zip(*parts, strict=True)))])
    ours, theirs = time_in_turns([batch, loop], seconds)
    print("\n| batch | entries | nbor, ms | loop over vesin, ms | times faster | target |")
    print("|---|--:|--:|--:|--:|---|")
    print(
        f"| 1,000 cells of 50 atoms | {entries:,} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} |",
        f"{verdict(theirs / ours, 8)} |",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.5, help="for each row (default: 1.5)")
    seconds = parser.parse_args().seconds
    print(f"## Python: {QUANTITIES} at {CUTOFF} angstrom, one thread, median CPU microseconds\n")
    print(
        f"| system | entries | neighbor_list | ase_neighbor_list | vesin {version('vesin')} |",
        f"matscipy {version('matscipy')} | ase_neighbor_list, times faster |",
        "neighbor_list, times faster | target |\n|---" + 7 * "|--:" + "|---|",
    )
    for element, repeats in [("Si", 1), ("Si", 2), ("Si", 5), ("Cu", 10), ("Si", 12), ("Si", 23)]:
        time_one_system(crystal(element, repeats), seconds)
    time_a_batch(seconds)


if __name__ == "__main__":
    main()
