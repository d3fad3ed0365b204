/* Storage that grows by itself, and the limits past which a build is refused. */
#include "verify.h"

#include <math.h>
#include <sys/mman.h>

#define TOO_MUCH(call, ...) REFUSED(call, NBOR_LIMIT_EXCEEDED, __VA_ARGS__)

static int64_t bytes_held(Run *run) {
    const nbor_statistics statistics = statistics_of(run);
    return statistics.host_bytes > statistics.device_bytes ? statistics.host_bytes
                                                           : statistics.device_bytes;
}

static void expect_recovery(Random *random, Run *run) {
    expect_no_list(run);
    const Scene scene = gas_scene(random, 20, 3 * run->options.cutoff);
    build_exact(run, &scene);
}

/* The density of the box does not tell how long the rows of the clump are. */
TEST(ON_ALL, a_collapse_regrows_every_layout) {
    for (int32_t layout = NBOR_ROWS; layout <= NBOR_TRANSPOSED; layout++) {
        note("layout %d", layout);
        Scene scene = gas_scene(random, 250, 20);
        Run *run =
            built_run((nbor_options){.cutoff = 1, .layout = layout, .outputs = layout}, &scene);
        const nbor_statistics before = statistics_of(run);
        const int64_t generation = list_of(run).generation;
        for (int32_t i = 0; i < 200; i++)
            random_vector(random, 3, 0.49, scene.x[i]);
        EXPECT(build_exact(run, &scene).count >= 200L * 199);
        EXPECT(statistics_of(run).regrowths > before.regrowths);
        EXPECT(statistics_of(run).allocations > before.allocations);
        EXPECT(list_of(run).generation != generation);
    }
}

/* With next to no headroom, some step fills the storage exactly and the next overflows it. */
PROPERTY(ON_ALL, 8, slow_growth_is_never_truncated) {
    nbor_options options = random_options(random, 1);
    options.headroom = 1e-9;
    options.trim = random_chance(random, 0.3);
    Scene scene = gas_scene(random, 40, 30);
    Run *run = open_run(options);
    for (int32_t i = 0; i < scene.count; i++) {
        random_vector(random, 3, 0.3, scene.x[i]);
        if (i % 4 == 0 || i > 30)
            build_exact(run, &scene);
    }
}

PROPERTY(ON_ALL, 12, a_steady_state_allocates_nothing) {
    Scene scene = lattice_scene(4, 3, 1.1);
    nbor_options options = random_options(random, 1);
    options.trim = random_chance(random, 0.3);
    options.trim_skin = options.trim ? options.skin : 0;
    options.sparse_cells = random_chance(random, 0.3);
    Run *run = built_run(options, &scene);
    const nbor_list first = list_of(run);
    const nbor_statistics before = statistics_of(run);
    for (int step = 0; step < 3; step++) {
        OK(try_build(run, &scene));
        list_of(run);
    }
    EXPECT_EQUAL(statistics_of(run).allocations, before.allocations);
    EXPECT_EQUAL(statistics_of(run).regrowths, before.regrowths);
    EXPECT(list_of(run).neighbors == first.neighbors);
    EXPECT_EQUAL(list_of(run).generation, first.generation);

    update(run, &scene);
    const int64_t allocations = statistics_of(run).allocations;
    jiggle(random, &scene, 0.001);
    check_update(run, &scene);
    scene.count /= 2;
    build_exact(run, &scene);
    EXPECT_EQUAL(statistics_of(run).allocations, allocations);
}

TEST(ON_FAST, empty_volume_costs_no_memory_and_no_work) {
    const Scene droplet = gas_scene(random, 2000, 11);
    nbor_statistics compact = {0};
    int64_t compact_bytes = 0;
    for (int shape = 0; shape < 4; shape++) {
        note("shape %d", shape);
        Scene scene = scene_cube(shape == 2 ? 1e7 : 0, droplet.count, droplet.x);
        if (shape == 1 || shape == 3)
            scene.x[0][0] = scene.x[1][1] = scene.x[2][2] = shape == 1 ? 1e10 : 1e3;
        /* The droplet then straddles the corner of its box. */
        for (int32_t k = 0; shape == 2 && k < 3 * scene.count; k++)
            scene.x[k / 3][k % 3] = fmod(scene.x[k / 3][k % 3] + (1e7 - 5), 1e7);
        Run *run = open_plain_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF, .threads = 1});
        build_exact(run, &scene);
        if (shape == 0) {
            compact = statistics_of(run);
            compact_bytes = bytes_held(run);
            continue;
        }
        EXPECT(statistics_of(run).sparse_cells || statistics_of(run).method == NBOR_TREE);
        EXPECT(bytes_held(run) < 3 * compact_bytes);
        EXPECT(statistics_of(run).candidates < 3 * compact.candidates);
    }
}

