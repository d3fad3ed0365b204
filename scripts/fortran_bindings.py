"""Writes the raw Fortran modules, nbor_c and nbor_c_mpi, from the headers in include/.

`make bindings` runs this. The files are committed, so that building nbor needs no Python.
"""

import argparse
import math
import re
import sys
import textwrap
from pathlib import Path

from c_header import Function, Header, HeaderError, Macro, Node, Variable, read_header
from pycparser import c_ast

# The Fortran type of each C number, and its size in bytes.
NUMBERS = {
    "int32_t": ("integer(c_int32_t)", 4),
    "nbor_status": ("integer(c_int32_t)", 4),
    "MPI_Fint": ("integer(c_int)", 4),
    "int64_t": ("integer(c_int64_t)", 8),
    "uint64_t": ("integer(c_int64_t)", 8),
    "double": ("real(c_double)", 8),
    "nbor_stop_check": ("type(c_funptr)", 8),
}
POINTER = ("type(c_ptr)", 8)
NULLS = {"type(c_ptr)": "c_null_ptr", "type(c_funptr)": "c_null_funptr"}

# These arrays are indexed by constants of the header, so they start at 0 in Fortran too.
INDEXED_FROM_ZERO = {("nbor_statistics", "seconds")}

# This stands for a space at which a long line must not be broken.
NO_BREAK = "\N{NO-BREAK SPACE}"


def raw_name(name: str) -> str:
    return name.replace("nbor_", "nbor_c_", 1)


def type_of(variable: Variable) -> tuple[str, int]:
    if variable.pointers:
        return POINTER
    if variable.base not in NUMBERS:
        raise HeaderError(f"{variable.name}: add its type, {variable.base}, to NUMBERS")
    return NUMBERS[variable.base]


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def paragraphs(blocks: list[list[str]]) -> list[str]:
    return [line for block in blocks if block for line in ["", *block]][1:]


def expression(name: str, node: Node, kind: str = "") -> str:
    """Translates arithmetic on 32-bit integers. `kind` is the suffix of the numbers in it."""

    def part(child: Node) -> str:
        return expression(name, child, "_c_int32_t")

    def is_cast(child: Node, to: str) -> bool:
        return isinstance(child, c_ast.Cast) and child.to_type.type.type.names == [to]

    match node:
        case c_ast.Constant(type="int"):
            return f"{int(node.value, 0)}{kind}"
        case c_ast.ID():
            return str(node.name)
        case c_ast.Cast() if is_cast(node, "int32_t"):
            return part(node.expr)
        case c_ast.UnaryOp(op="-"):
            return f"(-{part(node.expr)})"
        case c_ast.BinaryOp(op="+" | "-" | "*"):
            return f"({part(node.left)} {node.op} {part(node.right)})"
        case c_ast.BinaryOp(op="&"):
            return f"iand({part(node.left)}, {part(node.right)})"
        case c_ast.BinaryOp(op=">>") if is_cast(node.left, "uint32_t"):
            return f"shiftr({part(node.left.expr)}, {part(node.right)})"
    raise HeaderError(f"{name}: give it a plain number, or teach expression() its operators")


def constants(header: Header) -> list[str]:
    return [
        f"integer(c_int32_t), parameter :: {name} = {expression(name, value)}"
        for name, value in header.constants.items()
    ]


def elemental_function(name: str, macro: Macro) -> list[str]:
    parameters = ", ".join(macro.parameters)
    return [
        f"elemental integer(c_int32_t) function {name}({parameters})",
        f"  integer(c_int32_t), intent(in) :: {parameters}",
        f"  {name} = {expression(name, macro.body)}",
        "end function",
    ]


def struct_size(name: str, fields: list[Variable]) -> int:
    size = 0
    for field in fields:
        _, field_bytes = type_of(field)
        if size % field_bytes:
            raise HeaderError(f"{name} has padding before {field.name}; fill it with a field")
        size += field_bytes * math.prod(field.extents)
    if size % 8:
        raise HeaderError(f"{name} has padding at its end; fill it with a field")
    return size


