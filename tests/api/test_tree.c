/* What only the tree has or is made for. `--method tree` runs the other topics with it. */
#include "gravity.h"
#include "verify.h"

#include <math.h>

static nbor_options tree_options(Random *random, double r) {
    nbor_options options = random_options(random, r);
    options.method = NBOR_TREE;
    if (random_chance(random, 0.7))
        random_tuning(random, &options, r);
    return options;
}

/* A skin would hide the small cutoffs. */
static nbor_options skinless_options(Random *random) {
    nbor_options options = tree_options(random, 1);
    options.skin = random_chance(random, 0.7) ? 0 : random_magnitude(random, 1e-5, 0.1);
    return options;
}

/* Each particle lies about its pair cutoff from an earlier one, so small ones have neighbors too.
 */
static void gather_by_cutoff(Random *random, Scene *scene, const nbor_options *options) {
    for (int32_t j = 1; j < scene->count; j++) {
        const int32_t i = random_integer(random, 0, j - 1);
        const double r = fmax(0, oracle_radius(scene, options, i, j));
        random_vector(random, scene->dimensions, random_uniform(random, 0.5, 3) * r, scene->x[j]);
        add_scaled(scene->x[j], 1, scene->x[i]);
    }
    scene_round(scene);
    place_on_cutoff(random, scene, options);
}

static Scene roomy_scene(Random *random, int32_t most) {
    Scene scene = random_box(random, 1.5, random_chance(random, 0.5) ? 4 : 100);
    scene.precision = random_chance(random, 0.3) ? NBOR_F32 : NBOR_F64;
    scatter(random, &scene, random_integer(random, 1, most));
    return scene;
}

PROPERTY(ON_ALL, 45, radii_over_orders_of_magnitude) {
    Scene scene = roomy_scene(random, 200);
    nbor_options options = skinless_options(random);
    add_radii(random, &scene, &options, random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_OWN));
    options.cutoff *= random_magnitude(random, 1e-6, 1);
    spread_radii(random, &scene, random_magnitude(random, 10, 1e8));
    gather_by_cutoff(random, &scene, &options);
    if (random_chance(random, 0.3))
        unwrap(random, &scene, 3);
    check_scene(options, &scene);
}

PROPERTY(ON_ALL, 15, cutoffs_by_type_over_orders_of_magnitude) {
    enum { TYPES = 4 };
    Scene scene = roomy_scene(random, 200);
    nbor_options options = skinless_options(random);
    double table[TYPES][TYPES];
    for (int a = 0; a < TYPES; a++)
        for (int b = 0; b <= a; b++)
            table[a][b] = table[b][a] =
                a > 0 && random_chance(random, 0.2) ? 0 : random_magnitude(random, 1e-5, 1);
    options.type_count = TYPES;
    options.type_cutoffs = &table[0][0];
    scene.types = SCRATCH(int32_t, scene.count);
    for (int32_t i = 0; i < scene.count; i++)
        scene.types[i] = (int32_t)random_magnitude(random, 1, TYPES + 1) - 1;
    gather_by_cutoff(random, &scene, &options);
    check_scene(options, &scene);
}

TEST(ON_FAST, leaves_of_every_size) {
    static const int32_t sizes[] = {1, 2, 7, 33, 200, 1024};
    const Scene scene = gas_scene(random, 1100, 12);
    nbor_options options = {.cutoff = 1, .method = NBOR_TREE, .outputs = NBOR_SHIFTS};
    const Entries expected = check_scene(options, &scene);
    int64_t nodes = INT64_MAX;
    for (int k = 0; k < LENGTH(sizes); k++) {
        note("leaf_size %d", sizes[k]);
        options.leaf_size = sizes[k];
        Run *run = built_run(options, &scene);
        expect_same(listed(run, &scene), expected);
        const nbor_statistics used = statistics_of(run);
        EXPECT(used.method == NBOR_TREE && used.leaf_size == sizes[k] && used.tree_levels > 1);
        EXPECT(used.tree_nodes > scene.count / sizes[k] && used.tree_nodes <= nodes);
        nodes = used.tree_nodes;
    }
}

