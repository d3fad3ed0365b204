# What nbor::mpi_fortran links.
include("${CMAKE_CURRENT_LIST_DIR}/mpi-dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/mpi-targets.cmake")
if(NOT MPI_Fortran_COMPILER AND EXISTS "@MPI_Fortran_COMPILER@")
  set(MPI_Fortran_COMPILER "@MPI_Fortran_COMPILER@" CACHE FILEPATH "MPI compiler for Fortran" FORCE)
endif()
find_dependency(MPI COMPONENTS Fortran)
