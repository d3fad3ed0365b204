/* Work and memory must follow the count, and not the volume. The benchmarks have the times. */
#include "run.h"

#include <math.h>
#include <stdio.h>

/* A Lennard-Jones liquid's density and half list, with the particles in no order. */
static const double density = 0.8442;
static const double r = 2.8;

/* Per particle. */
typedef struct Cost {
    double candidates;
    double bytes;
} Cost;

/* The portable code has the same groups on every processor. */
static Cost cost_of(const Scene *scene, int32_t method) {
    Run *run = open_run_as_given((nbor_options){sizeof(nbor_options), .method = method,
                                                .threads = 1, .cutoff = r, .pairs = NBOR_HALF,
                                                .instruction_set = NBOR_PORTABLE});
    const nbor_system system = scene_geometry(scene);
    OK(nbor_build(run->context, &system));
    const nbor_statistics statistics = statistics_of(run);
    close_runs();
    /* The droplet's surface has fewer. */
    const double entries = scene->count * density * 2 * M_PI / 3 * r * r * r;
    EXPECT(statistics.entries > 0.9 * entries && statistics.entries < 1.01 * entries);
    EXPECT(statistics.candidates > statistics.entries &&
           statistics.host_bytes > 4 * statistics.entries);
    return (Cost){(double)statistics.candidates / scene->count,
                  (double)statistics.host_bytes / scene->count};
}

static void expect_growth_within(const Scene *first, const Scene *second, double most) {
    for (int32_t method = 0; method <= NBOR_TREE; method++) {
        const Cost from = cost_of(first, method);
        const Cost to = cost_of(second, method);
        printf("method %d, a particle: %.1f to %.1f candidates, %.1f to %.1f bytes\n", method,
               from.candidates, to.candidates, from.bytes, to.bytes);
        EXPECT(to.candidates <= most * from.candidates);
        EXPECT(to.bytes <= most * from.bytes);
    }
}

static Scene bulk(Random *random, int32_t count) {
    return gas_scene(random, count, cbrt(count / density));
}

TEST(ON_CPU, from_200000_to_two_million_particles) {
    const Scene small = bulk(random, 200000);
    const Scene large = bulk(random, 2000000);
    expect_growth_within(&small, &large, 1.02);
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
    expect_growth_within(&liquid, &droplet, 1);
}
