# What nbor::mpi links. FindMPI needs the C language, also in a project that is all C++ or Fortran.
enable_language(C)
find_dependency(MPI COMPONENTS C)
