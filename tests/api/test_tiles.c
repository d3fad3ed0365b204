/* NBOR_TILES. Besides these, expect_tiles_alike tries tiles on the scenes of all other topics. */
#include "verify.h"

#include <math.h>
#include <string.h>

static nbor_options tile_options(Random *random, double r) {
    nbor_options options = random_options(random, r);
    options.layout = NBOR_TILES;
    options.outputs = random_chance(random, 0.8) ? NBOR_SHIFTS : 0;
    options.sorted = 0;
    choose_tile_shape(random, &options);
    return options;
}

static void add_filters_for_tiles(Random *random, Scene *scene, nbor_options *options) {
    add_any_cutoff_rule(random, scene, options);
    add_any_filters(random, scene, options);
    for (int level = 0; level < 3; level++)
        if (options->exclusion_actions[level] == NBOR_MOVE_TO_END)
            options->exclusion_actions[level] = NBOR_MARK;
}

PROPERTY(ON_ALL, 40, every_rule_and_tuning) {
    nbor_options options = tile_options(random, 1);
    if (random_chance(random, 0.5))
        random_tuning(random, &options, 1);
    Scene scene = random_scene(random, 1, 200);
    add_filters_for_tiles(random, &scene, &options);
    check_scene(options, &scene);
}

PROPERTY(ON_ALL, 10, images_stay_short_however_far_the_input_is_unwrapped) {
    nbor_options options = tile_options(random, 1);
    options.outputs |= NBOR_IMAGES;
    Scene scene = gas_scene(random, 90, random_uniform(random, 1.5, 5));
    unwrap(random, &scene, 1000);
    Run *run = built_run(options, &scene);
    options.outputs = NBOR_SHIFTS;
    expect_oracle(expand_tiles(run, &scene), &options, &scene);
}

TEST(ON_ALL, images_past_their_limit_are_refused) {
    const Scene scene = scene_cube(0.06, 1, NULL);
    Run *run = open_run((nbor_options){.cutoff = 1, .layout = NBOR_TILES, .outputs = NBOR_IMAGES});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "NBOR_IMAGES", "particle 0");
}

/* Each row has more marked pairs than a sink holds at once. */
TEST(ON_ALL, all_pairs_marked) {
    Scene scene = gas_scene(random, 70, 0.5);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    for (int32_t i = 0; i < scene.count; i++)
        for (int32_t j = 0; j < i; j++)
            scene_exclude(&scene, i, j, 1 + (i + j) % 3);
    const nbor_options options = {
        .cutoff = 1, .layout = NBOR_TILES, .exclusion_actions = {NBOR_MARK, NBOR_MARK, NBOR_MARK}};
    EXPECT_EQUAL(check_scene(options, &scene).count, 70L * 69);
}

/* Groups of one share each cluster, and every image needs tiles of its own. */
TEST(ON_FAST, clusters_that_many_groups_share) {
    Scene scene = gas_scene(random, 40, 4000);
    for (int axis = 1; axis < 3; axis++) {
        scene.cell[axis][axis] = 0.1;
        for (int32_t i = 0; i < scene.count; i++)
            scene.x[i][axis] /= 40000;
    }
    const nbor_options options = {.cutoff = 1, .layout = NBOR_TILES, .outputs = NBOR_SHIFTS};
    EXPECT(check_scene(options, &scene).count > 300L * scene.count);
}

PROPERTY(ON_ALL, 15, updates_keep_the_tiles_and_follow_the_wraps) {
    Scene scene = random_box(random, 2.5, 4);
    scatter(random, &scene, 70);
    nbor_options options = tile_options(random, 1);
    options.cutoff = 0.8;
    options.skin = 0.2;
    options.headroom = 4;
    options.outputs = random_chance(random, 0.7) ? NBOR_SHIFTS : NBOR_SHIFTS | NBOR_IMAGES;
    Run *run = open_run(options);
    const bool queues = variant.kind == ON_GPU && random_chance(random, 0.5);
    run->storage.memory = queues ? NBOR_DEVICE : run->storage.memory;
    build_exact(run, &scene);
    for (int step = 0; step < 4; step++) {
        note("step %d", step);
        const nbor_tiles before = tiles_of(run);
        jiggle(random, &scene, step == 2 ? 0.3 : 0.01);
        deform(random, &scene, 0.002);
        unwrap(random, &scene, 1);
        const bool rebuilt = queues ? check_enqueue(run, &scene, false) : check_update(run, &scene);
        EXPECT_EQUAL(rebuilt, step == 2);
        if (rebuilt)
            continue;
        const nbor_tiles after = tiles_of(run);
        assert_memory_equal(before.order, after.order, 4 * before.places);
        assert_memory_equal(before.counts, after.counts, 4 * before.clusters);
    }
}

