/* Barnes-Hut gravity with quadrupoles on a Plummer sphere, from the lists of nbor's tree.
 *
 *     cc -O2 gravity.c $(pkg-config --cflags --libs nbor) -lm -o gravity && ./gravity [stars]
 *
 * tree_gravity() holds all that a code needs from nbor. G, the mass and the scale radius are 1. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <nbor.h>

enum { DEFAULT_STARS = 20000, MOST_STARS = 100000000, MOST_SAMPLES = 1000 };
static const double SOFTENING = 1e-3, THETAS[] = {1, 0.75, 0.5, 0.35, 0.25};

typedef struct {
    double x[3], mass, acceleration[3];
} star;

static void check(nbor_status status) {
    if (status != NBOR_OK) {
        fprintf(stderr, "gravity: %s\n", nbor_last_error());
        exit(EXIT_FAILURE);
    }
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double uniform(void) {
    return (rand() + 0.5) / (RAND_MAX + 1.0);
}

/* The mass inside radius r is (1 + r^-2)^(-3/2). */
static void draw_plummer_sphere(star *stars, int count) {
    for (int i = 0; i < count; i++) {
        const double r = 1 / sqrt(pow(0.999 * uniform(), -2.0 / 3) - 1);
        const double z = 2 * uniform() - 1, angle = 2 * acos(-1) * uniform();
        const double across = r * sqrt(1 - z * z);
        stars[i] = (star){.x = {across * cos(angle), across * sin(angle), r * z},
                          .mass = (0.5 + uniform()) / count};
    }
}

/* The softening makes a star's pull on itself 0. */
static void add_pull_of_star(const star *source, const double x[3], double acceleration[3]) {
    const double d[3] = {source->x[0] - x[0], source->x[1] - x[1], source->x[2] - x[2]};
    const double r2 = dot(d, d) + SOFTENING * SOFTENING;
    const double factor = source->mass / (r2 * sqrt(r2));
    for (int a = 0; a < 3; a++)
        acceleration[a] += factor * d[a];
}

/* The same pull, expanded to second order about the node's center of mass. With S its moments:
 *     (m / r^3 - 3/2 trace(S) / r^5 + 15/2 d.S.d / r^7) d - 3 S.d / r^5 */
static void add_pull_of_node(const nbor_tree *tree, int64_t node, const double x[3],
                             double acceleration[3]) {
    const double *center = tree->centers + 3 * node, *s = tree->moments + 6 * node;
    const double d[3] = {center[0] - x[0], center[1] - x[1], center[2] - x[2]};
    const double sd[3] = {s[0] * d[0] + s[3] * d[1] + s[4] * d[2],
                          s[3] * d[0] + s[1] * d[1] + s[5] * d[2],
                          s[4] * d[0] + s[5] * d[1] + s[2] * d[2]};
    const double inverse_r2 = 1 / (dot(d, d) + SOFTENING * SOFTENING);
    const double inverse_r3 = inverse_r2 * sqrt(inverse_r2), inverse_r5 = inverse_r3 * inverse_r2;
    const double radial = tree->masses[node] * inverse_r3 +
                          (7.5 * dot(d, sd) * inverse_r2 - 1.5 * (s[0] + s[1] + s[2])) * inverse_r5;
    for (int a = 0; a < 3; a++)
        acceleration[a] += radial * d[a] - 3 * inverse_r5 * sd[a];
}

/* Terms summed over all stars. */
typedef struct {
    double nodes, stars;
} work;

static work tree_gravity(nbor_context *context, star *stars, int count, double theta) {
    const nbor_system system = {.struct_size = sizeof system,
                                .count = count,
                                .positions = stars->x,
                                .position_stride = sizeof *stars};
    const nbor_tree_request request = {.struct_size = sizeof request,
                                       .masses = &stars->mass,
                                       .mass_stride = sizeof *stars,
                                       .theta = theta};
    nbor_tree tree = {.struct_size = sizeof tree};
    check(nbor_build_tree(context, &system, &request));
    check(nbor_get_tree(context, NBOR_HOST, &tree));

    /* The stars of a group share its two lists. */
    work done = {0};
    for (int64_t g = 0; g < tree.groups; g++)
        for (int32_t place = tree.group_starts[g]; place < tree.group_starts[g + 1]; place++) {
            star *target = &stars[tree.order[place]];
            double sum[3] = {0};
            for (int64_t k = tree.accepted_offsets[g]; k < tree.accepted_offsets[g + 1]; k++) {
                add_pull_of_node(&tree, tree.accepted_nodes[k], target->x, sum);
                done.nodes++;
            }
            for (int64_t k = tree.opened_offsets[g]; k < tree.opened_offsets[g + 1]; k++) {
                const int32_t leaf = tree.opened_leaves[k];
                for (int32_t other = tree.starts[leaf]; other < tree.ends[leaf]; other++)
                    add_pull_of_star(&stars[tree.order[other]], target->x, sum);
                done.stars += tree.ends[leaf] - tree.starts[leaf];
            }
            for (int a = 0; a < 3; a++)
                target->acceleration[a] = sum[a];
        }
    return done;
}

static double relative_error(const double value[3], const double exact[3]) {
    const double miss[3] = {value[0] - exact[0], value[1] - exact[1], value[2] - exact[2]};
    return sqrt(dot(miss, miss) / dot(exact, exact));
}

static int by_size(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static int stars_from_arguments(int argc, char **argv) {
    if (argc == 1)
        return DEFAULT_STARS;
    char *end;
    const long count = strtol(argv[1], &end, 10);
    if (argc > 2 || *end || count < 2 || count > MOST_STARS) {
        fprintf(stderr, "usage: gravity [number of stars, 2 to %d]\n", MOST_STARS);
        exit(EXIT_FAILURE);
    }
    return (int)count;
}

int main(int argc, char **argv) {
    const int count = stars_from_arguments(argc, argv);
    star *stars = calloc(count, sizeof *stars);
    if (!stars) {
        perror("gravity");
        return EXIT_FAILURE;
    }
    draw_plummer_sphere(stars, count);

    /* The stars are in random order, so the first ones are a fair sample. */
    static double exact[MOST_SAMPLES][3], errors[MOST_SAMPLES];
    const int samples = count < MOST_SAMPLES ? count : MOST_SAMPLES;
    for (int i = 0; i < samples; i++)
        for (int j = 0; j < count; j++)
            add_pull_of_star(&stars[j], stars[i].x, exact[i]);

    const nbor_options options = {.struct_size = sizeof options, .method = NBOR_TREE};
    nbor_context *context;
    check(nbor_init(&options, &context));

    printf("Plummer sphere of %d stars; errors of %d accelerations against direct summation\n\n",
           count, samples);
    printf("%6s %12s %12s %12s %12s %9s\n", "theta", "median", "99% below", "nodes/star",
           "stars/star", "seconds");
    for (size_t k = 0; k < sizeof THETAS / sizeof *THETAS; k++) {
        const clock_t start = clock();
        const work done = tree_gravity(context, stars, count, THETAS[k]);
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

        for (int i = 0; i < samples; i++)
            errors[i] = relative_error(stars[i].acceleration, exact[i]);
        qsort(errors, samples, sizeof *errors, by_size);
        printf("%6.2f %12.2e %12.2e %12.0f %12.0f %9.2f\n", THETAS[k], errors[samples / 2],
               errors[samples * 99 / 100], done.nodes / count, done.stars / count, seconds);
    }
    nbor_free(context);
    free(stars);
    return EXIT_SUCCESS;
}
