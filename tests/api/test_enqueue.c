/* nbor_enqueue and nbor_wait. Streams and graphs are tested where a GPU runtime is at hand. */
#include "verify.h"

#include <math.h>

/* A built run with device arrays, and the view that a caller's kernels hold on to. */
typedef struct Queue {
    Run *run;
    nbor_list view;
    int64_t allocations;
} Queue;

static void hold_view(Queue *queue) {
    queue->view = list_of(queue->run);
    queue->allocations = statistics_of(queue->run).allocations;
}

static Queue open_queue(nbor_options options, const Scene *scene) {
    Queue queue = {.run = open_run(options)};
    queue.run->storage.memory = queue.run->list_memory = NBOR_DEVICE;
    OK(try_build(queue.run, scene));
    hold_view(&queue);
    return queue;
}

static void enqueue(const Queue *queue, const Scene *scene, int32_t force) {
    OK(nbor_enqueue(queue->run->context, stage(queue->run, scene), force));
}

/* Returns the number of builds since nbor_init. */
static int64_t finish(const Queue *queue) {
    OK(nbor_wait(queue->run->context));
    nbor_list now = list_of(queue->run);
    now.entries = queue->view.entries;
    now.longest_row = queue->view.longest_row;
    if (now.row_width == 0)
        now.slots = queue->view.slots;
    assert_memory_equal(&now, &queue->view, sizeof now);
    EXPECT_EQUAL(statistics_of(queue->run).allocations, queue->allocations);
    return statistics_of(queue->run).builds;
}

/* What kernels see before any wait, and what the wait then reports. */
static void expect_stopped(const Queue *queue, nbor_status status, const char *word) {
    const nbor_list seen = copy_to_host(queue->run, queue->view);
    EXPECT_EQUAL(*seen.status, status);
    for (int64_t row = 0; row < seen.rows; row++)
        EXPECT(seen.counts[row] == 0 && seen.total_counts[row] == 0);
    REFUSED(nbor_wait(queue->run->context), status, word);
}

static void expect_recovery(Queue *queue, const Scene *scene) {
    build_exact(queue->run, scene);
    hold_view(queue);
    enqueue(queue, scene, 1);
    finish(queue);
    expect_exact(queue->run, scene);
}

PROPERTY(ON_GPU, 30, reuse_rebuild_and_force) {
    Scene scene = random_box(random, 2.5, 4);
    scene.precision = random_integer(random, NBOR_F64, NBOR_F32);
    scatter(random, &scene, 60);
    nbor_options options = random_options(random, 1);
    random_tuning(random, &options, 1);
    options.cutoff = 0.8;
    options.skin = 0.2;
    /* Nothing may overflow here, and tiny cells could outgrow their table. */
    options.headroom = 4;
    options.cell_size = 0;
    options.trim = random_chance(random, 0.3);
    options.trim_skin = options.trim ? 0.05 * random_integer(random, 0, 1) : 0;
    options.outputs |= random_chance(random, 0.15) ? NBOR_IMAGES : 0;
    add_any_cutoff_rule(random, &scene, &options);
    if (random_chance(random, 0.2))
        add_bodies(random, &scene);
    const Queue queue = open_queue(options, &scene);
    int64_t builds = 1;
    for (int step = 0; step < 5; step++) {
        note("step %d", step);
        deform(random, &scene, 0.01);
        jiggle(random, &scene, random_magnitude(random, 0.01, 0.2));
        if (step % 3 == 0)
            unwrap(random, &scene, 1);
        const bool force = random_chance(random, 0.2);
        const bool rebuilds = force || is_stale(queue.run, &scene);
        enqueue(&queue, &scene, force);
        EXPECT_EQUAL(finish(&queue), builds += rebuilds);
        EXPECT_EQUAL(statistics_of(queue.run).reuses, step + 2 - builds);
        if (rebuilds || (options.trim && options.trim_skin == 0))
            expect_exact(queue.run, &scene);
        else
            expect_covering(queue.run, &scene);
    }
}

