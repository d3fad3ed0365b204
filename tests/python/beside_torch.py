"""Checks that the wheel and PyTorch share their threads, and that a forked child can search.

Usage: beside_torch.py nbor torch, or in the other order of import
"""

import importlib
import os
import sys

import numpy as np

modules = {name: importlib.import_module(name) for name in sys.argv[1:]}
nbor, torch = modules["nbor"], modules["torch"]
torch.set_num_threads(2)

points = torch.tensor(np.random.default_rng(1).uniform(0, 30, (20_000, 3)))
expected = nbor.count(points, 2.0, threads=1)
torch.ones(1_000_000).exp()
threads = set(os.listdir("/proc/self/task"))
for _ in range(3):
    rows = nbor.neighbor_list("i", points, 2.0, threads=2)
    assert torch.equal(torch.bincount(rows, minlength=len(points)), expected.long())
    assert (2 * rows).sum() == 2 * rows.sum()
assert set(os.listdir("/proc/self/task")) == threads

if os.fork() == 0:
    found = nbor.count(points.numpy(), 2.0, threads=2)
    os._exit(0 if np.array_equal(found, expected.numpy()) else 1)
assert os.wait()[1] == 0
