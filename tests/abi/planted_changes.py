"""The check passes additions to a small library, and fails every other change to it.

Usage: planted_changes.py C_COMPILER
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import abi

HEADER = """
enum { NBOR_ONE = 1, NBOR_TWO = 2 };
typedef struct box { long size; int low; int high; const double *values; } box;
int open_box(const box *given, int mode) BODY
int close_box(box *given) BODY
"""

GROWTH = ("*values;", "*values; long more;")
ALLOWED = [
    [],
    [GROWTH],
    [("int close_box", "int lock_box(box *given) BODY\nint close_box")],
    [("= 2", "= 2, NBOR_THREE = 3")],
]
FORBIDDEN = [
    ("int low; int high;", "int high; int low;"),
    ("int low;", "long first; int low;"),
    ("int low;", "float low;"),
    ("int low;", "int lower;"),
    ("int high;", ""),
    ("const double *values;", ""),
    ("double *values", "float *values"),
    ("int mode", "long mode"),
    ("int mode", "int mode, int flags"),
    ("int close_box", "long close_box"),
    ("int close_box(box *given) BODY", ""),
    ("NBOR_TWO = 2", "NBOR_TWO = 20"),
]


def interface(changes):
    text = HEADER
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        header, library = Path(folder, "box.h"), Path(folder, "libbox.so")
        header.write_text(text)
        flags = ["-g", "-shared", "-fPIC", "-nostdlib", "-DBODY={return 0;}", "-xc"]
        subprocess.check_call([sys.argv[1], *flags, header, "-o", library])
        return abi.describe(library, header), abi.constants(header)


recorded = interface([])
for changes in ALLOWED:
    assert not abi.breaks(*recorded, *interface(changes)), changes
for change in FORBIDDEN:
    assert abi.breaks(*recorded, *interface([change])), change
    assert abi.breaks(*recorded, *interface([GROWTH, change])), (GROWTH, change)
