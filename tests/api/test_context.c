/* One context over its life: new options, row order, statistics and tuning. */
#include "verify.h"

#include <math.h>

/* Nothing of an earlier build, with any other options, may leak into the next. */
PROPERTY(ON_ALL, 15, unrelated_builds_in_one_context) {
    Run *run = open_run((nbor_options){.cutoff = 1});
    for (int step = 0; step < 5; step++) {
        note("step %d", step);
        const double r = random_magnitude(random, 0.1, 10);
        Scene scene = random_scene(random, r, 100);
        jiggle(random, &scene, 0.01 * r);
        nbor_options options = random_options(random, r);
        random_tuning(random, &options, r);
        options.trim = random_chance(random, 0.2);
        add_any_cutoff_rule(random, &scene, &options);
        if (scene.precision == NBOR_F64 && random_chance(random, 0.3))
            add_exclusions(random, &scene, &options);
        run->options = for_variant(options);
        apply_options(run);
        EXPECT(check_update(run, &scene));
    }
}

TEST(ON_ALL, after_new_options_the_old_list_is_readable_and_stale) {
    const Scene scene = gas_scene(random, 80, 4);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.3, .outputs = NBOR_SHIFTS}, &scene);
    const nbor_options next = for_variant((nbor_options){
        .cutoff = 0.5, .layout = NBOR_TRANSPOSED, .outputs = NBOR_VECTORS, .index_base = 1});
    OK(nbor_set_options(run->context, &next));
    expect_exact(run, &scene);
    run->options = next;
    EXPECT(check_update(run, &scene));
}

TEST(ON_ALL, cutoff_and_skin_change_on_a_live_context) {
    const Scene scene = gas_scene(random, 80, 4);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.3, .pairs = NBOR_HALF}, &scene);
    static const double settings[][2] = {{1.2, 0.1}, {3, 0}, {0.3, 0.1}};
    for (int k = 0; k < LENGTH(settings); k++) {
        run->options.cutoff = settings[k][0];
        run->options.skin = settings[k][1];
        OK(nbor_set_cutoff(run->context, settings[k][0], settings[k][1]));
        EXPECT(check_update(run, &scene));
    }
}

TEST(ON_ALL, a_new_skin_keeps_the_table_of_cutoffs) {
    Scene scene = gas_scene(random, 80, 4);
    nbor_options options = {.cutoff = 1};
    add_types(random, &scene, &options);
    Run *run = built_run(options, &scene);
    OK(nbor_set_cutoff(run->context, 0, run->options.skin = 0.4));
    EXPECT(check_update(run, &scene));
}

TEST(ON_ALL, refused_options_leave_the_old_ones) {
    const Scene scene = gas_scene(random, 80, 4);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.3}, &scene);
    nbor_options options = run->options;
    options.cutoff = 2;
    options.layout = 17;
    INVALID(nbor_set_options(run->context, &options), "layout", "17");
    options.layout = NBOR_CSR;
    options.backend = variant.backend == NBOR_CPU ? NBOR_REFERENCE : NBOR_CPU;
    INVALID(nbor_set_options(run->context, &options), "backend");
    options.backend = variant.backend;
    options.gpu = NBOR_GPU(1);
    INVALID(nbor_set_options(run->context, &options), "gpu");
    INVALID(nbor_set_cutoff(run->context, NAN, 0), "cutoff");
    INVALID(nbor_set_cutoff(run->context, 2, -1), "skin");
    build_exact(run, &scene);
}

PROPERTY(ON_ALL, 20, row_order_is_independent_of_earlier_builds) {
    const Scene scene = random_scene(random, 1, 200);
    nbor_options options = random_options(random, 1);
    options.sorted = 0;
    if (random_chance(random, 0.3))
        random_tuning(random, &options, 1);
    const Entries first = in_list_order(built_run(options, &scene));
    /* A close likeness could be served from a cached plan; a stranger changes the capacities. */
    Scene earlier = scene_clone(&scene);
    deform(random, &earlier, random_magnitude(random, 1e-3, 0.2));
    if (random_chance(random, 0.5))
        earlier = random_scene(random, 1, 200);
    Run *run = built_run(options, &earlier);
    for (int repeat = 0; repeat < 2; repeat++) {
        OK(try_build(run, &scene));
        expect_same_order(in_list_order(run), first);
    }
}