TEST(ON_FAST, a_dilute_gas_with_an_outlier_costs_no_more_work) {
    Scene scene = gas_scene(random, 3000, 40);
    Run *run = open_plain_run((nbor_options){.cutoff = 1});
    OK(try_build(run, &scene));
    const int64_t alone = statistics_of(run).candidates;
    scene.x[0][0] = scene.x[0][1] = scene.x[0][2] = 1e6;
    build_exact(run, &scene);
    EXPECT(statistics_of(run).candidates < 3 * alone);
}

TEST(ON_ALL, an_outlier_far_above_a_thin_periodic_slab) {
    Scene scene = gas_scene(random, 8, 1);
    scene.periodic[0] = scene.periodic[1] = NBOR_PERIODIC;
    scene.periodic[2] = NBOR_OPEN;
    scene.cell[0][0] = scene.cell[1][1] = 1;
    scene.x[0][2] = 1e11;
    check_scene((nbor_options){.cutoff = 1, .max_bytes = 4 << 20}, &scene);
}

TEST(ON_ALL, headroom_never_costs_a_trimmed_list_its_place) {
    const Scene scene = gas_scene(random, 200, 2);
    nbor_options options = {.cutoff = 1,
                            .skin = 0.2,
                            .trim = 1,
                            .layout = NBOR_CSR,
                            .outputs = NBOR_VECTORS,
                            .threads = 1,
                            .headroom = 1e-9};
    Run *tight = open_plain_run(options);
    OK(try_build(tight, &scene));
    options.max_bytes = bytes_held(tight);
    options.headroom = 4;
    OK(try_build(open_plain_run(options), &scene));
}

/* From far too little to plenty: refused or right, never over, and never refused again. */
PROPERTY(ON_ALL, 6, max_bytes_is_kept) {
    Scene scene = gas_scene(random, 100, 2.2);
    nbor_options options = random_options(random, 1);
    if (random_chance(random, 0.5))
        add_bodies(random, &scene);
    bool fitted = false;
    for (options.max_bytes = 3000; options.max_bytes < 20000000; options.max_bytes *= 3) {
        note("max_bytes %ld", (long)options.max_bytes);
        Run *run = open_run(options);
        run->list_memory = variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST;
        const nbor_status status = try_build(run, &scene);
        fitted |= status == NBOR_OK;
        if (fitted) {
            OK(status);
            expect_exact(run, &scene);
        } else {
            TOO_MUCH(status, "max_bytes");
        }
        EXPECT(bytes_held(run) <= options.max_bytes);
    }
    EXPECT(fitted);
}

TEST(ON_ALL, headroom_yields_to_max_bytes) {
    const Scene scene = scene_cube(0, 300, NULL);
    const nbor_options options = {.cutoff = 1, .headroom = 100, .max_bytes = 4000000, .threads = 1};
    check_scene(options, &scene);
}

/* Counting its 10^10 entries first would take the emulator hours. */
TEST(ON_ALL, a_list_that_cannot_fit_is_refused_early) {
    Scene scene = scene_cube(0, 100000, NULL);
    scene.dimensions = 1;
    Run *run = open_run((nbor_options){.cutoff = 1, .max_bytes = 24000000});
    TOO_MUCH(try_build(run, &scene), "max_bytes");
    expect_recovery(random, run);
}

TEST(ON_ALL, a_filtered_list_past_max_bytes_is_refused) {
    Scene scene = scene_cube(0, 1000, NULL);
    scene.bodies = random_permutation(random, scene.count);
    Run *run = open_run((nbor_options){.cutoff = 1, .max_bytes = 2000000, .threads = 1});
    TOO_MUCH(try_build(run, &scene), "max_bytes");
    scene.bodies = SCRATCH(int32_t, scene.count);
    EXPECT_EQUAL(build_exact(run, &scene).count, 0);
}

/* Rows of 10^9 entries are allowed, but no machine holds 2,000 of them. */
TEST(ON_ALL, the_default_limit_is_the_memory_available) {
    const Scene scene = gas_scene(random, 2000, 0.02);
    Run *run = open_run((nbor_options){.cutoff = 1});
    TOO_MUCH(try_build(run, &scene), "max_bytes");
    expect_recovery(random, run);
}

