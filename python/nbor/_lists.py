"""The one-call function, and the list that is kept while particles move."""

import inspect
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Arrays
from ._frameworks import Array, outside_compiler
from ._misreads import units_of, warn_of_units
from ._options import (
    IndexDtype,
    Options,
    RadiusRule,
    read_options,
    read_table,
    request_of,
    rule_for,
)
from ._search import arranged, run
from ._tracker import Tracker

STATE_VERSION = 1


def neighbor_list(
    quantities: str,
    positions: ArrayLike,
    cutoff: ArrayLike | None = None,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    radius_rule: RadiusRule | None = None,
    types: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    queries: ArrayLike | None = None,
    query_radii: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_offsets: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    nearest: int | None = None,
    half: bool = False,
    sorted: bool = False,
    self_pairs: bool = False,
    index_dtype: IndexDtype = "int32",
    threads: int | None = None,
    max_bytes: int | None = None,
) -> Any:
    """Find every (i, j, S) for which D = positions[j] - positions[i] + S @ cell is within reach.

    Args:
        quantities: One letter for each array to return: "i" and "j" for the indices, "S" for the
            shifts, "D" for the vectors, "d" for their lengths, and "r" for the place of the
            entry (j, i, -S), which implies `sorted`.
        positions: Shape (n, 3), (n, 2) or (n, 1). A PyTorch or CuPy array is searched on its own
            device and current stream.
        cutoff: A distance, or with `types` a symmetric table, where 0 switches a pair off.
        cell: The lattice vectors as rows, or the edge lengths of a box. In a batch, there may be
            a matrix for each system.
        periodic: One flag, or one for each axis; in a batch, there may be a row for each system.
            By default, all axes are periodic if there is a cell.
        radii: One for each particle.
        radius_rule: "sum", the default, reaches Ri + Rj + cutoff; "max" reaches max(Ri, Rj);
            "own" reaches Ri.
        types: For each particle, its row of the table of cutoffs.
        offsets: Makes a batch, whose system s is positions[offsets[s]:offsets[s + 1]].
        batch: In place of offsets, the system of each particle, in ascending order.
        queries: A second set of points. i then counts these, and j the positions.
        query_radii, query_types, query_offsets, query_batch: The same for the queries.
        nearest: Keep only this many neighbors of each i, nearest first. It needs no cutoff.
        half: Leave out (j, i, -S), so that i <= j.
        sorted: Order the entries of each i by (j, S).
        self_pairs: List (i, i, 0) too.
        index_dtype: Of i, j, S and r.
        threads: The most CPU threads to use; by default, OpenMP's setting.
        max_bytes: The most that the search may hold; by default, 80% of the free memory.

    Returns:
        A tuple of arrays in ascending order of i, or for one letter the array itself. They are of
        the positions' framework and device, and carry no gradient. d and D are float32 if the
        positions are, and else float64.
    """
    radius_rule = rule_for(radius_rule, radii)
    flags = half, sorted, self_pairs
    options = read_options(
        quantities, cutoff, radius_rule, nearest, *flags, index_dtype, threads, max_bytes
    )
    table = cutoff if options.cutoff is None else None
    second_set = queries, query_radii, query_types, query_offsets, query_batch
    arrays = Arrays(positions, table, cell, periodic, radii, types, offsets, batch, *second_set)
    return arranged(quantities, options.letters, run(options, arrays))


class Settings(NamedTuple):
    """The options of a NeighborList, checked."""

    by_name: dict[str, Any]  # as the constructor takes them, in plain values
    options: Options
    table: Array | None
    units: dict[str, str]

    @staticmethod
    @outside_compiler
    def of(given: dict[str, Any]) -> "Settings":
        if given["cutoff"] is None and given["radius_rule"] is None:
            raise ValueError("give a cutoff or a radius_rule")
        units = units_of({name: given[name] for name in ("cutoff", "skin")})
        warn_of_units(units)
        cutoff = None if given["cutoff"] is None else read_table(given["cutoff"])
        options = read_options(**given | {"cutoff": cutoff})
        table = cutoff if isinstance(cutoff, np.ndarray) else None
        # The library has checks of its own.
        _core.Searcher(request_of(options, b"" if table is None else table.tobytes()), -1, 0)
        plain = options._asdict() | {
            "quantities": str(given["quantities"]),
            "cutoff": cutoff if table is None else tuple(map(tuple, table.tolist())),
            "sorted": bool(given["sorted"]),
            "index_dtype": "int64" if options.wide_indices else "int32",
            "threads": options.threads or None,
        }
        return Settings({name: plain[name] for name in given}, options, table, units)