TEST(ON_ALL, statistics_describe_the_last_build) {
    Scene scene = gas_scene(random, 300, 7);
    Run *run =
        open_run((nbor_options){.cutoff = 1, .skin = 0.2, .threads = 1, .time_gpu_phases = 1});
    EXPECT_EQUAL(statistics_of(run).builds, 0);
    const int64_t entries = build_exact(run, &scene).count;
    const nbor_statistics after = statistics_of(run);
    EXPECT_EQUAL(after.backend, variant.backend);
    EXPECT_EQUAL(after.instruction_set, variant.instruction_set);
    EXPECT_EQUAL(after.entries, entries);
    EXPECT(after.builds == 1 && after.reuses == 0 && after.trims == 0 && after.allocations > 0);
    EXPECT((variant.kind == ON_GPU ? after.device_bytes : after.host_bytes) >= 4 * entries);
    EXPECT(variant.kind == ON_GPU || (after.device_bytes == 0 && after.threads == 1));
    EXPECT(after.seconds[NBOR_PHASE_SEARCH] > 0);
    for (int phase = 0; phase < LENGTH(after.seconds); phase++)
        EXPECT(phase <= NBOR_PHASE_FINISH ? after.seconds[phase] >= 0 : after.seconds[phase] == 0);
    EXPECT(after.candidates >= entries);
    if (variant.kind != ON_REFERENCE) {
        /* A uniform gas is what cells are best at. */
        EXPECT_EQUAL(after.method, suite_method ? suite_method : NBOR_CELLS);
        EXPECT(after.lanes >= 1 && after.group_size >= 1 && after.index_builds == 1);
        EXPECT_EQUAL(after.tree_nodes > 0, after.method == NBOR_TREE);
        for (int axis = 0; axis < 3 && after.method == NBOR_CELLS; axis++)
            EXPECT(fabs((double)after.grid[axis] * after.cell_size[axis] - 7) < 1e-6);
    }

    for (int step = 0; step < 3; step++) {
        jiggle(random, &scene, step < 2 ? 0.01 : 0.5);
        OK(nbor_update(run->context, stage(run, &scene), NULL));
    }
    EXPECT(statistics_of(run).builds == 2 && statistics_of(run).reuses == 2);
}

TEST(ON_FAST, tuning_overrides_take_effect) {
    const Scene scene = gas_scene(random, 400, 8);
    const nbor_options options = {.cutoff = 1,
                                  .method = NBOR_CELLS,
                                  .cell_size = 2,
                                  .group_size = 5,
                                  .block_size = 64,
                                  .sparse_cells = 1};
    const nbor_statistics used = statistics_of(built_run(options, &scene));
    EXPECT(used.group_size == 5 && used.sparse_cells);
    EXPECT(variant.kind != ON_GPU || (used.block_size == 64 && used.lanes % 32 == 0));
    EXPECT(used.grid[2] >= 3 && used.grid[2] <= 4);
    const nbor_options plain = {.cutoff = 1, .method = NBOR_CELLS};
    EXPECT(!statistics_of(built_run(plain, &scene)).sparse_cells);
}

TEST(ON_ALL, autotune_keeps_its_choice_and_leaves_the_list_built) {
    const Scene scene = gas_scene(random, 100, 4);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.1, .outputs = NBOR_SHIFTS});
    nbor_options tuned = run->options;
    OK(nbor_autotune(run->context, stage(run, &scene), &tuned));
    expect_exact(run, &scene);
    EXPECT(!is_stale(run, &scene));
    const Entries order = in_list_order(run);
    OK(try_build(run, &scene));
    expect_same_order(in_list_order(run), order);
    expect_same_order(in_list_order(built_run(tuned, &scene)), order);

    tuned.cell_size = 0;
    tuned.leaf_size = tuned.group_size = tuned.block_size = 0;
    assert_memory_equal(&tuned, &run->options, sizeof tuned);
    const Scene empty = scene_cube(4, 0, NULL);
    OK(nbor_autotune(run->context, stage(run, &empty), NULL));
    expect_exact(run, &empty);
}
