/* nbor_build_tree and nbor_get_tree. */
#include "gravity.h"
#include "verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const nbor_tree_request defaults = {0};

static Run *open_tree_run(Random *random) {
    return open_run((nbor_options){.method = NBOR_TREE,
                                   .index_base = random_chance(random, 0.4),
                                   .threads = random_integer(random, 0, 4)});
}

static nbor_tree_request random_request(Random *random) {
    nbor_tree_request request = {.skip_interactions = random_chance(random, 0.15)};
    if (random_chance(random, 0.8))
        request.leaf_size = (int32_t)random_magnitude(random, 1, 100);
    if (random_chance(random, 0.8))
        request.group_size = (int32_t)random_magnitude(random, 1, 1025);
    if (random_chance(random, 0.8))
        request.theta = random_magnitude(random, 0.1, 3);
    return request;
}

/* Often NULL, and sometimes mostly zeros. */
static double *random_weights(Random *random, int32_t count) {
    if (random_chance(random, 0.25))
        return NULL;
    const double zeros = random_chance(random, 0.4) ? random_uniform(random, 0.5, 1.1) : 0;
    const int32_t precision = random_integer(random, NBOR_F64, NBOR_F32);
    double *weights = SCRATCH(double, count);
    for (int32_t i = 0; i < count; i++)
        if (!random_chance(random, zeros))
            weights[i] = rounded(random_magnitude(random, 1e-6, 1e6), precision);
    return weights;
}

static void add_weights(Random *random, Scene *scene) {
    scene->masses = random_weights(random, scene_size(scene));
    scene->softenings = random_weights(random, scene_size(scene));
}

/* The cell may be periodic, and must make no difference. */
static Scene random_stars(Random *random) {
    const double scale = random_magnitude(random, 1e-10, 1e20);
    Scene scene = random_box(random, scale, 10 * scale);
    scene.precision = random_chance(random, 0.3) ? NBOR_F32 : NBOR_F64;
    const int32_t count = (int32_t)random_magnitude(random, 1, 500);
    if (random_chance(random, 0.4))
        nest_clusters(random, &scene, count);
    else
        scatter(random, &scene, count);
    if (random_chance(random, 0.3))
        translate(random, &scene, random_magnitude(random, 1, 1e7) * scale);
    if (random_chance(random, 0.2))
        scene.count -= scene.ghost_count = random_integer(random, 0, count);
    add_weights(random, &scene);
    return scene;
}

PROPERTY(ON_ALL, 25, nodes_groups_and_lists_of_unrelated_systems_in_one_context) {
    Run *run = open_tree_run(random);
    for (int step = 0; step < 2; step++) {
        note("step %d", step);
        const Scene scene = random_stars(random);
        check_tree(run, &scene, random_request(random));
    }
}

/* Distances equal opening radii here, and particles lie on the planes that divide nodes. */
PROPERTY(ON_ALL, 4, lattices) {
    const Scene scene = lattice_scene(1 << random_integer(random, 0, 2), 4, 2);
    nbor_tree_request request = random_request(random);
    request.theta = 0.5 * random_integer(random, 1, 2);
    check_tree(open_tree_run(random), &scene, request);
}

TEST(ON_ALL, no_particles_one_and_many_in_one_place) {
    static const int32_t counts[] = {0, 1, 2, 200, 0};
    Run *run = open_tree_run(random);
    for (int k = 0; k < LENGTH(counts); k++) {
        note("%d particles", counts[k]);
        Scene scene = scene_cube(0, counts[k], NULL);
        translate(random, &scene, k % 2);
        check_tree(run, &scene, defaults);
        check_tree(run, &scene, (nbor_tree_request){.refit = 1, .skip_interactions = 1});
    }
}

