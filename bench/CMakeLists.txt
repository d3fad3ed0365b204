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

find_program(NBOR_LAMMPS_PROGRAM lmp)
find_package(Python3 COMPONENTS Interpreter)
if(TARGET nbor_lammps_loader AND NBOR_LAMMPS_PROGRAM AND NBOR_LAMMPS_EXAMPLES AND Python3_FOUND)
  add_custom_target(nbor_bench_lammps VERBATIM USES_TERMINAL DEPENDS nbor_lammps_loader
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/peers
            ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/lammps/whole_runs.py
            --lmp ${NBOR_LAMMPS_PROGRAM} $<TARGET_FILE:nbor_lammps_loader> ${NBOR_LAMMPS_EXAMPLES})
else()
  add_custom_target(nbor_bench_lammps VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "This benchmark needs lmp, its headers and examples: make setup"
    COMMAND ${CMAKE_COMMAND} -E false)
endif()
