"""Records a library's binary interface, or checks it against the record.

Usage: abi.py record|check LIBRARY HEADER

New functions, new constants and new fields at the end of a struct pass. Any other change fails.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

SKIPPED = 77


def describe(library, header):
    """The exported functions and the types that they reach, as abidw's XML."""
    options = """--exported-interfaces-only --drop-private-types --drop-undefined-syms
        --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-parameter-names
        --no-show-locs --short-locs --type-id-style hash"""
    # abidw knows headers by their base names, which those of the C++ layer share with private ones.
    public = [word for each in header.parent.glob("*.h") for word in ("--header-file", each)]
    command = ["abidw", *options.split(), *public, library]
    text = subprocess.check_output(command, text=True)
    if "<data-member" not in text:
        sys.exit(f"{library} has no debug information on its structs")
    return text


def constants(header):
    """No function's type names these, so abidw does not see them."""
    code = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
    return re.findall(r"NBOR_\w+ = [^,}\s]+|#define NBOR_\w+\(.*", code)


def without_new_fields(present, recorded):
    """Cuts each struct to its recorded size.

    abidiff's own suppression for fields at the end would hide other changes to the same struct.
    """
    sizes = {
        struct.get("name"): int(struct.get("size-in-bits"))
        for struct in ElementTree.fromstring(recorded).iterfind(".//class-decl[@size-in-bits]")
    }
    tree = ElementTree.fromstring(present)
    for struct in tree.iterfind(".//class-decl[@size-in-bits]"):
        size = sizes.get(struct.get("name"))
        if size is None or int(struct.get("size-in-bits")) < size:
            continue
        struct.set("size-in-bits", str(size))
        for field in struct.findall("data-member"):
            if int(field.get("layout-offset-in-bits")) >= size:
                struct.remove(field)
    return ElementTree.tostring(tree, encoding="unicode")


def breaks(recorded, recorded_constants, present, present_constants):
    """What would break a program that was built against the record; empty if nothing would."""
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "recorded"), Path(folder, "present")
        old.write_text(recorded)
        new.write_text(without_new_fields(present, recorded))
        command = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless", old, new]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    report = f"abidiff returned {result.returncode}\n{result.stdout}" if result.returncode else ""
    lost = [line for line in recorded_constants if line not in present_constants]
    return report + "".join(f"changed or removed: {line}\n" for line in lost)


def main(action, library, header):
    record = Path(__file__).with_name(f"{header.stem}.abi")
    record_of_constants = record.with_suffix(".constants")
    present = describe(library, header)
    if action == "record":
        record.write_text(present)
        record_of_constants.write_text("".join(f"{line}\n" for line in constants(header)))
        return
    recorded = record.read_text()
    if "ompi_communicator_t" in recorded and "ompi_communicator_t" not in present:
        print("skipped: the record is for Open MPI's MPI_Comm")
        sys.exit(SKIPPED)
    lines = record_of_constants.read_text().splitlines()
    if report := breaks(recorded, lines, present, constants(header)):
        sys.exit(report)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
