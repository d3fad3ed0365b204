#include "forces.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

static double add_row(const Atoms *atoms, const nbor_list *list, int64_t i, double cutoff,
                      double (*restrict f)[3]) {
    const int32_t *row = list->neighbors + list->offsets[i];
    double on_i[3] = {0, 0, 0};
    double energy = 0;
    for (int32_t entry = 0; entry < list->counts[i]; entry++) {
        const int32_t j = row[entry];
        const double d[3] = {atoms->x[j][0] - atoms->x[i][0], atoms->x[j][1] - atoms->x[i][1],
                             atoms->x[j][2] - atoms->x[i][2]};
        const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        const double inverse2 = (r2 < cutoff * cutoff) / r2;
        const double inverse6 = inverse2 * inverse2 * inverse2;
        const double push = 24 * inverse6 * (2 * inverse6 - 1) * inverse2;
        energy += 4 * inverse6 * (inverse6 - 1);
        for (int k = 0; k < 3; k++) {
            on_i[k] -= push * d[k];
            f[j][k] += push * d[k];
        }
    }
    for (int k = 0; k < 3; k++)
        f[i][k] += on_i[k];
    return energy;
}

double compute_forces(Atoms *atoms, const nbor_list *list, double cutoff, ThreadForces *scratch) {
    const int64_t count = atoms->system.count + atoms->system.ghost_count;
    const int64_t needed = (omp_get_max_threads() - 1) * atoms->capacity + 1;
    if (scratch->capacity < needed) {
        free(scratch->f);
        scratch->f = malloc((size_t)needed * sizeof *scratch->f);
        scratch->capacity = needed;
        if (!scratch->f)
            die("out of memory");
    }

    double energy = 0;
#pragma omp parallel reduction(+ : energy)
    {
        const int thread = omp_get_thread_num();
        double(*f)[3] = thread == 0 ? atoms->f : scratch->f + (thread - 1) * count;
        memset(f, 0, (size_t)count * sizeof *f);
#pragma omp for
        for (int64_t n = 0; n < list->rows; n++)
            energy += add_row(atoms, list, list->row_order[n], cutoff, f);
        for (int other = 1; other < omp_get_num_threads(); other++) {
#pragma omp for
            for (int64_t i = 0; i < count; i++)
                for (int k = 0; k < 3; k++)
                    atoms->f[i][k] += scratch->f[(other - 1) * count + i][k];
        }
    }
    return energy;
}
