/* Many systems in one call. */
#include "verify.h"

#include <math.h>

static nbor_options batch_options(Random *random, double r) {
    nbor_options options = random_options(random, r);
    options.method = random_integer(random, 0, NBOR_TREE);
    if (random_chance(random, 0.3))
        random_tuning(random, &options, r);
    return options;
}

PROPERTY(ON_ALL, 40, unlike_systems_with_pairs_on_the_cutoff) {
    const double r = random_magnitude(random, 0.01, 100);
    const Scene batch = random_batch(random, r, 8, 40);
    const nbor_options options = batch_options(random, r);
    for (int32_t s = 0; s < batch.system_count; s++) {
        if (random_chance(random, 0.4))
            disguise(random, &batch.systems[s], r);
        place_on_cutoff(random, &batch.systems[s], &options);
    }
    check_scene(options, &batch);
}

PROPERTY(ON_ALL, 30, every_rule_and_filter) {
    Scene batch = random_batch(random, 1, 6, 30);
    for (int32_t s = 0; s < batch.system_count; s++)
        jiggle(random, &batch.systems[s], 0.01);
    nbor_options options = batch_options(random, 1);
    add_any_cutoff_rule(random, &batch, &options);
    add_any_filters(random, &batch, &options);
    check_scene(options, &batch);
}

/* Each copy of a molecule numbers its atoms alike, and has its own bonds. */
PROPERTY(ON_ALL, 4, tags_may_repeat_from_system_to_system) {
    Scene batch = gas_batch(random, 5, 12, 1.7);
    batch.tags = SCRATCH(int64_t, batch.count);
    for (int32_t i = 0; i < batch.count; i++)
        batch.tags[i] = 1 + i % 12;
    for (int32_t i = 0; i < batch.count; i++)
        scene_exclude(&batch, i, i / 12 * 12 + random_integer(random, 0, 11), 1);
    check_scene(batch_options(random, 1), &batch);
}

PROPERTY(ON_ALL, 6, systems_may_share_the_cell_or_the_periodicity) {
    const Scene batch = gas_batch(random, 4, 20, 2.5);
    if (random_chance(random, 0.5))
        deform(random, &batch.systems[2], 0.2);
    check_scene(batch_options(random, 1), &batch);
}

TEST(ON_ALL, empty_and_one_atom_systems) {
    Run *run = open_run((nbor_options){.cutoff = 1.25, .layout = NBOR_CSR, .outputs = NBOR_SHIFTS});
    const Scene empty = scene_cube(1, 0, NULL);
    const Scene crystal = scene_cube(1, 1, NULL);
    const Scene atom = scene_cube(0, 1, NULL);
    const Scene members[] = {empty, empty, crystal, atom, empty, atom, crystal, empty};
    static const int64_t entries[] = {0, 0, 6, 6, 6, 6, 12, 12};
    for (int32_t count = 1; count <= LENGTH(members); count++) {
        note("%d systems", count);
        const Scene batch = scene_batch(members, count);
        EXPECT_EQUAL(build_exact(run, &batch).count, entries[count - 1]);
        check_update(run, &batch);
    }
}

/* Teams share the bounds of a large system, in runs of 512 particles. Only one particle of each
 * system makes its box long enough to need images, so no run may be missed. */
PROPERTY(ON_FAST, 6, bounds_of_systems_that_span_several_runs) {
    static const int32_t counts[] = {0, 1, 511, 512, 513, 1024, 1100};
    Scene members[4];
    for (int32_t s = 0; s < LENGTH(members); s++) {
        const int32_t count = s == 2 ? 1100 : counts[random_integer(random, 0, LENGTH(counts) - 1)];
        members[s] = gas_scene(random, count, 8);
        members[s].cell[0][0] = 30;
        if (count > 0)
            members[s].x[count - 1 - random_integer(random, 0, (count - 1) / 2)][0] += 30;
    }
    const Scene batch = scene_batch(members, LENGTH(members));
    check_scene((nbor_options){.cutoff = 1, .outputs = NBOR_SHIFTS}, &batch);
}

PROPERTY(ON_ALL, 3, large_systems_among_hundreds_of_tiny_ones) {
    enum { SYSTEMS = 300 };
    Scene *members = SCRATCH(Scene, SYSTEMS);
    for (int32_t s = 0; s < SYSTEMS; s++)
        members[s] =
            gas_scene(random, random_integer(random, 0, 4), random_uniform(random, 0.9, 3));
    members[random_integer(random, 0, SYSTEMS - 1)] = gas_scene(random, 600, 8);
    members[random_integer(random, 0, SYSTEMS - 1)] = plummer_scene(random, 150);
    const Scene batch = scene_batch(members, SYSTEMS);
    check_scene(batch_options(random, 1), &batch);
}

