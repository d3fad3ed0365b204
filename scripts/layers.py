"""Fails if a source breaks the order of the folders. Usage: layers.py ROOT"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIB = "base geometry rule ingest plan index search lists analysis gravity driver".split()
PARTS = ["runtime/", "stages/", "gather/", "sweep/", "sinks/", ""]  # The last is the backend's top.
CORE = ["include/", *(f"lib/{name}/" for name in LIB)]
CPU, GPU = ([f"src/{backend}/{part}" for part in PARTS] for backend in ("cpu", "gpu"))
CLIENT = ["include/", "capi/shared/"]
# A folder may include itself and those before it, in the first of these orders that names it.
ORDERS = [CORE + CPU, CORE + GPU + ["src/cuda/"], CORE + GPU + ["src/hip/"]]
ORDERS += [CLIENT + ["src/mpi/"], CLIENT + ["python/src/"]]
ORDERS += [["include/", "include/nbor/", "src/lammps/missing_headers/fmt/", "src/lammps/"]]
CHECKED = ["include", "lib", "src", "capi/shared", "python"]
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".hip"}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')

# These patterns state the rules that the order alone does not.
SEARCH, NOT_FOR_SEARCH = r"src/\w+/(gather|sweep)/", r"lib/(lists|analysis|driver)/"
SINK, NOT_FOR_SINK = r"src/\w+/sinks/", r"lib/index/|src/\w+/gather/"
# The CPU's *-inl.hpp files include nothing, so these rules look at names. Each has the files that
# it holds for, the names that they may not use, and a message.
NAME_RULES = [
    (
        r"(?!lib/rule/|src/\w+/sweep/)",
        r"CutoffKind(?=::)",
        "only lib/rule and the sweeps tell cutoff rules apart",
    ),
    (SEARCH, r"ListView|RowTarget|Placement|ListWriter", "a search knows no list"),
    (SINK, r"CellIndex|TreeIndex|SearchIndex|Grid|Gathered", "a sink knows no cells and no tree"),
]


def folder_of(file: str) -> str:
    return os.path.dirname(file) + "/"


def lines_of(root: Path, file: str) -> Iterator[tuple[int, str]]:
    return enumerate((root / file).read_text(encoding="utf-8").splitlines(), 1)


def includes_of(root: Path, file: str) -> Iterator[tuple[int, str]]:
    """Yields the line and path of each include that names a file of the project."""
    for number, line in lines_of(root, file):
        if match := INCLUDE.match(line):
            beside = [folder_of(file)] if match[1] == '"' else []
            paths = (os.path.normpath(base + match[2]) for base in [*beside, "", *CLIENT])
            if path := next((path for path in paths if (root / path).is_file()), None):
                yield number, path


def chain_to_lists(root: Path, file: str, seen: set[str]) -> list[str]:
    """Returns includes that lead from this file to what a search must not see, if any do."""
    if re.match(NOT_FOR_SEARCH, file):
        return [file]
    seen.add(file)
    for _, path in includes_of(root, file):
        if path not in seen and (chain := chain_to_lists(root, path, seen)):
            return [file, *chain]
    return []


def violations(root: Path, file: str) -> Iterator[tuple[int, str]]:
    folder = folder_of(file)
    if order := next((order for order in ORDERS if folder in order), None):
        allowed = order[: order.index(folder) + 1]
        for number, path in includes_of(root, file):
            if folder_of(path) not in allowed:
                yield number, f"{folder} may not include {path}, only {' '.join(allowed)}"
            elif re.match(SINK, file) and re.match(NOT_FOR_SINK, path):
                yield number, f"a sink knows no cells and no tree, but this includes {path}"
            elif re.match(SEARCH, file) and (chain := chain_to_lists(root, path, set())):
                yield number, f"a search knows no list, but this includes {' -> '.join(chain)}"
    else:
        yield 1, f"{folder} is an unknown folder; give it a place in scripts/layers.py"


def forbidden_names(root: Path, file: str) -> Iterator[tuple[int, str]]:
    for number, line in lines_of(root, file):
        code = line.partition("//")[0]
        for files, names, message in NAME_RULES:
            if re.match(files, file) and (match := re.search(rf"\b({names})\b", code)):
                yield number, f"{message}, but this names {match[1]}"


def sources(root: Path, folders: list[str]) -> list[str]:
    paths = (path for folder in folders for path in (root / folder).rglob("*"))
    return sorted(path.relative_to(root).as_posix() for path in paths if path.suffix in SUFFIXES)


def main(root: Path) -> int:
    if not sources(root, ["lib"]):
        sys.exit(f"{root} has no sources in lib/")
    errors = [
        f"{file}:{number}: {message}"
        for check, folders in [(violations, CHECKED), (forbidden_names, ["lib", "src", "capi"])]
        for file in sources(root, folders)
        for number, message in check(root, file)
    ]
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
