/* Molecular dynamics at constant energy, with domains, ghosts and lists from nbor. */
#ifndef ENGINE_H
#define ENGINE_H

#include "forces.h"

typedef struct {
    Atoms atoms;
    nbor_mpi_context *mpi;
    nbor_context *context;
    ThreadForces scratch;
    double potential_energy; /* of this rank's pairs */
    int64_t builds;
} Engine;

/* All three are collective. The engine takes the atoms over. */
Engine start_engine(MPI_Comm comm, Atoms atoms);
void advance(Engine *engine);
void stop_engine(Engine *engine);

/* Migration, ghosts and a new list; the forces are lost. advance() calls it when needed. */
void rebuild(Engine *engine);

#endif
