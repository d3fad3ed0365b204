# Scaling and traffic of libnbor_mpi. run.sh starts the ranks.

add_executable(nbor_bench_mpi main.cpp speed.cpp traffic.cpp)
target_link_libraries(nbor_bench_mpi PRIVATE melt_mpi_engine nbor_bench_common nbor_warnings)
