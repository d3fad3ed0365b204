# libnbor_mpi on up to 8 ranks of this machine.

include(launch.cmake)

add_executable(test_mpi main.cpp comparison.cpp fault_injection.cpp part.cpp scenes.cpp spy.cpp
  test_devices.cpp test_errors.cpp test_pairs.cpp test_reuse.cpp test_standard.cpp test_traffic.cpp)
target_include_directories(test_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(test_mpi PRIVATE -O1)
target_link_libraries(test_mpi PRIVATE nbor::mpi nbor_warnings)

foreach(ranks 1 2 3 4 8)
  nbor_add_mpi_test(mpi.ranks_${ranks} ${ranks} $<TARGET_FILE:test_mpi> pairs balance traffic node)
endforeach()
nbor_add_mpi_test(mpi.reuse 4 $<TARGET_FILE:test_mpi> reuse)
nbor_add_mpi_test(mpi.errors 4 $<TARGET_FILE:test_mpi> errors standard allocation_failures)

if(TARGET nbor_emulated)
  nbor_add_mpi_test(mpi.emulated_gpu 3 $<TARGET_FILE:test_mpi> emulated_gpu)
  set_property(TEST mpi.emulated_gpu PROPERTY ENVIRONMENT_MODIFICATION
    LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:nbor_emulated>)
  # Unlike the older RPATH, a RUNPATH gives way to that variable.
  target_link_options(test_mpi PRIVATE LINKER:--enable-new-dtags)
endif()

add_test(NAME mpi.exports
  COMMAND ${nbor_SOURCE_DIR}/tests/install/exports.sh $<TARGET_FILE:nbor_mpi>
          ${nbor_SOURCE_DIR}/include/nbor_mpi.h libnbor_mpi.so.${nbor_VERSION_MAJOR})

function(add_installed_test language)
  # A sanitized library links only into sanitized programs.
  if(NOT NBOR_SANITIZE)
    nbor_add_test_with_mpi(mpi.installed_${language}
      ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${language} ${MPI_${language}_COMPILER})
    set_property(TEST mpi.installed_${language} APPEND PROPERTY ENVIRONMENT
      CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} MPIEXEC=${MPIEXEC_EXECUTABLE}
      LIBDIR=${CMAKE_INSTALL_LIBDIR} SOURCE=${nbor_SOURCE_DIR} BINARY=${nbor_BINARY_DIR})
  endif()
endfunction()
add_installed_test(C)

if(NBOR_EXAMPLES)
  foreach(ranks 1 4)
    nbor_add_lammps_comparison(mpi.engine_follows_lammps_${ranks} ${ranks} $<TARGET_FILE:melt_mpi>)
  endforeach()
endif()

if(TARGET nbor_mpi_fortran)
  add_executable(test_mpi_module test_module.f90)
  target_link_libraries(test_mpi_module PRIVATE nbor::mpi_fortran nbor_warnings)
  nbor_add_mpi_test(mpi.fortran 3 $<TARGET_FILE:test_mpi_module>)

  add_installed_test(Fortran)
endif()