PROPERTY(ON_ALL, 30, clusters_within_clusters) {
    Scene scene = roomy_scene(random, 1);
    nest_clusters(random, &scene, random_integer(random, 20, 120));
    nbor_options options = tree_options(random, random_magnitude(random, 1e-8, 1));
    add_any_cutoff_rule(random, &scene, &options);
    if (random_chance(random, 0.3))
        add_bodies(random, &scene);
    check_scene(options, &scene);
}

/* Splitting in halves until each leaf has one particle would take 300 levels, or never end. */
TEST(ON_FAST, neither_coincidence_nor_a_geometric_series_makes_the_tree_deep) {
    for (int32_t dimensions = 1; dimensions <= 3; dimensions++) {
        note("%d dimensions", dimensions);
        Scene scene = scene_cube(0, 400, NULL);
        scene.dimensions = dimensions;
        scene.radii = SCRATCH(double, scene.count);
        for (int32_t i = 0; i < scene.count; i++) {
            for (int axis = 0; axis < dimensions; axis++)
                scene.x[i][axis] = i < 300 ? ldexp(1, -i) : 0.75;
            scene.radii[i] = i < 300 ? 1.5 * scene.x[i][0] : 0.01;
        }
        Run *run = open_run(
            (nbor_options){.method = NBOR_TREE, .radius_rule = NBOR_RADIUS_OWN, .leaf_size = 1});
        EXPECT(build_exact(run, &scene).count > 100L * 99);
        EXPECT(statistics_of(run).tree_levels < 100);
    }
}

/* Each level parts one particle from a pile that overfills a leaf, which makes more nodes than
 * there is room for at first. The crowd is also too small for the first keys of `nearest`. */
TEST(ON_CPU, long_chains_of_nodes_get_more_room_and_longer_keys) {
    enum { CHAINS = 32, LINKS = 33, LEAF = 32, CHAIN = LINKS + LEAF + 1, CROWD = 300 };
    Scene scene = scene_cube(0, CHAINS * CHAIN + CROWD, NULL);
    scene.dimensions = 1;
    for (int32_t chain = 0, i = 0; chain < CHAINS; chain++)
        for (int32_t link = 0; link < CHAIN; link++)
            scene.x[i++][0] = chain + (link < LINKS ? ldexp(0.75, -link) : 0);
    for (int32_t k = 0; k < CROWD; k++)
        scene.x[CHAINS * CHAIN + k][0] = CHAINS - 1e-8 * k;
    const int64_t usual = 12 * scene.count / LEAF + 1024 + 1;
    for (int32_t nearest = 0; nearest <= 1; nearest++) {
        note("nearest %d", nearest);
        nbor_options options = {.method = NBOR_TREE,
                                .cutoff = nearest ? 1 : 1e-10,
                                .nearest = nearest,
                                .sorted = 1,
                                .leaf_size = LEAF};
        Run *run = built_run(options, &scene);
        EXPECT(statistics_of(run).tree_nodes > usual);
        /* The oracle would take a second. Leaves of one have all their room from the start. */
        options.leaf_size = 1;
        expect_same_order(in_list_order(run), in_list_order(built_run(options, &scene)));
    }
    const nbor_tree_request request = {.leaf_size = LEAF, .skip_interactions = 1};
    EXPECT(check_tree(open_run((nbor_options){.method = NBOR_TREE}), &scene, request).nodes >
           usual);
}