TEST(ON_ALL, too_many_entries_in_a_row) {
    static const double edges[] = {1e-3, 1e-7, 1e-200};
    Run *run = open_run((nbor_options){.cutoff = 1, .max_bytes = INT64_MAX});
    for (int k = 0; k < LENGTH(edges); k++) {
        note("edge %g", edges[k]);
        const Scene scene = scene_cube(edges[k], 1, NULL);
        TOO_MUCH(try_build(run, &scene), "cell");
    }
    expect_recovery(random, run);
}

/* Pages that are never written cost nothing. */
TEST(ON_ALL, too_many_particles) {
    const size_t bytes = (size_t)4 << 31;
    void *zeros = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (zeros == MAP_FAILED)
        skip_because("the address space is limited");
    Run *run = open_run((nbor_options){.cutoff = 1, .exclusion_actions = {NBOR_MARK}});
    nbor_system system = {sizeof system, .count = INT32_MAX, .positions = zeros,
                          .precision = NBOR_F32, .dimensions = 1};
    TOO_MUCH(nbor_build(run->context, &system), "count");
    system.count = system.ghost_count = 1 << 30;
    TOO_MUCH(nbor_build(run->context, &system), "count");
    system.count = system.ghost_count = INT64_MAX;
    TOO_MUCH(nbor_build(run->context, &system), "count");
    system.count = 1 << 29;
    system.ghost_count = 1;
    system.exclusions = zeros;
    system.exclusion_offsets = zeros;
    TOO_MUCH(nbor_build(run->context, &system), "NBOR_MARK");
    munmap(zeros, bytes);
    expect_recovery(random, run);
}

TEST(ON_ALL, shifts_up_to_their_limit) {
    Scene scene = scene_cube(2, 2, (Point[]){{0, 0, 0}, {0.5, 0, 0}});
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.2, .outputs = NBOR_SHIFTS});
    scene.x[1][1] = 2 * 0x1p28;
    EXPECT_EQUAL(build_exact(run, &scene).items[0].shift[1], -(1 << 28));
    scene.x[1][1] = 2 * (0x1p30 + 1);
    TOO_MUCH(nbor_update(run->context, stage(run, &scene), NULL), "2^30");
    TOO_MUCH(try_build(run, &scene), "2^30");
    expect_recovery(random, run);
}

/* The particles are 2^35 cells from the origin, but their shifts are small. */
TEST(ON_ALL, coordinates_up_to_their_limit) {
    for (int periodic = 0; periodic < 2; periodic++) {
        Scene scene = gas_scene(random, 40, 3);
        scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = periodic;
        Run *run = open_run((nbor_options){.cutoff = 1, .outputs = NBOR_SHIFTS | NBOR_VECTORS});
        translate(random, &scene, 0x1p37);
        build_exact(run, &scene);
        translate(random, &scene, 0x1p40);
        TOO_MUCH(try_build(run, &scene), "2^40");
        scene.x[0][0] = 1e308;
        scene.x[1][0] = -1e308;
        TOO_MUCH(try_build(run, &scene), "2^");
        expect_recovery(random, run);
    }
}

/* A vast cell is no trouble in itself: no listed pair has a shift along it. */
TEST(ON_ALL, a_cell_far_larger_than_the_coordinates) {
    const Scene gas = gas_scene(random, 40, 3);
    const Scene scene = scene_cube(0x1p36, gas.count, gas.x);
    check_scene((nbor_options){.cutoff = 1, .outputs = NBOR_SHIFTS}, &scene);
}

TEST(ON_ALL, r_up_to_its_limits) {
    for (int large = 0; large < 2; large++) {
        const double r = large ? 1e100 : 1e-100;
        Scene scene = gas_scene(random, 30, 3 * r);
        check_scene((nbor_options){.cutoff = r, .outputs = NBOR_DISTANCES}, &scene);
        const double beyond = large ? 2e100 : 0.5e-100;
        const nbor_options options = for_variant((nbor_options){.cutoff = beyond});
        const nbor_system system = scene_geometry(&scene);
        nbor_context *context = NULL;
        nbor_status status = nbor_init(&options, &context);
        if (status == NBOR_OK)
            status = nbor_build(context, &system);
        nbor_free(context);
        TOO_MUCH(status, "1e100");

        scene.radii = SCRATCH(double, scene.count);
        scene.radii[7] = beyond;
        TOO_MUCH(try_build(open_run((nbor_options){.radius_rule = NBOR_RADIUS_MAX}), &scene),
                 "1e100");
    }
}
