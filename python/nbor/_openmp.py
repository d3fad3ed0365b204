"""Makes a manylinux wheel run on PyTorch's OpenMP threads, where PyTorch is installed.

Such a wheel has an OpenMP runtime of its own. Beside PyTorch's, the idle threads of each would spin
on the cores that the other needs. Importing PyTorch makes its runtime the one that later libraries
bind to. This module does that part alone, so that the order of the imports does not matter.
"""

import ctypes
import sys
from importlib.util import find_spec
from pathlib import Path


def _load_runtime_of_pytorch() -> None:
    spec = find_spec("torch")
    if spec and spec.origin:
        for runtime in Path(spec.origin).parent.glob("lib/libgomp*.so*"):
            ctypes.CDLL(str(runtime), ctypes.RTLD_GLOBAL)


if "torch" not in sys.modules and Path(__file__).parent.with_name("nbor.libs").is_dir():
    _load_runtime_of_pytorch()
