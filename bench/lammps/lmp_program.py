"""Runs the lmp program, with or without the plugin, and reads what it prints."""

import contextlib
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    status: int
    output: str

    def nbor_lines(self) -> list[str]:
        return [line for line in self.output.splitlines() if "nbor: " in line]

    def thermo(self) -> list[dict[str, float]]:
        """The reports of all runs, in columns or in the style `multi`."""
        rows = []
        for block in re.finditer(r"Mbytes\n(.*?)\n(.*?)^Loop time", self.output, re.M | re.S):
            for line in block[2].splitlines():
                with contextlib.suppress(ValueError):
                    rows.append(dict(zip(block[1].split(), map(float, line.split()), strict=True)))
        for report in re.findall(r"^-+ Step .*\n((?:\S+ += .*\n)+)", self.output, re.M):
            rows.append(
                {name: float(value) for name, value in re.findall(r"(\S+) += +(\S+)", report)}
            )
        return rows

    def seconds(self, section: str) -> float:
        """Of the last run: the whole "Loop", or a line of its breakdown such as "Pair"."""
        return float(re.findall(rf"^{section}(?: time of| +\|) +(\S+)", self.output, re.M)[-1])


def run_lammps(
    command: Sequence[str | Path],
    script: str,
    folder: Path,
    environment: Mapping[str, str | Path] | None = None,
    timeout: float | None = None,
) -> Run:
    """Runs a script in a folder, on one thread unless the environment says otherwise."""
    (folder / "script.lmp").write_text(script, encoding="utf-8", errors="surrogateescape")
    finished = subprocess.run(
        [*command, "-in", "script.lmp", "-log", "none", "-nocite"],
        cwd=folder,
        env={**os.environ, "OMP_NUM_THREADS": "1", **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    return Run(finished.returncode, finished.stdout)
