"""Checks the Python package with PyTorch or CuPy on a GPU, against NumPy, and times a batch."""

import importlib
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

import nbor


class Torch:
    def __init__(self, device: str = "cuda") -> None:
        self.torch = importlib.import_module("torch")
        self.device = device
        self.gpus: int = self.torch.cuda.device_count()
        self.wait: Callable[[], None] = self.torch.cuda.synchronize

    def upload(self, array: Any, gpu: int = 0) -> Any:
        return self.torch.tensor(array, device=self.torch.device(self.device, gpu))

    def download(self, tensor: Any) -> Any:
        return tensor.cpu().numpy()

    @contextmanager
    def busy_stream(self) -> Iterator[None]:
        self.wait()
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            self.torch.cuda._sleep(200_000_000)
            yield
        self.wait()


class CuPy:
    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")
        self.gpus: int = self.cupy.cuda.runtime.getDeviceCount()
        self.wait: Callable[[], None] = self.cupy.cuda.runtime.deviceSynchronize

    def upload(self, array: Any, gpu: int = 0) -> Any:
        with self.cupy.cuda.Device(gpu):
            return self.cupy.asarray(array)

    def download(self, array: Any) -> Any:
        return array.get()

    @contextmanager
    def busy_stream(self) -> Iterator[None]:
        spin = self.cupy.RawKernel(
            'extern "C" __global__ void spin() {'
            "for (long long start = clock64(); clock64() - start < 200000000;) {} }",
            "spin",
        )
        self.wait()
        with self.cupy.cuda.Stream(non_blocking=True):
            spin((1,), (1,), ())
            yield
        self.wait()


Framework = Torch | CuPy

RANDOM = np.random.default_rng(0)
CELL = np.array([[7.0, 0, 0], [2, 6, 0], [-1, 3, 8]])
POSITIONS = RANDOM.random((120, 3)) @ CELL
PLAIN: dict[str, Any] = {"positions": POSITIONS, "cutoff": 2.5, "cell": CELL}
BATCH = {"offsets": np.array([0, 50, 50, 51, 120]), "periodic": RANDOM.random((4, 3)) < 0.7}
TYPES = {"cutoff": np.array([[2.0, 3.0], [3.0, 0.0]]), "types": np.arange(120) % 2}
VARIATIONS: list[dict[str, Any]] = [
    {},
    {"positions": POSITIONS.astype(np.float32), "half": True, "index_dtype": "int64"},
    {"positions": POSITIONS.astype(np.int64), "cell": [7, 6, 8]},
    {"positions": POSITIONS[:, :2].copy(), "cell": CELL[:2, :2].copy()},
    {"positions": POSITIONS[:0]},
    {"periodic": np.array([True, False, True]), "cell": CELL.tolist()},
    {"cutoff": None, "radii": 0.5 + RANDOM.random(120)},
    TYPES,
    {"queries": RANDOM.random((30, 3)) @ CELL},
    {"cutoff": None, "nearest": 6},
    BATCH,
    BATCH | {"cell": np.array([CELL, CELL, 0.3 * CELL, 1.1 * CELL])},
]


def uploaded(framework: Framework, arguments: dict[str, Any], gpu: int = 0) -> dict[str, Any]:
    return {
        name: framework.upload(value, gpu) if isinstance(value, np.ndarray) else value
        for name, value in arguments.items()
    }


def find(arguments: dict[str, Any]) -> Any:
    return nbor.neighbor_list("ijSdD", sorted=True, **arguments)


def expect(framework: Framework, found: Any, like: Any, arguments: dict[str, Any]) -> None:
    for got, wanted in zip(found, find(arguments), strict=True):
        assert type(got) is type(like) and got.device == like.device, (type(got), got.device)
        got = framework.download(got)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (got.dtype, got.shape)
        np.testing.assert_array_equal(got, wanted)


def every_option(framework: Framework, gpu: int = 0) -> None:
    for variation in VARIATIONS:
        given = uploaded(framework, PLAIN | variation, gpu)
        expect(framework, find(given), given["positions"], PLAIN | variation)


