# What nbor::mpi_fortran links.
include("${CMAKE_CURRENT_LIST_DIR}/mpi-dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/mpi-targets.cmake")
find_dependency(MPI COMPONENTS Fortran)
