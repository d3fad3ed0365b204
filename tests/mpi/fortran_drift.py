"""Fails when the module nbor_c_mpi and nbor_mpi.h differ. The probes are those of tests/fortran.

Usage: fortran_drift.py CHECKOUT C_COMPILER FORTRAN_COMPILER
"""

import re
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import drift

CHANGES = (
    ("NBOR_MPI_IMAGE = 2", "NBOR_MPI_IMAGE = 3", "NBOR_MPI_IMAGE"),
    ("} nbor_mpi_share;", "int64_t cores; } nbor_mpi_share;", "cores"),
    ("int64_t departures;", "", "sizeof nbor_mpi_statistics"),
    ("double range,", "int64_t range,", "range"),
)


class MpiProbes(drift.Probes):
    def sources(self):
        sources = super().sources()
        sources["probe.f90"] = sources["probe.f90"].replace("implicit", "use layer\nimplicit", 1)
        return sources

    def argument(self, parameter, value):
        in_c, kind, *rest = super().argument(parameter, value)
        return in_c, kind + ", dimension(1)" * (parameter.name == "arrays"), *rest


def without_mpi(header):
    """Fortran has the two calls that take a communicator in their _f form only."""
    header = re.sub(r"#include .*|NBOR_API[^;]*\(MPI_Comm [^;]*;", "", header)
    return header.replace("MPI_Fint", "int32_t").replace("#define NBOR_MPI_H\n", "")


def main():
    root = Path(sys.argv[1])
    compilers = SimpleNamespace(cc=sys.argv[2], fc=sys.argv[3])
    text = (root / "include/nbor.h").read_text()
    text += without_mpi((root / "include/nbor_mpi.h").read_text())
    fortran = "".join((root / "capi/fortran" / name).read_text() for name in drift.RAW_LAYER)
    layer = (root / "src/mpi/fortran/c_binding.f90").read_text()
    fortran += layer.replace("module nbor_c_mpi", "module layer")

    drift.Probes = MpiProbes
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "raw.f90").write_text(fortran)
        drift.run(folder, compilers.fc, "-c", "raw.f90")
        print(drift.compare(text, fortran, folder, compilers), "facts agree")
        for old, new, word in CHANGES:
            drift.expect_drift(text.replace(old, new, 1), word, fortran, folder, compilers)


if __name__ == "__main__":
    main()
