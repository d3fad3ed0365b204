/* Lennard-Jones forces from a half list, on OpenMP threads. */
#ifndef FORCES_H
#define FORCES_H

#include "atoms.h"

/* Each thread's own forces, since two rows may name the same neighbor. */
typedef struct {
    double (*f)[3];
    int64_t capacity;
} ThreadForces;

/* Sets f for owned atoms and ghosts, and returns the energy of this rank's pairs. */
double compute_forces(Atoms *atoms, const nbor_list *list, double cutoff, ThreadForces *scratch);

#endif
