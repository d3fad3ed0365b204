# Builds the C API's suite and the examples in the folder RELEASE, by their own CMake files,
# against an installed nbor.
cmake_minimum_required(VERSION 3.25)
project(released C)
enable_testing()

set(components "")
if(NBOR_FORTRAN)
  enable_language(Fortran)
endif()
if(NBOR_MPI)
  list(APPEND components mpi)
endif()
if(NBOR_MPI AND NBOR_FORTRAN)
  list(APPEND components mpi_fortran)
endif()
find_package(nbor 0.1 REQUIRED COMPONENTS ${components})

# The names that those files expect.
set(nbor_SOURCE_DIR ${RELEASE})
set(NBOR_TESTS ON)
add_library(nbor ALIAS nbor::nbor)
add_library(nbor_warnings INTERFACE)
add_library(nbor_exact_math INTERFACE)
target_compile_options(nbor_exact_math INTERFACE -ffp-contract=off)

foreach(folder tests/support tests/api examples)
  add_subdirectory(${RELEASE}/${folder} ${folder})
endforeach()

if(NBOR_FORTRAN)
  add_test(NAME fortran.npt
    COMMAND python3 ${RELEASE}/tests/fortran/npt.py $<TARGET_FILE:nbor_md_fortran>)
endif()
if(NBOR_MPI)
  include(${RELEASE}/tests/mpi/launch.cmake)
  nbor_add_lammps_comparison(mpi.engine 4 $<TARGET_FILE:melt_mpi>)
endif()
if(NBOR_MPI AND NBOR_FORTRAN)
  nbor_add_lammps_comparison(fortran.serial 1 $<TARGET_FILE:nbor_md_fortran> nve)
  nbor_add_lammps_comparison(fortran.mpi 4 $<TARGET_FILE:nbor_md_mpi_fortran>)
endif()
