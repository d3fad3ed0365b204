# One folder for each language or use.

add_subdirectory(c)
add_subdirectory(cpp)

if(NBOR_MPI)
  add_subdirectory(mpi)
endif()

if(NBOR_CUDA)
  add_subdirectory(cuda)
endif()
if(NBOR_FORTRAN)
  add_subdirectory(fortran)
endif()
