"""Reads the code that the library's own compiler commands generate.

fusion: the formula that defines a distance has no fused multiply-add.
spills: no search kernel spills registers to memory, and those of cells keep to their budget.
Each check also runs on a control, which must fail it.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Nine for the shift and three for the squares.
PRODUCTS = 12
SEARCH_KERNELS = ("CellGather", "TreeGather", "NearestKernel")


class Compiler:
    """A command of the build, less its source and outputs."""

    def __init__(self, words, directory):
        self.words = words
        self.directory = directory

    def compile(self, source, *flags):
        """Returns the generated file and the compiler's messages."""
        with tempfile.NamedTemporaryFile() as output:
            command = [*self.words, *flags, str(source), "-o", output.name]
            done = subprocess.run(
                command, cwd=self.directory, capture_output=True, text=True, check=False
            )
            if done.returncode != 0:
                sys.exit(f"{shlex.join(command)}\n{done.stderr}")
            return Path(output.name).read_text(errors="replace"), done.stdout + done.stderr


class Host(Compiler):
    fusing = "-ffp-contract=fast"

    def arithmetic(self, *flags):
        """Returns how many operations are fused or may be, and how many products are not."""
        code, _ = self.compile(
            HERE / "formula.cu", "-xc++", "-S", "-mfma", "-fno-tree-vectorize", "-fno-lto", *flags
        )
        return count(r"\bvfn?m(add|sub)", code), count(r"\bvmulsd\b", code)


class Cuda(Compiler):
    fusing = "-fmad=true"
    # So that a multiprocessor holds 16 warps.
    cell_registers = 128

    def arithmetic(self, *flags):
        # nvcc refuses a flag given twice, and PTX for several GPUs.
        dropped = ("--generate-code", *(flag.split("=")[0] for flag in flags))
        words = [word for word in self.words if not word.startswith(dropped)]
        code, _ = Compiler(words, self.directory).compile(HERE / "formula.cu", "-ptx", *flags)
        # The assembler may fuse an operation that names no rounding.
        fused = count(r"\b(fma\.\w+|mul|add|sub)\.f64\b", code)
        return fused, count(r"\bmul\.rn\.f64\b", code)

    def kernels(self, source):
        """Yields each kernel's name, registers, spilled bytes, and a summary."""
        _, messages = self.compile(source, "-fatbin", "-Xptxas=-v")
        for name, gpu, stack, spilled, registers in re.findall(
            r"entry function '(\w+)' for '(\w+)'.*?(\d+) bytes stack frame, "
            r"(\d+) bytes spill stores.*?Used (\d+) registers",
            messages,
            re.DOTALL,
        ):
            yield name, int(registers), int(spilled), f"{gpu}, {stack} bytes of stack"


class Hip(Compiler):
    fusing = "-ffp-contract=fast"
    # So that gfx90a holds two wavefronts on each SIMD unit.
    cell_registers = 256

    def assembly(self, source, *flags):
        return self.compile(source, "-S", "--cuda-device-only", "-w", *flags)[0]

    def arithmetic(self, *flags):
        code = self.assembly(HERE / "formula.cu", *flags)
        return count(r"\bv_(fma|fmac|mad)_f64", code), count(r"\bv_mul_f64", code)

    def kernels(self, source):
        # Scalar registers spill into lanes of vector registers, and on gfx90a those spill into
        # accumulation registers first. Neither is memory, so a kernel without a stack has no spill.
        for name, stack, registers, spilled in re.findall(
            r"^    \.name: +(\w+).*?\.private_segment_fixed_size: +(\d+)"
            r".*?\.vgpr_count: +(\d+).*?\.vgpr_spill_count: +(\d+)",
            self.assembly(source),
            re.DOTALL | re.MULTILINE,
        ):
            in_memory = min(4 * int(spilled), int(stack))
            yield name, int(registers), in_memory, f"{stack} bytes of stack"


def count(pattern, text):
    return len(re.findall(pattern, text))


def recorded_command(build, target):
    """The command and directory with which CMake compiles a source of this target."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if f"/{target}.dir/" in entry["command"]:
            words = shlex.split(entry["command"])
            for flag in ("-o", "-c"):
                at = words.index(flag)
                del words[at : at + 2]
            return words, entry["directory"]
    sys.exit(f"the build has no command for {target}")


def check_fusion(compiler):
    fused, products = compiler.arithmetic()
    control, _ = compiler.arithmetic(compiler.fusing)
    print(f"{products} plain products and {fused} fused; {control} fused with {compiler.fusing}")
    return fused == 0 and products == PRODUCTS and control > 0


def search_kernels(compiler, source, kinds):
    """The kind, registers and spilled bytes of each kernel of these kinds."""
    found = []
    for name, registers, spilled, summary in compiler.kernels(source):
        for kind in kinds:
            if kind in name:
                print(f"{name}\n    {summary}, {registers} registers, {spilled} bytes spilled")
                found.append((kind, registers, spilled))
    if missing := set(kinds) - {kind for kind, _, _ in found}:
        sys.exit(f"{source} has no {sorted(missing)}")
    return found


def check_spills(compiler):
    real = search_kernels(compiler, HERE / "search.cu", SEARCH_KERNELS)
    control = search_kernels(compiler, HERE / "spilling.cu", ["SearchKernel"])
    most = max(registers for kind, registers, _ in real if kind == "CellGather")
    return (
        most <= compiler.cell_registers
        and not any(spilled for _, _, spilled in real)
        and all(spilled for _, _, spilled in control)
    )


def main():
    checks = {"fusion": check_fusion, "spills": check_spills}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("backend", choices=["cpu", "cuda", "hip"])
    parser.add_argument("build", type=Path)
    parser.add_argument("hipcc", nargs=argparse.REMAINDER, help="its command, for one GPU")
    arguments = parser.parse_args()
    if arguments.backend == "hip":
        compiler = Hip(arguments.hipcc, arguments.build)
    elif arguments.backend == "cuda":
        compiler = Cuda(*recorded_command(arguments.build, "nbor_cuda"))
    else:
        compiler = Host(*recorded_command(arguments.build, "nbor_core"))
    return 0 if checks[arguments.check](compiler) else 1


if __name__ == "__main__":
    sys.exit(main())
