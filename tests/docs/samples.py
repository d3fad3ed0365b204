"""Compiles and runs each program of the given pages, and compares it with the output shown.

Usage: samples.py c|cpp PAGE... -- COMPILER ARGUMENT...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

language = sys.argv[1]
split = sys.argv.index("--")
compiler, *arguments = sys.argv[split + 1 :]

for page in sys.argv[2:split]:
    text = Path(page).read_text(encoding="utf-8")
    samples = re.findall(rf"```{language}\n(.*?)```.*?```text\n(.*?)```", text, re.DOTALL)
    assert len(samples) == text.count(f"```{language}\n") > 0, (
        f"{page}: each sample must show its output"
    )
    for source, expected in samples:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"sample.{language}")
            path.write_text(source, encoding="utf-8")
            program = path.with_suffix("")
            subprocess.run([compiler, path, "-o", program, *arguments], check=True)
            printed = subprocess.check_output([program], text=True)
        assert printed == expected, f"{page}: a sample printed\n{printed}and not\n{expected}"
    print(f"{page}: {len(samples)} run")
