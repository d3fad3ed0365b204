# One folder for each language or use.

if(NBOR_MPI)
  add_subdirectory(mpi)
endif()

if(NBOR_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(c)