/* The squares of these lengths underflow, wholly or in part. Their moments need not. */
PROPERTY(ON_ALL, 4, tiny_systems) {
    Scene scene = gas_scene(random, 100, random_magnitude(random, 1e-190, 1e-155));
    scene.masses = SCRATCH(double, scene.count);
    for (int32_t i = 0; i < scene.count; i++)
        scene.masses[i] = random_magnitude(random, 1e98, 1e100);
    const nbor_tree tree = check_tree(open_tree_run(random), &scene,
                                      (nbor_tree_request){.leaf_size = 2, .group_size = 4});
    EXPECT(tree.accepted_offsets[tree.groups] > 0);
}

static bool overlap(const double a[6], const double b[6]) {
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= a[3 + axis] < b[axis] || b[3 + axis] < a[axis];
    return !apart;
}

/* Any grouping at all would pass the checks of sums. */
TEST(ON_ALL, children_divide_space_and_lists_are_short) {
    for (int32_t dimensions = 1; dimensions <= 3; dimensions++) {
        note("%d dimensions", dimensions);
        Scene scene = scene_cube(1, 0, NULL);
        scene.dimensions = dimensions;
        scatter(random, &scene, 1000);
        const nbor_tree tree = check_tree(open_tree_run(random), &scene,
                                          (nbor_tree_request){.leaf_size = 4, .theta = 1});
        EXPECT_EQUAL(tree.child_counts[0], 1 << dimensions);
        for (int32_t node = 0; node < tree.nodes; node++)
            for (int32_t a = 1; a < tree.child_counts[node]; a++)
                for (int32_t b = 0; b < a; b++)
                    EXPECT(!overlap(&tree.boxes[6 * (tree.first_children[node] + a)],
                                    &tree.boxes[6 * (tree.first_children[node] + b)]));
        EXPECT(tree.groups < scene.count / 6);
        EXPECT(tree.opened_offsets[tree.groups] < tree.groups * tree.nodes / 4);
    }
}

#define EXPECT_SAME_ARRAY(a, b, array, count)                                                      \
    EXPECT(memcmp((a)->array, (b)->array, (size_t)(count) * sizeof *(a)->array) == 0)

static void expect_same_shape(const nbor_tree *a, const nbor_tree *b) {
    EXPECT(a->nodes == b->nodes && a->groups == b->groups);
    EXPECT_SAME_ARRAY(a, b, order, a->particles);
    EXPECT_SAME_ARRAY(a, b, starts, a->nodes);
    EXPECT_SAME_ARRAY(a, b, ends, a->nodes);
    EXPECT_SAME_ARRAY(a, b, group_starts, a->groups);
}

PROPERTY(ON_ALL, 12, a_refit_keeps_the_shape_and_renews_the_rest) {
    Scene scene = random_stars(random);
    nbor_tree_request request = random_request(random);
    Run *run = open_tree_run(random);
    const nbor_tree first = check_tree(run, &scene, request);
    jiggle(random, &scene, random_magnitude(random, 0.01, 10) * fabs(scene.cell[0][0]));
    add_weights(random, &scene);
    request.refit = 1;
    request.theta = random_uniform(random, 0.2, 1);
    request.skip_interactions = 0;
    const nbor_tree refitted = check_tree(run, &scene, request);
    expect_same_shape(&refitted, &first);
}

TEST(ON_ALL, a_refit_with_other_counts_or_sizes_is_a_build) {
    Run *run = open_tree_run(random);
    nbor_tree_request request = {.refit = 1};
    for (int step = 0; step < 4; step++) {
        note("step %d", step);
        const Scene scene = plummer_scene(random, step ? 150 : 151);
        request.leaf_size = step < 2 ? 8 : 3;
        request.group_size = step < 3 ? 20 : 5;
        const nbor_tree tree = check_tree(run, &scene, request);
        const nbor_tree fresh = check_tree(open_tree_run(random), &scene, request);
        expect_same_shape(&tree, &fresh);
    }
}

