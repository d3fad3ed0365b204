/* Which pairs a uniform cutoff gives. */
#include "verify.h"

#include <math.h>

/* Mostly everyday lengths, sometimes ones near the limits or past the range of float. */
static double random_radius(Random *random) {
    return random_chance(random, 0.85) ? random_magnitude(random, 1e-10, 1e3)
                                       : random_magnitude(random, 1e-95, 1e90);
}

PROPERTY(ON_ALL, 120, random_systems) {
    const double r = random_radius(random);
    Scene scene = random_scene(random, r, 200);
    disguise(random, &scene, r);
    check_scene(random_options(random, r), &scene);
}

PROPERTY(ON_ALL, 150, pairs_placed_on_the_cutoff) {
    const double r = random_radius(random);
    nbor_options options = random_options(random, r);
    if (random_chance(random, 0.5))
        random_tuning(random, &options, r);
    Scene scene = random_scene(random, r, 120);
    disguise(random, &scene, r);
    place_on_cutoff(random, &scene, &options);
    check_scene(options, &scene);
}

/* Far from the origin no particle can be placed within an ulp of the cutoff, but the cutoff can be
 * placed on a pair. */
PROPERTY(ON_ALL, 30, cutoff_placed_on_a_pair) {
    Scene scene = random_scene(random, 1, 60);
    disguise(random, &scene, 1);
    nbor_options options = random_options(random, 1);
    const Entries entries = oracle_entries(&scene, &options);
    double distance = 0.5;
    for (int64_t k = 0; k < entries.count; k++)
        distance = fmax(distance, entries.items[k].distance);
    options.skin = 0;
    Run *run = open_run(options);
    const double cutoffs[] = {nextafter(distance, 0), distance, nextafter(distance, 2)};
    for (int k = 0; k < LENGTH(cutoffs); k++) {
        run->options.cutoff = cutoffs[k];
        apply_options(run);
        build_exact(run, &scene);
    }
}

PROPERTY(ON_FAST, 80, tuning_never_changes_the_pairs) {
    nbor_options options = random_options(random, 2.5);
    random_tuning(random, &options, 2.5);
    if (random_chance(random, 0.15))
        options.cell_size = random_chance(random, 0.5) ? 1e-300 : 1e300;
    Scene scene = random_scene(random, 2.5, 200);
    disguise(random, &scene, 2.5);
    check_scene(options, &scene);
}

/* Whole shells lie on the cutoff, and whole planes on the edges of cells. */
PROPERTY(ON_ALL, 30, lattice_shells_on_the_cutoff) {
    const int32_t sites = 1 << random_integer(random, 0, 2);
    const double constant = random_chance(random, 0.5) ? 1 : random_uniform(random, 0.5, 5);
    Scene scene = lattice_scene(sites, random_integer(random, 1, sites == 1 ? 6 : 3), constant);
    scene.precision = random_integer(random, NBOR_F64, NBOR_F32);
    scene.periodic[random_integer(random, 0, 2)] = random_chance(random, 0.7);
    scene_round(&scene);
    const double r = constant * sqrt(random_integer(random, 1, 12) / (double)sites / 2);
    nbor_options options = random_options(random, r);
    if (random_chance(random, 0.5))
        options.cell_size = constant / random_integer(random, 1, 2);
    if (random_chance(random, 0.5))
        disguise(random, &scene, r);
    check_scene(options, &scene);
}

TEST(ON_ALL, known_shells_of_fcc) {
    static const int64_t within_shell[] = {12, 18, 42, 54, 78, 86, 134, 140};
    const Scene scene = lattice_scene(4, 2, 2);
    for (int shell = 0; shell < LENGTH(within_shell); shell++) {
        const nbor_options options = {.cutoff = sqrt(2 * (shell + 1) + 0.5)};
        EXPECT_EQUAL(check_scene(options, &scene).count, within_shell[shell] * scene.count);
    }
}

TEST(ON_ALL, inclusive_takes_the_shell_on_the_cutoff) {
    const Scene scene = lattice_scene(1, 3, 1);
    nbor_options options = {.cutoff = 1.5, .skin = 0.5};
    EXPECT_EQUAL(check_scene(options, &scene).count, 26L * 27);
    options.inclusive = 1;
    EXPECT_EQUAL(check_scene(options, &scene).count, 32L * 27);
}

/* Among these pairs are some that a fused multiply-add would put on the other side. */
TEST(ON_ALL, the_formula_is_not_fused) {
    int32_t decided_by_fusing = 0;
    Run *run = open_run((nbor_options){.cutoff = 1});
    while (decided_by_fusing < 4) {
        Scene scene = scene_cube(0, 64, NULL);
        for (int32_t i = 1; i < scene.count; i++) {
            double *d = scene.x[i];
            random_vector(random, 3, 1, d);
            const double fused = fma(d[2], d[2], fma(d[0], d[0], d[1] * d[1]));
            decided_by_fusing += (fused < 1) != (dot(d, d) < 1);
        }
        build_exact(run, &scene);
    }
}

