# nbor's lists against LAMMPS's own. The driver is the benchmarks'.

if(NOT NBOR_BENCH)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/common common)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/lammps driver)
endif()

if(NOT TARGET nbor_lammps)
  add_test(NAME lammps COMMAND sh -c "echo 'No LAMMPS library and examples'; exit 77")
  set_tests_properties(lammps PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

find_package(cmocka CONFIG REQUIRED)
add_library(nbor_lammps_tests OBJECT pairs.cpp scenarios.cpp test_lammps.cpp)
target_link_libraries(nbor_lammps_tests PUBLIC nbor_lammps ${CMOCKA_LIBRARIES} PRIVATE nbor_warnings)

# add_lammps_test(<name> <libnbor> [<backend>...])
function(add_lammps_test name library)
  add_executable(test_${name})
  target_link_libraries(test_${name} PRIVATE nbor_lammps_tests ${library})
  add_test(NAME ${name} COMMAND test_${name} ${ARGN})
  # Open MPI leaks, from modules that are unloaded before a suppression could name them.
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION LSAN_OPTIONS=string_append::detect_leaks=0)
endfunction()

add_lammps_test(lammps nbor)
