"""The few things that NumPy, PyTorch and CuPy each spell their own way."""

import functools
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._misreads import refuse_lossy

Array = Any  # of the framework at hand
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# NumPy would parse the name at each use, which a small system notices.
DTYPES = {name: np.dtype(name) for name in ("float32", "float64", "int32", "int64")}
ON_HOST = np.ndarray, np.generic, bool


class Framework:
    """NumPy, and the interface of the others."""

    gpu = -1  # the host
    stream = 0
    scope: AbstractContextManager[object] = nullcontext()  # in which the methods are called
    may_wait = True  # for the device, to look at an array's values

    def asarray(self, value: Any) -> Array:
        """`value` on this device, with its own type of number."""
        if type(value) is np.ndarray:
            return value
        refuse_lossy(value)
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        return np.asarray(value)

    def can_read(self, array: Array) -> bool:
        return self.may_wait or isinstance(array, ON_HOST)

    def kind(self, array: Array) -> str:
        """As NumPy's dtype.kind."""
        kind: str = array.dtype.kind
        return kind

    def packed(self, array: Array, dtype: str) -> Array:
        array = np.ascontiguousarray(array, DTYPES[dtype])
        return array if array.flags.aligned else array.copy()

    def rows_ascend(self, array: Array) -> bool:
        """Whether each row starts after the one before, at a whole number of items."""
        return bool(array.strides[0] > 0 and array.flags.aligned)

    def has_dtype(self, array: Array, dtype: str) -> bool:
        return bool(array.dtype == DTYPES[dtype])

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, DTYPES[dtype])

    def assembled(
        self, shape: tuple[int, ...], dtype: str, parts: Iterable[tuple[Any, Array]]
    ) -> Array:
        """Zeros, with each part's value at its index."""
        array = self.empty(shape, dtype)
        array[...] = 0
        for index, value in parts:
            array[index] = value
        return array

    def starts(self, ids: Array, systems: int) -> Array:
        """Where each system begins among ascending ids, and where the last one ends."""
        return np.searchsorted(ids, np.arange(systems + 1))

    def largest(self, array: Array) -> int:
        return int(array.max())

    def export(self, array: Array) -> object:
        """What the extension reads through DLPack. No stream need wait: nbor works on `stream`."""
        return array

    def adopt(self, results: list[Array]) -> list[Array]:
        """On the host, the extension may give NumPy arrays."""
        return results

    def is_capturing(self) -> bool:
        return False

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError)

    def empty_cache(self) -> int:
        """Frees what the framework's allocator holds idle, and returns its bytes."""
        return 0


NUMPY = Framework()


class PyTorch(Framework):
    def __init__(self, torch: Any, device: Any) -> None:
        self.torch = torch
        self.device = device
        require_device(device)
        if device.type == "cuda":
            self.gpu = device.index
            self.stream = torch.cuda.current_stream(device).cuda_stream

    def asarray(self, value: Any) -> Array:
        if not isinstance(value, self.torch.Tensor):
            # Through NumPy, since PyTorch would round a list to float32.
            value = self.torch.from_numpy(native_copy(NUMPY.asarray(value)))
        if value.layout != self.torch.strided or value.is_quantized:
            raise TypeError("it is sparse or quantized")
        if value.device != self.device and self.is_capturing():
            raise ValueError(f"a captured graph needs it as a tensor on {self.device}")
        # DLPack would drop the flag by which a view negates its storage.
        return value.detach().resolve_neg().to(self.device)

    def can_read(self, array: Array) -> bool:
        return super().can_read(array) or array.device.type == "cpu"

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

    def assembled(
        self, shape: tuple[int, ...], dtype: str, parts: Iterable[tuple[Any, Array]]
    ) -> Array:
        # Assigning a number may copy it from the host, which a graph cannot capture.
        array = self.empty(shape, dtype).zero_()
        for index, value in parts:
            if isinstance(value, int):
                array[index].fill_(value)
            else:
                array[index] = value
        return array

    def starts(self, ids: Array, systems: int) -> Array:
        return self.torch.searchsorted(ids, self.torch.arange(systems + 1, device=self.device))

    def export(self, array: Array) -> object:
        # Tensor.__dlpack__ refuses a tensor that is not on the current device.
        return self.torch.utils.dlpack.to_dlpack(array)

    def adopt(self, results: list[Array]) -> list[Array]:
        return [self.torch.from_numpy(x) if isinstance(x, np.ndarray) else x for x in results]

    def is_capturing(self) -> bool:
        if self.gpu < 0:
            return False
        with self.torch.cuda.device(self.gpu):
            return bool(self.torch.cuda.is_current_stream_capturing())

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError | self.torch.cuda.OutOfMemoryError)

    def empty_cache(self) -> int:
        if self.gpu < 0:
            return 0
        held: int = self.torch.cuda.memory_reserved(self.gpu)
        self.torch.cuda.empty_cache()
        return held - int(self.torch.cuda.memory_reserved(self.gpu))


class CuPy(Framework):
    def __init__(self, cupy: Any, gpu: int) -> None:
        self.cupy = cupy
        self.gpu = gpu
        self.scope = cupy.cuda.Device(gpu)
        with self.scope:
            self.stream = cupy.cuda.get_current_stream().ptr

    def asarray(self, value: Any) -> Array:
        refuse_lossy(value)
        return self.cupy.asarray(value)

    def packed(self, array: Array, dtype: str) -> Array:
        return self.cupy.ascontiguousarray(array, dtype)

    def rows_ascend(self, array: Array) -> bool:
        return bool(min(array.strides) > 0)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.cupy.empty(shape, dtype)

    def starts(self, ids: Array, systems: int) -> Array:
        return self.cupy.searchsorted(ids, self.cupy.arange(systems + 1))

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)

    def empty_cache(self) -> int:
        pool = self.cupy.get_default_memory_pool()
        idle: int = pool.free_bytes()
        pool.free_all_blocks()
        return idle


def outside_compiler(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Where torch.compile breaks its graph, it would trace on into the function, and its NumPy."""
    disabled: list[Callable[Arguments, Result]] = []

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        # Importing the compiler takes seconds, and until then nothing is compiled.
        if not disabled and hasattr(compiler := sys.modules.get("torch._dynamo"), "disable"):
            disabled.append(compiler.disable(function))  # type: ignore[union-attr]
        return (disabled[0] if disabled else function)(*arguments, **named)

    return call


def native_copy(array: Array) -> Array:
    return array.astype(array.dtype.newbyteorder("="), order="C")


def require_device(device: Any) -> None:
    if device.type not in ("cpu", "cuda"):
        raise ValueError(f"positions is on the device '{device}'; move it to 'cpu' or 'cuda'")


def framework_of(positions: object) -> Framework:
    if type(positions) is np.ndarray:
        return NUMPY
    # Whoever holds such an array has imported its module.
    torch = sys.modules.get("torch")
    if torch and isinstance(positions, torch.Tensor):
        return PyTorch(torch, positions.device)
    cupy = sys.modules.get("cupy")
    if cupy and isinstance(positions, cupy.ndarray):
        return CuPy(cupy, positions.device.id)
    return NUMPY
