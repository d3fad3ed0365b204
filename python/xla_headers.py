"""Prints the folder of jaxlib's headers, if this Python has jaxlib."""

import importlib.util
from pathlib import Path

if (jaxlib := importlib.util.find_spec("jaxlib")) and jaxlib.origin:
    print(Path(jaxlib.origin).with_name("include"))
