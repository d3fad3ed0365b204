/* The k nearest neighbors. expect_exact also checks the order of (d2, j, S) inside each row. */
#include "verify.h"

#include <math.h>
#include <string.h>

/* With no cutoff. */
static nbor_options nearest_options(Random *random, int32_t most) {
    nbor_options options = random_options(random, 1);
    options.pairs = NBOR_FULL;
    options.cutoff = options.skin = 0;
    options.method = random_integer(random, 0, NBOR_TREE);
    options.nearest = (int32_t)random_magnitude(random, 1, most + 1);
    if (random_chance(random, 0.4))
        random_tuning(random, &options, 1);
    return options;
}

PROPERTY(ON_ALL, 50, at_any_distance_in_random_systems) {
    const double scale = random_magnitude(random, 1e-6, 1e6);
    Scene scene = random_scene(random, scale, 120);
    if (random_chance(random, 0.3))
        unreduce_cell(random, &scene);
    else if (random_chance(random, 0.4))
        unwrap(random, &scene, 3);
    nbor_options options = nearest_options(random, 70);
    if (random_chance(random, 0.2)) {
        scene.count -= scene.ghost_count = random_integer(random, 0, scene.count);
        options.ghost_rows = random_chance(random, 0.5);
    }
    check_scene(options, &scene);
}

/* Whole shells lie at one distance, exactly or within rounding, and k ends inside one. */
PROPERTY(ON_ALL, 25, ties_on_lattices_go_by_index_and_then_by_shift) {
    const double constant = random_chance(random, 0.6) ? 2 : random_uniform(random, 1, 5);
    const Scene lattice =
        lattice_scene(1 << random_integer(random, 0, 2), random_integer(random, 1, 3), constant);
    Scene scene = scene_clone(&lattice);
    const int32_t *order = random_permutation(random, scene.count);
    for (int32_t k = 0; k < 3 * scene.count; k++)
        scene.x[k / 3][k % 3] = lattice.x[order[k / 3]][k % 3];
    scene.periodic[random_integer(random, 0, 2)] = random_chance(random, 0.7);
    if (random_chance(random, 0.4))
        unwrap(random, &scene, 2);
    if (random_chance(random, 0.3))
        unreduce_cell(random, &scene);
    const nbor_options options = nearest_options(random, 60);
    EXPECT_EQUAL(check_scene(options, &scene).count, (int64_t)options.nearest * scene.count);
}

TEST(ON_ALL, a_lone_particle_has_its_images_in_the_order_of_their_shifts) {
    const Scene scene = scene_cube(2, 1, NULL);
    Run *run = built_run((nbor_options){.nearest = 7, .outputs = NBOR_SHIFTS}, &scene);
    static const int32_t shifts[7][3] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {0, 0, 1},
                                         {0, 1, 0},  {1, 0, 0},  {-1, -1, 0}};
    const Entries entries = in_list_order(run);
    EXPECT_EQUAL(entries.count, 7);
    for (int k = 0; k < 7; k++)
        assert_memory_equal(entries.items[k].shift, shifts[k], sizeof shifts[k]);
}

PROPERTY(ON_ALL, 12, cells_smaller_than_the_kth_distance) {
    Scene scene = random_box(random, 0.3, 3);
    scene.periodic[0] = NBOR_PERIODIC;
    scatter(random, &scene, random_integer(random, 1, 4));
    nbor_options options = nearest_options(random, 1);
    options.nearest = random_chance(random, 0.2) ? 4096 : random_integer(random, 30, 500);
    EXPECT_EQUAL(check_scene(options, &scene).count, (int64_t)options.nearest * scene.count);
}

TEST(ON_ALL, fewer_particles_than_k_in_open_space) {
    for (int32_t count = 0; count <= 12; count += count < 2 ? 1 : 5) {
        note("%d particles", count);
        const Scene scene = plummer_scene(random, count);
        const nbor_options options = {.nearest = 11, .layout = count % 4};
        EXPECT_EQUAL(check_scene(options, &scene).count, count * (count - 1L));
    }
}

