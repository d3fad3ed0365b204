/* A Lennard-Jones crystal melts: LAMMPS's standard benchmark, with nbor's neighbor list.
 *
 *     cc -O2 melt.c $(pkg-config --cflags --libs nbor) -lm -o melt && ./melt [steps]
 *
 * main() and compute_forces() hold all that an engine needs from nbor. Units are reduced. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <nbor.h>

enum { CELLS = 20, ATOMS = 4 * CELLS * CELLS * CELLS, DEGREES_OF_FREEDOM = 3 * ATOMS - 3 };
enum { DEFAULT_STEPS = 250, REPORT_EVERY = 25 };
static const double DENSITY = 0.8442, TEMPERATURE = 1.44, TIME_STEP = 0.005;
static const double CUTOFF = 2.5, SKIN = 0.3;

static double x[ATOMS][3], v[ATOMS][3], f[ATOMS][3];

/* Sums over the pairs within the cutoff. */
typedef struct {
    double energy, virial;
    int64_t pairs;
} pair_sums;

static void check(nbor_status status) {
    if (status != NBOR_OK) {
        fprintf(stderr, "melt: %s\n", nbor_last_error());
        exit(EXIT_FAILURE);
    }
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double kinetic_energy(void) {
    double sum = 0;
    for (int i = 0; i < ATOMS; i++)
        sum += v[i][0] * v[i][0] + v[i][1] * v[i][1] + v[i][2] * v[i][2];
    return sum / 2;
}

static void place_on_fcc_lattice(double box) {
    static const double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    for (int i = 0; i < ATOMS; i++) {
        const int cell[3] = {i / 4 % CELLS, i / 4 / CELLS % CELLS, i / 4 / CELLS / CELLS};
        for (int a = 0; a < 3; a++)
            x[i][a] = (cell[a] + basis[i % 4][a]) * box / CELLS;
    }
}

/* Random velocities with no net momentum, at exactly TEMPERATURE. */
static void draw_velocities(void) {
    double mean[3] = {0};
    for (int i = 0; i < ATOMS; i++)
        for (int a = 0; a < 3; a++) {
            v[i][a] = (double)rand() / RAND_MAX;
            mean[a] += v[i][a] / ATOMS;
        }
    for (int i = 0; i < ATOMS; i++)
        for (int a = 0; a < 3; a++)
            v[i][a] -= mean[a];
    const double scale = sqrt(TEMPERATURE * DEGREES_OF_FREEDOM / (2 * kinetic_energy()));
    for (int i = 0; i < ATOMS; i++)
        for (int a = 0; a < 3; a++)
            v[i][a] *= scale;
}

static double nearest_image(double d, double box) {
    if (d > box / 2)
        return d - box;
    return d < -box / 2 ? d + box : d;
}

/* A half list has each pair once, so the force goes to both atoms. */
static pair_sums compute_forces(nbor_context *context, double box) {
    nbor_list list = {.struct_size = sizeof list};
    check(nbor_get(context, NBOR_HOST, &list));

    pair_sums sums = {0};
    for (int i = 0; i < ATOMS; i++)
        f[i][0] = f[i][1] = f[i][2] = 0;
    for (int64_t n = 0; n < list.rows; n++) {
        const int32_t i = list.row_order[n];
        for (int32_t k = 0; k < list.counts[i]; k++) {
            const int32_t j = list.neighbors[list.offsets[i] + k * list.stride];
            const double d[3] = {nearest_image(x[j][0] - x[i][0], box),
                                 nearest_image(x[j][1] - x[i][1], box),
                                 nearest_image(x[j][2] - x[i][2], box)};
            const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
            if (r2 >= CUTOFF * CUTOFF)
                continue; /* in the skin */

            const double inverse_r2 = 1 / r2, inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
            const double virial = 24 * inverse_r6 * (2 * inverse_r6 - 1);
            for (int a = 0; a < 3; a++) {
                f[i][a] -= virial * inverse_r2 * d[a];
                f[j][a] += virial * inverse_r2 * d[a];
            }
            sums.energy += 4 * inverse_r6 * (inverse_r6 - 1);
            sums.virial += virial;
            sums.pairs++;
        }
    }
    return sums;
}

static void half_kick(void) {
    for (int i = 0; i < ATOMS; i++)
        for (int a = 0; a < 3; a++)
            v[i][a] += f[i][a] * TIME_STEP / 2;
}

/* nbor recognizes an atom that was wrapped into the box, and keeps the list. */
static void drift_and_wrap(double box) {
    for (int i = 0; i < ATOMS; i++)
        for (int a = 0; a < 3; a++) {
            x[i][a] += v[i][a] * TIME_STEP;
            x[i][a] -= box * floor(x[i][a] / box);
        }
}

/* The total energy jumps whenever a pair crosses the cutoff. What the dynamics conserve is the
 * energy with the potential shifted to zero there. */
static void report(long step, pair_sums sums) {
    const double kinetic = kinetic_energy(), total = sums.energy + kinetic;
    const double at_cutoff = 4 * (pow(CUTOFF, -12) - pow(CUTOFF, -6));
    const double pressure = DENSITY * (2 * kinetic + sums.virial) / (3 * ATOMS);
    printf("%6ld %12.7f %12.7f %12.7f %12.7f %12.7f\n", step, 2 * kinetic / DEGREES_OF_FREEDOM,
           sums.energy / ATOMS, total / ATOMS, (total - (double)sums.pairs * at_cutoff) / ATOMS,
           pressure);
}

static void report_list(nbor_context *context, double rebuild_seconds) {
    nbor_statistics statistics = {.struct_size = sizeof statistics};
    check(nbor_get_statistics(context, &statistics));
    printf("\nnbor %s: backend %s, instruction set %s, threads %d\n", nbor_version(),
           nbor_backend_name(statistics.backend),
           nbor_instruction_set_name(statistics.instruction_set), statistics.threads);
    printf("%lld builds, %lld reuses, %lld pairs in the last list\n", (long long)statistics.builds,
           (long long)statistics.reuses, (long long)statistics.entries);
    if (statistics.builds > 1) {
        const double each = rebuild_seconds / (double)(statistics.builds - 1);
        printf("A rebuild takes %.2f ms with its check: %.1f million atoms per second\n",
               1e3 * each, 1e-6 * ATOMS / each);
    }
}

static long steps_from_arguments(int argc, char **argv) {
    if (argc == 1)
        return DEFAULT_STEPS;
    char *end;
    const long steps = strtol(argv[1], &end, 10);
    if (argc > 2 || end == argv[1] || *end || steps < 0) {
        fprintf(stderr, "usage: melt [number of steps, 0 or more]\n");
        exit(EXIT_FAILURE);
    }
    return steps;
}

int main(int argc, char **argv) {
    const long steps = steps_from_arguments(argc, argv);
    const double box = cbrt(ATOMS / DENSITY);
    place_on_fcc_lattice(box);
    draw_velocities();

    const nbor_options options = {
        .struct_size = sizeof options, .cutoff = CUTOFF, .skin = SKIN, .pairs = NBOR_HALF};
    const nbor_system system = {.struct_size = sizeof system,
                                .count = ATOMS,
                                .positions = x,
                                .cell = {{box, 0, 0}, {0, box, 0}, {0, 0, box}},
                                .periodic = {1, 1, 1}};
    nbor_context *context;
    check(nbor_init(&options, &context));
    check(nbor_build(context, &system));

    printf("Lennard-Jones melt of %d atoms; energies are per atom\n\n", ATOMS);
    printf("%6s %12s %12s %12s %12s %12s\n", "step", "temperature", "potential", "total",
           "conserved", "pressure");
    report(0, compute_forces(context, box));

    double rebuild_seconds = 0;
    for (long step = 1; step <= steps; step++) {
        half_kick();
        drift_and_wrap(box);

        /* This builds only when the atoms have moved far enough for a pair to be missed. */
        int32_t rebuilt;
        const double start = seconds();
        check(nbor_update(context, &system, &rebuilt));
        if (rebuilt)
            rebuild_seconds += seconds() - start;

        const pair_sums sums = compute_forces(context, box);
        half_kick();
        if (step % REPORT_EVERY == 0 || step == steps)
            report(step, sums);
    }

    report_list(context, rebuild_seconds);
    nbor_free(context);
    return EXIT_SUCCESS;
}
