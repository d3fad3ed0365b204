// mpiexec -n RANKS nbor_bench_mpi speed|traffic
#include <string_view>

#include "benchmarks.hpp"

void bench::exchange_and_check(Engine *engine) {
    nbor_mpi_array array{};
    array.struct_size = sizeof array;
    array.components = 3;
    array.data = engine->atoms.x;
    array.kind = NBOR_MPI_POSITION;
    require_on_all(nbor_mpi_forward(engine->mpi, &engine->atoms.system, &array, 1));
    int32_t stale = 0;
    require_on_all(nbor_mpi_check(engine->mpi, engine->context, &engine->atoms.system, &stale));
    array.data = engine->atoms.f;
    array.kind = NBOR_MPI_PLAIN;
    require_on_all(nbor_mpi_reverse(engine->mpi, &array, 1));
}

int main(int argc, char **argv) {
    int threading = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const std::string_view name = argc == 2 ? argv[1] : "";
    if (name == "speed")
        bench::compare_with_one_rank(rank, ranks);
    else if (name == "traffic")
        bench::count_traffic(rank, ranks);
    else
        die("usage: nbor_bench_mpi speed|traffic");
    MPI_Finalize();
}
