"""Runs LAMMPS's examples, cut short, without the plugin and then with it in verify mode."""

import argparse
import collections
import gzip
import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lmp_program import run_lammps

STEPS = 40
# Verify mode takes over 100 bytes for each entry.
ENTRIES, MOST_ENTRIES = r"Total # of neighbors = (\S+)", 2e7
# These reach for a network, wait for another program or run one.
NEEDS_MORE_THAN_LAMMPS = r"kim[ _]query|^\s*(message|server|shell|mdi|geturl)\s|\s(ipi|imd)\s"
TIMERS = {"CPU", "S/CPU", "T/CPU", "CPULeft"}


def cut_short(script):
    def steps(match):
        return match[1] + str(min(int(match[2]), STEPS) if match[2].isdigit() else STEPS)

    script = re.sub(r"^(\s*run\s+)(\$\(.*\)|\S+)(?!.*upto)(?!\S)", steps, script, flags=re.M)
    return re.sub(r"^(\s*minimize\s+\S+\s+\S+)\s+\S+\s+\S+", r"\1 10 40", script, flags=re.M)


def run_in_copy(example, script, command, environment, timeout):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "example")
        shutil.copytree(example.parent, folder, ignore_dangling_symlinks=True)
        for packed in folder.glob("*.gz"):
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        return run_lammps(command, script, folder, environment, timeout)


def thermo_difference(stock, plugin):
    """The first value that differs by over a millionth of its column's largest, if any does."""
    if len(stock) != len(plugin):
        return f"{len(stock)} lines against {len(plugin)}"
    largest = collections.defaultdict(float)
    for row in stock:
        for name, value in row.items():
            largest[name] = max(largest[name], abs(value))
    for expected, found in zip(stock, plugin, strict=True):
        for name in expected.keys() - TIMERS:
            a, b = expected[name], found[name]
            if not (abs(a - b) <= 1e-6 * largest[name] + 1e-8 or math.isnan(a) and math.isnan(b)):
                return f"{name} at step {expected.get('Step')}: {a} against {b}"
    return ""


def examine(example, arguments):
    """Returns the outcome, and a remark if it needs one."""
    script = cut_short(example.read_text(encoding="utf-8", errors="surrogateescape"))
    if re.search(NEEDS_MORE_THAN_LAMMPS, script, re.M):
        return "needs other programs", ""
    command = shlex.split(arguments.lmp)
    environment = {"LAMMPS_POTENTIALS": arguments.examples.parent / "potentials"}
    try:
        stock = run_in_copy(example, script, command, environment, arguments.timeout)
    except subprocess.TimeoutExpired:
        return "too long or too large", ""
    # An example that is cut short may fail at its end, where it averages over too few steps.
    if "Loop time" not in stock.output:
        return "does not run in this LAMMPS", ""
    if any(float(count) > MOST_ENTRIES for count in re.findall(ENTRIES, stock.output)):
        return "too long or too large", ""

    environment |= {"LD_PRELOAD": arguments.plugin.resolve(), "NBOR_LAMMPS_VERIFY": "1"}
    plugin = run_in_copy(example, script, command, environment, None)
    said = "\n".join(plugin.nbor_lines())
    if plugin.status != stock.status or "ERROR" in said or "is loaded" not in said:
        return "FAILED", plugin.output[-400:]
    if "is built by nbor" not in said:
        return "no list through nbor", "; ".join(sorted(set(re.findall("LAMMPS: (.*)", said))))
    if difference := thermo_difference(stock.thermo(), plugin.thermo()):
        return "same pairs, other thermo", difference
    return "same pairs and thermo", "; ".join(set(re.findall(r"from step \d+ on: (.*)", said)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--lmp", default="lmp", help="the command, with mpirun if wanted")
    parser.add_argument("--only", default="", help="a pattern for the inputs' paths")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for stock LAMMPS")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    inputs = sorted(arguments.examples.rglob("in.*"))
    inputs = [path for path in inputs if path.is_file() and re.search(arguments.only, str(path))]
    counts = collections.Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(lambda example: examine(example, arguments), inputs)
        for example, (outcome, remark) in zip(inputs, outcomes, strict=True):
            counts[outcome] += 1
            print(example.relative_to(arguments.examples), outcome, remark, sep=" | ", flush=True)
    for outcome, count in counts.most_common():
        print(f"{count:5} {outcome}")
    return 1 if counts["FAILED"] or not counts["same pairs and thermo"] else 0


if __name__ == "__main__":
    sys.exit(main())
