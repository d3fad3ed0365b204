"""Checks that the arrays of one set fit together, and gives them the library's types."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Arrays, numbers, on_host, precision_of, wrong_shape
from ._frameworks import DTYPES, NUMPY, ON_HOST, Array, Framework
from ._misreads import check_square_batch, warn

DOUBLES = (DTYPES["float64"],)
REALS = (*DOUBLES, DTYPES["float32"])


class System:
    """One set of points. `prefix` is that of the caller's names for its arrays.

    With `batch`, the caller has counted the systems.
    """

    def __init__(
        self,
        framework: Framework,
        positions: Array,
        precision: str,
        radii: Any,
        types: Any,
        offsets: Any,
        batch: Any,
        systems: int | None,
        prefix: str = "",
    ) -> None:
        self.framework, self.prefix = framework, prefix
        self.count, self.dimensions = positions.shape
        if not (framework.has_dtype(positions, precision) and framework.rows_ascend(positions)):
            positions = framework.packed(positions, precision)
        if radii is not None:
            radii = self.per_particle(radii, "radii", whole=False)
            radii = framework.packed(radii, precision_of(framework, radii))
        if types is not None:
            types = self.per_particle(types, "types", whole=True)
            if not framework.has_dtype(types, "int32"):
                # Or a huge value could wrap around to a valid one.
                types = framework.packed(types, "int64").clip(-(2**31), 2**31 - 1)
            types = framework.packed(types, "int32")
        if batch is not None:
            if offsets is not None:
                raise ValueError(f"give {prefix}offsets or {prefix}batch, not both")
            offsets = self.offsets_of(batch, systems or 1)
        elif offsets is not None:
            offsets = read_offsets(framework, offsets, prefix + "offsets")
        self.positions, self.radii, self.types, self.offsets = positions, radii, types, offsets
        self.systems: int | None = None if offsets is None else offsets.shape[0] - 1
        self.cells: Array | None = None
        # Three flags for all systems, or else an array with three for each.
        self.axes = [0, 0, 0]
        self.axes_by_system: Array | None = None

    def per_particle(self, value: Any, name: str, *, whole: bool) -> Array:
        array = numbers(self.framework, value, self.prefix + name, whole=whole)
        if array.shape != (self.count,):
            raise wrong_shape(self.prefix + name, array, f"({self.count},), one for each point")
        return array

    def offsets_of(self, batch: Any, systems: int) -> Array:
        ids = self.framework.packed(self.per_particle(batch, "batch", whole=True), "int64")
        offsets = self.framework.starts(ids, systems)
        is_valid = (ids[1:] >= ids[:-1]).all() & (offsets[0] == 0) & (offsets[-1] == self.count)
        if not self.framework.can_read(is_valid):
            return offsets + is_valid - 1  # The library refuses these, if they are not valid.
        if not is_valid:
            raise ValueError(
                f"{self.prefix}batch must never fall, and must run from 0 to at most {systems - 1}"
            )
        return offsets

    def set_cell(self, cell: Any, periodic: Any) -> None:
        if periodic is None:
            periodic = cell is not None
        if type(periodic) is bool:
            self.axes[: self.dimensions] = [int(periodic)] * self.dimensions
        else:
            periodic = self.set_axes(periodic)
        if cell is None:
            if any(self.axes):
                raise ValueError("periodic axes need a cell")
            return
        given = numbers(self.framework, cell, "cell")
        self.cells = self.nine_for_each(given)
        d = self.dimensions
        if self.systems == d > 1 and all(map(self.framework.can_read, (given, periodic))):
            flags = on_host(periodic, "periodic") != 0
            flags = flags.reshape(d, d) if flags.size > d else flags
            check_square_batch(on_host(given, "cell"), flags, d)

    def set_axes(self, periodic: Any) -> Array:
        d, framework = self.dimensions, self.framework
        if isinstance(periodic, ON_HOST) or not hasattr(periodic, "tolist"):
            periodic = numbers(NUMPY, periodic, "periodic")
        if periodic.shape == (1, d) and self.systems != 1:
            periodic = periodic[0]
        is_shared = periodic.shape in ((), (d,))
        if is_shared and framework.can_read(periodic):
            flags = periodic.tolist() if periodic.ndim else [periodic.tolist()] * d
            self.axes[:d] = axes = [1 if flag else 0 for flag in flags]
            if axes != flags:
                warn(f"periodic holds {flags}; each is read as a flag, and any but 0 as True")
            return periodic
        if is_shared and self.systems is None:
            # Only the flags of a batch can stay on the device.
            self.offsets, self.systems = framework.assembled((2,), "int64", [(1, self.count)]), 1
        systems = self.systems
        if systems is None or not (is_shared or periodic.shape in ((systems, d), (systems * d,))):
            raise wrong_shape("periodic", periodic, self.or_by_system(f"() or ({d},)", f"{d}"))
        flags = numbers(framework, periodic, "periodic") != 0
        flags = flags.reshape(systems, d) if flags.ndim == 1 and not is_shared else flags
        self.axes_by_system = framework.assembled((systems, 3), "int32", [(np.s_[:, :d], flags)])
        return periodic

    def nine_for_each(self, cell: Array) -> Array:
        d, systems = self.dimensions, self.systems
        if systems is not None and cell.shape == (systems * d, d):
            cell = cell.reshape(systems, d, d)
        if cell.shape == ((3, 3) if systems is None else (systems, 3, 3)) and d == 3:
            return self.framework.packed(cell, "float64")
        if cell.shape not in ((systems, d, d), (d, d), (d,), (1, d, d)):
            raise wrong_shape("cell", cell, self.or_by_system(f"({d}, {d}) or ({d},)", f"{d}, {d}"))
        parts = (
            [(np.s_[:, :d, :d], cell)]
            if cell.ndim > 1
            else [((slice(None), axis, axis), cell[axis]) for axis in range(d)]
        )
        return self.framework.assembled((systems or 1, 3, 3), "float64", parts)

    def or_by_system(self, shared: str, each: str) -> str:
        return shared if self.systems is None else f"{shared} or ({self.systems}, {each})"

    def labels(self) -> tuple[Array | None, ...]:
        """The library does not notice a change in these."""
        return self.types, self.offsets, self.axes_by_system

    def core(self) -> _core.System:
        export = self.framework.export
        return _core.System(
            export(self.positions),
            None if self.cells is None else export(self.cells),
            self.axes,
            None if self.axes_by_system is None else export(self.axes_by_system),
            None if self.radii is None else export(self.radii),
            None if self.types is None else export(self.types),
            None if self.offsets is None else export(self.offsets),
        )


def system_as_given(arrays: Arrays) -> _core.System | None:
    """NumPy positions and a cell that need no conversion, or None for anything else.

    This is the commonest call, and for a few atoms a Job would take longer than their search.
    """
    positions, table, cell, periodic, *others = arrays
    for other in others:
        if other is not None:
            return None
    if table is not None or not has_packed_triples(positions, REALS):
        return None
    if periodic is None:
        periodic = cell is not None
    if type(periodic) is bool:
        axes = [int(periodic)] * 3
    elif type(periodic) is np.ndarray and periodic.dtype.kind == "b" and periodic.shape == (3,):
        axes = periodic.tolist()
    else:
        return None
    is_open = cell is None and not any(axes)
    if is_open or (has_packed_triples(cell, DOUBLES) and len(cell) == 3):
        return _core.System(positions, cell, axes, None, None, None, None)
    return None


def has_packed_triples(array: Any, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    if type(array) is not np.ndarray or array.shape[1:] != (3,) or array.dtype not in dtypes:
        return False
    flags = array.flags
    return flags.c_contiguous and flags.aligned


def read_offsets(framework: Framework, value: Any, name: str) -> Array:
    offsets = numbers(framework, value, name, whole=True)
    if offsets.ndim != 1 or offsets.shape[0] < 2:
        raise wrong_shape(name, offsets, "(systems + 1,), for 1 or more")
    return framework.packed(offsets, "int64")
