# A Lennard-Jones engine in C with MPI and OpenMP. bench/mpi times the same engine.

find_package(OpenMP REQUIRED COMPONENTS C)

add_library(melt_mpi_engine STATIC atoms.c engine.c forces.c)
target_include_directories(melt_mpi_engine INTERFACE .)
target_link_libraries(melt_mpi_engine PUBLIC nbor::mpi OpenMP::OpenMP_C m PRIVATE nbor_warnings)

add_executable(melt_mpi main.c)
target_link_libraries(melt_mpi PRIVATE melt_mpi_engine nbor_warnings)
