# On conda-forge, its own pins take the place of this file.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
python: ["3.12"]
