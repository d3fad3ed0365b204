/* nbor_update under random motion, with and without trimming. */
#include "verify.h"

#include <math.h>

static nbor_options options_with_skin(Random *random) {
    nbor_options options = random_options(random, 1);
    options.skin = random_uniform(random, 0.05, 0.4);
    options.cutoff = 1 - options.skin;
    return options;
}

static void walk(Random *random, nbor_options options) {
    Scene scene = random_scene(random, 1, 70);
    if (random_chance(random, 0.3))
        disguise(random, &scene, 1);
    add_any_cutoff_rule(random, &scene, &options);
    if (random_chance(random, 0.2))
        add_bodies(random, &scene);
    place_on_cutoff(random, &scene, &options);
    Run *run = built_run(options, &scene);
    for (int step = 0; step < 5; step++) {
        note("step %d", step);
        if (random_chance(random, 0.5))
            deform(random, &scene, random_magnitude(random, 1e-3, 0.3) * options.skin);
        jiggle(random, &scene, random_magnitude(random, 0.01, 0.4) * options.skin);
        if (random_chance(random, 0.4))
            unwrap(random, &scene, 1);
        check_update(run, &scene);
    }
}

PROPERTY(ON_ALL, 40, random_motion_deformation_and_wrapping) {
    walk(random, options_with_skin(random));
}

PROPERTY(ON_ALL, 30, the_same_with_trimming) {
    nbor_options options = options_with_skin(random);
    options.trim = 1;
    options.trim_skin = random_chance(random, 0.5) ? 0 : random_uniform(random, 0, options.skin);
    walk(random, options);
}

/* The box is wide enough that the nearest image of a listed pair stays the same. */
PROPERTY(ON_ALL, 20, exclusions_and_ghosts_outlast_updates) {
    Scene scene = gas_scene(random, 80, 3);
    nbor_options options = options_with_skin(random);
    options.trim = random_chance(random, 0.5);
    add_tags(random, &scene);
    add_exclusions(random, &scene, &options);
    if (random_chance(random, 0.5)) {
        scene.count -= scene.ghost_count = 30;
        scene.periodic[1] = NBOR_THROUGH_GHOSTS;
    }
    Run *run = built_run(options, &scene);
    for (int step = 0; step < 3; step++) {
        deform(random, &scene, 0.1 * options.skin);
        jiggle(random, &scene, 0.2 * options.skin);
        unwrap(random, &scene, 1);
        check_update(run, &scene);
    }
}

/* Everything that can bring one unlisted pair together, in given shares of `amount`. */
typedef struct Approach {
    Entry pair;
    double squeeze;
    double steps[2];
    double growth;
    Random shear;
} Approach;

static Scene approached(const Scene *start, const Approach *plan, double amount) {
    Scene scene = scene_clone(start);
    const double *d = plan->pair.vector;
    const double length = plan->pair.distance;
    add_scaled(scene.x[plan->pair.i], amount * plan->steps[0] / length, d);
    add_scaled(scene.x[plan->pair.j], -amount * plan->steps[1] / length, d);
    double matrix[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int axis = 0; axis < 3; axis++)
        add_scaled(matrix[axis], -amount * plan->squeeze * d[axis] / (length * length), d);
    scene_transform(&scene, matrix);
    Random shear = plan->shear;
    if (shear.state)
        deform(&shear, &scene, 0.1 * amount);
    if (scene.radii) {
        scene.radii[plan->pair.i] += amount * plan->growth;
        scene.radii[plan->pair.j] += amount * plan->growth;
    }
    return scene;
}

static double random_share(Random *random) {
    return random_chance(random, 0.3) ? 0 : random_uniform(random, 0, 1);
}

/* Bisects for the most that nbor_check lets pass, where a loose bound would lose the pair. */
PROPERTY(ON_ALL, 40, worst_motion_that_the_check_allows) {
    Scene start = random_box(random, 1.2, 5);
    scatter(random, &start, 6);
    nbor_options options = options_with_skin(random);
    options.outputs |= NBOR_SHIFTS;
    if (random_chance(random, 0.4))
        add_radii(random, &start, &options,
                  random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_OWN));
    if (random_chance(random, 0.3))
        translate(random, &start, 0x1p34);
    Approach plan = {.pair = {.j = 1}};
    if (start.radii)
        start.radii[1] = start.radii[0];
    Point d;
    random_vector(random, start.dimensions, oracle_radius(&start, &options, 0, 1) * (1 + 1e-15), d);
    for (int axis = 0; axis < 3; axis++)
        start.x[1][axis] = start.x[0][axis] + d[axis];
    oracle_measure(&start, &plan.pair);
    plan.squeeze = random_share(random);
    plan.steps[0] = random_share(random);
    plan.steps[1] = random_share(random);
    plan.growth = random_share(random);
    plan.shear.state = random_chance(random, 0.3) ? random_bits(random) : 0;
    if (random_chance(random, 0.3))
        unreduce_cell(random, &start);

    Run *run = built_run(options, &start);
    double allowed = 0;
    for (int halvings = 1; halvings <= 22; halvings++) {
        const double amount = allowed + ldexp(1, -halvings);
        const Scene scene = approached(&start, &plan, amount);
        allowed = is_stale(run, &scene) ? allowed : amount;
    }
    const Scene scene = approached(&start, &plan, allowed);
    EXPECT(!check_update(run, &scene));
}

PROPERTY(ON_ALL, 20, wrapping_alone_forces_no_build) {
    Scene scene = random_box(random, 0.6, 5);
    scatter(random, &scene, 30);
    unreduce_cell(random, &scene);
    scene.precision = random_integer(random, NBOR_F64, NBOR_F32);
    scene_round(&scene);
    Run *run = built_run(options_with_skin(random), &scene);
    const int64_t entries = list_of(run).entries;
    for (int step = 0; step < 3; step++) {
        unwrap(random, &scene, scene.precision == NBOR_F64 && step == 2 ? 1000 : 1);
        EXPECT(!check_update(run, &scene));
        EXPECT_EQUAL(list_of(run).entries, entries);
    }
}
