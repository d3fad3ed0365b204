add_executable(nbor_memory_probe memory_probe.cpp)
target_link_libraries(nbor_memory_probe PRIVATE nbor nbor_bench_common nbor_warnings)

add_executable(nbor_bench adaptive.cpp batches.cpp builds.cpp cliffs.cpp filter_cliffs.cpp
  indexes.cpp list_cliffs.cpp main.cpp melt.cpp memory.cpp methods.cpp mistakes.cpp peers.cpp
  race.cpp ratios.cpp reading.cpp recipes.cpp refusals.cpp reuse.cpp scaling.cpp sums.cpp tiles.cpp
  tree_cliffs.cpp)
target_link_libraries(nbor_bench PRIVATE nbor nbor_lammps nbor_peers nbor_warnings)
# Only the force loop is timed here, and the rest compiles in half the time.
target_compile_options(nbor_bench PRIVATE -O1)
set_source_files_properties(reading.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_compile_definitions(nbor_bench PRIVATE
  NBOR_LAMMPS_VERSION="${LAMMPS_VERSION}"
  NBOR_LAMMPS_EXAMPLES="${NBOR_LAMMPS_EXAMPLES}"
  NBOR_MELT_FILE="${CMAKE_CURRENT_BINARY_DIR}/melt.bin"
  NBOR_MEMORY_PROBE="$<TARGET_FILE:nbor_memory_probe>")
add_dependencies(nbor_bench nbor_memory_probe)
set_target_properties(nbor_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
