/* One rank's atoms, and where they come from. */
#ifndef ATOMS_H
#define ATOMS_H

#include <nbor_mpi.h>

typedef struct {
    nbor_system system; /* the counts, the cell, and pointers to x and tags */
    int64_t capacity;
    double (*x)[3];
    double (*v)[3];
    double (*f)[3];
    int64_t *tags;
} Atoms;

/* Ends all ranks. */
__attribute__((noreturn)) void die(const char *message);

/* Makes room for the system's owned atoms and ghosts. It never shrinks. */
void make_room(Atoms *atoms);
void free_atoms(Atoms *atoms);

/* Room for this rank's part of `total` atoms, which starts at *first. The cell is still zero. */
Atoms share_of(MPI_Comm comm, int64_t total, int64_t *first);

/* Each rank takes an arbitrary share, which the first migration sorts out. The file holds the
 * number of atoms, the three rows of the cell, and then "tag x y z vx vy vz" for each atom. */
Atoms read_atoms(MPI_Comm comm, const char *path);
Atoms hot_crystal(MPI_Comm comm, int cells);

#endif
