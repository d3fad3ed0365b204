/* CSR lists are written from what the count has kept. On the CPU that is a draft, written out in
 * blocks, by threads, and past the cache once it is large. On a GPU it is masks of hits. The lists
 * must hold the entries of NBOR_ROWS, in the same order. */
#include "verify.h"

/* A first build may outgrow its draft, and then searches again. */
static void expect_as_rows(nbor_options options, const Scene *scene) {
    options.layout = NBOR_ROWS;
    const Entries expected = in_list_order(built_run(options, scene));
    options.layout = NBOR_CSR;
    Run *run = open_run(options);
    for (int build = 0; build < 2; build++) {
        OK(try_build(run, scene));
        expect_same_order(in_list_order(run), expected);
    }
    listed(run, scene);
}

/* From 210,000 entries the vectors bypass the cache, and from 525,000 all arrays do. */
static void check_large(Random *random, const Scene *scene) {
    expect_as_rows(
        (nbor_options){.cutoff = 1,
                       .index_base = random_integer(random, 0, 1),
                       .threads = random_integer(random, 1, 3),
                       .outputs = NBOR_SHIFTS | NBOR_VECTORS | NBOR_DISTANCES | NBOR_ROW_INDICES},
        scene);
}

TEST(ON_CPU, a_large_batch_equals_its_rows) {
    const Scene batch = gas_batch(random, 130, 40, 1.5);
    check_large(random, &batch);
}

TEST(ON_CPU, a_larger_list_equals_its_rows_in_both_precisions) {
    Scene scene = gas_scene(random, 6000, 6.5);
    check_large(random, &scene);
    scene.precision = NBOR_F32;
    scene_round(&scene);
    check_large(random, &scene);
}

/* With 1,000 particles, a draft's word has room for shifts of up to 63. */
PROPERTY(ON_CPU, 8, shifts_on_both_sides_of_what_a_draft_holds) {
    Scene scene = gas_scene(random, 1000, 7);
    unwrap(random, &scene, random_integer(random, 26, 36));
    expect_as_rows((nbor_options){.cutoff = 1,
                                  .index_base = random_integer(random, 0, 1),
                                  .outputs = NBOR_SHIFTS | NBOR_VECTORS},
                   &scene);
}

PROPERTY(ON_GPU, 10, kept_hits_give_the_order_of_rows) {
    nbor_options options = random_options(random, 1);
    random_tuning(random, &options, 1);
    options.sorted = 0;
    Scene scene = gas_scene(random, 150, random_uniform(random, 1, 4));
    add_any_filters(random, &scene, &options);
    expect_as_rows(options, &scene);
}

/* With each limit, another part of the hits is kept, and the rest are searched for again. */
TEST(ON_GPU, hits_that_do_not_fit_are_found_again) {
    const Scene scene = gas_scene(random, 200, 2.2);
    nbor_options options = {.cutoff = 1, .layout = NBOR_CSR, .group_size = 2};
    Run *roomy = open_plain_run(options);
    OK(try_build(roomy, &scene));
    const Entries expected = in_list_order(roomy);
    const int64_t plenty = statistics_of(roomy).device_bytes;
    int32_t smaller_stores = 0;
    for (int eighths = 5; eighths <= 24; eighths += 3) {
        options.max_bytes = plenty * eighths / 8;
        note("max_bytes %ld", (long)options.max_bytes);
        Run *run = open_plain_run(options);
        run->list_memory = NBOR_DEVICE;
        for (int build = 0; build < 2; build++) {
            OK(try_build(run, &scene));
            expect_same_order(in_list_order(run), expected);
        }
        smaller_stores += statistics_of(run).device_bytes < plenty;
    }
    EXPECT(smaller_stores >= 3);
}

/* One huge cell makes every particle a candidate of every other. */
TEST(ON_GPU, kept_hits_follow_the_entries_and_not_the_candidates) {
    Scene slab = gas_scene(random, 2000, 30);
    for (int32_t i = 0; i < slab.count; i++)
        slab.x[i][0] *= 1e-3;
    const nbor_options options = {
        .cutoff = 0.2, .layout = NBOR_CSR, .method = NBOR_CELLS, .cell_size = 100};
    Run *run = open_plain_run(options);
    build_exact(run, &slab);
    EXPECT(statistics_of(run).candidates > 300L * slab.count);
    EXPECT(statistics_of(run).device_bytes < 1500L * slab.count);
}

/* The least max_bytes, in steps of 5%, with which a new context builds the scene. */
static nbor_options barely_enough(nbor_options options, const Scene *scene) {
    options.max_bytes = 50000;
    while (try_build(open_plain_run(options), scene) != NBOR_OK) {
        options.max_bytes += options.max_bytes / 20;
        EXPECT(options.max_bytes < 10000000);
    }
    return options;
}

TEST(ON_GPU, hits_of_an_earlier_search_make_way_for_a_larger_one) {
    Scene sources = gas_scene(random, 600, 3.5);
    Scene points = gas_scene(random, 600, 3.5);
    points.sources = &sources;
    Run *run =
        open_plain_run(barely_enough((nbor_options){.cutoff = 1, .layout = NBOR_CSR}, &points));
    index_sources(run, &sources);
    Scene few = points;
    few.count = 80;
    OK(try_search(run, &few));
    OK(try_search(run, &points));
}

TEST(ON_GPU, kept_hits_are_not_allocated_again_for_a_list_that_fits) {
    const Scene large = gas_scene(random, 600, 3.5);
    Scene small = large;
    small.count = 200;
    nbor_options options = barely_enough((nbor_options){.cutoff = 1, .layout = NBOR_CSR}, &large);
    options.max_bytes += options.max_bytes / 3;
    Run *run = open_plain_run(options);
    OK(try_build(run, &large));
    const int64_t allocations = statistics_of(run).allocations;
    OK(try_build(run, &small));
    OK(try_build(run, &large));
    EXPECT_EQUAL(statistics_of(run).allocations, allocations);
}
