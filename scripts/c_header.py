"""Reads what a public header declares: constants, macros, structs and functions."""

import re
import subprocess
from dataclasses import dataclass, field
from typing import Any

from pycparser import CParser, c_ast

# The headers are read without their includes, so the parser is told that these names are types.
FOREIGN_TYPES = "typedef int int32_t, int64_t, uint16_t, uint32_t, uint64_t, MPI_Comm, MPI_Fint;\n"

# A node of pycparser's syntax tree. pycparser has no type annotations.
Node = Any


class HeaderError(Exception):
    """The header has something that cannot be read or translated."""


@dataclass
class Variable:
    """A field, parameter or result. `base` is its type without pointers, extents and const."""

    name: str
    base: str
    const: bool
    pointers: int
    extents: list[int]


@dataclass
class Function:
    result: Variable
    parameters: list[Variable]
    comment: str
    declaration: Node


@dataclass
class Macro:
    parameters: list[str]
    body: Node


@dataclass
class Header:
    constants: dict[str, Node] = field(default_factory=dict)
    macros: dict[str, Macro] = field(default_factory=dict)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)

    def without(self, included: "Header") -> "Header":
        """Returns what this header adds to one that it includes."""
        return Header(
            {k: v for k, v in self.constants.items() if k not in included.constants},
            {k: v for k, v in self.macros.items() if k not in included.macros},
            {k: v for k, v in self.structs.items() if k not in included.structs},
            {k: v for k, v in self.functions.items() if k not in included.functions},
        )


def read_variable(name: str, node: Node) -> Variable:
    pointers, extents = 0, []
    while isinstance(node, c_ast.PtrDecl | c_ast.ArrayDecl):
        if isinstance(node, c_ast.PtrDecl):
            pointers += 1
        elif isinstance(node.dim, c_ast.Constant):
            extents.append(int(node.dim.value))
        else:
            raise HeaderError(f"{name}: give the array's extent as a number")
        node = node.type
    if not isinstance(node.type, c_ast.IdentifierType):
        raise HeaderError(f"{name}: use a number, a typedef, or a pointer to one of those")
    return Variable(name, " ".join(node.type.names), "const" in node.quals, pointers, extents)


def read_function(node: Node, text: str) -> Function:
    parameters = [read_variable(p.name, p.type) for p in node.type.args.params if p.name]
    above = re.search(rf"/\*((?:(?!\*/).)*)\*/\nNBOR_API [^(]*\b{node.name}\(", text, re.DOTALL)
    comment = " ".join(above[1].replace("\n *", "").split()) if above else ""
    return Function(read_variable(node.name, node.type.type), parameters, comment, node)


def read_expression(text: str) -> Node:
    return CParser().parse(f"{FOREIGN_TYPES}int value = {text};").ext[-1].init


def read_header(text: str, compiler: str) -> Header:
    """`text` must start with the text of the other public headers that it includes."""
    # -dD keeps the definitions of macros in the output.
    command = [compiler, "-E", "-P", "-dD", "-D__attribute__(x)=", "-x", "c", "-"]
    source = subprocess.check_output(command, input=re.sub("#include .*", "", text), text=True)

    header = Header()
    for name, parameters, body in re.findall(r"#define (NBOR_\w+)(\(.*?\))? (.+)", source):
        if parameters:
            header.macros[name] = Macro(re.findall(r"\w+", parameters), read_expression(body))
        elif name != "NBOR_API":
            header.constants[name] = read_expression(body)

    for node in CParser().parse(FOREIGN_TYPES + re.sub("(?m)^#.*", "", source)).ext:
        declared = node.type.type if isinstance(node, c_ast.Typedef) else node.type
        if isinstance(node, c_ast.Typedef) and isinstance(declared, c_ast.FuncDecl):
            continue  # A callback is known by the name of its type.
        if isinstance(declared, c_ast.FuncDecl):
            header.functions[node.name] = read_function(node, text)
        elif isinstance(declared, c_ast.Enum):
            header.constants.update((e.name, e.value) for e in declared.values.enumerators)
        elif isinstance(declared, c_ast.Struct):
            if declared.decls:
                fields = [read_variable(d.name, d.type) for d in declared.decls]
                header.structs[declared.name] = fields
        elif not isinstance(declared, c_ast.IdentifierType):
            raise HeaderError(f"{node.name}: only enums, structs and functions can be read")
    return header