/* No length can be read from these, and every distance ties. */
TEST(ON_ALL, coincident_particles_go_by_index) {
    const Scene scene = scene_cube(0, 300, NULL);
    for (int32_t self = 0; self <= 1; self++)
        EXPECT_EQUAL(check_scene((nbor_options){.nearest = 5, .self_pairs = self}, &scene).count,
                     5L * scene.count);
}

PROPERTY(ON_ALL, 20, clusters_within_clusters) {
    Scene scene = random_box(random, 1, 10);
    scene.precision = random_chance(random, 0.3) ? NBOR_F32 : NBOR_F64;
    nest_clusters(random, &scene, random_integer(random, 20, 150));
    check_scene(nearest_options(random, 40), &scene);
}

/* Filters come first, and k counts what they leave. */
PROPERTY(ON_ALL, 40, within_a_cutoff_with_any_rule_and_filter) {
    Scene scene = random_box(random, 0.8, 4);
    scatter(random, &scene, random_integer(random, 1, 50));
    nbor_options options = nearest_options(random, 30);
    options.cutoff = 1;
    options.outputs |= random_chance(random, 0.2) ? NBOR_IMAGES : 0;
    add_any_cutoff_rule(random, &scene, &options);
    if (random_chance(random, 0.5))
        add_any_filters(random, &scene, &options);
    else
        place_on_cutoff(random, &scene, &options);
    for (int level = 0; level < 3; level++)
        options.exclusion_actions[level] %= NBOR_MOVE_TO_END;
    check_scene(options, &scene);
}

/* The pairs within it would never fit. */
TEST(ON_FAST, a_generous_cutoff_costs_no_memory) {
    Scene scene = plummer_scene(random, 1500);
    const nbor_options options = {.nearest = 3, .cutoff = 1000, .max_bytes = 4 << 20, .threads = 1};
    Run *run = built_run(options, &scene);
    EXPECT_EQUAL(list_of(run).entries, 3L * scene.count);
}

PROPERTY(ON_ALL, 30, among_sources_near_and_far) {
    Scene whole = random_box(random, 1, 8);
    scatter(random, &whole, random_integer(random, 1, 100));
    nbor_options options = nearest_options(random, 40);
    if (random_chance(random, 0.3)) {
        options.cutoff = 1;
        add_any_cutoff_rule(random, &whole, &options);
    }
    Scene points = split_into_sets(random, &whole);
    Run *run = open_run(options);
    build_exact(run, &points);
    jiggle(random, &points, random_magnitude(random, 1, 1000));
    search_exact(run, &points);
}

PROPERTY(ON_ALL, 25, in_batches) {
    Scene batch = random_batch(random, 1, 8, 25);
    nbor_options options = nearest_options(random, 30);
    options.cutoff = random_chance(random, 0.3);
    check_scene(options, &batch);
}

PROPERTY(ON_ALL, 10, in_batches_of_two_sets) {
    Scene whole = gas_batch(random, 6, random_integer(random, 1, 20), 2);
    for (int32_t s = 0; s < whole.system_count; s++) {
        deform(random, &whole.systems[s], 0.3);
        for (int axis = 0; axis < 3; axis++)
            whole.systems[s].periodic[axis] = random_chance(random, 0.6);
    }
    nbor_options options = nearest_options(random, 30);
    options.cutoff = random_chance(random, 0.3);
    const Scene points = split_into_sets(random, &whole);
    check_scene(options, &points);
}

PROPERTY(ON_ALL, 10, updates_notice_any_motion) {
    Scene scene = random_box(random, 2, 4);
    scatter(random, &scene, 60);
    nbor_options options = nearest_options(random, 20);
    options.cutoff = random_chance(random, 0.5);
    options.refits = random_integer(random, 0, 2);
    options.headroom = 2;
    Run *run = built_run(options, &scene);
    for (int step = 0; step < 4; step++) {
        note("step %d", step);
        jiggle(random, &scene, random_magnitude(random, 1e-3, 0.3));
        unwrap(random, &scene, 1);
        EXPECT(step % 2 ? check_enqueue(run, &scene, false) : check_update(run, &scene));
    }
}