/* One frame for all of them could resolve none. */
TEST(ON_ALL, systems_far_from_each_other) {
    const Scene batch = gas_batch(random, 3, 40, 3);
    batch.systems[1].periodic[0] = batch.systems[1].periodic[2] = NBOR_OPEN;
    translate(random, &batch.systems[1], 0x1p36);
    translate(random, &batch.systems[2], 0x1p36);
    check_scene((nbor_options){.cutoff = 1, .outputs = NBOR_SHIFTS}, &batch);
}

PROPERTY(ON_ALL, 20, two_sets_in_each_system) {
    Scene whole = random_batch(random, 1, 6, 40);
    nbor_options options = batch_options(random, 1);
    options.pairs = NBOR_FULL;
    add_any_cutoff_rule(random, &whole, &options);
    Scene points = split_into_sets(random, &whole);
    Run *run = open_run(options);
    build_exact(run, &points);
    jiggle(random, &points, random_magnitude(random, 0.1, 100));
    search_exact(run, &points);
}

TEST(ON_CPU, thread_count_changes_no_row) {
    const Scene batch = gas_batch(random, 400, 30, 3);
    expect_order_independent_of_threads((nbor_options){.cutoff = 1, .pairs = NBOR_HALF}, &batch);
}

static void move_systems(Random *random, const Scene *batch, double skin) {
    for (int32_t s = 0; s < batch->system_count; s++) {
        Scene *system = &batch->systems[s];
        if (random_chance(random, 0.3))
            deform(random, system, random_magnitude(random, 1e-3, 0.2) * skin);
        jiggle(random, system, random_magnitude(random, 0.003, 0.4) * skin);
        if (random_chance(random, 0.3))
            unwrap(random, system, 1);
    }
}

PROPERTY(ON_ALL, 25, updates_under_motion_deformation_and_wrapping) {
    Scene batch = random_batch(random, 1, 4, 20);
    nbor_options options = batch_options(random, 1);
    options.skin = random_uniform(random, 0.05, 0.4);
    options.cutoff = 1 - options.skin;
    options.trim = random_chance(random, 0.3);
    options.refits = random_integer(random, 0, 1);
    add_any_cutoff_rule(random, &batch, &options);
    Run *run = built_run(options, &batch);
    for (int step = 0; step < 4; step++) {
        note("step %d", step);
        move_systems(random, &batch, options.skin);
        check_update(run, &batch);
    }
}

enum { CHANGES = 6 };

