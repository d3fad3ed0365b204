"""What a C header declares: constants, macros, structs and functions."""

import re
import subprocess
from dataclasses import dataclass, field

from pycparser import CParser, c_ast

# The header is read without its includes, so the parser is told of these names.
INTEGERS = "typedef int int32_t, int64_t, uint16_t, uint64_t;\n"


@dataclass
class Variable:
    name: str
    base: str
    pointers: int
    extents: list[int]


@dataclass
class Function:
    result: Variable
    parameters: list[Variable]


@dataclass
class Header:
    constants: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    prototypes: dict[str, c_ast.Decl] = field(default_factory=dict)


def variable(name, node):
    pointers, extents = 0, []
    while not isinstance(node, c_ast.IdentifierType):
        if isinstance(node, c_ast.PtrDecl):
            pointers += 1
        if isinstance(node, c_ast.ArrayDecl):
            extents.append(int(node.dim.value))
        node = node.type
    return Variable(name, " ".join(node.names), pointers, extents)


class Reader(c_ast.NodeVisitor):
    def __init__(self):
        self.header = Header()

    def visit_Enumerator(self, node):
        self.header.constants.append(node.name)

    def visit_Struct(self, node):
        if node.decls:
            self.header.structs[node.name] = [variable(d.name, d.type) for d in node.decls]

    def visit_Decl(self, node):
        if not isinstance(node.type, c_ast.FuncDecl):
            self.generic_visit(node)
            return
        parameters = [variable(p.name, p.type) for p in node.type.args.params if p.name]
        self.header.functions[node.name] = Function(variable("", node.type.type), parameters)
        self.header.prototypes[node.name] = node


def read_header(text, compiler):
    def preprocess(*flags):
        command = [compiler, "-E", "-P", "-D__attribute__(x)=", *flags, "-x", "c", "-"]
        source = re.sub(r"^#include .*", "", text, flags=re.MULTILINE)
        return subprocess.check_output(command, input=source, text=True)

    reader = Reader()
    reader.visit(CParser().parse(INTEGERS + preprocess()))
    for name, arguments in re.findall(r"#define (NBOR_\w+)(\(?)", preprocess("-dM")):
        if name not in ("NBOR_H", "NBOR_API"):
            (reader.header.macros if arguments else reader.header.constants).append(name)
    return reader.header
