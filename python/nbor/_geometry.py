"""d and D from i, j and S, in a framework's own operations, which it can differentiate at will."""

from collections.abc import Sequence
from typing import Any, Protocol

from ._arrays import Arrays
from ._frameworks import Array
from ._options import Options

# Padding lies this far away if there is no cutoff. Its square still fits a float32.
FAR = 1e9


class Algebra(Protocol):
    xp: Any  # for what PyTorch and JAX spell alike

    def real(self, array: Array) -> Array:
        """On the positions' device, in the precision to work in."""

    def constant(self, array: Array) -> Array:
        """In that precision, on its own device, and with no gradient."""

    def arange(self, count: int) -> Array: ...

    def take(self, array: Array, indices: Array) -> Array: ...

    def unstack(self, array: Array, axis: int) -> tuple[Array, ...]: ...

    def whole(self, array: Array) -> Array:
        """As indices on the positions' device."""


def searched_letters(letters: str, arrays: Arrays) -> str:
    """What the search must find, for these letters to follow."""
    if "d" not in letters and "D" not in letters:
        return letters
    return "ij" + "S" * ("S" in letters or arrays.cell is not None) + "r" * ("r" in letters)


def geometry(
    algebra: Algebra, options: Options, arrays: Arrays, found: dict[str, Array], count: Array | None
) -> dict[str, Array]:
    """Returns D, and d if it is among the options' letters."""
    xp, i, j = algebra.xp, found["i"], found["j"]
    d = arrays.positions.shape[1] if arrays.positions.ndim == 2 else 3
    positions = with_spare(algebra, algebra.real(arrays.positions).reshape(-1, d))
    points = positions
    if arrays.queries is not None:
        points = with_spare(algebra, algebra.real(arrays.queries).reshape(-1, d))
    vectors = algebra.take(positions, j) - algebra.take(points, i)
    if arrays.cell is not None:
        vectors = vectors + translations(algebra, arrays, d, j, algebra.real(found["S"]))
    if count is not None:
        vectors = padded(algebra, vectors, count, reach_of(algebra, options, arrays))
    if "d" not in options.letters:
        return {"D": vectors}
    # The root has no derivative at 0, where particles coincide. There all of d's are taken to be 0.
    squares = total(algebra.unstack(vectors * vectors, -1))
    is_zero = squares == 0
    return {"D": vectors, "d": xp.sqrt(squares + is_zero) * ~is_zero}


def total(terms: Sequence[Array]) -> Array:
    """A sum along an axis of three is slow on the CPU."""
    return sum(terms[1:], terms[0])


def with_spare(algebra: Algebra, array: Array) -> Array:
    """Padding names particle 0 even if there is none, which a trace may not be able to ask."""
    return algebra.xp.concatenate(
        [array, algebra.xp.zeros_like(array.sum(0, dtype=array.dtype))[None]]
    )


def translations(algebra: Algebra, arrays: Arrays, d: int, j: Array, shifts: Array) -> Array:
    xp = algebra.xp
    # The rows of open axes may hold anything.
    cell = xp.nan_to_num(algebra.real(arrays.cell), nan=0.0, posinf=0.0, neginf=0.0)
    # A trace would fix whether there is just one system, if they had an axis of their own.
    rows = xp.diag(cell) if cell.ndim == 1 else cell.reshape(-1, d)
    if arrays.offsets is arrays.batch is None:
        return shifts @ rows
    if arrays.batch is not None:
        systems = algebra.whole(arrays.batch)
    else:
        particles = algebra.arange(arrays.positions.shape[0])
        systems = (xp.searchsorted(algebra.whole(arrays.offsets), particles, side="right")) - 1
    # One cell may serve all systems, and a search that does not wait cannot refuse a bad batch.
    firsts = algebra.take(xp.clip(d * with_spare(algebra, systems), 0, rows.shape[0] - d), j)
    along = enumerate(algebra.unstack(shifts, -1))
    return total([shift[..., None] * algebra.take(rows, firsts + axis) for axis, shift in along])


def reach_of(algebra: Algebra, options: Options, arrays: Arrays) -> Any:
    """The longest cutoff of any pair."""
    reach = options.cutoff if arrays.cutoff is None else algebra.constant(arrays.cutoff).max()
    if options.radius_rule is None:
        return FAR if reach is None else reach
    sets = [each for each in (arrays.radii, arrays.query_radii) if each is not None]
    radii = [algebra.constant(algebra.real(each)) for each in [*sets, algebra.arange(1)]]
    largest = algebra.xp.concatenate(radii).max()
    return (
        largest if options.radius_rule != "sum" else 2 * largest + (0 if reach is None else reach)
    )


def padded(algebra: Algebra, vectors: Array, count: Array, reach: Any) -> Array:
    """Padding lies at the cutoff, with no gradient. After an overflow all is NaN."""
    xp, slots = algebra.xp, vectors.shape[-2]
    is_used = algebra.arange(slots) < count[..., None]
    padding = reach * algebra.real(algebra.arange(vectors.shape[-1]) == 0)
    has_failed = ((count > slots) | (count < 0)).any()
    return xp.where(is_used[..., None], vectors, padding) * xp.where(has_failed, xp.nan, 1.0)
