"""The handler that XLA calls on a GPU, called here on the emulated device as XLA would."""

import ctypes
from ctypes import addressof, c_int32, c_int64, c_size_t, c_void_p

import cupy
import numpy as np
import pytest
from tensor_checks import PLAIN, VARIATIONS

import nbor

jax = pytest.importorskip("jax")
import nbor.jax  # noqa: E402

# From xla/ffi/api/c_api.h.
DTYPES = {"bool": 1, "int32": 4, "int64": 5, "float32": 11, "float64": 12}
ARRAY, SCALAR, STRING, BUFFER, EXECUTE = 1, 3, 4, 1, 3
CREATE_ERROR, GET_STREAM, GET_DEVICE = 6, 10, 23  # places in XLA_FFI_Api
KEPT = []


def words(*values, word=c_int64):
    """The address of a struct or an array. An int with its padding is one word."""
    KEPT.append((word * len(values))(*values))
    return addressof(KEPT[-1])


def address(array):
    KEPT.append(array)
    return array.ctypes.data


def buffers(arrays):
    each = [
        words(48, 0, DTYPES[x.dtype.name], x.view.ctypes.data, x.ndim, words(*x.shape))
        for x in arrays
    ]
    return 40, 0, len(each), words(*[BUFFER] * len(each), word=c_int32), words(*each)


def text(string):
    return words(address(np.frombuffer(string.encode(), "u1")), len(string))


def attribute(value):
    if isinstance(value, str):
        return STRING, text(value)
    value = np.asarray(value)
    size = [value.size] if value.ndim else []
    return ARRAY if size else SCALAR, words(DTYPES[value.dtype.name], *size, address(value))


def call_on_device(stream, shapes, operands, attributes):
    errors = []
    callback = ctypes.CFUNCTYPE(c_void_p, ctypes.POINTER(c_size_t))
    functions = {
        CREATE_ERROR: callback(lambda call: errors.append(ctypes.string_at(call[2])) or 1),
        GET_STREAM: callback(lambda call: call.__setitem__(3, stream)),
        GET_DEVICE: callback(lambda call: call.__setitem__(3, 1)),
    }
    api = [ctypes.cast(functions.get(k), c_void_p).value or 0 for k in range(32)]
    names = sorted(attributes)
    kinds, values = zip(*(attribute(attributes[name]) for name in names), strict=True)
    table = 48, 0, len(names), words(*kinds, word=c_int32), words(*map(text, names)), words(*values)
    results = [cupy.empty(each.shape, each.dtype) for each in shapes]
    inputs = buffers([cupy.asarray(np.asarray(each)) for each in operands])
    frame = words(168, 0, words(*api), 0, EXECUTE, *inputs, *buffers(results), *table, 0)
    pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_void_p)
    handler = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(
        nbor._core.xla_handler(True), None
    )
    ctypes.CFUNCTYPE(c_void_p, c_void_p)(handler)(frame)
    assert not errors, errors
    return [jax.numpy.asarray(each.get()) for each in results]


@pytest.mark.parametrize("variation", VARIATIONS, ids=" ".join)
def test_the_device_gives_what_the_host_does(variation, monkeypatch):
    arguments = PLAIN | variation | {"sorted": True, "index_dtype": "int32", "capacity": 8000}
    expected = nbor.jax.neighbor_list("ijS", **arguments)
    with cupy.Device(1), cupy.Stream() as stream:
        monkeypatch.setattr(
            jax.ffi,
            "ffi_call",
            lambda _, shapes, **__: lambda *x, **named: call_on_device(
                stream.ptr, shapes, x, named
            ),
        )
        np.testing.assert_equal(
            *jax.device_get([nbor.jax.neighbor_list("ijS", **arguments), expected])
        )