def derived_type(name: str, fields: list[Variable]) -> list[str]:
    lines = []
    for field in fields:
        bounds = [
            f"0:{extent - 1}" if (name, field.name) in INDEXED_FROM_ZERO else str(extent)
            for extent in reversed(field.extents)
        ]
        shape = f"({', '.join(bounds)})" if bounds else ""
        default = NULLS.get(type_of(field)[0], "0")
        if field.name == "struct_size":
            default = str(struct_size(name, fields))
        if len(bounds) == 2:
            lines.append(f"! {field.name}(:, 1) is what C calls {field.name}[0].")
        lines.append(f"{type_of(field)[0]} :: {field.name}{shape} = {default}")
    return [f"type, bind(c), public :: {raw_name(name)}", *indented(lines), "end type"]


def is_array(parameter: Variable, function: Function) -> bool:
    """A pointer named `things` is an array if a `thing_count` comes with it."""
    count = parameter.name.removesuffix("s") + "_count"
    return any(other.name == count for other in function.parameters)


def points_at_output(fields: list[Variable]) -> bool:
    """A stream is only a handle, so nothing that Fortran can see is written through it."""
    return any(f.pointers and not f.const and f.name != "stream" for f in fields)


def dummy_argument(parameter: Variable, function_name: str, api: Header) -> list[str]:
    name, base = parameter.name, parameter.base
    if parameter.extents:
        raise HeaderError(f"{function_name}: declare {name} as a pointer")
    is_typed_pointer = parameter.pointers == 1 and (base in NUMBERS or base in api.structs)
    if not is_typed_pointer and parameter.pointers < 2:
        return [f"{type_of(parameter)[0]}, value :: {name}"]

    if not is_typed_pointer:
        attributes = [POINTER[0], "intent(out)"]
    elif base in api.structs:
        # Even a struct that is only filled brings its struct_size in.
        attributes = [f"type({raw_name(base)})", f"intent({'in' if parameter.const else 'inout'})"]
    else:
        # A failed call to libnbor_mpi leaves its results as they were.
        written = "inout" if function_name.startswith("nbor_mpi_") else "out"
        attributes = [NUMBERS[base][0], f"intent({'in' if parameter.const else written})"]

    # The _f form of a call is described by the comment on its C form.
    function = api.functions[function_name]
    described = api.functions.get(function_name.removesuffix("_f"), function)
    if re.search(rf"\b{name} may be NULL", described.comment):
        attributes.append("optional")
    lines = []
    if parameter.const and points_at_output(api.structs.get(base, [])):
        attributes.append("target")
        lines = ["! Without target, gfortran assumes that nothing is written through its c_ptrs."]
    return [*lines, f"{', '.join(attributes)} :: {name}{'(*)' * is_array(parameter, function)}"]


def interface_body(name: str, api: Header) -> list[str]:
    function = api.functions[name]
    body = ["import"]
    for parameter in function.parameters:
        body += dummy_argument(parameter, name, api)
    procedure = "subroutine"
    if function.result.pointers or function.result.base != "void":
        procedure = "function"
        body.append(f"{type_of(function.result)[0]} :: {raw_name(name)}")
    parameters = ", ".join(parameter.name for parameter in function.parameters)
    heading = f"{procedure} {raw_name(name)}({parameters}) bind(c,{NO_BREAK}name='{name}')"
    return [heading, *indented(body), f"end {procedure}"]


def takes_c_communicator(function: Function) -> bool:
    return any(parameter.base == "MPI_Comm" for parameter in function.parameters)


def interfaces(header: Header, api: Header) -> list[str]:
    names = [name for name, f in header.functions.items() if not takes_c_communicator(f)]
    bodies = paragraphs([interface_body(name, api) for name in names])
    return ["interface", *indented(bodies), "end interface"]


def derived_types(header: Header) -> list[str]:
    return paragraphs([derived_type(name, fields) for name, fields in header.structs.items()])


