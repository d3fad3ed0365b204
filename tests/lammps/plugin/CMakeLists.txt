# The plugin inside the lmp program, which a sanitized library would not load into.

find_program(NBOR_LAMMPS_PROGRAM lmp)
if(NOT (TARGET nbor_lammps_loader AND NBOR_LAMMPS_PROGRAM AND NBOR_LAMMPS_EXAMPLES AND NBOR_PYTHON))
  add_test(NAME lammps.plugin
    COMMAND sh -c "echo 'This needs lmp with its headers and examples, and NBOR_PYTHON'; exit 77")
  set_tests_properties(lammps.plugin PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
include(${nbor_SOURCE_DIR}/tests/mpi/launch.cmake)

add_library(nbor_lammps_faults MODULE faults.c)
target_include_directories(nbor_lammps_faults PRIVATE ${nbor_SOURCE_DIR}/include)
target_compile_definitions(nbor_lammps_faults PRIVATE _GNU_SOURCE)
target_link_libraries(nbor_lammps_faults PRIVATE nbor_warnings ${CMAKE_DL_LIBS})

set(python PYTHONPATH=${nbor_SOURCE_DIR}/bench/lammps ${Python_EXECUTABLE} -B)

nbor_add_test_with_mpi(lammps.plugin ${CMAKE_COMMAND} -E env ${python}
  -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}
  --plugin=$<TARGET_FILE:nbor_lammps_loader> --faults=$<TARGET_FILE:nbor_lammps_faults>
  --lmp=${NBOR_LAMMPS_PROGRAM} --mpiexec=${MPIEXEC_EXECUTABLE} --examples=${NBOR_LAMMPS_EXAMPLES})

add_custom_target(nbor_lammps_examples VERBATIM USES_TERMINAL DEPENDS nbor_lammps_loader
  COMMAND ${CMAKE_COMMAND} -E env ${nbor_mpi_environment} ${python}
          ${CMAKE_CURRENT_SOURCE_DIR}/verify_examples.py --lmp ${NBOR_LAMMPS_PROGRAM}
          $<TARGET_FILE:nbor_lammps_loader> ${NBOR_LAMMPS_EXAMPLES})
