# The tests and examples of release 0.1, taken from the repository's history, on this library.

set_directory_properties(PROPERTIES LABELS long)
add_custom_target(nbor_compat_tests)
add_dependencies(nbor_compat_tests nbor_libraries)

# A sanitized library links only into sanitized programs.
if(NBOR_SANITIZE)
  return()
endif()

set(environment
  CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR}
  SOURCE=${nbor_SOURCE_DIR} BINARY=${nbor_BINARY_DIR})

function(nbor_test_release part)
  add_test(NAME compat.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${part} ${ARGN})
  set_tests_properties(compat.${part} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

nbor_test_release(programs -DNBOR_FORTRAN=${NBOR_FORTRAN} -DNBOR_MPI=${NBOR_MPI}
  -DCMAKE_Fortran_COMPILER=${CMAKE_Fortran_COMPILER}
  -DMPI_C_COMPILER=${MPI_C_COMPILER} -DMPI_Fortran_COMPILER=${MPI_Fortran_COMPILER}
  -DMPIEXEC_EXECUTABLE=${MPIEXEC_EXECUTABLE})

if(TARGET record_abi)
  set(libraries $<TARGET_FILE:nbor>)
  if(NBOR_MPI)
    list(APPEND libraries $<TARGET_FILE:nbor_mpi>)
  endif()
  nbor_test_release(abi ${libraries})
endif()

if(NBOR_PYTHON)
  add_dependencies(nbor_compat_tests nbor_python)
  nbor_test_release(python ${Python_EXECUTABLE})
  if(NBOR_EMULATED)
    add_dependencies(nbor_compat_tests nbor_emulated)
    nbor_test_release(python_emulated ${Python_EXECUTABLE})
  endif()
endif()