/* Of a batch of four systems. Each change makes its list stale. */
static Scene changed(const Scene *sound, int change) {
    Scene batch = scene_clone(sound);
    Scene *third = &batch.systems[2];
    if (change == 0)
        third->x[5][0] += 0.5;
    if (change == 1)
        scene_transform(third, (double[3][3]){{0.7, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    if (change == 2)
        third->periodic[1] = NBOR_OPEN;
    /* In the other three, no position changes. */
    if (change == 3) {
        third->count -= 10;
        batch.systems[3].x -= 10;
        batch.systems[3].count += 10;
    }
    if (change == 4) {
        third->count += batch.systems[3].count;
        batch.system_count--;
    }
    if (change == 5)
        batch.system_count = 0;
    return batch;
}

TEST(ON_ALL, one_system_makes_the_list_stale) {
    const Scene sound = gas_batch(random, 4, 30, 3);
    Run *run = built_run(
        (nbor_options){.cutoff = 1, .skin = 0.2, .refits = 9, .outputs = NBOR_VECTORS}, &sound);
    for (int32_t s = 0; s < sound.system_count; s++) {
        jiggle(random, &sound.systems[s], 0.04);
        unwrap(random, &sound.systems[s], 2);
        deform(random, &sound.systems[s], 0.005);
    }
    EXPECT(!check_update(run, &sound));
    for (int change = 0; change < CHANGES; change++) {
        note("change %d", change);
        const Scene batch = changed(&sound, change);
        EXPECT(check_update(run, &batch));
        /* A cell that widens again brings no new pairs. */
        EXPECT(check_update(run, &sound) || change == 1);
    }
}

TEST(ON_ALL, a_check_allocates_nothing_and_leaves_no_trace) {
    const Scene sound = gas_batch(random, 4, 30, 3);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.2, .outputs = NBOR_VECTORS}, &sound);
    const int64_t allocations = statistics_of(run).allocations;
    EXPECT(!is_stale(run, &sound));
    EXPECT_EQUAL(statistics_of(run).allocations, allocations);

    Scene other = scene_clone(&sound);
    deform(random, &other.systems[2], 0.005);
    EXPECT(!is_stale(run, &other));
    EXPECT(!check_update(run, &sound));

    other.systems[2].cell[1][0] = other.systems[2].cell[1][1] = other.systems[2].cell[1][2] = 0;
    INVALID(nbor_check(run->context, stage(run, &other), &(int32_t){0}), "system 2", "dependent");
    EXPECT(!check_update(run, &sound));
    for (int change = 0; change < CHANGES; change++) {
        note("change %d", change);
        other = changed(&sound, change);
        EXPECT(is_stale(run, &other));
        EXPECT(!check_update(run, &sound));
    }
}

/* Returns the bytes that are held after a build and two updates, for a gas so thin that its list
 * needs the same storage however the gas is cut into systems. Each periodic cell is different. */
static nbor_statistics held_for(Random *random, nbor_options options, int32_t systems,
                                int32_t count, bool periodic) {
    Scene *members = SCRATCH(Scene, systems);
    for (int32_t s = 0; s < systems; s++) {
        members[s] = gas_scene(random, count, 2000 + s);
        for (int axis = 0; axis < 3; axis++)
            members[s].periodic[axis] = periodic && (axis < 2 || s % 2 == 0);
    }
    Scene batch = scene_batch(members, systems);
    Run *run = open_plain_run(options);
    /* A GPU would otherwise hold a copy of the caller's own arrays too. */
    run->storage.memory = variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST;
    OK(try_build(run, &batch));
    const nbor_statistics built = statistics_of(run);
    batch.x[0][0] += 0.01;
    EXPECT(!update(run, &batch));
    batch.x[0][0] += 1;
    EXPECT(update(run, &batch));
    EXPECT_EQUAL(statistics_of(run).allocations, built.allocations);
    return built;
}

TEST(ON_FAST, a_system_costs_at_most_500_bytes) {
    enum { PARTICLES = 4000, MANY = 1000, FEW = 10 };
    const nbor_options options = {.cutoff = 1, .skin = 0.2, .outputs = NBOR_SHIFTS | NBOR_VECTORS};
    for (int periodic = 0; periodic < 2; periodic++) {
        const nbor_statistics many = held_for(random, options, MANY, PARTICLES / MANY, periodic);
        const nbor_statistics few = held_for(random, options, FEW, PARTICLES / FEW, periodic);
        const int64_t host = (many.host_bytes - few.host_bytes) / (MANY - FEW);
        const int64_t device = (many.device_bytes - few.device_bytes) / (MANY - FEW);
        note("periodic %d: %d host and %d device bytes", periodic, (int)host, (int)device);
        EXPECT(host <= 500 && device <= 500);
    }
}

/* The second row of the reduced cell is the caller's less 2^33 times the first. */
TEST(ON_FAST, a_reduced_row_may_take_more_cell_rows_than_a_shift_holds) {
    Scene cell = scene_cube(1024, 2, (const Point[]){{0, 0, 0.25}, {0, 0, 2.25}});
    cell.cell[1][0] = 0x1p43;
    cell.cell[2][2] = 2.5;
    const Scene members[] = {cell, cell};
    const Scene batch = scene_batch(members, LENGTH(members));
    Run *run = built_run((nbor_options){.cutoff = 1}, &batch);
    EXPECT_EQUAL(statistics_of(run).entries, 4);
    batch.x[3][1] = 1023.5;
    REFUSED(try_build(run, &batch), NBOR_LIMIT_EXCEEDED, "system 1", "shift");
}

PROPERTY(ON_GPU, 10, enqueue_reuses_and_rebuilds) {
    const Scene batch = gas_batch(random, random_integer(random, 1, 6), 25, 2);
    batch.systems[0].periodic[1] = NBOR_OPEN;
    nbor_options options = batch_options(random, 1);
    options.cutoff = 0.8;
    options.skin = 0.2;
    options.trim = random_chance(random, 0.3);
    options.refits = random_integer(random, 0, 1);
    options.headroom = 4;
    Run *run = open_run(options);
    run->storage.memory = NBOR_DEVICE;
    run->storage.cell_array = true;
    OK(try_build(run, &batch));
    for (int step = 0; step < 4; step++) {
        note("step %d", step);
        move_systems(random, &batch, options.skin);
        check_enqueue(run, &batch, random_chance(random, 0.2));
    }
}

/* A build, an update and, with device arrays, queued work all refuse it, and then recover. */
static void expect_refusal(Run *run, const Scene *sound, const nbor_system *bad,
                           nbor_status expected, const char *first, const char *second) {
    note("%s, %s", first, second);
    for (int call = 0; call < 3; call++) {
        build_exact(run, sound);
        nbor_status result = call == 0   ? nbor_build(run->context, bad)
                             : call == 1 ? nbor_update(run->context, bad, NULL)
                                         : nbor_enqueue(run->context, bad, 0);
        if (call == 2 && result == NBOR_OK)
            result = nbor_wait(run->context);
        REFUSED(result, expected, first, second);
        if (call < 2)
            expect_no_list(run);
    }
    build_exact(run, sound);
}

#define WITH_FIELD(assignment, first, second)                                                      \
    do {                                                                                           \
        nbor_system bad = *stage(run, &sound);                                                     \
        bad.assignment;                                                                            \
        expect_refusal(run, &sound, &bad, NBOR_INVALID_ARGUMENT, first, second);                   \
    } while (0)

#define WITH_OFFSETS(second, ...)                                                                  \
    WITH_FIELD(system_offsets = put(run, bad.memory, (int64_t[]){__VA_ARGS__}, 40),                \
               "system_offsets", second)

#define WITH_DATA(assignment, status, first, second)                                               \
    do {                                                                                           \
        Scene bad = scene_clone(&sound);                                                           \
        bad.assignment;                                                                            \
        expect_refusal(run, &sound, stage(run, &bad), status, first, second);                      \
    } while (0)

PROPERTY(ON_ALL, 2, bad_offsets_and_fields) {
    const Scene sound = gas_batch(random, 4, 10, 3);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.2});
    WITH_OFFSETS("system 0", 3, 10, 20, 30, 40);
    WITH_OFFSETS("system 0", -3, 10, 20, 30, 40);
    WITH_OFFSETS("system 2", 0, 10, 20, 15, 40);
    WITH_OFFSETS("system 3", 0, 10, 20, 30, 39);
    WITH_OFFSETS("system 3", 0, 10, 20, 30, 4000000);
    WITH_OFFSETS("system", 0, 10, (INT64_C(1) << 32) + 20, 30, 40);
    WITH_OFFSETS("system", 0, INT64_MIN, INT64_MAX, 30, 40);
    WITH_FIELD(system_offsets = NULL, "system_offsets", "");
    WITH_FIELD(system_count = -4, "system_count", "-4");
    WITH_FIELD(ghost_count = 1, "ghost", "batch");
}