TEST(ON_CPU, thread_count_changes_no_bit) {
    Scene scene = plummer_scene(random, 12000);
    add_weights(random, &scene);
    nbor_tree trees[2];
    for (int k = 0; k < 2; k++) {
        Run *run = open_run((nbor_options){.method = NBOR_TREE, .threads = 1 + 2 * k});
        OK(try_build_tree(run, &scene, (nbor_tree_request){.theta = 1}));
        trees[k] = tree_of(run);
    }
    expect_same_shape(trees, trees + 1);
    EXPECT_SAME_ARRAY(trees, trees + 1, moments, 6 * trees->nodes);
    EXPECT_SAME_ARRAY(trees, trees + 1, accepted_offsets, trees->groups + 1);
    EXPECT_SAME_ARRAY(trees, trees + 1, accepted_nodes, trees->accepted_offsets[trees->groups]);
}

TEST(ON_ALL, the_list_and_the_tree_leave_each_other_alone) {
    Scene gas = gas_scene(random, 100, 4);
    const Scene stars = plummer_scene(random, 70);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.2, .outputs = NBOR_VECTORS}, &gas);
    OK(nbor_build_tree(run->context, stage(run, &stars), NULL));
    nbor_tree before = {.struct_size = sizeof before};
    OK(nbor_get_tree(run->context, run->list_memory, &before));
    expect_exact(run, &gas);
    jiggle(random, &gas, 0.01);
    EXPECT(!check_update(run, &gas));

    run->options.method = NBOR_TREE;
    apply_options(run);
    build_exact(run, &gas);
    gas.x[0][0] = NAN;
    INVALID(try_build(run, &gas), "nan");
    nbor_tree after = {.struct_size = sizeof after};
    OK(nbor_get_tree(run->context, run->list_memory, &after));
    assert_memory_equal(&after, &before, sizeof after);
    after = tree_of(run);
    expect_tree(&after, &stars, defaults);
}

TEST(ON_GPU, every_route_with_every_backend) {
    const int32_t backends[] = {variant.backend, NBOR_AUTO, NBOR_CPU};
    for (int k = 0; k < LENGTH(backends); k++) {
        Run *run = open_run_as_given(
            (nbor_options){sizeof(nbor_options), backends[k], .method = NBOR_TREE});
        for (int route = 0; route < 4; route++) {
            note("backend %d, route %d", backends[k], route);
            Scene scene = plummer_scene(random, 60);
            add_weights(random, &scene);
            run->storage.memory = route % 2;
            run->list_memory = route / 2;
            check_tree(run, &scene, (nbor_tree_request){.leaf_size = 4, .refit = route > 1});
        }
    }
}

static void expect_no_tree(Run *run) {
    nbor_tree tree = {.struct_size = sizeof tree};
    REFUSED(nbor_get_tree(run->context, run->list_memory, &tree), NBOR_NO_LIST, "nbor_build_tree");
}