/* The host never learns which steps rebuilt, nor the cell. */
TEST(ON_GPU, many_steps_before_one_wait_with_the_cell_on_the_device) {
    Scene scene = gas_scene(random, 150, 5);
    nbor_options options = {
        .cutoff = 1, .skin = 0.2, .headroom = 2, .outputs = NBOR_SHIFTS | NBOR_VECTORS};
    add_exclusions(random, &scene, &options);
    const Queue queue = open_queue(options, &scene);
    queue.run->storage.cell_array = true;
    for (int step = 0; step < 12; step++) {
        scene_transform(&scene, (double[3][3]){{0.98, 0, 0}, {0.05, 1, 0}, {0, 0, 1.03}});
        jiggle(random, &scene, 0.03);
        enqueue(&queue, &scene, 0);
    }
    const int64_t builds = finish(&queue);
    EXPECT(builds > 2 && builds < 10);
    expect_covering(queue.run, &scene);
    queue.run->list_memory = NBOR_HOST;
    expect_covering(queue.run, &scene);
    EXPECT(!check_update(queue.run, &scene));
}

/* The grid of the first build would need far more cells than its storage holds. */
TEST(ON_GPU, an_expanding_cloud_needs_no_new_storage) {
    Scene scene = gas_scene(random, 100, 4);
    scene.periodic[0] = scene.periodic[1] = NBOR_OPEN;
    const Queue queue = open_queue((nbor_options){.cutoff = 1, .skin = 0.1}, &scene);
    for (int step = 0; step < 3; step++) {
        scene_transform(&scene, (double[3][3]){{2, 0, 0}, {0, 1.5, 0}, {0, 0, 1.5}});
        scene.x[step][0] += 1e5;
        enqueue(&queue, &scene, 0);
        finish(&queue);
        expect_exact(queue.run, &scene);
    }
}

TEST(ON_GPU, overflow_zeroes_the_counts_until_a_build) {
    const Scene gas = gas_scene(random, 200, 12);
    Scene clump = scene_clone(&gas);
    for (int32_t i = 0; i < clump.count; i++)
        random_vector(random, 3, 0.4, clump.x[i]);
    for (int32_t layout = NBOR_ROWS; layout <= NBOR_TRANSPOSED; layout++) {
        note("layout %d", layout);
        const nbor_options options = {.cutoff = 1,
                                      .skin = 0.2,
                                      .layout = layout,
                                      .outputs = layout,
                                      .sorted = layout == NBOR_CSR,
                                      .trim = layout == NBOR_PADDED};
        Queue queue = open_queue(options, &gas);
        enqueue(&queue, &clump, 0);
        /* This one would fit, but the error is sticky. */
        enqueue(&queue, &gas, 1);
        expect_stopped(&queue, NBOR_TOO_SMALL, "nbor_build");
        expect_stopped(&queue, NBOR_TOO_SMALL, "nbor_build");
        expect_recovery(&queue, &clump);
    }
}

TEST(ON_GPU, bad_input_zeroes_the_counts_until_a_build) {
    Scene sound = gas_scene(random, 70, 3);
    sound.types = SCRATCH(int32_t, sound.count);
    const nbor_options options = {.skin = 0.2, .type_count = 1, .type_cutoffs = (double[]){1}};
    Queue queue = open_queue(options, &sound);
    queue.run->storage.cell_array = true;
    static const char *const words[] = {"57", "57", "dependent", "2^"};
    for (int fault = 0; fault < LENGTH(words); fault++) {
        note("fault %d", fault);
        Scene scene = scene_clone(&sound);
        scene.x[57][1] = fault == 0 ? NAN : fault == 3 ? 1e15 : 0;
        scene.types[57] = fault == 1;
        scene.cell[2][2] = fault == 2 ? 0 : 3;
        enqueue(&queue, &scene, fault == 1);
        expect_stopped(&queue, fault == 3 ? NBOR_LIMIT_EXCEEDED : NBOR_INVALID_ARGUMENT,
                       words[fault]);
        expect_recovery(&queue, &sound);
    }
}

