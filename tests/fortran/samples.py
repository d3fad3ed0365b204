"""Runs the programs of a manual, and compares what each prints with the text below it.

samples.py MANUAL host|device COMPILER [FLAG...]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def main():
    manual, memory, compiler, *flags = sys.argv[1:]
    text = Path(manual).read_text()
    samples = re.findall(r"```fortran\n([^`]*)```\s*```text\n([^`]*)```", text)
    assert len(samples) == text.count("```fortran"), "a program lacks its output"
    samples = [s for s in samples if ("NBOR_DEVICE" in s[0]) == (memory == "device")]
    assert samples

    with tempfile.TemporaryDirectory() as folder:
        for source, expected in samples:
            print(source.splitlines()[0], flush=True)
            Path(folder, "sample.f90").write_text(source)
            subprocess.check_call([compiler, "sample.f90", *flags], cwd=folder)
            printed = subprocess.check_output(["./a.out"], cwd=folder, text=True)
            assert printed == expected, f"it printed:\n{printed}"


if __name__ == "__main__":
    main()