TEST(ON_CPU, thread_count_changes_no_row) {
    const Scene scene = plummer_scene(random, 12000);
    expect_order_independent_of_threads((nbor_options){.nearest = 4}, &scene);
}

TEST(ON_ALL, options_that_do_not_go_with_it) {
    const struct {
        nbor_options options;
        const char *word;
    } cases[] = {
        {{.nearest = -3}, "-3"},
        {{.nearest = 4097}, "4097"},
        {{.nearest = 4, .pairs = NBOR_HALF}, "NBOR_FULL"},
        {{.nearest = 4, .pairs = NBOR_HALF_BY_INDEX}, "NBOR_FULL"},
        {{.nearest = 4, .cutoff = 1, .skin = 0.25}, "skin"},
        {{.nearest = 4, .cutoff = 1, .trim = 1}, "trim"},
        {{.nearest = 4, .cutoff = 1, .exclusion_actions = {0, NBOR_MOVE_TO_END}}, "MOVE_TO_END"},
    };
    for (int k = 0; k < LENGTH(cases); k++) {
        note("case %d", k);
        const nbor_options options = for_variant(cases[k].options);
        nbor_context *context = NULL;
        INVALID(nbor_init(&options, &context), "nearest", cases[k].word);
    }
}

TEST(ON_ALL, input_that_does_not_go_with_it) {
    const Scene sound = gas_scene(random, 40, 3);
    Run *run = built_run((nbor_options){.nearest = 4}, &sound);
    INVALID(nbor_set_cutoff(run->context, 1, 0.5), "skin");
    INVALID(nbor_set_cutoff(run->context, -1, 0), "cutoff");
    static const char *const words[] = {"bodies", "exclusions", "nan", "dependent"};
    for (int fault = 0; fault < LENGTH(words); fault++) {
        Scene scene = scene_clone(&sound);
        if (fault == 0)
            add_bodies(random, &scene);
        if (fault == 1)
            scene_exclude(&scene, 1, 2, 1);
        scene.x[17][0] = fault == 2 ? NAN : 0;
        scene.cell[1][1] = fault == 3 ? 0 : 3;
        INVALID(try_build(run, &scene), words[fault]);
        expect_no_list(run);
        build_exact(run, &sound);
    }
}

/* Squares of these distances overflow, and shifts of these sizes do not fit. */
TEST(ON_ALL, a_run_that_blew_up_is_refused) {
    Run *run = open_run((nbor_options){.nearest = 4, .outputs = NBOR_SHIFTS});
    for (int32_t periodic = 0; periodic <= 1; periodic++) {
        Scene scene = gas_scene(random, 20, 3);
        scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = periodic;
        scene.x[5][0] = periodic ? 1e11 : 1e200;
        EXPECT_EQUAL(try_build(run, &scene), NBOR_LIMIT_EXCEEDED);
        scene.x[5][0] = 1e6;
        build_exact(run, &scene);
    }
}

/* Each row would test all the others, for hours in a large system. */
TEST(ON_FAST, many_particles_that_floats_cannot_tell_apart_are_refused) {
    Scene scene = gas_scene(random, 9000, 1e-14);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    scene.x[0][0] = 1;
    Run *run =
        open_plain_run((nbor_options){.nearest = 2, .layout = NBOR_CSR, .outputs = NBOR_VECTORS});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "cannot tell them apart");
    scene.count = 100;
    build_exact(run, &scene);
}

static Scene one_point_among(const Scene *sources, const Point position) {
    Scene point = scene_clone(sources);
    point.count = 1;
    memcpy(point.x[0], position, sizeof(Point));
    point.sources = sources;
    return point;
}