/* No host is there to refuse it, and a search of 10^15 images would never end. */
TEST(ON_GPU, a_collapsed_cell_stops_the_queue_at_once) {
    const Scene sound = gas_scene(random, 20, 3);
    Queue queue = open_queue((nbor_options){.cutoff = 1, .skin = 0.2}, &sound);
    queue.run->storage.cell_array = true;
    Scene scene = scene_clone(&sound);
    scene_transform(&scene, (double[3][3]){{1e-5, 0, 0}, {0, 1e-5, 0}, {0, 0, 1e-5}});
    enqueue(&queue, &scene, 0);
    expect_stopped(&queue, NBOR_TOO_SMALL, "nbor_build");
    EXPECT_EQUAL(try_build(queue.run, &scene), NBOR_LIMIT_EXCEEDED);
    expect_recovery(&queue, &sound);
}

/* This fault comes late, after counts have been written and without a search. */
TEST(ON_GPU, wrapping_past_the_table_of_images_stops_the_queue) {
    const Scene sound = gas_scene(random, 60, 3);
    Queue queue =
        open_queue((nbor_options){.cutoff = 1, .skin = 0.2, .outputs = NBOR_IMAGES}, &sound);
    Scene scene = scene_clone(&sound);
    unwrap(random, &scene, 40);
    enqueue(&queue, &scene, 0);
    expect_stopped(&queue, NBOR_LIMIT_EXCEEDED, "NBOR_IMAGES");
    expect_recovery(&queue, &sound);
}

/* Whatever comes, the queue either gives the right list or stops; it never gives a part. */
PROPERTY(ON_GPU, 25, sudden_changes_give_the_whole_list_or_none) {
    Scene scene = random_box(random, 1.5, 12);
    scatter(random, &scene, random_integer(random, 1, 60));
    nbor_options options = random_options(random, 1);
    random_tuning(random, &options, 1);
    options.trim = random_chance(random, 0.3);
    add_any_cutoff_rule(random, &scene, &options);
    Queue queue = open_queue(options, &scene);
    for (int step = 0; step < 3; step++) {
        note("step %d", step);
        deform(random, &scene, 0.2);
        jiggle(random, &scene, 1);
        enqueue(&queue, &scene, 1);
        if (nbor_wait(queue.run->context) == NBOR_OK) {
            finish(&queue);
            expect_exact(queue.run, &scene);
        } else {
            expect_stopped(&queue, NBOR_TOO_SMALL, "nbor_build");
            expect_recovery(&queue, &scene);
        }
    }
}

TEST(ON_GPU, enqueue_needs_a_build_with_the_same_counts_and_options) {
    Scene scene = gas_scene(random, 50, 3);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.2});
    run->storage.memory = NBOR_DEVICE;
    EXPECT(nbor_enqueue(run->context, stage(run, &scene), 0) != NBOR_OK);
    OK(try_build(run, &scene));
    scene.count--;
    EXPECT(nbor_enqueue(run->context, stage(run, &scene), 0) != NBOR_OK);
    OK(try_build(run, &scene));
    run->options.outputs = NBOR_VECTORS;
    apply_options(run);
    EXPECT(nbor_enqueue(run->context, stage(run, &scene), 1) != NBOR_OK);
    build_exact(run, &scene);

    run = open_run_as_given((nbor_options){sizeof(nbor_options), NBOR_CPU, .cutoff = 1});
    run->storage.memory = NBOR_DEVICE;
    OK(try_build(run, &scene));
    INVALID(nbor_enqueue(run->context, stage(run, &scene), 0), "GPU");
}

TEST(ON_GPU, no_particles) {
    const Scene empty = scene_cube(3, 0, NULL);
    const Queue queue = open_queue((nbor_options){.cutoff = 1, .layout = NBOR_CSR}, &empty);
    enqueue(&queue, &empty, 0);
    enqueue(&queue, &empty, 1);
    finish(&queue);
    expect_exact(queue.run, &empty);
}

TEST(ON_ALL, with_host_arrays_it_is_an_update_or_a_build) {
    Scene scene = gas_scene(random, 50, 3);
    Run *run = open_plain_run((nbor_options){.cutoff = 1, .skin = 0.2, .outputs = NBOR_VECTORS});
    OK(nbor_wait(run->context));
    for (int step = 0; step < 3; step++) {
        jiggle(random, &scene, 0.01);
        OK(nbor_enqueue(run->context, stage(run, &scene), step == 2));
        OK(nbor_wait(run->context));
        expect_covering(run, &scene);
        EXPECT_EQUAL(statistics_of(run).builds, step == 2 ? 2 : 1);
    }
}
