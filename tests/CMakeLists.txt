# The first python3 on PATH may be a virtual environment, which sees none of the system's packages.
function(nbor_has_pycparser result python)
  execute_process(COMMAND ${python} -c "import pycparser" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(Python3_EXECUTABLE python3 VALIDATOR nbor_has_pycparser)

# `make bindings` builds this target. It is here so that it works without a Fortran compiler.
add_custom_target(fortran_bindings
  COMMAND ${Python3_EXECUTABLE} -B ${nbor_SOURCE_DIR}/scripts/fortran_bindings.py ${nbor_SOURCE_DIR}
          --cc ${CMAKE_C_COMPILER}
  VERBATIM)

# `make test` leaves these tests to `make test-long`. A folder of only such tests sets its LABELS.
function(nbor_mark_long)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS long)
endfunction()

add_subdirectory(support)

# The comparisons with other codes use the benchmarks' drivers.
if(NOT NBOR_BENCH)
  foreach(folder common lammps peers)
    add_subdirectory(${PROJECT_SOURCE_DIR}/bench/${folder} drivers/${folder})
  endforeach()
endif()

# A test that cannot run exits with 77 and sets SKIP_RETURN_CODE, so that CTest lists it as skipped.
add_subdirectory(api)
add_subdirectory(ptxsim)
add_subdirectory(loop)
add_subdirectory(docs)
add_subdirectory(layers)
add_subdirectory(host)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(large)
add_subdirectory(abi)
add_subdirectory(lammps)
add_subdirectory(lammps/plugin)
add_subdirectory(peers)
add_subdirectory(codegen)
if(NBOR_EMULATED)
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
add_subdirectory(install)

# A part that was left out of the build shows as a skipped test.
foreach(part CUDA HIP EMULATED LONG_TESTS FORTRAN MPI)
  if(NOT NBOR_${part})
    add_test(NAME not-built.NBOR_${part} COMMAND sh -c "exit 77")
    set_tests_properties(not-built.NBOR_${part} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endforeach()
