# libnbor_mpi on up to 8 ranks of this machine.

include(launch.cmake)

add_executable(test_mpi main.cpp comparison.cpp part.cpp scenes.cpp spy.cpp sweep.cpp
  test_devices.cpp test_errors.cpp test_pairs.cpp test_reuse.cpp test_traffic.cpp)
target_include_directories(test_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(test_mpi PRIVATE -O1)
target_link_libraries(test_mpi PRIVATE nbor::mpi nbor_warnings)

foreach(ranks 1 2 3 4 8)
  nbor_add_mpi_test(mpi.ranks_${ranks} ${ranks} $<TARGET_FILE:test_mpi>
    pairs balance reuse traffic node)
endforeach()
nbor_add_mpi_test(mpi.errors 4 $<TARGET_FILE:test_mpi> errors allocation_failures)

if(NBOR_EXAMPLES)
  foreach(ranks 1 4)
    nbor_add_lammps_comparison(mpi.engine_follows_lammps_${ranks} ${ranks} $<TARGET_FILE:melt_mpi>)
  endforeach()
endif()

if(TARGET nbor_mpi_fortran)
  add_executable(test_mpi_module test_module.f90)
  target_link_libraries(test_mpi_module PRIVATE nbor::mpi_fortran nbor_warnings)
  nbor_add_mpi_test(mpi.fortran 3 $<TARGET_FILE:test_mpi_module>)

  add_test(NAME mpi.fortran_drift
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fortran_drift.py ${nbor_SOURCE_DIR}
            ${CMAKE_C_COMPILER} ${CMAKE_Fortran_COMPILER})
  set_tests_properties(mpi.fortran_drift PROPERTIES
    ENVIRONMENT PYTHONPATH=${nbor_SOURCE_DIR}/tests/fortran)
endif()