/* Small systems are not sorted, and have larger groups than an option can name. */
TEST(ON_FAST, the_sizes_in_the_statistics_repeat_the_build) {
    static const int32_t counts[] = {5, 14, 30, 90, 300};
    for (int k = 0; k < LENGTH(counts); k++) {
        note("%d particles", counts[k]);
        const Scene scene = gas_scene(random, counts[k], 4);
        nbor_options options = {.cutoff = 1, .method = NBOR_TREE, .pairs = NBOR_HALF};
        Run *chosen = built_run(options, &scene);
        const nbor_statistics used = statistics_of(chosen);
        options.group_size = used.group_size;
        options.block_size = used.block_size;
        options.leaf_size = used.leaf_size;
        Run *given = built_run(options, &scene);
        EXPECT_EQUAL(statistics_of(given).group_size, used.group_size);
        EXPECT_EQUAL(statistics_of(given).candidates, used.candidates);
        expect_same_order(in_list_order(given), in_list_order(chosen));
    }
}

static void expect_sorts_and_refits(Run *run, int64_t sorts, int64_t refits) {
    EXPECT_EQUAL(statistics_of(run).index_builds, sorts);
    EXPECT_EQUAL(statistics_of(run).refits, refits);
}

TEST(ON_FAST, refits_stand_in_for_sorts_while_the_counts_stay) {
    Scene scene = gas_scene(random, 200, 6);
    Run *run = open_run((nbor_options){.cutoff = 1, .method = NBOR_TREE, .refits = 2});
    int64_t nodes = 0;
    for (int build = 0; build < 5; build++) {
        note("build %d", build);
        jiggle(random, &scene, 0.1);
        build_exact(run, &scene);
        expect_sorts_and_refits(run, 1 + build / 3, build - build / 3);
        EXPECT(build % 3 == 0 || statistics_of(run).tree_nodes == nodes);
        nodes = statistics_of(run).tree_nodes;
    }
    scene.count--;
    build_exact(run, &scene);
    expect_sorts_and_refits(run, 3, 3);
    run->options.refits = 0;
    apply_options(run);
    build_exact(run, &scene);
    build_exact(run, &scene);
    expect_sorts_and_refits(run, 5, 3);
}

/* The old order may be of no use at all, and the list must still be right. */
PROPERTY(ON_FAST, 30, refits_follow_any_change) {
    Scene scene = roomy_scene(random, 80);
    nbor_options options = tree_options(random, random_magnitude(random, 0.1, 1));
    options.refits = 100;
    add_any_cutoff_rule(random, &scene, &options);
    if (random_chance(random, 0.2))
        scene.count -= scene.ghost_count = random_integer(random, 0, scene.count);
    if (scene.ghost_count)
        add_tags(random, &scene);
    Run *run = built_run(options, &scene);
    for (int step = 1; step <= 4; step++) {
        note("step %d", step);
        jiggle(random, &scene, random_magnitude(random, 0.01, 5));
        if (random_chance(random, 0.4))
            unwrap(random, &scene, 2);
        if (random_chance(random, 0.4))
            deform(random, &scene, 0.15);
        if (scene.radii)
            scene.radii[random_integer(random, 0, scene_size(&scene) - 1)] = 0.4 * step;
        if (random_chance(random, 0.15))
            scene.periodic[0] = !scene.periodic[0];
        if (random_chance(random, 0.2))
            add_bodies(random, &scene);
        build_exact(run, &scene);
    }
    EXPECT_EQUAL(statistics_of(run).index_builds + statistics_of(run).refits, 5);
}

TEST(ON_FAST, wrapped_particles_and_grown_radii_need_no_sort) {
    Scene scene = gas_scene(random, 200, 6);
    nbor_options options = {.cutoff = 0.6, .skin = 0.1, .method = NBOR_TREE, .refits = 9};
    add_radii(random, &scene, &options, NBOR_RADIUS_SUM);
    Run *run = built_run(options, &scene);
    translate(random, &scene, 0.5);
    for (int32_t k = 0; k < 3 * scene.count; k++)
        scene.x[k / 3][k % 3] = fmod(scene.x[k / 3][k % 3] + 6, 6);
    EXPECT(check_update(run, &scene));
    scene.radii[77] = 2;
    EXPECT(check_update(run, &scene));
    expect_sorts_and_refits(run, 1, 2);
}

