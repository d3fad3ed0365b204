/* Energies and pair counts of NIST's reference configurations. */
#include "verify.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double next_number(char **text) {
    char *start = *text;
    const double value = strtod(start, text);
    EXPECT(*text != start);
    return value;
}

static void read_atoms(char *text, Scene *scene) {
    for (int32_t i = 0; i < scene->count; i++) {
        EXPECT(next_number(&text) == i + 1);
        for (int axis = 0; axis < 3; axis++)
            scene->x[i][axis] = next_number(&text);
        while (*text && *text != '\n')
            text++;
    }
}

static Scene read_cuboid(const char *kind, int file, int32_t atoms_per_molecule) {
    char name[128];
    (void)snprintf(name, sizeof name, "nist/%s_cuboid/%s_sample_config_periodic%d.txt", kind, kind,
                   file);
    char *text = read_shared(name);
    const double edge = next_number(&text);
    EXPECT(next_number(&text) == edge);
    EXPECT(next_number(&text) == edge);
    Scene scene = scene_cube(edge, atoms_per_molecule * (int32_t)next_number(&text), NULL);
    read_atoms(text, &scene);
    return scene;
}

/* Agreement in all of the digits that NIST gives. */
static void expect_digits(double value, double published, int digits) {
    const double last_place = pow(10, floor(log10(fabs(published))) + 1 - digits);
    if (!(fabs(value - published) <= 0.51 * last_place))
        FAIL("%.15g, published as %.15g", value, published);
}

static nbor_list half_list(const Scene *scene, nbor_options options) {
    options.pairs = NBOR_HALF;
    options.outputs = NBOR_DISTANCES;
    Run *run = open_run(options);
    OK(try_build(run, scene));
    return copy_to_host(run, list_of(run));
}

typedef struct LennardJones {
    double energy;
    double virial;
    int64_t pairs;
} LennardJones;

static LennardJones lennard_jones(const nbor_list *list, double sigma) {
    LennardJones sum = {.pairs = list->entries};
    for (int32_t i = 0; i < list->rows; i++) {
        for (int32_t k = 0; k < list->counts[i]; k++) {
            const double attraction = pow(sigma / entry_of_list(list, 0, i, k).distance, 6);
            sum.energy += 4 * attraction * (attraction - 1);
            sum.virial += 24 * attraction * (2 * attraction - 1);
        }
    }
    return sum;
}

TEST(ON_ALL, lennard_jones_in_cubes) {
    static const LennardJones published[4][2] = {
        {{-4351.5, -568.67, 35677}, {-4467.5, -1263.9, 85488}},
        {{-690.00, -568.46, 5038}, {-704.60, -655.99, 11215}},
        {{-1146.7, -1164.9, 9263}, {-1175.4, -1337.1, 21683}},
        {{-16.790, -46.249, 129}, {-17.060, -47.869, 249}}};
    for (int file = 1; file <= 4; file++) {
        const Scene scene = read_cuboid("lj", file, 1);
        for (int cutoff = 3; cutoff <= 4; cutoff++) {
            note("file %d, cutoff %d", file, cutoff);
            const LennardJones *expected = &published[file - 1][cutoff - 3];
            const nbor_list list =
                half_list(&scene, (nbor_options){.cutoff = cutoff, .layout = file - 1});
            const LennardJones sum = lennard_jones(&list, 1);
            EXPECT_EQUAL(sum.pairs, expected->pairs);
            expect_digits(sum.energy, expected->energy, 5);
            expect_digits(sum.virial, expected->virial, 5);
        }
    }
}

TEST(ON_ALL, lennard_jones_in_a_triclinic_cell) {
    char *text = read_shared("nist/lj_noncuboid/lj_triclinic_sample_config_periodic3.xyz");
    Scene scene = scene_cube(1, (int32_t)next_number(&text), NULL);
    next_number(&text);
    static const int places[6][2] = {{0, 0}, {1, 1}, {2, 2}, {1, 0}, {2, 0}, {2, 1}};
    for (int k = 0; k < LENGTH(places); k++)
        scene.cell[places[k][0]][places[k][1]] = next_number(&text);
    read_atoms(text, &scene);
    const nbor_list list = half_list(&scene, (nbor_options){.cutoff = 3});
    EXPECT_EQUAL(list.entries, 5297);
    expect_digits(lennard_jones(&list, 1).energy, -505.78567945268, 13);
}

/* SPC/E water, in angstrom and kelvin. Atoms come in O, H, H order. */
static const double water_cutoff = 10;
static const struct {
    double dispersion;
    double real_space;
    int64_t oxygen_pairs;
    int64_t all_pairs;
    int64_t between_molecules;
} water[] = {{99538.7, -558889, 3433, 31087, 30787},
             {193712, -1192950, 10521, 94910, 94310},
             {354344, -1962970, 23401, 211623, 210723},
             {448593, -3572260, 42902, 391719, 389469}};

static void check_real_space(const Scene *scene, int index) {
    static const double coulomb = 167100.947; /* e^2 / (4 pi eps0 kB) */
    static const double charges[] = {-0.8476, 0.4238, 0.4238};
    const nbor_list list = half_list(scene, (nbor_options){.cutoff = water_cutoff});
    double energy = 0;
    for (int32_t i = 0; i < list.rows; i++) {
        for (int32_t k = 0; k < list.counts[i]; k++) {
            const Entry entry = entry_of_list(&list, 0, i, k);
            const double screening = erfc(5.6 * entry.distance / scene->cell[0][0]);
            energy += charges[i % 3] * charges[entry.j % 3] * screening / entry.distance;
        }
    }
    EXPECT_EQUAL(list.entries, water[index].between_molecules);
    expect_digits(coulomb * energy, water[index].real_space, 6);
}

TEST(ON_ALL, water_pairs_and_dispersion_through_types) {
    const double table[] = {water_cutoff, 0, 0, 0};
    for (int index = 0; index < LENGTH(water); index++) {
        Scene scene = read_cuboid("spce", index + 1, 3);
        EXPECT_EQUAL(half_list(&scene, (nbor_options){.cutoff = water_cutoff}).entries,
                     water[index].all_pairs);
        scene.types = SCRATCH(int32_t, scene.count);
        for (int32_t i = 0; i < scene.count; i++)
            scene.types[i] = i % 3 != 0;
        const nbor_list list =
            half_list(&scene, (nbor_options){.type_count = 2, .type_cutoffs = table});
        EXPECT_EQUAL(list.entries, water[index].oxygen_pairs);
        expect_digits(78.19743111 * lennard_jones(&list, 3.16555789).energy,
                      water[index].dispersion, 6);
    }
}

TEST(ON_ALL, water_real_space_through_exclusions) {
    for (int index = 0; index < LENGTH(water); index++) {
        Scene scene = read_cuboid("spce", index + 1, 3);
        for (int32_t oxygen = 0; oxygen < scene.count; oxygen += 3) {
            scene_exclude(&scene, oxygen, oxygen + 1, 1);
            scene_exclude(&scene, oxygen, oxygen + 2, 1);
            scene_exclude(&scene, oxygen + 1, oxygen + 2, 2);
        }
        check_real_space(&scene, index);
    }
}

TEST(ON_ALL, water_real_space_through_bodies) {
    for (int index = 0; index < LENGTH(water); index++) {
        Scene scene = read_cuboid("spce", index + 1, 3);
        scene.bodies = SCRATCH(int32_t, scene.count);
        for (int32_t i = 0; i < scene.count; i++)
            scene.bodies[i] = i / 3;
        check_real_space(&scene, index);
    }
}
