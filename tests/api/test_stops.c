/* options.should_stop ends a call at any of the points that ask, and harms nothing. */
#include "verify.h"

#include <pthread.h>

typedef struct Countdown {
    int64_t asked;
    int64_t stop_at; /* 0: never */
    pthread_t caller;
    bool on_another_thread;
} Countdown;

static int32_t count_down(void *data) {
    Countdown *countdown = data;
    countdown->on_another_thread |= !pthread_equal(pthread_self(), countdown->caller);
    return ++countdown->asked == countdown->stop_at;
}

static Run *stoppable_run(nbor_options options, Countdown *countdown) {
    *countdown = (Countdown){.caller = pthread_self()};
    options.should_stop = count_down;
    options.stop_data = countdown;
    return open_run(options);
}

/* Returns whether the call got as far as the point at which it was to stop. */
static bool stops(nbor_status status, Run *run, Countdown *countdown) {
    const bool reached = countdown->asked >= countdown->stop_at;
    EXPECT(!countdown->on_another_thread);
    countdown->stop_at = 0;
    if (!reached) {
        OK(status);
        return false;
    }
    REFUSED(status, NBOR_INTERRUPTED, "should_stop");
    expect_no_list(run);
    return true;
}

PROPERTY(ON_CPU, 12, a_stopped_build_or_update_leaves_a_usable_context) {
    Scene scene = gas_scene(random, 400, 6);
    nbor_options options = random_options(random, 1);
    options.threads = random_integer(random, 1, 2);
    options.trim = random_chance(random, 0.3);
    add_any_cutoff_rule(random, &scene, &options);
    Countdown countdown;
    Run *run = stoppable_run(options, &countdown);
    for (int64_t point = 1; point < 200; point += random_integer(random, 1, 40)) {
        jiggle(random, &scene, 0.01);
        countdown.asked = 0;
        countdown.stop_at = point;
        const nbor_system *system = stage(run, &scene);
        const nbor_status status = random_chance(random, 0.5)
                                       ? nbor_build(run->context, system)
                                       : nbor_update(run->context, system, NULL);
        EXPECT(stops(status, run, &countdown) || point > 1);
        update(run, &scene);
        expect_covering(run, &scene);
    }
}

PROPERTY(ON_CPU, 8, a_stopped_search_keeps_the_particles_of_the_index) {
    const Scene all = gas_scene(random, 600, 7);
    const Scene points = split_into_sets(random, &all);
    Countdown countdown;
    Run *run = stoppable_run((nbor_options){.cutoff = 1,
                                            .nearest = 3 * random_integer(random, 0, 1),
                                            .outputs = NBOR_DISTANCES},
                             &countdown);
    index_sources(run, points.sources);
    for (int64_t point = 1; point < 100; point += random_integer(random, 1, 30)) {
        countdown.asked = 0;
        countdown.stop_at = point;
        stops(try_search(run, &points), run, &countdown);
        search_exact(run, &points);
    }
}

/* Few rows make few batches, so a long row has to ask by itself. */
TEST(ON_CPU, a_sum_over_long_rows_stops_and_writes_nothing) {
    const Scene scene = gas_scene(random, 4, 0.05);
    Countdown countdown;
    Run *run = stoppable_run((nbor_options){.cutoff = 1, .group_size = 1}, &countdown);
    int64_t counts[4] = {0};
    nbor_analysis analysis = {.struct_size = sizeof analysis, .results = counts, .capacity = 4};
    countdown.stop_at = 1;
    EXPECT(
        stops(nbor_count_neighbors(run->context, stage(run, &scene), &analysis), run, &countdown));
    EXPECT_EQUAL(counts[0], 0);
    countdown.asked = 0;
    OK(nbor_count_neighbors(run->context, stage(run, &scene), &analysis));
    note("%ld neighbors, asked %ld times", counts[0], countdown.asked);
    EXPECT(counts[0] > 100000 && countdown.asked > 4);
}

TEST(ON_CPU, a_stopped_export_keeps_the_list) {
    const Scene scene = gas_scene(random, 100, 4);
    Countdown countdown;
    Run *run = stoppable_run((nbor_options){.cutoff = 1}, &countdown);
    OK(try_build(run, &scene));
    nbor_export_target target = {.struct_size = sizeof target, .counts = SCRATCH(int32_t, 100)};
    countdown.stop_at = countdown.asked + 1;
    REFUSED(nbor_export(run->context, &target), NBOR_INTERRUPTED, "should_stop");
    expect_exact(run, &scene);
}
