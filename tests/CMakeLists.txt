add_subdirectory(support)

# A test that cannot run exits with 77 and sets SKIP_RETURN_CODE, so that CTest lists it as skipped.
if(EXISTS ${PROJECT_SOURCE_DIR}/capi/backends.cpp)
  add_subdirectory(api)
  add_subdirectory(lammps)
endif()
if(NBOR_EMULATED AND EXISTS ${PROJECT_SOURCE_DIR}/src/gpu/backend.hpp)
  add_subdirectory(emulator)
endif()

if(NBOR_FORTRAN)
  add_subdirectory(fortran)
endif()

if(NBOR_MPI)
  add_subdirectory(mpi)
endif()

if(NBOR_CUDA)
  add_subdirectory(hardware)
endif()
