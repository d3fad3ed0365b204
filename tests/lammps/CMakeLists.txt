# nbor's lists against LAMMPS's own. The driver is the benchmarks'.

if(NOT TARGET nbor_lammps)
  foreach(name lammps ptx.peptide)
    add_test(NAME ${name} COMMAND sh -c "echo 'No LAMMPS library and examples'; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  return()
endif()

add_library(nbor_lammps_pairs STATIC pairs.cpp)
target_link_libraries(nbor_lammps_pairs PUBLIC nbor_lammps PRIVATE nbor_warnings)

find_package(cmocka CONFIG REQUIRED)
add_library(nbor_lammps_test_objects OBJECT scenarios.cpp test_lammps.cpp)
target_link_libraries(nbor_lammps_test_objects
  PUBLIC nbor_lammps_pairs ${CMOCKA_LIBRARIES}
  PRIVATE nbor_warnings)

# As in tests/mpi/launch.cmake, jobs that run side by side must not share this folder.
function(give_own_mpi_session test)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
    OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/${test}.session)
endfunction()

# add_lammps_tests(<name> <libnbor> <backend>...): one test for each backend.
function(add_lammps_tests name library)
  add_executable(${library}_lammps_tests)
  target_link_libraries(${library}_lammps_tests PRIVATE nbor_lammps_test_objects ${library})
  foreach(backend IN LISTS ARGN)
    add_test(NAME ${name}.${backend} COMMAND ${library}_lammps_tests ${backend})
    # Open MPI leaks, from modules that are unloaded before a suppression could name them.
    set_tests_properties(${name}.${backend} PROPERTIES
      SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION LSAN_OPTIONS=string_append::detect_leaks=0)
    give_own_mpi_session(${name}.${backend})
  endforeach()
endfunction()

add_lammps_tests(lammps nbor reference cpu cuda hip)
if(NBOR_EMULATED)
  add_lammps_tests(emulated.lammps nbor_emulated hip)
  nbor_mark_long(emulated.lammps.hip)
endif()

if(TARGET nbor_ptx)
  add_executable(ptx_peptide peptide.cpp)
  target_link_libraries(ptx_peptide PRIVATE nbor_lammps_pairs nbor_ptx nbor_warnings)
  nbor_add_ptx_test(peptide ptx_peptide)
  give_own_mpi_session(ptx.peptide)
endif()
