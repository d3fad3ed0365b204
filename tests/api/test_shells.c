/* Lattices with a whole shell at the cutoff, where most rows have many pairs in doubt. */
#include "verify.h"

#include <math.h>

/* Gives every pair the cutoff that the options have, through radii or a table of types. */
static void restate_cutoff(Random *random, Scene *scene, nbor_options *options) {
    const int32_t rule = random_integer(random, 0, NBOR_RADIUS_OWN);
    if (rule == 0) {
        double *table = SCRATCH(double, 4);
        table[0] = table[1] = table[2] = options->cutoff;
        table[3] = random_chance(random, 0.5) ? 0 : options->cutoff / 2;
        options->type_count = 2;
        options->type_cutoffs = table;
        scene->types = SCRATCH(int32_t, scene->count);
        for (int32_t i = 0; i < scene->count; i++)
            scene->types[i] = random_chance(random, 0.3);
        return;
    }
    options->radius_rule = rule;
    options->pairs = rule == NBOR_RADIUS_OWN ? NBOR_FULL : options->pairs;
    options->radius_scale = 2;
    scene->radii = SCRATCH(double, scene->count);
    for (int32_t i = 0; i < scene->count; i++)
        scene->radii[i] = options->cutoff / (rule == NBOR_RADIUS_SUM || i % 7 == 6 ? 4 : 2);
    options->cutoff /= 2;
}

PROPERTY(ON_FAST, 30, a_shell_at_the_cutoff_under_any_rule) {
    const double constant = random_magnitude(random, 0.1, 10);
    const bool is_fcc = random_chance(random, 0.4);
    Scene scene = is_fcc ? lattice_scene(4, random_integer(random, 1, 4), constant)
                         : lattice_scene(1, random_integer(random, 2, 6), constant);
    /* These shells have 12 or 24 sites. */
    const double r = constant * sqrt(is_fcc ? 1.5 : random_chance(random, 0.5) ? 2 : 5);
    nbor_options options = random_options(random, r);
    options.cutoff = r;
    options.skin = 0;
    if (random_chance(random, 0.3))
        add_scaled(scene.cell[1], 1, scene.cell[0]);
    if (random_chance(random, 0.3))
        unwrap(random, &scene, 2);
    if (random_chance(random, 0.5))
        restate_cutoff(random, &scene, &options);
    if (random_chance(random, 0.2))
        add_bodies(random, &scene);

    const int32_t form = random_integer(random, 0, 3);
    if (form == 0) {
        options.pairs = NBOR_FULL;
        scene = split_into_sets(random, &scene);
    } else if (form == 1) {
        /* In a periodic cell, two images of an excluded pair could be equally near. */
        scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = 0;
        add_tags(random, &scene);
        add_exclusions(random, &scene, &options);
        scene.count -= scene.ghost_count = scene.count / 3;
    }
    check_scene(options, &scene);
}
