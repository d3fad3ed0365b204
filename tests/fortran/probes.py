"""Twin programs, in C and in Fortran, that print what each language believes about the API.

Both call every function, and get a stand-in that prints the arguments as they arrive.
"""

from fortran_bindings import is_array, raw_name, takes_c_communicator
from pycparser.c_generator import CGenerator

# This repeats the generator's table, so that a mistake there is not made here too.
FORTRAN_TYPES = {
    "int32_t": "integer(c_int32_t)",
    "nbor_status": "integer(c_int32_t)",
    "MPI_Fint": "integer(c_int)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "double": "real(c_double)",
    "nbor_stop_check": "type(c_funptr)",
}
MACRO_ARGUMENTS = (0, 5, 2**29 + 3, 2**30 + 7, -(2**31) + 9, -11)

C_START = """#include <stddef.h>
#include <stdio.h>
#include "nbor_mpi.h"
#define SHOW(name, value) printf("%s %lld\\n", name, (long long)(value))
"""

FORTRAN_START = "program probe\nuse iso_c_binding\nuse nbor_c\nuse nbor_c_mpi\nimplicit none"
FORTRAN_END = """contains
subroutine show(name, value)
  character(len=*), intent(in) :: name
  integer(c_int64_t), intent(in) :: value
  interface
    subroutine show_in_c(name, value) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: value
    end subroutine
  end interface
  call show_in_c(name//c_null_char, value)
end subroutine
integer(c_intptr_t) function number(address)
  type(c_ptr), intent(in) :: address
  number = transfer(address, number)
end function
end program
"""


class Probes:
    def __init__(self, header):
        self.header = header
        self.c, self.fortran = [], []
        self.stand_ins = ["void show_in_c(const char *name, int64_t value) { SHOW(name, value); }"]
        for name in header.constants:
            self.show(name, name, name)
        for name in header.macros:
            for argument in MACRO_ARGUMENTS:
                call = f"{name}({argument})"
                self.show(call, call, call)
        for name, fields in header.structs.items():
            self.add_struct(name, fields)
        for name, function in header.functions.items():
            if not takes_c_communicator(function):
                self.add_function(name, function)

    def sources(self):
        return {
            "stand_ins.c": C_START + "\n".join(self.stand_ins) + "\n",
            "probe.c": C_START + "int main(void) {\n" + "\n".join(self.c) + "\n}\n",
            "probe.f90": "\n".join([FORTRAN_START, *self.fortran, FORTRAN_END]),
        }

    def show(self, label, in_c, in_fortran):
        self.c.append(f'SHOW("{label}", {in_c});')
        self.fortran.append(f"call show('{label}', &\nint({in_fortran}, c_int64_t))")

    def add_struct(self, name, fields):
        self.fortran += ["block", f"type({raw_name(name)}), target :: s"]
        self.show(f"sizeof {name}", f"sizeof({name})", "c_sizeof(s)")
        self.show(f"default {name}.struct_size", f"sizeof({name})", "s%struct_size")
        self.show(f"nonzero defaults in {name}", "1", "count(transfer(s, [0_c_int64_t]) /= 0)")
        for field in fields:
            label, member = f"{name}.{field.name}", f"s%{field.name}"
            kind = "type(c_ptr)" if field.pointers else FORTRAN_TYPES[field.base]
            shape = f"({','.join(':' * len(field.extents))})" if field.extents else ""
            # The pointer assignment compiles only if type, kind and rank agree.
            self.fortran += ["block", f"{kind}, pointer :: p{shape}", f"p => {member}"]
            offset = "number(c_loc(p)) - number(c_loc(s))"
            self.show(f"offset {label}", f"offsetof({name}, {field.name})", offset)
            for dim, extent in enumerate(reversed(field.extents), 1):
                self.show(f"extent {dim} of {label}", extent, f"size(p, {dim})")
            self.fortran.append("end block")
        self.fortran.append("end block")

    def argument(self, parameter, value):
        """The C argument, the Fortran declaration and assignment, and what the callee prints."""
        name, base = parameter.name, parameter.base
        if base in self.header.structs:
            in_c = f"&({base}){{.struct_size = {value}}}"
            assignment = f"{name}%struct_size = {value}"
            return in_c, f"type({raw_name(base)})", assignment, f"{name}->struct_size"
        if base in FORTRAN_TYPES:
            in_c = f"&({base}){{{value}}}" if parameter.pointers else str(value)
            return in_c, FORTRAN_TYPES[base], f"{name} = {value}", "*" * parameter.pointers + name
        in_c = f"(void *){value}"
        assignment = f"{name} = transfer({value}_c_intptr_t, c_null_ptr)"
        if parameter.pointers == 2:
            return f"&({base} *){{{in_c}}}", "type(c_ptr)", assignment, f"*{name}"
        return in_c, "type(c_ptr)", assignment, name

    def add_function(self, name, function):
        in_c, declarations, assignments, keywords = [], [], [], []
        body = [f'puts("called {name}");']
        for value, parameter in enumerate(function.parameters, 101):
            argument, kind, assignment, received = self.argument(parameter, value)
            in_c.append(argument)
            shape = "(1)" if is_array(parameter, function) else ""
            # Volatile, or the store before an intent(out) argument could be dropped.
            declarations.append(f"{kind}, volatile :: {parameter.name}{shape}")
            assignments.append(assignment)
            keywords.append(f"&\n{parameter.name}={parameter.name}")
            body.append(f'SHOW("{name}({parameter.name})", {received});')

        c_call = f"{name}({', '.join(in_c)})"
        fortran_call = f"{raw_name(name)}({', '.join(keywords)})"
        self.fortran += ["block", *declarations, *assignments]
        result = function.result
        if result.pointers:
            body.append("return (void *)77;")
            self.show(f"result of {name}", c_call, f"number({fortran_call})")
        elif result.base == "void":
            self.c.append(f"{c_call};")
            self.fortran.append(f"call {fortran_call}")
        else:
            body.append("return -77;")
            self.show(f"result of {name}", c_call, fortran_call)
            size = f"storage_size({fortran_call})/8"
            self.show(f"size of the result of {name}", f"sizeof({result.base})", size)
        self.fortran.append("end block")
        prototype = CGenerator().visit(function.declaration)
        self.stand_ins.append(prototype + " {\n" + "\n".join(body) + "\n}")
