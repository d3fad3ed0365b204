"""Fails when the module nbor_c and nbor.h differ, and shows that it can by changing the header."""

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from header import read_header
from probes import Probes, raw_name

RAW_LAYER = ("c_constants.f90", "c_structs.f90", "c_functions.f90")
WAIT = "NBOR_API nbor_status nbor_wait(nbor_context *context);"

# The text to replace, its replacement, and a word that the complaint must have.
CHANGES = (
    ("NBOR_TREE = 2", "NBOR_TREE = 7", "NBOR_TREE"),
    ("NBOR_TREE = 2", "NBOR_TREE = 2, NBOR_FOREST = 3", "nbor_forest"),
    (", NBOR_TREE = 2", "", "nbor_tree"),
    ("#define NBOR_H\n", "#define NBOR_H\n#define NBOR_LIMIT 9\n", "nbor_limit"),
    ("((n) + 1)", "((n) + 2)", "NBOR_GPU"),
    ("} nbor_list;", "int64_t age; } nbor_list;", "age"),
    ("int64_t slots;", "", "sizeof nbor_list"),
    (
        "int64_t needed_pitch;\n    int64_t needed_capacity;",
        "int64_t needed_capacity, needed_pitch;",
        "needed_",
    ),
    ("int64_t max_bytes;", "double max_bytes;", "max_bytes"),
    ("double cell[3][3];", "double cell[9];", "cell"),
    (WAIT, WAIT + "typedef struct nbor_extra { uint64_t struct_size; } nbor_extra;", "extra"),
    (WAIT, WAIT + WAIT.replace("wait", "pause"), "nbor_c_pause"),
    (WAIT, "", "nbor_c_wait"),
    (WAIT, WAIT.replace(")", ", int32_t spin)"), "spin"),
    ("double cutoff, double skin)", "double skin, double cutoff)", "nbor_set_cutoff(skin)"),
    ("int32_t force)", "int64_t force)", "force"),
    ("int64_t *bytes)", "int64_t bytes)", "nbor_available_bytes(bytes)"),
)


class DriftError(Exception):
    pass


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise DriftError(f"{command[0]} ended with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout.splitlines()


def refuse_leftovers(header, fortran):
    known = header.constants + header.macros + list(header.functions)
    known += map(raw_name, [*header.structs, *header.functions])
    known += ["nbor_c", "nbor_c_constants", "nbor_c_structs"]
    used = set(re.findall(r"\bnbor_\w+", re.sub(r"!.*", "", fortran).lower()))
    if leftovers := used - {name.lower() for name in known}:
        raise DriftError(f"not in the header: {sorted(leftovers)}")


def compare(text, fortran, folder, arguments):
    header = read_header(text, arguments.cc)
    refuse_leftovers(header, fortran)
    for name, source in {"nbor.h": text, **Probes(header).sources()}.items():
        (folder / name).write_text(source)
    run(folder, arguments.cc, "-c", "stand_ins.c")
    run(folder, arguments.fc, "probe.f90", "raw.o", "stand_ins.o", "-o", "in_fortran")
    run(folder, arguments.cc, "probe.c", "stand_ins.o", "-o", "in_c")
    in_c, in_fortran = run(folder, "./in_c"), run(folder, "./in_fortran")
    if in_c != in_fortran:
        difference = difflib.unified_diff(in_c, in_fortran, "nbor.h", "nbor_c", n=0, lineterm="")
        raise DriftError("\n".join(difference))
    return len(in_c)


def expect_drift(text, word, *rest):
    try:
        compare(text, *rest)
    except DriftError as drift:
        if word not in str(drift):
            sys.exit(f"a change to {word} was noticed for another reason:\n{drift}")
    else:
        sys.exit(f"a change to {word} went unnoticed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the checkout")
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--fc", default="gfortran")
    arguments = parser.parse_args()
    text = (arguments.root / "include/nbor.h").read_text()
    fortran = "".join((arguments.root / "capi/fortran" / name).read_text() for name in RAW_LAYER)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "raw.f90").write_text(fortran)
        run(folder, arguments.fc, "-c", "raw.f90")
        print(compare(text, fortran, folder, arguments), "facts agree")
        for old, new, word in CHANGES:
            if old not in text:
                sys.exit(f"nbor.h no longer has {old!r}; update CHANGES")
            expect_drift(text.replace(old, new, 1), word, fortran, folder, arguments)
        print(len(CHANGES), "changes to the header were noticed")


if __name__ == "__main__":
    main()