PROPERTY(ON_ALL, 2, bad_cells_name_their_system) {
    const Scene sound = gas_batch(random, 4, 10, 3);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.2});
    run->storage.cell_array = run->storage.periodic_array = true;
    WITH_DATA(systems[2].cell[1][1] = NAN, NBOR_INVALID_ARGUMENT, "system 2", "nan");
    WITH_DATA(systems[3].cell[1][1] = 0, NBOR_INVALID_ARGUMENT, "system 3", "dependent");
    WITH_DATA(systems[1].periodic[0] = 2, NBOR_INVALID_ARGUMENT, "system 1", "periodic");
    WITH_DATA(systems[1].cell[2][2] = 1e-12, NBOR_LIMIT_EXCEEDED, "system 1", "cell");
    WITH_DATA(x[37][2] = INFINITY, NBOR_INVALID_ARGUMENT, "37", "inf");
}

TEST(ON_ALL, what_a_batch_cannot_have) {
    const Scene batch = gas_batch(random, 4, 10, 3);
    INVALID(try_build(open_run((nbor_options){.cutoff = 1, .outputs = NBOR_IMAGES}), &batch),
            "NBOR_IMAGES", "batch");
    Run *run = built_run((nbor_options){.cutoff = 1}, &batch);
    nbor_cells cells = {.struct_size = sizeof cells};
    INVALID(nbor_get_cells(run->context, NBOR_HOST, &cells), "batch");
    expect_exact(run, &batch);

    Scene points = gas_batch(random, 3, 10, 3);
    points.sources = &batch;
    INVALID(try_build(run, &points), "system_count");
    points.system_count = 0;
    INVALID(try_search(run, &points), "system_count");
}

TEST(ON_ALL, autotune_leaves_the_list_built) {
    const Scene batch = gas_batch(random, 3, 20, 3);
    Run *run = open_run((nbor_options){.cutoff = 1});
    OK(nbor_autotune(run->context, stage(run, &batch), NULL));
    expect_exact(run, &batch);
}
