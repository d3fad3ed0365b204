/* Threads, OpenMP settings, fork and silence. */
#include "verify.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Large enough that every phase is worth sharing among threads. */
static Scene large_gas(Random *random) {
    return gas_scene(random, 12000, 22);
}

PROPERTY(ON_CPU, 3, thread_count_changes_neither_pairs_nor_order) {
    Scene scene = large_gas(random);
    unwrap(random, &scene, 1);
    nbor_options options = random_options(random, 1);
    options.sorted = 0;
    options.sparse_cells = random_chance(random, 0.3);
    add_any_cutoff_rule(random, &scene, &options);
    expect_order_independent_of_threads(options, &scene);
}

/* Threads overflow their storage at once, and in very different measure. */
TEST(ON_CPU, regrowth_and_updates_on_several_threads) {
    const Scene gas = large_gas(random);
    Scene scene = scene_clone(&gas);
    for (int32_t i = 0; i < 300; i++)
        random_vector(random, 3, 0.45, scene.x[40L * i]);
    Entries lists[2][2];
    for (int shared = 0; shared < 2; shared++) {
        Run *run = built_run((nbor_options){.cutoff = 0.8,
                                            .skin = 0.2,
                                            .trim = 1,
                                            .outputs = NBOR_SHIFTS,
                                            .threads = shared ? 4 : 1},
                             &gas);
        EXPECT(update(run, &scene));
        lists[shared][0] = in_list_order(run);
        Random same = *random;
        Scene moved = scene_clone(&scene);
        jiggle(&same, &moved, 0.09);
        unwrap(&same, &moved, 1);
        EXPECT(!update(run, &moved));
        lists[shared][1] = in_list_order(run);
    }
    expect_same_order(lists[1][0], lists[0][0]);
    expect_same_order(lists[1][1], lists[0][1]);
}

TEST(ON_CPU, the_callers_openmp_settings_are_followed_and_kept) {
    const Scene scene = large_gas(random);
    const int original = omp_get_max_threads();
    const int dynamic = omp_get_dynamic();
    const int levels = omp_get_max_active_levels();
    Run *following = open_run((nbor_options){.cutoff = 1});
    for (int threads = 1; threads <= 2; threads++) {
        omp_set_num_threads(threads);
        OK(try_build(following, &scene));
        built_run((nbor_options){.cutoff = 1, .threads = 3}, &scene);
        const int after = omp_get_max_threads();
        omp_set_num_threads(original);
        EXPECT_EQUAL(after, threads);
        EXPECT_EQUAL(statistics_of(following).threads, threads);
    }
    EXPECT(omp_get_dynamic() == dynamic && omp_get_max_active_levels() == levels);
}

/* There the library asks for four threads and gets one. */
TEST(ON_CPU, builds_inside_a_parallel_region) {
    enum { CALLERS = 2 };
    const Scene scene = large_gas(random);
    const nbor_system system = scene_geometry(&scene);
    const nbor_options options = {.cutoff = 1, .threads = 4};
    Run *runs[CALLERS] = {open_run(options), open_run(options)};
    nbor_status statuses[CALLERS];
#pragma omp parallel for num_threads(CALLERS)
    for (int k = 0; k < CALLERS; k++)
        statuses[k] = nbor_build(runs[k]->context, &system);
    const Entries expected = in_list_order(built_run(options, &scene));
    for (int k = 0; k < CALLERS; k++) {
        OK(statuses[k]);
        expect_same_order(in_list_order(runs[k]), expected);
    }
}

TEST(ON_HOST, each_thread_has_its_own_message) {
    int mistaken = 0;
#pragma omp parallel num_threads(2) reduction(+ : mistaken)
    {
        const bool first = omp_get_thread_num() == 0;
        const nbor_options options = {sizeof options, .cutoff = 1, .layout = first ? 55 : 66};
        nbor_context *context = NULL;
        mistaken += nbor_last_error() == NULL || nbor_init(&options, &context) == NBOR_OK;
#pragma omp barrier
        mistaken += strstr(nbor_last_error(), first ? "55" : "66") == NULL;
    }
    EXPECT_EQUAL(mistaken, 0);
    OK(nbor_query_backend(NBOR_CPU, NULL));
    EXPECT(strstr(nbor_last_error(), "55"));
}