def continued(line: str) -> str:
    """Breaks a statement into lines of at most 100 columns."""
    if len(line) > 100:
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        line = " &\n".join(textwrap.wrap(line, 98, subsequent_indent=indent))
    return line.replace(NO_BREAK, " ")


def module(
    name: str,
    comment: str,
    declarations: list[list[str]],
    macros: dict[str, Macro] | None = None,
    uses: tuple[str, ...] = (),
    hidden: tuple[str, ...] = (),
    only_types: bool = False,
) -> str:
    """Users of the module see all that it declares or uses, except `hidden` and iso_c_binding."""
    functions = paragraphs([elemental_function(*macro) for macro in (macros or {}).items()])
    body = indented(paragraphs(declarations))
    if functions:
        body += ["", "contains", "", *indented(functions)]
    intrinsics = sorted(set(re.findall(r"\bc_(?:\w+_t|int|double|\w*ptr)\b", "\n".join(body))))
    preamble = [
        f"use, intrinsic :: iso_c_binding, only: {', '.join(intrinsics)}",
        *(f"use {used}" for used in uses),
        "implicit none",
        "private" if only_types else f"private :: {', '.join([*intrinsics, *hidden])}",
    ]
    lines = [
        "! Generated from the C header by scripts/fortran_bindings.py; `make bindings` updates it.",
        "!",
        *textwrap.wrap(comment, 100, initial_indent="! ", subsequent_indent="! "),
        f"module {name}",
        *indented(preamble),
        "",
        *body,
        "end module",
    ]
    return "".join(continued(line) + "\n" for line in lines)


def generate(core: Header, api: Header) -> dict[str, str]:
    """Returns the text of each file by its path, in the order in which they must be compiled.

    `core` is nbor.h, and `api` is nbor.h together with nbor_mpi.h.
    """
    mpi = api.without(core)
    passed = {p.base for function in mpi.functions.values() for p in function.parameters}
    core_types = tuple(raw_name(name) for name in core.structs if name in passed)
    return {
        "capi/fortran/c_constants.f90": module(
            "nbor_c_constants",
            "The constants and macros of nbor.h keep their names in Fortran.",
            [constants(core)],
            core.macros,
        ),
        "capi/fortran/c_structs.f90": module(
            "nbor_c_structs",
            "The struct nbor_NAME of nbor.h is nbor_c_NAME here, since Fortran ignores case and "
            "nbor_cells would be NBOR_CELLS. Each starts out with its struct_size set and every "
            "other field zero.",
            [derived_types(core)],
            only_types=True,
        ),
        "capi/fortran/c_functions.f90": module(
            "nbor_c",
            "The raw layer gives all of nbor.h through iso_c_binding. The function nbor_NAME is "
            "nbor_c_NAME, with the header's argument names. A context is a c_ptr, and a pointer "
            "that may be NULL is optional.",
            [interfaces(core, api)],
            uses=("nbor_c_constants", "nbor_c_structs"),
        ),
        "src/mpi/fortran/c_binding.f90": module(
            "nbor_c_mpi",
            "The raw layer gives nbor_mpi.h by the conventions of nbor_c, so nbor_mpi_NAME is "
            "nbor_c_mpi_NAME. The calls that take a communicator are here in their _f form, which "
            "takes comm%mpi_val.",
            [constants(mpi), derived_types(mpi), interfaces(mpi, api)],
            mpi.macros,
            uses=(f"nbor_c, only: {', '.join(core_types)}",),
            hidden=core_types,
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the checkout")
    parser.add_argument("--cc", default="cc", help="the C compiler, which serves as preprocessor")
    arguments = parser.parse_args()
    core = (arguments.root / "include/nbor.h").read_text()
    mpi = (arguments.root / "include/nbor_mpi.h").read_text()
    try:
        files = generate(read_header(core, arguments.cc), read_header(core + mpi, arguments.cc))
    except HeaderError as error:
        sys.exit(f"fortran_bindings.py: {error}")
    for name, text in files.items():
        path = arguments.root / name
        # An unchanged file keeps its time, so that nothing is compiled again.
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            print("wrote", name)


if __name__ == "__main__":
    main()
