// Debian ships LAMMPS's C++ headers without the copy of {fmt} that they include, and its libfmt-dev
// is too new for them. They only mention these names, in functions that nbor never calls.
#pragma once

namespace fmt {

class string_view;
class format_args;

template <typename... Arguments, typename Format>
format_args make_args_checked(const Format &format, const Arguments &...arguments);

} // namespace fmt