TEST(ON_GPU, a_queued_overflow_empties_the_tiles) {
    Scene scene = gas_scene(random, 600, 9);
    Run *run = open_run((nbor_options){.cutoff = 1, .layout = NBOR_TILES});
    run->storage.memory = run->list_memory = NBOR_DEVICE;
    build_exact(run, &scene);
    for (int32_t i = 0; i < scene.count; i++)
        for (int axis = 0; axis < 3; axis++)
            scene.x[i][axis] /= 3;
    OK(nbor_enqueue(run->context, stage(run, &scene), 1));
    const nbor_tiles seen = tiles_of(run);
    EXPECT_EQUAL(*seen.status, NBOR_TOO_SMALL);
    for (int64_t cluster = 0; cluster < seen.clusters; cluster++)
        EXPECT_EQUAL(seen.counts[cluster], 0);
    REFUSED(nbor_wait(run->context), NBOR_TOO_SMALL, "nbor_build");
    build_exact(run, &scene);
}

TEST(ON_ALL, one_context_grows_shrinks_and_changes_its_layout) {
    Run *run = open_run(
        (nbor_options){.cutoff = 0.9, .skin = 0.1, .layout = NBOR_TILES, .outputs = NBOR_SHIFTS});
    const Scene empty = scene_cube(5, 0, NULL), dense = gas_scene(random, 150, 1.5);
    Scene thin = gas_scene(random, 150, 5);
    build_exact(run, &empty);
    build_exact(run, &thin);
    build_exact(run, &dense);
    build_exact(run, &thin);
    const nbor_statistics before = statistics_of(run);
    OK(nbor_shrink(run->context));
    const nbor_statistics after = statistics_of(run);
    EXPECT(2 * (after.host_bytes + after.device_bytes) < before.host_bytes + before.device_bytes);
    expect_exact(run, &thin);
    unwrap(random, &thin, 2);
    EXPECT(!check_update(run, &thin));
    for (int step = 0; step < 4; step++) {
        run->options.layout = step % 2 ? NBOR_TILES : NBOR_ROWS;
        run->options.tile_rows = step == 3 ? 2 : 0;
        run->options.tile_columns = step == 3 ? 8 : 0;
        apply_options(run);
        EXPECT(check_update(run, &thin));
    }
}

static Scene liquid(Random *random, int32_t cells) {
    Scene scene = lattice_scene(4, cells, cbrt(4 / 0.8442));
    jiggle(random, &scene, 0.45);
    return scene;
}

static const nbor_options for_liquid = {
    .cutoff = 2.8, .pairs = NBOR_HALF, .layout = NBOR_TILES, .tile_rows = 4, .tile_columns = 8};

TEST(ON_CPU, threads_change_no_tile) {
    const Scene scene = liquid(random, 10);
    nbor_options options = for_liquid;
    options.outputs = NBOR_SHIFTS;
    options.threads = 1;
    const nbor_tiles alone = tiles_of(built_run(options, &scene));
    options.threads = 3;
    Run *run = built_run(options, &scene);
    EXPECT(statistics_of(run).threads > 1);
    const nbor_tiles shared = tiles_of(run);
    assert_memory_equal(alone.order, shared.order, 4 * alone.places);
    for (int64_t cluster = 0; cluster < alone.clusters; cluster++) {
        const int64_t p = alone.offsets[cluster], q = shared.offsets[cluster];
        const size_t count = alone.counts[cluster];
        EXPECT_EQUAL(shared.counts[cluster], count);
        EXPECT(memcmp(alone.neighbors + p, shared.neighbors + q, 4 * count) == 0 &&
               memcmp(alone.masks + p, shared.masks + q, 4 * count) == 0 &&
               memcmp(alone.shifts + 3 * p, shared.shifts + 3 * q, 12 * count) == 0);
    }
}

TEST(ON_FAST, a_liquid_takes_under_60_bytes_an_atom) {
    if (suite_method == NBOR_TREE)
        skip_because("the figure is that of cells");
    const Scene scene = liquid(random, 12);
    const nbor_tiles tiles = tiles_of(built_run(for_liquid, &scene));
    const int64_t bytes = 8 * tiles.tiles + 12 * tiles.clusters + 4 * tiles.places;
    note("%g bytes an atom", (double)bytes / scene.count);
    EXPECT(bytes < 60L * scene.count);
}

PROPERTY(ON_ALL, 12, packed_positions_and_shifts_give_the_pairs_vectors) {
    Scene scene =
        random_chance(random, 0.3) ? random_batch(random, 1, 5, 30) : random_scene(random, 1, 80);
    if (!scene.system_count)
        unwrap(random, &scene, 3);
    nbor_options options = tile_options(random, 1);
    options.outputs = NBOR_SHIFTS;
    Run *run = built_run(options, &scene);
    const int32_t precision = random_integer(random, 0, 1);
    void *packed = room_for_positions(run, &scene, precision);
    OK(nbor_pack_positions(run->context, stage(run, &scene), precision, packed));
    expect_packed_positions(run, &scene, precision, packed);
}

