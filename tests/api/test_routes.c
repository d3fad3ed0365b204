/* Where input lies, where the list is built, and where it is read. */
#include "verify.h"

static Run *open_on(int32_t backend, nbor_options options) {
    options.struct_size = sizeof options;
    options.backend = backend;
    return open_run_as_given(options);
}

/* One context takes each route in turn, with every kind of input array. */
PROPERTY(ON_GPU, 12, every_route_with_every_backend) {
    const int32_t backends[] = {variant.backend, NBOR_AUTO, NBOR_CPU, NBOR_REFERENCE};
    Scene scene = gas_scene(random, 50, 2.5);
    nbor_options options = random_options(random, 1);
    options.outputs |= random_chance(random, 0.2) ? NBOR_IMAGES : 0;
    add_any_cutoff_rule(random, &scene, &options);
    add_tags(random, &scene);
    add_bodies(random, &scene);
    add_exclusions(random, &scene, &options);
    const int32_t *routes = random_permutation(random, 4);
    for (int k = 0; k < LENGTH(backends); k++) {
        Run *run = open_on(backends[k], options);
        for (int step = 0; step < 4; step++) {
            run->storage.memory = routes[step] % 2;
            run->list_memory = routes[step] / 2;
            note("backend %d, route %d", backends[k], routes[step]);
            jiggle(random, &scene, 0.01);
            if (step % 2)
                check_update(run, &scene);
            else
                build_exact(run, &scene);
        }
    }
}

TEST(ON_GPU, auto_builds_where_the_positions_are) {
    const Scene scene = gas_scene(random, 50, 3);
    Run *run = open_on(NBOR_AUTO, (nbor_options){.cutoff = 1});
    for (int step = 0; step < 3; step++) {
        run->storage.memory = step % 2;
        build_exact(run, &scene);
        const int32_t used = statistics_of(run).backend;
        EXPECT(step % 2 ? used == NBOR_CUDA || used == NBOR_HIP : used == NBOR_CPU);
    }
}

TEST(ON_GPU, a_cpu_list_arrives_on_the_device_transposed) {
    Scene scene = gas_scene(random, 200, 4);
    Run *run = open_on(NBOR_CPU, (nbor_options){.cutoff = 1,
                                                .skin = 0.2,
                                                .layout = NBOR_TRANSPOSED,
                                                .outputs = NBOR_SHIFTS | NBOR_VECTORS});
    run->list_memory = NBOR_DEVICE;
    for (run->storage.memory = NBOR_HOST; run->storage.memory <= NBOR_DEVICE;
         run->storage.memory++) {
        build_exact(run, &scene);
        EXPECT_EQUAL(statistics_of(run).backend, NBOR_CPU);
        unwrap(random, &scene, 1);
        EXPECT(!check_update(run, &scene));
    }
}

TEST(ON_GPU, a_list_is_copied_only_when_the_other_memory_is_asked_for) {
    const Scene scene = gas_scene(random, 300, 3);
    Run *run = open_run((nbor_options){.cutoff = 1});
    run->storage.memory = run->list_memory = NBOR_DEVICE;
    OK(try_build(run, &scene));
    const nbor_statistics before = statistics_of(run);
    const nbor_list on_device = list_of(run);
    EXPECT_EQUAL(statistics_of(run).allocations, before.allocations);
    run->list_memory = NBOR_HOST;
    const Entries on_host = expect_exact(run, &scene);
    EXPECT(statistics_of(run).host_bytes >= before.host_bytes + 4 * on_device.entries);
    expect_same(read_list(run, on_device, &run->options, &scene), on_host);
}

TEST(ON_GPU, a_chosen_gpu) {
    const Scene scene = gas_scene(random, 50, 3);
    int32_t devices = 0;
    OK(nbor_query_backend(variant.backend, &devices));
    check_scene((nbor_options){.cutoff = 1, .gpu = NBOR_GPU(devices - 1)}, &scene);
}

TEST(ON_GPU, running_out_of_device_memory) {
    const Scene scene = gas_scene(random, 50, 3);
    Run *run = open_run((nbor_options){.cutoff = 1});
    void *pointer = NULL;
    EXPECT_EQUAL(nbor_allocate(run->context, NBOR_DEVICE, INT64_C(1) << 50, &pointer),
                 NBOR_OUT_OF_MEMORY);
    build_exact(run, &scene);
}