TEST(ON_ALL, own_images_by_pair_mode) {
    const Scene scene = scene_cube(1, 1, NULL);
    nbor_options options = {.cutoff = 1.1, .outputs = NBOR_SHIFTS};
    for (options.pairs = NBOR_FULL; options.pairs <= NBOR_HALF_BY_INDEX; options.pairs++)
        for (options.self_pairs = 0; options.self_pairs < 2; options.self_pairs++)
            EXPECT_EQUAL(check_scene(options, &scene).count,
                         (options.pairs == NBOR_FULL ? 6 : 3) + options.self_pairs);
}

TEST(ON_ALL, no_particles_in_any_layout) {
    for (int32_t layout = NBOR_ROWS; layout <= NBOR_TRANSPOSED; layout++) {
        Run *run = open_run((nbor_options){.cutoff = 1, .layout = layout, .outputs = 31});
        const Scene empty = scene_cube(layout % 2 ? 5 : 0, 0, NULL);
        nbor_system system = scene_geometry(&empty);
        system.positions = NULL;
        OK(nbor_build(run->context, &system));
        expect_exact(run, &empty);
        const Scene gas = gas_scene(random, 20, 3);
        build_exact(run, &gas);
        build_exact(run, &empty);
        update(run, &empty);
        expect_exact(run, &empty);
    }
}

TEST(ON_ALL, points_lines_and_planes_in_open_space) {
    for (int spanned = 0; spanned < 3; spanned++) {
        Scene scene = scene_cube(0, 70, NULL);
        for (int32_t i = 0; i < scene.count; i++)
            for (int k = 0; k < spanned; k++)
                scene.x[i][2 - k] = random_uniform(random, -5, 5);
        check_scene(random_options(random, 1), &scene);
    }
}

/* Every count around the vector and warp widths, so that each kind of tail occurs. */
TEST(ON_FAST, every_row_length_up_to_two_waves) {
    Run *run = open_run((nbor_options){.cutoff = 2});
    Scene scene = gas_scene(random, 130, 1);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    for (scene.count = 1; scene.count <= 130; scene.count += scene.count == 66 ? 61 : 1)
        EXPECT_EQUAL(build_exact(run, &scene).count, scene.count * (scene.count - 1L));
}

TEST(ON_FAST, sparse_gas_of_five_neighbors) {
    const Scene scene = gas_scene(random, 1500, 10.8);
    const int64_t entries = check_scene((nbor_options){.cutoff = 1}, &scene).count;
    EXPECT(entries > 4L * scene.count && entries < 6L * scene.count);
}

TEST(ON_ALL, dense_gas_of_two_thousand_neighbors) {
    const Scene scene = gas_scene(random, 40, 0.437);
    const nbor_options options = {.cutoff = 1, .outputs = NBOR_SHIFTS, .sorted = 1};
    EXPECT(check_scene(options, &scene).count > 1900L * scene.count);
}

/* More candidates in one cell than any staging buffer holds. */
TEST(ON_FAST, few_rows_among_thousands_of_close_ghosts) {
    Scene scene = gas_scene(random, 5000, 1.2);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    scene.count = 10;
    scene.ghost_count = 4990;
    EXPECT(check_scene((nbor_options){.cutoff = 1, .sorted = 1}, &scene).count > 20000);
}

/* Too large for the oracle, but the shell of a lattice is known. */
TEST(ON_FAST, large_crystal_has_the_same_shell_everywhere) {
    Scene scene = lattice_scene(4, 11, 2);
    const int32_t *order = random_permutation(random, scene.count);
    const Scene ordered = scene_clone(&scene);
    for (int32_t i = 0; i < scene.count; i++)
        for (int axis = 0; axis < 3; axis++)
            scene.x[i][axis] = ordered.x[order[i]][axis];
    jiggle(random, &scene, 0.1);
    Run *run = open_run((nbor_options){.cutoff = 1.7, .outputs = NBOR_SHIFTS | NBOR_DISTANCES});
    OK(try_build(run, &scene));
    const Entries entries = listed(run, &scene);
    EXPECT_EQUAL(entries.count, 12L * scene.count);
    for (int64_t k = 0; k < entries.count; k++) {
        const Entry *entry = &entries.items[k];
        EXPECT(entry->i == k / 12 && entry->distance < 1.7 && entry->j != entry->i);
        EXPECT(k % 12 == 0 || entry->j != entries.items[k - 1].j);
    }
}
