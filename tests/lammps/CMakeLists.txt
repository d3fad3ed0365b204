# nbor's lists against LAMMPS's own. The driver is the benchmarks'.

if(NOT TARGET nbor_lammps)
  add_test(NAME lammps COMMAND sh -c "echo 'No LAMMPS library and examples'; exit 77")
  set_tests_properties(lammps PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

find_package(cmocka CONFIG REQUIRED)
add_library(nbor_lammps_test_objects OBJECT pairs.cpp scenarios.cpp test_lammps.cpp)
target_link_libraries(nbor_lammps_test_objects
  PUBLIC nbor_lammps ${CMOCKA_LIBRARIES}
  PRIVATE nbor_warnings)

# add_lammps_tests(<name> <libnbor> <backend>...): one test for each backend.
function(add_lammps_tests name library)
  add_executable(${library}_lammps_tests)
  target_link_libraries(${library}_lammps_tests PRIVATE nbor_lammps_test_objects ${library})
  foreach(backend IN LISTS ARGN)
    add_test(NAME ${name}.${backend} COMMAND ${library}_lammps_tests ${backend})
    # Open MPI leaks, from modules that are unloaded before a suppression could name them.
    set_tests_properties(${name}.${backend} PROPERTIES
      SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION LSAN_OPTIONS=string_append::detect_leaks=0)
    # As in tests/mpi/launch.cmake, jobs that run side by side must not share this folder.
    set_tests_properties(${name}.${backend} PROPERTIES ENVIRONMENT
      OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/${name}.${backend}.session)
  endforeach()
endfunction()

add_lammps_tests(lammps nbor reference cpu cuda hip)
if(NBOR_EMULATED)
  add_lammps_tests(emulated.lammps nbor_emulated cuda hip)
endif()