/* For a child process, where a failed assertion must not jump back into the test runner. */
static bool builds_alone(nbor_context *context, const nbor_system *system, int64_t entries) {
    nbor_statistics statistics = {.struct_size = sizeof statistics};
    return nbor_build(context, system) == NBOR_OK &&
           nbor_get_statistics(context, &statistics) == NBOR_OK && statistics.threads == 1 &&
           statistics.entries == entries;
}

/* libgomp's threads do not survive a fork, and the child's next parallel region would hang. */
static void check_forked_child(nbor_context *inherited, const Scene *crystal) {
    const nbor_options options = for_variant((nbor_options){.cutoff = 1.1, .threads = 2});
    const nbor_system system = scene_geometry(crystal);
    const int64_t entries = 6L * crystal->count;
    const pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        alarm(60);
        nbor_context *fresh = NULL;
        const bool fine = nbor_init(&options, &fresh) == NBOR_OK &&
                          builds_alone(fresh, &system, entries) &&
                          (!inherited || builds_alone(inherited, &system, entries));
        _exit(!fine);
    }
    int status = -1;
    EXPECT_EQUAL(waitpid(child, &status, 0), child);
    EXPECT_EQUAL(status, 0);
}

/* CTest also runs this one alone, so that the fork comes before the library's first build. */
TEST(ON_CPU, fork_after_the_callers_own_threads) {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    EXPECT_EQUAL(threads, 2);
    const Scene crystal = lattice_scene(1, 24, 1);
    check_forked_child(NULL, &crystal);
}

TEST(ON_CPU, fork_after_a_threaded_build) {
    const Scene crystal = lattice_scene(1, 24, 1);
    Run *run = built_run((nbor_options){.cutoff = 1.1, .threads = 2}, &crystal);
    check_forked_child(run->context, &crystal);
    OK(try_build(run, &crystal));
    EXPECT_EQUAL(statistics_of(run).threads, 2);
}

TEST(ON_CPU, released_threads_let_a_child_start_its_own) {
    const Scene crystal = lattice_scene(1, 24, 1);
    Run *run = built_run((nbor_options){.cutoff = 1.1, .threads = 2}, &crystal);
    nbor_release_threads();
    const pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        alarm(60);
        int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
        threads++;
        _exit(threads != 2);
    }
    int status = -1;
    EXPECT_EQUAL(waitpid(child, &status, 0), child);
    EXPECT_EQUAL(status, 0);
    OK(try_build(run, &crystal));
    EXPECT_EQUAL(statistics_of(run).threads, 2);
}

TEST(ON_ALL, the_library_prints_nothing) {
    const Scene scene = gas_scene(random, 30, 3);
    const Scene too_small = scene_cube(1e-9, 1, NULL);
    Run *run = open_run((nbor_options){.cutoff = 1});
    const nbor_system *systems[] = {stage(run, &scene), stage(run, &too_small), NULL};
    FILE *capture = tmpfile();
    EXPECT(capture && fflush(NULL) == 0);
    const int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    int failures = 0;
    for (int k = 0; k < LENGTH(systems); k++)
        failures += nbor_build(run->context, systems[k]) != NBOR_OK;
    (void)fflush(NULL);
    for (int k = 0; k < 2; k++) {
        dup2(saved[k], STDOUT_FILENO + k);
        close(saved[k]);
    }
    const off_t printed = lseek(fileno(capture), 0, SEEK_END);
    (void)fclose(capture);
    EXPECT_EQUAL(printed, 0);
    EXPECT_EQUAL(failures, 2);
}
