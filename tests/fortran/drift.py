"""Fails when the raw Fortran modules differ from nbor.h and nbor_mpi.h.

The committed files must be what scripts/fortran_bindings.py writes. Since the generator could be
wrong too, compiled C and Fortran must also agree on every value, layout and argument.

Usage: drift.py CHECKOUT C_COMPILER FORTRAN_COMPILER, with the checkout's scripts/ on PYTHONPATH
"""

import difflib
import subprocess
import sys
import tempfile
from pathlib import Path

from c_header import HeaderError, read_header
from fortran_bindings import generate
from probes import Probes

# No MPI is needed: these two types are all that nbor_mpi.h takes from it.
MPI_H = "typedef int MPI_Fint;\ntypedef void *MPI_Comm;\n"
PAUSE = "/* steps may be NULL. */\nNBOR_API void nbor_pause(int32_t *steps);\n/* Accepts NULL. */"

# Each change has the text to replace, its replacement, and what the complaint must say.
CHANGES_FOR_THE_GENERATOR = (
    ("NBOR_TREE = 2", "NBOR_TREE = 2, NBOR_FOREST = 3", ":: NBOR_FOREST = 3"),
    ("} nbor_list;", "int64_t age; } nbor_list;", "integer(c_int64_t) :: age = 0"),
    ("} nbor_list;", "int32_t age; } nbor_list;", "nbor_list has padding"),
    ("/* Accepts NULL. */", PAUSE, "intent(out), optional :: steps"),
    ("double range,", "int64_t range,", "integer(c_int64_t), value :: range"),
)
CHANGES_FOR_THE_COMPILERS = (
    ("int64_t departures;", "", "sizeof nbor_mpi_statistics"),
    ("double cutoff, double skin)", "double skin, double cutoff)", "nbor_set_cutoff(skin)"),
)


class DriftError(Exception):
    pass


def require_equal(old, new, old_name, new_name):
    if old != new:
        lines = old.splitlines(), new.splitlines()
        difference = difflib.unified_diff(*lines, old_name, new_name, n=0, lineterm="")
        raise DriftError("\n".join(difference))


class Checks:
    def __init__(self, root, cc, fc, folder):
        self.root, self.cc, self.fc, self.folder = root, cc, fc, folder

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise DriftError(f"{command} ended with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout

    def compare_with_generator(self, core, mpi):
        """Returns the paths of the raw modules, in the order in which they must be compiled."""
        files = generate(read_header(core, self.cc), read_header(core + mpi, self.cc))
        for name, text in files.items():
            require_equal((self.root / name).read_text(), text, name, "after make bindings")
        return [self.root / name for name in files]

    def compile_modules(self, paths):
        (self.folder / "raw.f90").write_text("".join(path.read_text() for path in paths))
        self.run(self.fc, "-c", "raw.f90")

    def compare_compiled(self, core, mpi):
        """Returns the number of facts that were compared."""
        sources = Probes(read_header(core + mpi, self.cc)).sources()
        for name, source in {"nbor.h": core, "nbor_mpi.h": mpi, "mpi.h": MPI_H, **sources}.items():
            (self.folder / name).write_text(source)
        self.run(self.cc, "-I.", "-c", "stand_ins.c")
        self.run(self.fc, "probe.f90", "raw.o", "stand_ins.o", "-o", "in_fortran")
        self.run(self.cc, "-I.", "probe.c", "stand_ins.o", "-o", "in_c")
        in_c = self.run("./in_c")
        require_equal(in_c, self.run("./in_fortran"), "C", "Fortran")
        return len(in_c.splitlines())


def expect_drift(check, headers, changes):
    for old, new, complaint in changes:
        if old not in "".join(headers):
            sys.exit(f"the headers no longer have {old!r}; update the changes in drift.py")
        try:
            check(*(header.replace(old, new, 1) for header in headers))
        except (DriftError, HeaderError) as drift:
            if complaint not in str(drift):
                sys.exit(f"the change to {old!r} was noticed, but without {complaint!r}:\n{drift}")
        else:
            sys.exit(f"the change to {old!r} went unnoticed")


def main():
    root, cc, fc = sys.argv[1:]
    headers = [Path(root, "include", name).read_text() for name in ("nbor.h", "nbor_mpi.h")]
    with tempfile.TemporaryDirectory() as folder:
        checks = Checks(Path(root), cc, fc, Path(folder))
        checks.compile_modules(checks.compare_with_generator(*headers))
        print(checks.compare_compiled(*headers), "facts agree")
        expect_drift(checks.compare_with_generator, headers, CHANGES_FOR_THE_GENERATOR)
        expect_drift(checks.compare_compiled, headers, CHANGES_FOR_THE_COMPILERS)
        print("every planted change was noticed")


if __name__ == "__main__":
    try:
        main()
    except (DriftError, HeaderError) as error:
        sys.exit(str(error))
