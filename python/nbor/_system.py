"""Checks the shapes of the caller's arrays, and gives them the types that the library reads."""

from typing import Any

from . import _core
from ._frameworks import NUMPY, Array, Framework


def numbers(framework: Framework, value: Any, name: str, *, whole: bool = False) -> Array:
    array = framework.asarray(value)
    # An empty list has no type of its own.
    if framework.kind(array) not in ("iub" if whole else "fiub") and 0 not in array.shape:
        wanted = "integers" if whole else "real numbers"
        raise TypeError(f"{name} holds {array.dtype}; it must hold {wanted}")
    return array


def wrong_shape(name: str, array: Array, wanted: str) -> ValueError:
    return ValueError(f"{name} has shape {tuple(array.shape)}; it must be {wanted}")


def coordinates(framework: Framework, value: Any, name: str, dimensions: int = 3) -> Array:
    array = numbers(framework, value, name)
    if array.shape == (0,):
        return array.reshape(0, dimensions)
    if array.ndim != 2 or not 1 <= array.shape[1] <= 3:
        raise wrong_shape(name, array, "(n, 3), (n, 2) or (n, 1)")
    return array


def precision_of(framework: Framework, array: Array) -> str:
    return "float32" if framework.has_dtype(array, "float32") else "float64"


def zeros(framework: Framework, shape: tuple[int, ...], dtype: str) -> Array:
    array = framework.empty(shape, dtype)
    array[...] = 0
    return array


class System:
    """One set of points. `prefix` is that of the caller's names for its arrays."""

    def __init__(
        self,
        framework: Framework,
        positions: Array,
        precision: str,
        *,
        cell: Any = None,
        periodic: Any = None,
        radii: Any = None,
        types: Any = None,
        offsets: Any = None,
        prefix: str = "",
    ) -> None:
        self.framework = framework
        self.count, self.dimensions = positions.shape
        if not (framework.has_dtype(positions, precision) and framework.rows_ascend(positions)):
            positions = framework.packed(positions, precision)
        if radii is not None:
            radii = self.per_particle(radii, prefix + "radii", whole=False)
            radii = framework.packed(radii, precision_of(framework, radii))
        if types is not None:
            types = self.per_particle(types, prefix + "types", whole=True)
            if not framework.has_dtype(types, "int32"):
                # Or a huge value could wrap around to a valid one.
                types = framework.packed(types, "int64").clip(-(2**31), 2**31 - 1)
            types = framework.packed(types, "int32")
        if offsets is not None:
            offsets = numbers(framework, offsets, prefix + "offsets", whole=True)
            if offsets.ndim != 1 or offsets.shape[0] < 2:
                raise wrong_shape(prefix + "offsets", offsets, "(systems + 1,), for 1 or more")
            offsets = framework.packed(offsets, "int64")
        self.systems = None if offsets is None else offsets.shape[0] - 1

        axes, axes_by_system = self.axes(cell is not None if periodic is None else periodic)
        if cell is not None:
            cell = self.cells(numbers(framework, cell, "cell"))
        elif any(axes):
            raise ValueError("periodic axes need a cell")

        # The library does not notice a change in these.
        self.labels = (types, offsets, axes_by_system)
        export = framework.export
        self.core = _core.System(
            export(positions),
            None if cell is None else export(cell),
            axes,
            None if axes_by_system is None else export(axes_by_system),
            None if radii is None else export(radii),
            None if types is None else export(types),
            None if offsets is None else export(offsets),
        )

    def per_particle(self, value: Any, name: str, *, whole: bool) -> Array:
        array = numbers(self.framework, value, name, whole=whole)
        if array.shape != (self.count,):
            raise wrong_shape(name, array, f"({self.count},), one for each point")
        return array

    def axes(self, periodic: Any) -> tuple[list[int], Array | None]:
        """Three flags for all systems, or else an array with three for each."""
        d = self.dimensions
        if not isinstance(periodic, bool) and not hasattr(periodic, "ndim"):
            periodic = numbers(NUMPY, periodic, "periodic")
        if isinstance(periodic, bool) or periodic.ndim == 0:
            return [1 if periodic else 0] * d + [0] * (3 - d), None
        if periodic.shape == (d,):
            return [1 if flag else 0 for flag in periodic.tolist()] + [0] * (3 - d), None
        if self.systems is None or periodic.shape != (self.systems, d):
            raise wrong_shape("periodic", periodic, self.or_by_system(f"() or ({d},)", f"{d}"))
        flags = zeros(self.framework, (self.systems, 3), "int32")
        flags[:, :d] = numbers(self.framework, periodic, "periodic") != 0
        return [0, 0, 0], flags

    def cells(self, cell: Array) -> Array:
        """Nine doubles for each system."""
        d = self.dimensions
        whole_shape = (d, d) if self.systems is None else (self.systems, d, d)
        if cell.shape not in (whole_shape, (d, d), (d,)):
            raise wrong_shape("cell", cell, self.or_by_system(f"({d}, {d}) or ({d},)", f"{d}, {d}"))
        if d == 3 and cell.shape == whole_shape:
            return self.framework.packed(cell, "float64")
        cells = zeros(self.framework, (self.systems or 1, 3, 3), "float64")
        if cell.ndim > 1:
            cells[:, :d, :d] = cell
        else:
            for axis in range(d):
                cells[:, axis, axis] = cell[axis]
        return cells

    def or_by_system(self, shared: str, each: str) -> str:
        return shared if self.systems is None else f"{shared} or ({self.systems}, {each})"
