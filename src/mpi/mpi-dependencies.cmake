# What nbor::mpi links. FindMPI needs the C language, also in a project that is all C++ or Fortran.
enable_language(C)
# Where several MPIs are installed, the default may be another than nbor's, and a mix crashes.
if(NOT MPI_C_COMPILER AND EXISTS "@MPI_C_COMPILER@")
  set(MPI_C_COMPILER "@MPI_C_COMPILER@" CACHE FILEPATH "MPI compiler for C" FORCE)
endif()
find_dependency(MPI COMPONENTS C)
