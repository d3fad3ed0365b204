# Tests that start MPI ranks. Any folder may include this file.

find_package(MPI REQUIRED COMPONENTS C)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(NBOR_LAMMPS_PROGRAM lmp)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/one-node.env nbor_mpi_environment REGEX "^[A-Z]")
list(APPEND nbor_mpi_environment OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
# Open MPI leaks from plug-ins that it has unloaded by then, which no suppression can name.
list(APPEND nbor_mpi_environment LSAN_OPTIONS=detect_leaks=0)

# nbor_add_test_with_mpi(<name> <command>...): the command calls the launcher itself.
function(nbor_add_test_with_mpi name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # A job of Open MPI that ends removes the folder in which another may be about to start.
  set(session OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/${name}.session)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${nbor_mpi_environment};${session}" LABELS mpi SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# nbor_add_mpi_test(<name> <ranks> <command>...)
function(nbor_add_mpi_test name ranks)
  nbor_add_test_with_mpi(${name} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
endfunction()

# nbor_add_lammps_comparison(<name> <ranks> <engine command>...): see follow_lammps.py.
function(nbor_add_lammps_comparison name ranks)
  nbor_add_test_with_mpi(${name}
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/follow_lammps.py
    --lammps ${NBOR_LAMMPS_PROGRAM} --
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
endfunction()
