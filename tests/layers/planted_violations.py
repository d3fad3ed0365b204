"""scripts/layers.py passes the real tree, and refuses each kind of violation in a small one.

Usage: planted_violations.py ROOT
"""

import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

ROOT = Path(sys.argv[1])
LIB = "base geometry rule ingest plan index search lists gravity driver".split()
PARTS = ["/runtime", "/stages", "/gather", "/sweep", "/sinks", ""]
ORDERS = [[f"lib/{name}" for name in LIB]]
ORDERS += [[f"src/{backend}{part}" for part in PARTS] for backend in ("cpu", "gpu")]
STEPS = [step for order in ORDERS for step in pairwise(order)]
OTHERS = ["src/cuda", "src/hip", "src/mpi", "src/lammps", "python/src", "capi", "capi/shared"]

# Each of the tree's folders has an empty a.hpp. These files come on top.
HEADERS = {
    "include/nbor.h": "",
    "capi/shared/sized.hpp": "",
    "src/cpu/runtime/leaky.hpp": '#include "leaky.hpp"\n#include "lib/lists/a.hpp"',
}


def include(folder):
    return f'#include "{folder}/a.hpp"'


# Each case is a folder and a line to plant in it. A forbidden one also has words of its message.
ALLOWED = [
    *((later, include(earlier)) for earlier, later in STEPS),
    ("lib/base", '#include "nbor.h"'),
    ("lib/base", "#include <vector>"),
    ("lib/base", "// " + include("lib/driver")),
    ("lib/lists", "// CutoffKind::sum"),
    ("lib/rule", "CutoffKind::sum"),
    ("src/cpu/sweep", "CutoffKind::sum"),
    ("src/gpu/sweep", "CutoffKind::sum"),
    ("src/cpu/sinks", include("lib/lists")),
    ("src/cuda", include("src/gpu")),
    ("src/hip", include("src/gpu/runtime")),
    ("src/mpi", '#include "a.hpp"'),
    ("src/mpi", '#include "sized.hpp"'),
    ("src/lammps", "#include <nbor.h>"),
    ("python/src", include("capi/shared")),
    ("capi", include("src/cpu")),
]
AGAINST_ORDER = [
    *STEPS,
    ("lib/driver", "src/cpu/runtime"),
    ("lib/driver", "capi"),
    ("src/cpu", "src/gpu/runtime"),
    ("src/gpu", "src/cpu/runtime"),
    ("src/gpu", "src/cuda"),
    ("src/cuda", "src/hip"),
    ("src/hip", "src/cuda"),
    ("src/cuda", "src/cpu"),
    *((f"src/{backend}", "capi/shared") for backend in ("cpu", "gpu", "cuda", "hip")),
    ("src/mpi", "lib/base"),
    ("src/mpi", "capi"),
    ("src/lammps", "lib/base"),
    ("src/lammps", "capi/shared"),
    ("python/src", "lib/base"),
    ("python/src", "src/mpi"),
    ("capi/shared", "lib/base"),
    ("capi/shared", "capi"),
    ("include", "lib/base"),
]
FORBIDDEN = [
    *((folder, include(other), "may not include") for folder, other in AGAINST_ORDER),
    ("lib/base", '#include "../driver/a.hpp"', "may not include lib/driver/a.hpp"),
    ("lib/base", "  #  include <lib/driver/a.hpp>", "may not include lib/driver/a.hpp"),
    ("lib/base", '#include "sized.hpp"', "may not include capi/shared/sized.hpp"),
    *((new, "", "unknown folder") for new in ("lib", "lib/new", "src/new", "src/gpu/new")),
    ("src/cpu/gather", include("lib/lists"), "a search knows no list"),
    ("src/gpu/sweep", include("lib/driver"), "a search knows no list"),
    ("src/cpu/sweep", '#include "src/cpu/runtime/leaky.hpp"', "leaky.hpp -> lib/lists/a.hpp"),
    ("src/cpu/sweep", "const ListView &list;", "a search knows no list"),
    ("src/cpu/sinks", "const CellIndex &index;", "a sink knows no cells"),
    ("src/gpu/sinks", include("lib/index"), "a sink knows no cells"),
    ("src/cpu/sinks", include("src/cpu/gather"), "a sink knows no cells"),
    *((other, "CutoffKind::sum", "CutoffKind") for other in ("lib/plan", "src/gpu/sinks", "capi")),
]


def check(root):
    command = [sys.executable, ROOT / "scripts/layers.py", root]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, result.stderr.splitlines()


def check_planted(cases):
    files = {f"{folder}/a.hpp": "" for folders in [*ORDERS, OTHERS] for folder in folders} | HEADERS
    files |= {f"{case[0]}/case{k}.hpp": f"\n{case[1]}\n" for k, case in enumerate(cases)}
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        return check(root)


assert (result := check(ROOT)) == (0, []), "\n".join(result[1])
assert (result := check_planted(ALLOWED)) == (0, []), "\n".join(result[1])
assert check(ROOT / "docs")[0] == 1, "a tree with no sources must not pass"

status, errors = check_planted(FORBIDDEN)
for k, (folder, line, words) in enumerate(FORBIDDEN):
    place = f"{folder}/case{k}.hpp:{2 if line else 1}: "
    assert any(error.startswith(place) and words in error for error in errors), (folder, line)
assert (status, len(errors)) == (1, len(FORBIDDEN)), errors
