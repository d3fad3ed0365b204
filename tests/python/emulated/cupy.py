"""A stand-in for the parts of CuPy that nbor and the GPU kit use, on the emulated devices.

The host cannot read their memory, and what is written to an array arrives only when its stream
runs. So an array is a NumPy view that is never touched, and each operation copies through the host.
"""

import ctypes
import struct
import types
from ctypes import byref, c_int64, c_void_p

import numpy as np

library = ctypes.CDLL("libnbor.so.0")
library.nbor_emulator_create_stream.restype = c_void_p
HOST, DEVICE = 0, 1
DLPACK_CUDA = 2


def make_context(gpu):
    # nbor_options, as far as its cutoff.
    options = struct.pack("QiiiiPd", 40, 0, 0, 0, gpu + 1, 0, 1.0)
    context = c_void_p()
    assert library.nbor_init(options, byref(context)) == 0
    return context


contexts = [make_context(gpu) for gpu in range(2)]
uploads = []  # kept, since their streams may not have run yet


class Device:
    def __init__(self, id):
        self.id = id
        self.earlier = []

    def __eq__(self, other):
        return self.id == other.id

    def __enter__(self):
        self.earlier.append(library.nbor_emulator_device())
        library.nbor_emulator_set_device(self.id)

    def __exit__(self, *_):
        library.nbor_emulator_set_device(self.earlier.pop())


class Stream:
    def __init__(self, non_blocking=False, null=False):
        self.ptr = 0 if null else library.nbor_emulator_create_stream()

    def __enter__(self):
        streams.append(self)
        return self

    def __exit__(self, *_):
        self.synchronize()
        streams.pop()

    def synchronize(self):
        library.nbor_emulator_synchronize(c_void_p(self.ptr))


streams = [Stream(null=True)]


class Memory:
    def __init__(self, size):
        self.device, self.size = Device(library.nbor_emulator_device()), size
        self.context, self.pointer = contexts[self.device.id], c_void_p()
        assert library.nbor_allocate(self.context, DEVICE, c_int64(size), byref(self.pointer)) == 0

    def check_device(self):
        assert self.device.id == library.nbor_emulator_device(), "another device is current"

    def read(self):
        self.check_device()
        streams[-1].synchronize()
        data = ctypes.create_string_buffer(self.size)
        size = c_int64(self.size)
        assert library.nbor_copy(self.context, HOST, data, DEVICE, self.pointer, size) == 0
        return data

    def write(self, data):
        self.check_device()
        uploads.append(data)
        stream = c_void_p(streams[-1].ptr)
        library.nbor_emulator_queue_upload(stream, self.pointer, data, c_int64(self.size))


class ndarray:
    def __init__(self, memory, view):
        self.memory, self.view, self.device = memory, view, memory.device
        self.shape, self.strides, self.ndim = view.shape, view.strides, view.ndim
        self.dtype = view.dtype

    def view_of(self, data):
        offset = self.view.ctypes.data - self.memory.pointer.value
        return np.ndarray(self.shape, self.dtype, data, offset, self.strides)

    def get(self):
        with self.device:
            return self.view_of(self.memory.read()).copy()

    def tolist(self):
        return self.get().tolist()

    @property
    def T(self):
        return ndarray(self.memory, self.view.T)

    def __getitem__(self, key):
        key = key if isinstance(key, tuple) else (key,)
        return ndarray(self.memory, self.view[(*key, ...)])

    def __setitem__(self, key, value):
        data = self.memory.read()
        self.view_of(data)[key] = on_host(value)
        self.memory.write(data)

    def __deepcopy__(self, _):
        return asarray(self.get())

    def reshape(self, *shape):
        return ndarray(self.memory, self.view.reshape(*shape))

    def __bool__(self):
        return bool(self.get())

    def __dlpack__(self, *, stream):
        assert stream == -1
        capsule = self.view.__dlpack__()
        get_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = get_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = DLPACK_CUDA, self.device.id
        return capsule


def on_host(value):
    return value.get() if isinstance(value, ndarray) else value


def through_host(name):
    def operation(self, *arguments):
        self.memory.check_device()
        return asarray(getattr(self.get(), name)(*map(on_host, arguments)))

    return operation


for name in ("__add__", "__eq__", "__ne__", "all", "clip"):
    setattr(ndarray, name, through_host(name))


def empty(shape, dtype):
    memory = Memory(max(int(np.prod(shape)) * np.dtype(dtype).itemsize, 1))
    data = (ctypes.c_char * memory.size).from_address(memory.pointer.value)
    return ndarray(memory, np.ndarray(shape, dtype, data))


def asarray(value):
    if isinstance(value, ndarray):
        return value
    value = np.asarray(value)
    array = empty(value.shape, value.dtype)
    array.memory.write(ctypes.create_string_buffer(value.tobytes(), array.memory.size))
    return array


def ascontiguousarray(array, dtype):
    if array.dtype == dtype and array.view.flags.c_contiguous:
        return array
    return asarray(array.get().astype(dtype))


def RawKernel(source, name):
    """The kit's kernel only delays a stream, and these streams are late by themselves."""
    return lambda *_: None


cuda = types.SimpleNamespace(
    Device=Device,
    Stream=Stream,
    get_current_stream=lambda: streams[-1],
    runtime=types.SimpleNamespace(
        getDeviceCount=lambda: len(contexts), deviceSynchronize=lambda: streams[-1].synchronize()
    ),
)
