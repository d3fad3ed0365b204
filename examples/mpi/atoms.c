#include "atoms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void die(const char *message) {
    fprintf(stderr, "error: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static void *resized(void *array, int64_t count, size_t bytes) {
    array = realloc(array, (size_t)count * bytes);
    if (!array)
        die("out of memory");
    return array;
}

void make_room(Atoms *atoms) {
    const int64_t needed = atoms->system.count + atoms->system.ghost_count;
    if (needed < atoms->capacity)
        return;
    atoms->capacity = needed + needed / 4 + 1;
    atoms->x = resized(atoms->x, atoms->capacity, sizeof *atoms->x);
    atoms->v = resized(atoms->v, atoms->capacity, sizeof *atoms->v);
    atoms->f = resized(atoms->f, atoms->capacity, sizeof *atoms->f);
    atoms->tags = resized(atoms->tags, atoms->capacity, sizeof *atoms->tags);
    atoms->system.positions = atoms->x;
    atoms->system.tags = atoms->tags;
}

void free_atoms(Atoms *atoms) {
    free(atoms->x);
    free(atoms->v);
    free(atoms->f);
    free(atoms->tags);
}

Atoms share_of(MPI_Comm comm, int64_t total, int64_t *first) {
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    *first = total * rank / ranks;
    Atoms atoms = {
        .system = {.struct_size = sizeof atoms.system,
                   .count = total * (rank + 1) / ranks - *first,
                   .periodic = {NBOR_THROUGH_GHOSTS, NBOR_THROUGH_GHOSTS, NBOR_THROUGH_GHOSTS}}};
    make_room(&atoms);
    return atoms;
}

static double next_number(FILE *file) {
    char word[64];
    char *end = word;
    const double number = fscanf(file, "%63s", word) == 1 ? strtod(word, &end) : 0;
    if (end == word || *end != '\0')
        die("the start file ends early, or holds something that is not a number");
    return number;
}

static void read_vector(FILE *file, double *vector) {
    for (int k = 0; k < 3; k++)
        vector[k] = next_number(file);
}

static int64_t next_count(FILE *file) {
    const double number = next_number(file);
    if (!(number >= 1 && number <= 1e12) || number != floor(number))
        die("the start file's number of atoms and its tags must be positive integers");
    return (int64_t)number;
}

Atoms read_atoms(MPI_Comm comm, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        die("cannot open the start file");
    int64_t first;
    Atoms atoms = share_of(comm, next_count(file), &first);
    for (int row = 0; row < 3; row++)
        read_vector(file, atoms.system.cell[row]);
    for (int64_t skipped = 0; skipped < 7 * first; skipped++)
        next_number(file);
    for (int64_t i = 0; i < atoms.system.count; i++) {
        atoms.tags[i] = next_count(file);
        read_vector(file, atoms.x[i]);
        read_vector(file, atoms.v[i]);
    }
    fclose(file);
    return atoms;
}

/* From -1 to 1. It depends on the key alone, so the start is the same on any number of ranks. */
static double noise(uint64_t key) {
    for (int round = 0; round < 3; round++)
        key = (key ^ key >> 31) * 0xD6E8FEB86659FD93U + 1;
    return (double)(key >> 11) * 0x1p-52 - 1;
}

Atoms hot_crystal(MPI_Comm comm, int cells) {
    const double spacing = cbrt(4 / 0.8442);
    const double temperature = 1.44;
    int64_t first;
    Atoms atoms = share_of(comm, 4 * (int64_t)cells * cells * cells, &first);
    for (int k = 0; k < 3; k++)
        atoms.system.cell[k][k] = cells * spacing;
    for (int64_t i = 0; i < atoms.system.count; i++) {
        const int64_t site = (first + i) % 4;
        int64_t cell = (first + i) / 4;
        atoms.tags[i] = first + i + 1;
        for (int k = 0; k < 3; k++, cell /= cells) {
            const double face_centre = site != 3 && site != k ? 0.5 : 0;
            atoms.x[i][k] = spacing * ((double)(cell % cells) + face_centre);
            atoms.v[i][k] = sqrt(3 * temperature) * noise(3 * atoms.tags[i] + k);
        }
    }
    return atoms;
}