TEST(ON_ALL, any_array_is_packed_and_added_back) {
    enum { COUNT = 37, PLACES = 48 };
    const Scene scene = gas_scene(random, COUNT, 3);
    Run *run =
        built_run((nbor_options){.cutoff = 1, .layout = NBOR_TILES, .index_base = 1}, &scene);
    const int32_t *order = tiles_of(run).order, memory = run->storage.memory;
    double values[COUNT][3];
    int32_t integers[COUNT];
    for (int32_t i = 0; i < COUNT; i++) {
        values[i][0] = i, values[i][1] = -0.5 * i, values[i][2] = 7;
        integers[i] = 0x7F800001 + i; /* As floats these would be signalling NaNs. */
    }
    float floats[2][PLACES];
    memset(floats, 0xFF, sizeof floats);
    nbor_packing packing = {.struct_size = sizeof packing,
                            .memory = memory,
                            .components = 2,
                            .packed_precision = NBOR_F32,
                            .array = put(run, memory, values, sizeof values),
                            .stride = sizeof *values,
                            .packed = put(run, memory, floats, sizeof floats)};
    OK(nbor_pack(run->context, &packing));
    OK(nbor_add_packed(run->context, &packing));
    const float *packed = take(run, memory, packing.packed, sizeof floats);
    const double *sums = take(run, memory, packing.array, sizeof values);
    for (int32_t place = 0; place < PLACES; place++) {
        const float i = place < COUNT ? (float)order[place] - 1 : 0;
        EXPECT(packed[place] == i && packed[PLACES + place] == -0.5 * i);
    }
    for (int32_t i = 0; i < COUNT; i++)
        EXPECT(sums[3 * i] == 2 * i && sums[3 * i + 1] == -i && sums[3 * i + 2] == 7);

    packing.components = packing.stride = 0;
    packing.precision = NBOR_F32;
    packing.array = put(run, memory, integers, sizeof integers);
    OK(nbor_pack(run->context, &packing));
    const int32_t *bits = take(run, memory, packing.packed, sizeof floats);
    for (int32_t place = 0; place < PLACES; place++)
        EXPECT_EQUAL(bits[place], place < COUNT ? integers[order[place] - 1] : 0);
}

TEST(ON_ALL, options_that_tiles_do_not_allow) {
    const struct {
        nbor_options options;
        const char *word;
    } cases[] = {{{.tile_rows = 4}, "4 x 0"},
                 {{.tile_rows = 8, .tile_columns = 8}, "8 x 8"},
                 {{.tile_rows = 8, .tile_columns = 2}, "8 x 2"},
                 {{.outputs = NBOR_DISTANCES}, "outputs"},
                 {{.sorted = 1}, "sorted"},
                 {{.trim = 1}, "trim"},
                 {{.nearest = 2}, "nearest"},
                 {{.exclusion_actions = {0, NBOR_MOVE_TO_END}}, "NBOR_MARK"}};
    nbor_context *context = NULL;
    for (int k = 0; k < LENGTH(cases); k++) {
        nbor_options options = for_variant(cases[k].options);
        options.cutoff = 1;
        options.layout = NBOR_TILES;
        INVALID(nbor_init(&options, &context), cases[k].word);
    }
    const nbor_options rows =
        for_variant((nbor_options){.cutoff = 1, .tile_rows = 4, .tile_columns = 4});
    INVALID(nbor_init(&rows, &context), "NBOR_TILES");
}

TEST(ON_ALL, calls_for_the_other_form_name_the_right_one) {
    const Scene scene = gas_scene(random, 20, 3);
    nbor_tiles tiles = {.struct_size = sizeof tiles};
    nbor_list list = {.struct_size = sizeof list};
    nbor_export_target target = {.struct_size = sizeof target};
    Run *run = open_plain_run((nbor_options){.cutoff = 1, .layout = NBOR_TILES});
    REFUSED(nbor_get_tiles(run->context, NBOR_HOST, &tiles), NBOR_NO_LIST, "nbor_build");
    OK(try_build(run, &scene));
    INVALID(nbor_get(run->context, NBOR_HOST, &list), "nbor_get_tiles");
    INVALID(nbor_export(run->context, &target), "nbor_get_tiles");

    double array[64], packed[96];
    const nbor_packing good = {.struct_size = sizeof good, .array = array, .packed = packed};
    nbor_packing bad = good;
    bad.stride = 4;
    INVALID(nbor_pack(run->context, &bad), "aligned");
    bad = good;
    bad.packed = NULL;
    INVALID(nbor_add_packed(run->context, &bad), "NULL");
    bad = good;
    bad.packed_precision = 2;
    INVALID(nbor_pack(run->context, &bad), "packed_precision");
    const Scene fewer = gas_scene(random, 19, 3);
    INVALID(nbor_pack_positions(run->context, stage(run, &fewer), NBOR_F64, packed), "19", "20");
    expect_exact(run, &scene);

    index_sources(run, &scene);
    INVALID(try_search(run, &scene), "NBOR_TILES");
    run = built_run((nbor_options){.cutoff = 1}, &scene);
    INVALID(nbor_get_tiles(run->context, NBOR_HOST, &tiles), "NBOR_TILES");
    INVALID(nbor_pack(run->context, &good), "NBOR_TILES");
}