class NeighborList:
    """A list that reaches `skin` beyond the cutoff, and is searched again only when it must be.

    Each update lists every pair within the cutoff. Unless `trim` is set, it lists some beyond it
    too. The other arguments are those of `neighbor_list`; radii need a `radius_rule` here.

    Each argument is an attribute too, and a new value takes effect at the next update.

    Attributes:
        builds: How many updates had to search.
    """

    __module__ = "nbor"  # as pickles name it

    quantities: str
    cutoff: Any
    skin: float
    trim: bool
    radius_rule: RadiusRule | None
    half: bool
    sorted: bool
    self_pairs: bool
    index_dtype: IndexDtype
    threads: int | None
    max_bytes: int | None
    _nbor_settings: Settings

    def __init__(
        self,
        quantities: str,
        cutoff: ArrayLike | None = None,
        *,
        skin: float = 0.0,
        trim: bool = False,
        radius_rule: RadiusRule | None = None,
        half: bool = False,
        sorted: bool = False,
        self_pairs: bool = False,
        index_dtype: IndexDtype = "int32",
        threads: int | None = None,
        max_bytes: int | None = None,
    ) -> None:
        self._nbor_start(
            quantities=quantities,
            cutoff=cutoff,
            skin=skin,
            trim=trim,
            radius_rule=radius_rule,
            half=half,
            sorted=sorted,
            self_pairs=self_pairs,
            index_dtype=index_dtype,
            threads=threads,
            max_bytes=max_bytes,
        )

    # The private names have a prefix, to leave all others to subclasses.
    def _nbor_start(self, **given: Any) -> None:
        self._nbor_adopt(Settings.of(given))
        self._nbor_tracker = Tracker()

    def _nbor_adopt(self, settings: Settings) -> None:
        own = self._nbor_own_attributes()
        vars(self)["_nbor_settings"] = settings
        for name, value in settings.by_name.items():
            if name not in own and not hasattr(type(self), name):
                vars(self)[name] = value

    def _nbor_own_attributes(self) -> dict[str, Any]:
        """Those that a caller or a subclass has set, and that are not an option's own value."""
        options = self._nbor_settings.by_name if "_nbor_settings" in vars(self) else {}
        return {
            name: value
            for name, value in vars(self).items()
            if not name.startswith("_nbor_") and not (name in options and value is options[name])
        }

    def _nbor_shows_option(self, name: str) -> bool:
        """A subclass may give the name another meaning, such as a cutoff without its margin."""
        shown = vars(self).get(name, getattr(type(self), name, self))
        shown = shown.tolist() if hasattr(shown, "tolist") else shown
        option = self._nbor_settings.by_name[name]
        return np.array_equal(np.array(shown, object), np.array(option, object))

    @property
    def builds(self) -> int:
        return self._nbor_tracker.builds

    @builds.setter
    def builds(self, builds: int) -> None:
        if "_nbor_tracker" in vars(self):
            self._nbor_tracker.builds = builds

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: Any) -> None:
            settings = vars(self).get("_nbor_settings")
            if settings is None or name not in settings.by_name:
                is_subclass = type(self).__module__.partition(".")[0] != "nbor"
                if not is_subclass and name in (*Arrays._fields, "nearest", "capacity", "width"):
                    raise AttributeError(f"{name} is no option of this list, and would be ignored")
            elif self._nbor_shows_option(name) and not is_being_made(self):
                self._nbor_adopt(Settings.of(settings.by_name | {name: value}))
                if vars(self).get(name, self) is self._nbor_settings.by_name[name]:
                    return
            super().__setattr__(name, value)

    # A copy or a pickle has the options, and builds a list of its own.
    def __getstate__(self) -> dict[str, Any]:
        # A subclass with these methods sees to its attributes, and some may not be picklable.
        has_own_state = any(
            getattr(type(self), name) is not getattr(NeighborList, name)
            for name in ("__getstate__", "__setstate__")
        )
        return {
            "version": STATE_VERSION,
            "options": dict(self._nbor_settings.by_name),
            "builds": self.builds,
            "attributes": {} if has_own_state else self._nbor_own_attributes(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = migrated(state) if "_make_request" in state else dict(state)
        if (version := state.pop("version")) != STATE_VERSION:
            raise ValueError(f"this NeighborList has version {version}; it needs a newer nbor")
        self._nbor_start(**state.pop("options"))
        self.builds = state.pop("builds")
        # What is left, a subclass has added.
        vars(self).update(state.pop("attributes"), **state)

    def update(
        self,
        positions: ArrayLike,
        *,
        cell: ArrayLike | None = None,
        periodic: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        types: ArrayLike | None = None,
        offsets: ArrayLike | None = None,
        batch: ArrayLike | None = None,
    ) -> Any:
        """Return the quantities for these positions, in new arrays. Any argument may change."""
        settings = self._nbor_settings
        table = settings.table
        # A strict torch.export loses the values of NumPy arrays.
        if table is not None and (compiler := sys.modules.get("torch.compiler")):
            table = (
                settings.by_name["cutoff"] if getattr(compiler, "is_compiling", bool)() else table
            )
        arrays = Arrays(positions, table, cell, periodic, radii, types, offsets, batch)
        if settings.units:
            warn_of_units(settings.units | units_of({"positions": positions, "cell": cell}))
        return self._nbor_search(settings, arrays)

    def _nbor_search(self, settings: Settings, arrays: Arrays) -> Any:
        results = run(settings.options, arrays, self._nbor_tracker)
        return arranged(settings.by_name["quantities"], settings.options.letters, results)

    def shrink(self) -> None:
        """Give back the storage that the present list does not need, as after one dense frame."""
        self._nbor_tracker.in_turn(self._nbor_tracker.shrink)


def is_being_made(instance: object) -> bool:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        code = frame.f_code
        if code.co_name in ("__init__", "__setstate__") and code.co_argcount > 0:
            if frame.f_locals.get(code.co_varnames[0]) is instance:
                return True
    return False


def migrated(state: dict[str, Any]) -> dict[str, Any]:
    """Version 0.1 kept its options as the arguments of a functools.partial."""
    rest = dict(state)
    cutoff, type_count, table, rule = rest.pop("_cutoffs")
    request = rest.pop("_make_request")
    radius_rule = (None, "sum", "max", "own")[rule]
    if type_count:
        cutoff = np.reshape(table, (type_count, type_count))
    elif radius_rule and cutoff == 0:
        cutoff = None
    options = {"quantities": request.args[0], "cutoff": cutoff, "radius_rule": radius_rule}
    options |= request.keywords | {"max_bytes": None}
    return {"version": 1, "options": options, "builds": rest.pop("builds"), "attributes": rest}
