"""Compiles and runs each program of the given pages, and compares it with the output shown.

Usage: samples.py c|cpp PAGE... -- COMPILER ARGUMENT...

A C block that starts with /* NAME.h */ is a header, which the programs of its page may include.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HEADER = re.compile(r"```c\n/\* (\w+\.h) \*/\n(.*?)```", re.DOTALL)

language = sys.argv[1]
split = sys.argv.index("--")
compiler, *arguments = sys.argv[split + 1 :]

for page in sys.argv[2:split]:
    text = Path(page).read_text(encoding="utf-8")
    headers = HEADER.findall(text)
    text = HEADER.sub("", text)
    samples = re.findall(rf"```{language}\n(.*?)```.*?```text\n(.*?)```", text, re.DOTALL)
    assert len(samples) == text.count(f"```{language}\n") > 0, (
        f"{page}: each sample must show its output"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, source in headers:
            assert f'#include "{name}"' in text, f"{page}: no program includes {name}"
            Path(folder, name).write_text(source, encoding="utf-8")
        for source, expected in samples:
            path = Path(folder, f"sample.{language}")
            path.write_text(source, encoding="utf-8")
            program = path.with_suffix("")
            subprocess.run([compiler, path, "-o", program, *arguments], check=True)
            printed = subprocess.check_output([program], text=True)
            assert printed == expected, f"{page}: a sample printed\n{printed}and not\n{expected}"
    print(f"{page}: {len(samples)} run")
