# A project that knows only Fortran. installed.sh puts the example engine beside it.
cmake_minimum_required(VERSION 3.25)
project(consumer Fortran)

find_package(nbor REQUIRED)
add_executable(with_cmake arguments.f90 atoms.f90 dynamics.f90 lennard_jones.f90 md.f90)
target_link_libraries(with_cmake PRIVATE nbor::fortran)
