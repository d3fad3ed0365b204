#include "engine.h"

#include <stdio.h>
#include <stdlib.h>

static const double cutoff = 2.5;
static const double skin = 0.3;
static const double time_step = 0.005;
static const int builds_between_balancing = 100;

/* Every rank gets the same status, so all can leave in good order. */
static void require(nbor_status status) {
    if (status == NBOR_OK)
        return;
    if (status == NBOR_MPI_ERROR)
        die(nbor_mpi_last_error());
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        fprintf(stderr, "error: %s\n", nbor_mpi_last_error());
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

static nbor_mpi_array vectors(double (*data)[3], int32_t kind) {
    return (nbor_mpi_array){
        .struct_size = sizeof(nbor_mpi_array), .data = data, .components = 3, .kind = kind};
}

static nbor_mpi_array integers(int64_t *data) {
    return (nbor_mpi_array){
        .struct_size = sizeof(nbor_mpi_array), .data = data, .type = NBOR_MPI_I64};
}

void rebuild(Engine *engine) {
    Atoms *atoms = &engine->atoms;
    nbor_system *system = &atoms->system;
    const int32_t cuts =
        engine->builds++ % builds_between_balancing == 0 ? NBOR_MPI_BY_COUNT : NBOR_MPI_KEEP_CUTS;

    require(nbor_mpi_plan_migration(engine->mpi, system, cuts, &system->count));
    make_room(atoms);
    const nbor_mpi_array state[] = {vectors(atoms->x, NBOR_MPI_POSITION), integers(atoms->tags),
                                    vectors(atoms->v, NBOR_MPI_PLAIN)};
    require(nbor_mpi_migrate(engine->mpi, state, 3));

    require(nbor_mpi_plan_ghosts(engine->mpi, system, cutoff + skin, &system->ghost_count));
    make_room(atoms);
    const nbor_mpi_array ghosts[] = {vectors(atoms->x, NBOR_MPI_POSITION), integers(atoms->tags)};
    require(nbor_mpi_forward(engine->mpi, system, ghosts, 2));

    require(nbor_mpi_agree(engine->mpi, nbor_build(engine->context, system), NULL));
}

static void update_forces(Engine *engine) {
    nbor_list list = {.struct_size = sizeof list};
    if (nbor_get(engine->context, NBOR_HOST, &list))
        die(nbor_last_error());
    engine->potential_energy = compute_forces(&engine->atoms, &list, cutoff, &engine->scratch);
    const nbor_mpi_array forces = vectors(engine->atoms.f, NBOR_MPI_PLAIN);
    require(nbor_mpi_reverse(engine->mpi, &forces, 1));
}

Engine start_engine(MPI_Comm comm, Atoms atoms) {
    Engine engine = {.atoms = atoms};
    nbor_options options = {.struct_size = sizeof options,
                            .backend = NBOR_CPU,
                            .cutoff = cutoff,
                            .skin = skin,
                            .pairs = NBOR_HALF};
    require(nbor_mpi_share_node(comm, &options, NULL));
    require(nbor_mpi_init(comm, NULL, &engine.mpi));
    require(nbor_mpi_agree(engine.mpi, nbor_init(&options, &engine.context), NULL));
    rebuild(&engine);
    update_forces(&engine);
    return engine;
}

static void add_scaled(double (*to)[3], double factor, double (*from)[3], int64_t count) {
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            to[i][k] += factor * from[i][k];
}

void advance(Engine *engine) {
    Atoms *atoms = &engine->atoms;
    add_scaled(atoms->v, time_step / 2, atoms->f, atoms->system.count);
    add_scaled(atoms->x, time_step, atoms->v, atoms->system.count);

    const nbor_mpi_array positions = vectors(atoms->x, NBOR_MPI_POSITION);
    int32_t stale = 0;
    require(nbor_mpi_forward(engine->mpi, &atoms->system, &positions, 1));
    require(nbor_mpi_check(engine->mpi, engine->context, &atoms->system, &stale));
    if (stale)
        rebuild(engine);

    update_forces(engine);
    add_scaled(atoms->v, time_step / 2, atoms->f, atoms->system.count);
}

void stop_engine(Engine *engine) {
    nbor_mpi_free(engine->mpi);
    nbor_free(engine->context);
    free(engine->scratch.f);
    free_atoms(&engine->atoms);
}
