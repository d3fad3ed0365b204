"""The few things that NumPy, PyTorch and CuPy each spell their own way."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

Array = Any  # of the framework at hand


class Framework:
    """NumPy, and the interface of the others."""

    gpu = -1  # the host
    stream = 0
    scope: AbstractContextManager[object] = nullcontext()  # in which the methods are called

    def asarray(self, value: Any) -> Array:
        """`value` on this device, with its own type of number."""
        if type(value) is np.ndarray:
            return value
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        return np.asarray(value)

    def kind(self, array: Array) -> str:
        """As NumPy's dtype.kind."""
        kind: str = array.dtype.kind
        return kind

    def packed(self, array: Array, dtype: str) -> Array:
        array = np.ascontiguousarray(array, dtype)
        return array if array.flags.aligned else array.copy()

    def rows_ascend(self, array: Array) -> bool:
        """Whether each row starts after the one before, at a whole number of items."""
        return bool(array.strides[0] > 0 and array.flags.aligned)

    def has_dtype(self, array: Array, dtype: str) -> bool:
        return bool(array.dtype == dtype)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def export(self, array: Array) -> object:
        """What the extension reads through DLPack. No stream need wait: nbor works on `stream`."""
        return array

    def adopt(self, results: list[Array]) -> list[Array]:
        """On the host, the extension may give NumPy arrays."""
        return results


NUMPY = Framework()


class PyTorch(Framework):
    def __init__(self, torch: Any, device: Any) -> None:
        self.torch = torch
        self.device = device
        if device.type == "cuda":
            self.gpu = device.index
            self.stream = torch.cuda.current_stream(device).cuda_stream
        elif device.type != "cpu":
            raise ValueError(f"positions is on the device '{device}'; move it to 'cpu' or 'cuda'")

    def asarray(self, value: Any) -> Array:
        if not isinstance(value, self.torch.Tensor):
            # Through NumPy, since PyTorch would round a list to float32.
            value = self.torch.from_numpy(NUMPY.asarray(value).copy())
        return value.detach().to(self.device)

    def kind(self, array: Array) -> str:
        if array.is_complex():
            return "c"
        return "f" if array.is_floating_point() else "b" if array.dtype == self.torch.bool else "i"

    def packed(self, array: Array, dtype: str) -> Array:
        return array.to(getattr(self.torch, dtype)).contiguous()

    def rows_ascend(self, array: Array) -> bool:
        return bool(array.stride(0) > 0)

    def has_dtype(self, array: Array, dtype: str) -> bool:
        return bool(array.dtype == getattr(self.torch, dtype))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=self.device)

    def export(self, array: Array) -> object:
        # Tensor.__dlpack__ refuses a tensor that is not on the current device.
        return self.torch.utils.dlpack.to_dlpack(array)

    def adopt(self, results: list[Array]) -> list[Array]:
        return [self.torch.from_numpy(x) if isinstance(x, np.ndarray) else x for x in results]


class CuPy(Framework):
    def __init__(self, cupy: Any, gpu: int) -> None:
        self.cupy = cupy
        self.gpu = gpu
        self.scope = cupy.cuda.Device(gpu)
        with self.scope:
            self.stream = cupy.cuda.get_current_stream().ptr

    def asarray(self, value: Any) -> Array:
        return self.cupy.asarray(value)

    def packed(self, array: Array, dtype: str) -> Array:
        return self.cupy.ascontiguousarray(array, dtype)

    def rows_ascend(self, array: Array) -> bool:
        return bool(min(array.strides) > 0)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.cupy.empty(shape, dtype)

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)


def framework_of(positions: object) -> Framework:
    # Whoever holds such an array has imported its module.
    torch = sys.modules.get("torch")
    if torch and isinstance(positions, torch.Tensor):
        return PyTorch(torch, positions.device)
    cupy = sys.modules.get("cupy")
    if cupy and isinstance(positions, cupy.ndarray):
        return CuPy(cupy, positions.device.id)
    return NUMPY
