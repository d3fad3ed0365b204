# Speed and memory, measured against other codes.

add_subdirectory(common)
add_subdirectory(lammps)
add_subdirectory(peers)
if(TARGET nbor_lammps)
  add_subdirectory(cpu)
else()
  add_custom_target(nbor_bench VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "The benchmarks need LAMMPS's library and examples: make setup"
    COMMAND ${CMAKE_COMMAND} -E false)
endif()
add_subdirectory(gpu)

if(NBOR_MPI AND NBOR_EXAMPLES)
  add_subdirectory(mpi)
endif()
