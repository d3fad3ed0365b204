/* A Lennard-Jones melt on MPI ranks and OpenMP threads.
 *
 *     mpiexec -n 4 melt_mpi [START [STEPS]]
 *
 * START is a file (see atoms.h), or the number of fcc cells along an edge; 20 gives 32,000 atoms.
 * Each step prints "energy STEP POTENTIAL KINETIC".
 */
#include <stdio.h>
#include <stdlib.h>

#include "engine.h"

/* -1 unless the text is a number from 0 to 10^9. */
static long whole_number(const char *text) {
    char *end;
    const long number = strtol(text, &end, 10);
    return end != text && *end == '\0' && number >= 0 && number <= 1000000000 ? number : -1;
}

static void print_energy(const Engine *engine, long step, int rank) {
    double own[2] = {engine->potential_energy, 0};
    double total[2];
    for (int64_t i = 0; i < engine->atoms.system.count; i++)
        for (int k = 0; k < 3; k++)
            own[1] += engine->atoms.v[i][k] * engine->atoms.v[i][k] / 2;
    MPI_Reduce(own, total, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("energy %ld %.15g %.15g\n", step, total[0], total[1]);
}

int main(int argc, char **argv) {
    int threading, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    if (threading < MPI_THREAD_FUNNELED)
        die("this MPI does not allow threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const long cells = argc > 1 ? whole_number(argv[1]) : 20;
    const long steps = argc > 2 ? whole_number(argv[2]) : 100;
    if (argc > 3 || cells == 0 || cells > 10000 || steps < 0)
        die("usage: melt_mpi [START_FILE or CELLS, 1 to 10000 [STEPS]]");

    const Atoms atoms =
        cells > 0 ? hot_crystal(MPI_COMM_WORLD, (int)cells) : read_atoms(MPI_COMM_WORLD, argv[1]);
    Engine engine = start_engine(MPI_COMM_WORLD, atoms);
    print_energy(&engine, 0, rank);
    const double start = MPI_Wtime();
    for (long step = 1; step <= steps; step++) {
        advance(&engine);
        print_energy(&engine, step, rank);
    }

    nbor_mpi_statistics seen = {.struct_size = sizeof seen};
    if (nbor_mpi_get_statistics(engine.mpi, &seen))
        die(nbor_mpi_last_error());
    if (rank == 0)
        printf("%ld steps and %lld builds in %.2f s on %d x %d x %d ranks; rank 0 has %lld atoms "
               "and %lld ghosts\n",
               steps, (long long)engine.builds, MPI_Wtime() - start, seen.grid[0], seen.grid[1],
               seen.grid[2], (long long)seen.count, (long long)seen.ghost_count);
    stop_engine(&engine);
    MPI_Finalize();
    return 0;
}