TEST(ON_FAST, a_far_point_along_a_long_periodic_row_tests_few_images) {
    Scene sources = scene_cube(1, 2, (Point[]){{0, 0.25, 0.25}, {0.5, 0.75, 0.75}});
    sources.cell[0][0] = 30000;
    const Scene point = one_point_among(&sources, (Point){10000, 0.5, 0.5});
    for (int set_late = 0; set_late <= 1; set_late++) {
        note("set late: %d", set_late);
        Run *run = open_run((nbor_options){.nearest = set_late ? 0 : 8, .cutoff = set_late});
        index_sources(run, &sources);
        run->options.nearest = 8;
        run->options.cutoff = 0;
        apply_options(run);
        OK(try_search(run, &point));
        EXPECT_EQUAL(statistics_of(run).entries, 8);
        EXPECT(statistics_of(run).candidates < 1000);
    }
}

static Scene unit_slab(Random *random, int32_t count) {
    Scene slab = gas_scene(random, count, 1);
    slab.periodic[2] = NBOR_OPEN;
    return slab;
}

/* The oracle would visit every image within the height, so it gets those that can matter as plain
 * particles, in the order of (j, S). These coordinates and shifts add up without rounding. From 9e8
 * away, images up to 12 cells aside tie. An emulated GPU takes too long for those. */
PROPERTY(ON_ALL, 6, a_point_far_above_a_slab_tests_few_images) {
    const bool is_farthest = variant.kind != ON_GPU && random_chance(random, 0.5);
    const int32_t reach = is_farthest ? 24 : 4;
    const int32_t images = (2 * reach + 1) * (2 * reach + 1);
    Scene slab = unit_slab(random, random_integer(random, 1, is_farthest ? 10 : 150));
    Scene unrolled = scene_cube(1, images * slab.count, NULL);
    unrolled.periodic[0] = unrolled.periodic[1] = unrolled.periodic[2] = NBOR_OPEN;
    for (int32_t j = 0, k = 0; j < slab.count; j++) {
        for (int axis = 0; axis < 3; axis++)
            slab.x[j][axis] = round(0x1p20 * slab.x[j][axis]) / 0x1p20;
        for (int a = -reach; a <= reach; a++)
            for (int b = -reach; b <= reach; b++)
                memcpy(unrolled.x[k++], (Point){slab.x[j][0] + a, slab.x[j][1] + b, slab.x[j][2]},
                       sizeof(Point));
    }
    const Point position = {0.25, 0.5,
                            is_farthest ? random_uniform(random, 2e8, 9e8)
                                        : random_magnitude(random, 1e5, 3e6)};
    const Scene over_slab = one_point_among(&slab, position);
    const Scene over_unrolled = one_point_among(&unrolled, position);
    const nbor_options options = {.nearest = 8, .outputs = NBOR_SHIFTS};
    Run *plain = open_run(options);
    build_exact(plain, &over_unrolled);
    Run *run = built_run(options, &over_slab);
    EXPECT(statistics_of(run).candidates < (is_farthest ? 200000L : 2000L) * slab.count);

    const Entries expected = in_list_order(plain);
    const Entries entries = in_list_order(run);
    EXPECT_EQUAL(entries.count, 8);
    for (int k = 0; k < 8; k++) {
        const Entry *entry = &entries.items[k];
        EXPECT_EQUAL(images * entry->j + (2 * reach + 1) * (entry->shift[0] + reach) +
                         entry->shift[1] + reach,
                     expected.items[k].j);
    }
}

/* There are 1e12 images nearer than the far slab. */
TEST(ON_ALL, a_point_deep_between_two_slabs_tests_few_images) {
    Scene slabs = scene_cube(1, 2, (Point[]){{0.25, 0.5, 0}, {0.5, 0.5, 2e6}});
    slabs.periodic[2] = NBOR_OPEN;
    Scene point = one_point_among(&slabs, (Point){0.25, 0.5, 1e6});
    Run *run = built_run((nbor_options){.nearest = 2, .outputs = NBOR_SHIFTS}, &point);
    const Entries entries = in_list_order(run);
    for (int32_t k = 0; k < 2; k++) {
        EXPECT_EQUAL(entries.items[k].j, k);
        EXPECT(entries.items[k].shift[0] == 0 && entries.items[k].shift[1] == 0);
    }
    EXPECT(statistics_of(run).candidates < 10000);
    point.x[0][2] = 10;
    search_exact(run, &point);
}