/* Fine grains at the density of a packing, and two boulders. */
static Scene powder(Random *random, int32_t count, double boulder) {
    const double edge = cbrt(count);
    Scene scene = gas_scene(random, count, edge);
    scene.radii = SCRATCH(double, count);
    for (int32_t i = 0; i < count; i++)
        scene.radii[i] = i % (count / 2) == 7 ? boulder : random_uniform(random, 0.02, 0.1);
    return scene;
}

/* Smoothing lengths that follow the density. */
static Scene cloud(Random *random, int32_t count) {
    Scene scene = plummer_scene(random, count);
    scene.radii = SCRATCH(double, count);
    for (int32_t i = 0; i < count; i++)
        scene.radii[i] = cbrt(4.0 / count) * pow(1 + dot(scene.x[i], scene.x[i]), 5.0 / 6);
    return scene;
}

TEST(ON_FAST, the_automatic_choice_follows_the_data_of_each_build) {
    Scene even = powder(random, 3000, 1);
    for (int32_t i = 0; i < even.count; i++)
        even.radii[i] = random_uniform(random, 0.9, 1);
    const Scene scenes[] = {even, powder(random, 3000, 7), cloud(random, 3000), even};
    const int32_t methods[] = {NBOR_CELLS, NBOR_TREE, NBOR_TREE, NBOR_CELLS};
    nbor_options options = for_variant((nbor_options){.radius_rule = NBOR_RADIUS_MAX});
    options.method = 0;
    Run *run = open_run_as_given(options);
    for (int k = 0; k < LENGTH(scenes); k++) {
        note("scene %d", k);
        OK(try_build(run, &scenes[k]));
        EXPECT_EQUAL(statistics_of(run).method, methods[k]);
        Run *forced =
            open_run((nbor_options){.radius_rule = NBOR_RADIUS_MAX, .method = methods[k]});
        OK(try_build(forced, &scenes[k]));
        expect_same_order(in_list_order(run), in_list_order(forced));
    }
}

TEST(ON_FAST, a_few_large_radii_cost_few_candidates) {
    Scene scene = powder(random, 2000, 3);
    Run *run = open_run((nbor_options){.radius_rule = NBOR_RADIUS_SUM, .method = NBOR_TREE});
    build_exact(run, &scene);
    const int64_t with_boulders = statistics_of(run).candidates;
    scene.radii[7] = scene.radii[1007] = 0.1;
    OK(try_build(run, &scene));
    EXPECT(with_boulders < 2 * statistics_of(run).candidates);
    EXPECT(with_boulders < (int64_t)scene.count * scene.count / 8);
}

PROPERTY(ON_CPU, 2, thread_count_changes_no_row_of_a_cloud) {
    const Scene scene = cloud(random, 12000);
    nbor_options options = {.method = NBOR_TREE,
                            .radius_rule = NBOR_RADIUS_MAX,
                            .pairs = random_integer(random, NBOR_FULL, NBOR_HALF_BY_INDEX),
                            .layout = random_integer(random, NBOR_ROWS, NBOR_CSR)};
    expect_order_independent_of_threads(options, &scene);
}

PROPERTY(ON_GPU, 12, enqueue_with_refits_and_unlike_radii) {
    Scene scene = random_box(random, 2.5, 4);
    scatter(random, &scene, 80);
    nbor_options options = tree_options(random, 1);
    options.headroom = 4;
    options.refits = random_integer(random, 0, 2);
    add_radii(random, &scene, &options, random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_OWN));
    spread_radii(random, &scene, 10);
    Run *run = open_run(options);
    run->storage.memory = NBOR_DEVICE;
    OK(try_build(run, &scene));
    for (int step = 0; step < 4; step++) {
        note("step %d", step);
        jiggle(random, &scene, 0.3);
        unwrap(random, &scene, 1);
        check_enqueue(run, &scene, random_chance(random, 0.5));
    }
}
