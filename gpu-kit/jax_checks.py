"""Checks nbor.jax on JAX's default device, against NumPy."""

from typing import Any

import jax
import numpy as np
from tensor_checks import PLAIN, VARIATIONS

import nbor.jax


def expect_as_numpy(arguments: dict[str, Any], tolerance: float) -> None:
    arrays = {
        name: jax.numpy.asarray(value)
        for name, value in arguments.items()
        if isinstance(value, np.ndarray) and name != "cutoff"
    }
    fixed = arguments | {"sorted": True, "index_dtype": "int32"}
    search = jax.jit(lambda given: nbor.jax.neighbor_list("ijSdD", capacity=8000, **fixed | given))
    *found, count = search(arrays)
    wanted = nbor.neighbor_list("ijSdD", **fixed | jax.device_get(arrays))
    assert count == len(wanted[0]), (count, len(wanted[0]))
    for got, expected in zip(found, wanted, strict=True):
        assert got.shape == (8000, *expected.shape[1:]), got.shape
        np.testing.assert_allclose(got[: int(count)], expected, atol=tolerance)


def every_option(_: object) -> None:
    for variation in VARIATIONS:
        expect_as_numpy(PLAIN | variation, 1e-4)


CHECKS = [every_option]