def strided_positions(framework: Framework) -> None:
    padded = framework.upload(np.pad(POSITIONS, [(0, 0), (1, 2)]).repeat(2, axis=0))
    for positions in (padded[::2, 1:4], framework.upload(POSITIONS.T.copy()).T):
        expect(framework, find(PLAIN | {"positions": positions}), positions, PLAIN)


def results_outlive_later_builds(framework: Framework) -> None:
    systems = [PLAIN | {"positions": POSITIONS * scale} for scale in (1, 0.9, 0.8)]
    given = [uploaded(framework, system) for system in systems]
    results = [find(arguments) for arguments in given]
    nbor.empty_cache()
    for found, arguments, system in zip(results, given, systems, strict=True):
        expect(framework, found, arguments["positions"], system)


def reuse_with_a_skin(framework: Framework) -> None:
    neighbors = nbor.NeighborList("ijSdD", TYPES["cutoff"], skin=0.5, trim=True, sorted=True)
    for stretch in (1, 1.01, 1.02, 1.4):
        system = {"positions": POSITIONS * stretch, "cell": CELL, "types": TYPES["types"]}
        given = uploaded(framework, system)
        expect(framework, neighbors.update(**given), given["positions"], TYPES | system)
    assert 1 < neighbors.builds < 4, neighbors.builds


def the_current_stream(framework: Framework) -> None:
    given = uploaded(framework, PLAIN)
    late = framework.upload(0.5 * POSITIONS)
    # The first round allocates, and that may wait for every stream.
    for _ in range(3):
        late[...] = 0
        with framework.busy_stream():
            late[...] = given["positions"]
            found = find(given | {"positions": late})
        expect(framework, found, late, PLAIN)


def a_gpu_that_is_not_current(framework: Framework) -> None:
    every_option(framework, gpu=1)


CHECKS = [
    every_option,
    strided_positions,
    results_outlive_later_builds,
    reuse_with_a_skin,
    the_current_stream,
    a_gpu_that_is_not_current,
]


def run_checks(framework: Any, checks: Sequence[Callable[[Any], None]] = CHECKS) -> bool:
    """Prints as CMocka does, which the kit's report counts."""
    passed = True
    for check in checks:
        print(f"[ RUN      ] {check.__name__}", flush=True)
        result = "      OK"
        try:
            if check is a_gpu_that_is_not_current and framework.gpus < 2:
                result = " SKIPPED"
            else:
                check(framework)
        except Exception:
            traceback.print_exc(file=sys.stdout)
            result, passed = " FAILED ", False
        print(f"[ {result} ] {check.__name__}", flush=True)
    return passed


def time_a_batch(framework: Framework, cells: int = 512, calls: int = 200) -> None:
    corners = np.indices((5, 5, 5)).reshape(3, -1).T
    crystal = 4.119 * np.concatenate([corners, corners + 0.5])
    batch = {
        "positions": np.tile(crystal, (cells, 1)).astype(np.float32),
        "cell": np.tile(5 * 4.119 * np.eye(3), (cells, 1, 1)),
        "offsets": len(crystal) * np.arange(cells + 1),
    }
    given = uploaded(framework, batch)
    print(f"### Summary\n\n{cells} CsCl cells of 250 atoms at 6 angstrom, from Python:\n")
    print("| quantities | median, ms | target on an H100 |\n|---|--:|---|")
    for quantities in ("ijS", "ijSD"):
        seconds = []
        for _ in range(calls):
            framework.wait()
            start = time.perf_counter()
            i, *_ = nbor.neighbor_list(quantities, cutoff=6.0, **given)
            framework.wait()
            seconds.append(time.perf_counter() - start)
        # Shells of 8, 6 and 12 atoms.
        assert i.shape == (26 * len(crystal) * cells,), i.shape
        median = 1000 * statistics.median(seconds)
        print(f"| {quantities} | {median:.3f} | <= 0.3 {'met' if median <= 0.3 else 'MISSED'} |")