/* The tree is gone then, the list is not, and a refit has nothing stale to keep. */
#define WITH(assignment, status, ...)                                                              \
    do {                                                                                           \
        note("%s", #assignment);                                                                   \
        Scene scene = scene_clone(&sound);                                                         \
        nbor_tree_request request = {.refit = random_chance(random, 0.5)};                         \
        assignment;                                                                                \
        REFUSED(try_build_tree(run, &scene, request), status, __VA_ARGS__);                        \
        expect_no_tree(run);                                                                       \
        expect_exact(run, &sound);                                                                 \
        check_tree(run, &sound, (nbor_tree_request){.refit = 1});                                  \
    } while (0)

TEST(ON_ALL, bad_requests_and_values) {
    Scene sound = plummer_scene(random, 60);
    sound.masses = SCRATCH(double, sound.count);
    sound.softenings = SCRATCH(double, sound.count);
    Run *run = built_run((nbor_options){.cutoff = 0.3, .index_base = 1}, &sound);
    expect_no_tree(run);
    WITH(request.leaf_size = -2, NBOR_INVALID_ARGUMENT, "leaf_size", "-2");
    WITH(request.group_size = 1025, NBOR_INVALID_ARGUMENT, "group_size", "1025");
    WITH(request.theta = -0.5, NBOR_INVALID_ARGUMENT, "theta", "-0.5");
    WITH(request.theta = NAN, NBOR_INVALID_ARGUMENT, "theta", "nan");
    WITH(request.reserved = 1, NBOR_INVALID_ARGUMENT, "reserved");
    WITH(scene.x[41][2] = NAN, NBOR_INVALID_ARGUMENT, "42", "nan");
    WITH(scene.masses[41] = -2.5, NBOR_INVALID_ARGUMENT, "masses", "42", "-2.5");
    WITH(scene.masses[41] = INFINITY, NBOR_INVALID_ARGUMENT, "masses", "42", "inf");
    WITH(scene.softenings[41] = -2.5, NBOR_INVALID_ARGUMENT, "softenings", "42", "-2.5");
    WITH(scene.softenings[41] = NAN, NBOR_INVALID_ARGUMENT, "softenings", "42", "nan");
    WITH(scene.x[41][2] = 1e200, NBOR_LIMIT_EXCEEDED, "positions");
    WITH(scene = scene_batch(&sound, 1), NBOR_INVALID_ARGUMENT, "batch");
}

TEST(ON_ALL, bad_arguments_and_too_little_memory) {
    const Scene scene = plummer_scene(random, 2000);
    Run *run = open_run((nbor_options){.method = NBOR_TREE, .max_bytes = 3 << 20, .threads = 1});
    const nbor_system *system = stage(run, &scene);
    nbor_tree_request request = {.struct_size = sizeof request, .real_bytes = 2};
    nbor_tree tree = {.struct_size = sizeof tree};
    INVALID(nbor_build_tree(NULL, system, NULL), "context");
    INVALID(nbor_build_tree(run->context, NULL, NULL), "system");
    INVALID(nbor_build_tree(run->context, system, &defaults), "struct_size");
    INVALID(nbor_build_tree(run->context, system, &request), "real_bytes", "2");
    request = (nbor_tree_request){sizeof request, .masses = system->positions, .mass_stride = 3};
    INVALID(nbor_build_tree(run->context, system, &request), "mass_stride", "3");

    request = (nbor_tree_request){.leaf_size = 1, .group_size = 1, .theta = 0.3};
    REFUSED(try_build_tree(run, &scene, request), NBOR_LIMIT_EXCEEDED, "max_bytes");
    expect_no_tree(run);
    check_tree(run, &scene, (nbor_tree_request){.skip_interactions = 1});
    INVALID(nbor_get_tree(NULL, NBOR_HOST, &tree), "context");
    INVALID(nbor_get_tree(run->context, 2, &tree), "memory", "2");
    INVALID(nbor_get_tree(run->context, NBOR_HOST, NULL), "tree");
    INVALID(nbor_get_tree(run->context, NBOR_HOST, &(nbor_tree){0}), "struct_size");
}

/* Each particle would meet all others: 2.5e7 interactions, of which max_bytes holds under 1e6. A
 * bound counts 512 groups at a time. */
TEST(ON_HOST, interactions_that_cannot_fit_are_not_counted_to_the_end) {
    const Scene scene = gas_scene(random, 5000, 1);
    Run *run = open_run((nbor_options){.method = NBOR_TREE, .max_bytes = 4 << 20, .threads = 1});
    const nbor_tree_request request = {.leaf_size = 1, .group_size = 1, .theta = 1e-6};
    REFUSED(try_build_tree(run, &scene, request), NBOR_LIMIT_EXCEEDED, "at least ", "theta");
    const double counted =
        strtod(strstr(nbor_last_error(), "at least ") + strlen("at least "), NULL);
    EXPECT(counted > 1e5 && counted < 1.1e6);
}
