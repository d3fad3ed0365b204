# nbor_lammps drives LAMMPS for the benchmarks and the tests. It exists only where LAMMPS does.

find_package(PkgConfig)
find_package(MPI COMPONENTS CXX)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(LAMMPS IMPORTED_TARGET GLOBAL liblammps)
endif()
find_path(NBOR_LAMMPS_EXAMPLES peptide/data.peptide PATH_SUFFIXES share/lammps/examples
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} DOC "The folder of LAMMPS's examples")
if(NOT (LAMMPS_FOUND AND MPI_CXX_FOUND AND NBOR_LAMMPS_EXAMPLES))
  message(STATUS "No LAMMPS library and examples: its tests and the CPU benchmarks are skipped")
  return()
endif()

add_library(nbor_lammps STATIC driver.cpp)
target_include_directories(nbor_lammps PUBLIC .)
target_include_directories(nbor_lammps SYSTEM PRIVATE ${nbor_SOURCE_DIR}/src/lammps/missing_headers)
target_compile_definitions(nbor_lammps PRIVATE
  OMPI_SKIP_MPICXX
  NBOR_LAMMPS_LOG="${CMAKE_CURRENT_BINARY_DIR}/lammps.log"
  NBOR_LAMMPS_EXAMPLES="${NBOR_LAMMPS_EXAMPLES}")
target_link_libraries(nbor_lammps
  PUBLIC nbor_bench_common
  PRIVATE PkgConfig::LAMMPS MPI::MPI_CXX nbor_warnings)
