/* nbor_shrink. */
#include "verify.h"

static int64_t bytes_of(Run *run) {
    const nbor_statistics statistics = statistics_of(run);
    return statistics.host_bytes + statistics.device_bytes;
}

static Scene crowded(const Scene *scene) {
    Scene dense = scene_clone(scene);
    for (int32_t i = 0; i < dense.count; i++)
        for (int axis = 0; axis < 3; axis++)
            dense.x[i][axis] /= 12;
    return dense;
}

PROPERTY(ON_ALL, 8, one_dense_frame_leaves_no_trace) {
    Scene scene = gas_scene(random, variant.kind == ON_GPU ? 130 : 300, 6);
    const Scene dense = crowded(&scene);
    nbor_options options = random_options(random, 1);
    options.skin = 0.2;
    options.trim = random_chance(random, 0.3);
    Run *fresh = open_plain_run(options);
    OK(try_build(fresh, &scene));
    Run *run = open_plain_run(options);
    OK(try_build(run, &dense));
    const Entries entries = build_exact(run, &scene);
    const int64_t generation = list_of(run).generation;

    OK(nbor_shrink(run->context));
    EXPECT(bytes_of(run) <= bytes_of(fresh) * 9 / 8);
    EXPECT(list_of(run).row_width <= list_of(fresh).row_width);
    EXPECT(list_of(run).generation != generation);
    expect_same(listed(run, &scene), entries);

    jiggle(random, &scene, 0.02);
    EXPECT(!check_update(run, &scene));
    jiggle(random, &scene, 0.5);
    EXPECT(check_update(run, &scene));
    const int64_t allocations = statistics_of(run).allocations;
    OK(try_build(run, &scene));
    EXPECT_EQUAL(statistics_of(run).allocations, allocations);
}

PROPERTY(ON_ALL, 30, any_list_stays_readable_and_updatable) {
    const Scene earlier = gas_scene(random, 90, 3);
    Scene scene =
        random_chance(random, 0.3) ? random_batch(random, 1, 4, 20) : random_scene(random, 1, 40);
    nbor_options options = random_options(random, 1);
    options.trim = random_chance(random, 0.4);
    Run *run = built_run(options, &earlier);
    add_any_cutoff_rule(random, &scene, &run->options);
    apply_options(run);
    OK(try_build(run, &scene));
    const Entries entries = in_list_order(run);
    for (int step = 0; step < 3; step++) {
        OK(nbor_shrink(run->context));
        if (step == 0)
            expect_same_order(in_list_order(run), entries);
        jiggle(random, &scene, random_magnitude(random, 0.001, 0.3));
        check_update(run, &scene);
    }
    OK(nbor_set_cutoff(run->context, run->options.cutoff, run->options.skin));
    OK(nbor_shrink(run->context));
    listed(run, &scene);
    EXPECT(check_update(run, &scene));
}

PROPERTY(ON_ALL, 8, an_index_can_still_be_searched) {
    const Scene whole =
        random_chance(random, 0.3) ? gas_batch(random, 3, 20, 3) : gas_scene(random, 120, 5);
    const Scene points = split_into_sets(random, &whole);
    Run *run = open_run((nbor_options){
        .cutoff = 1, .layout = random_integer(random, 0, 3), .outputs = NBOR_VECTORS});
    index_sources(run, points.sources);
    OK(nbor_shrink(run->context));
    search_exact(run, &points);
    OK(nbor_shrink(run->context));
    expect_exact(run, &points);
    search_exact(run, &points);
}

TEST(ON_ALL, without_a_list_all_storage_goes) {
    Scene scene = gas_scene(random, 50, 4);
    Run *run = open_run((nbor_options){.cutoff = 1});
    OK(nbor_shrink(run->context));
    OK(try_build(run, &scene));
    INVALID(nbor_build(run->context, NULL), "system");
    OK(nbor_shrink(run->context));
    EXPECT_EQUAL(bytes_of(run), 0);
    expect_no_list(run);
    build_exact(run, &scene);
    INVALID(nbor_shrink(NULL), "context");
}

TEST(ON_HOST, without_room_for_the_copy_the_list_is_intact) {
    const Scene scene = gas_scene(random, 100, 5);
    const Scene dense = crowded(&scene);
    Run *run = built_run((nbor_options){.cutoff = 1, .layout = NBOR_PADDED}, &dense);
    OK(try_build(run, &scene));
    run->options.max_bytes = 4 * list_of(run).slots;
    apply_options(run);
    REFUSED(nbor_shrink(run->context), NBOR_LIMIT_EXCEEDED, "max_bytes");
    expect_exact(run, &scene);
}

TEST(ON_GPU, enqueue_needs_a_build_after_it) {
    const Scene scene = gas_scene(random, 50, 4);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.2});
    run->storage.memory = NBOR_DEVICE;
    OK(try_build(run, &scene));
    OK(nbor_enqueue(run->context, stage(run, &scene), 1));
    OK(nbor_shrink(run->context));
    expect_exact(run, &scene);
    INVALID(nbor_enqueue(run->context, stage(run, &scene), 0), "nbor_build", "nbor_shrink");
    OK(try_build(run, &scene));
    check_enqueue(run, &scene, true);
}
