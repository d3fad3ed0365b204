/* How time and memory follow the count and the volume. Verdicts are printed and fail nothing. */
#include "run.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

/* A Lennard-Jones liquid's density and half list, with the particles in no order. */
static const double density = 0.8442;
static const double r = 2.8;
static const char *const method_names[] = {"automatic", "cells", "tree"};

/* Per particle. */
typedef struct Cost {
    double nanoseconds;
    double bytes;
} Cost;

/* The least processor time on one thread, after a build that sizes the storage. */
static Cost cost_of(const Scene *scene, int32_t method) {
    Run *run = open_run_as_given((nbor_options){sizeof(nbor_options), .method = method,
                                                .threads = 1, .cutoff = r, .pairs = NBOR_HALF});
    const nbor_system system = scene_geometry(scene);
    OK(nbor_build(run->context, &system));
    double seconds = INFINITY;
    for (int round = 0; round < 5; round++) {
        const clock_t start = clock();
        OK(nbor_build(run->context, &system));
        seconds = fmin(seconds, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    const nbor_statistics statistics = statistics_of(run);
    close_runs();
    /* The droplet's surface has fewer. */
    const double entries = scene->count * density * 2 * M_PI / 3 * r * r * r;
    EXPECT(statistics.entries > 0.9 * entries && statistics.entries < 1.01 * entries);
    return (Cost){1e9 * seconds / scene->count, (double)statistics.host_bytes / scene->count};
}

static void report(int32_t method, const char *unit, double from, double to, double most) {
    printf("%-9s %6.1f to %6.1f %-5s per particle, %.2fx: target of %gx %s\n", method_names[method],
           from, to, unit, to / from, most, to <= most * from ? "met" : "MISSED");
}

static void compare(const Scene *first, const Scene *second, double most_memory) {
    for (int32_t method = 0; method <= NBOR_TREE; method++) {
        const Cost from = cost_of(first, method);
        const Cost to = cost_of(second, method);
        report(method, "ns", from.nanoseconds, to.nanoseconds, 2);
        report(method, "bytes", from.bytes, to.bytes, most_memory);
    }
}

static Scene bulk(Random *random, int32_t count) {
    return gas_scene(random, count, cbrt(count / density));
}

TEST(ON_CPU, from_200000_to_two_million_particles) {
    const Scene small = bulk(random, 200000);
    const Scene large = bulk(random, 2000000);
    compare(&small, &large, 1);
}

/* It lies around the box's corner, so that its wrapped particles span the whole box. */
TEST(ON_CPU, from_the_bulk_to_a_droplet_in_a_box_1000_times_wider) {
    const Scene liquid = bulk(random, 200000);
    const double radius = cbrt(liquid.count / density * 3 / (4 * M_PI));
    const double edge = 1000 * 2 * radius;
    const Scene droplet = scene_cube(edge, liquid.count, NULL);
    for (int32_t i = 0; i < droplet.count; i++) {
        random_vector(random, 3, radius * cbrt(random_uniform(random, 0, 1)), droplet.x[i]);
        for (int axis = 0; axis < 3; axis++)
            droplet.x[i][axis] += droplet.x[i][axis] < 0 ? edge : 0;
    }
    compare(&liquid, &droplet, 2);
}
