/* Kinds of input that have broken other libraries: from geometry-cases.json, and built in. */
#include "verify.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <string.h>

/* Checks every pair mode, with and without shifts, and returns the full list with shifts. */
static Entries check_all_modes(const Scene *scene, double cutoff, int64_t full_entries) {
    Entries full = {0};
    for (int32_t pairs = NBOR_HALF_BY_INDEX; pairs >= NBOR_FULL; pairs--) {
        nbor_options options = {.cutoff = cutoff, .pairs = pairs};
        EXPECT_EQUAL(check_scene(options, scene).count,
                     full_entries / (pairs == NBOR_FULL ? 1 : 2));
        options.outputs = NBOR_SHIFTS;
        options.sparse_cells = pairs == NBOR_HALF_BY_INDEX;
        full = check_scene(options, scene);
    }
    return full;
}

static void expect_entry(Entries entries, Entry entry) {
    expect_within((Entries){&entry, 1, 1}, entries, "lost");
}

static double number_at(const cJSON *array, int index) {
    const cJSON *item = cJSON_GetArrayItem(array, index);
    EXPECT(cJSON_IsNumber(item));
    return item->valuedouble;
}

static const cJSON *field(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static Scene scene_of_json(const cJSON *item) {
    const cJSON *positions = field(item, "positions");
    Scene scene = scene_cube(0, cJSON_GetArraySize(positions), NULL);
    for (int c = 0; c < 3; c++) {
        scene.periodic[c] = (int32_t)number_at(field(item, "periodic"), c);
        for (int axis = 0; axis < 3; axis++)
            scene.cell[axis][c] = number_at(cJSON_GetArrayItem(field(item, "cell"), axis), c);
        for (int32_t i = 0; i < scene.count; i++)
            scene.x[i][c] = number_at(cJSON_GetArrayItem(positions, i), c);
    }
    return scene;
}

static void *allocate_json(size_t bytes) {
    return scratch_bytes((int64_t)bytes);
}

static void leave_to_scratch(void *pointer) {
    (void)pointer;
}

TEST(ON_ALL, shared_cases) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_json, leave_to_scratch});
    const cJSON *cases = cJSON_Parse(read_shared("geometry-cases.json"));
    EXPECT(cJSON_GetArraySize(cases) > 0);
    for (const cJSON *item = cases->child; item; item = item->next) {
        note("%s", cJSON_GetStringValue(field(item, "name")));
        const Scene scene = scene_of_json(item);
        const Entries full =
            check_all_modes(&scene, cJSON_GetNumberValue(field(item, "cutoff")),
                            (int64_t)cJSON_GetNumberValue(field(item, "full_entries")));
        const cJSON *row = NULL;
        cJSON_ArrayForEach(row, field(item, "entries_i_j_shift")) {
            int32_t values[5];
            for (int k = 0; k < 5; k++)
                values[k] = (int32_t)number_at(row, k);
            expect_entry(
                full, (Entry){values[0], values[1], {values[2], values[3], values[4]}, .moved = 0});
        }
    }
}

/* Up to four particles in a cube (open space if its edge is 0), and one entry of their list. */
typedef struct SmallCase {
    const char *name;
    double edge;
    double cutoff;
    int32_t count;
    int32_t full_entries;
    Point x[4];
    int32_t j;
    int32_t shift[3];
} SmallCase;

static const SmallCase small_cases[] = {
    {"a tiny negative coordinate",
     6,
     1,
     3,
     4,
     {{2, -1e-17, 2}, {2, 5.25, 2}, {2, 0.75, 2}},
     1,
     {0, -1, 0}},
    {"a coordinate on the far face",
     6,
     1,
     3,
     4,
     {{2, 2, 6}, {2, 2, 0.75}, {2, 2, 5.25}},
     1,
     {0, 0, 1}},
    {"unwrapped coordinates", 7, 1, 2, 2, {{3, -20.5, 1}, {3, 14.25, 8}}, 1, {0, -5, -1}},
    {"three million boxes away", 7, 1, 2, 2, {{1, 1, 1}, {1, 1, -20999998.5}}, 1, {0, 0, 3000000}},
    {"no cell", 0, 1.2, 3, 4, {{0, 0, 0}, {0.76, 0.59, 0}, {-0.76, 0.59, 0}}, 2, {0}},
    {"two cells per axis",
     5,
     2.4,
     3,
     4,
     {{0.1, 0.1, 0.1}, {2.4, 0.1, 0.1}, {2.8, 0.1, 0.9}},
     1,
     {0}},
    {"three cells per axis",
     7.3,
     2.4,
     3,
     4,
     {{0.1, 7, 0.1}, {0.1, 1.5, 0.1}, {0.1, 5, 7}},
     1,
     {0, 1, 0}},
    {"own images", 0.7, 1, 1, 18, {{5, -3, 0.2}}, 0, {1, -1, 0}},
    {"a row of thousands", 0.5, 5.01, 1, 4168, {{0.1, 0.1, 0.1}}, 0, {0, -6, 8}},
    {"a far outlier",
     0,
     2,
     4,
     4,
     {{0}, {0, 1, 0}, {-4e10, 3e10, 2e10}, {-4e10, 3e10, 2e10 + 1}},
     1,
     {0}},
    {"coincident particles", 9, 1, 3, 6, {{4, 5, 6}, {4, 5, 6}, {4, 5, 6}}, 2, {0}},
    {"a distance equal to the cutoff",
     9,
     1.25,
     3,
     2,
     {{0}, {0.75, 1, 0}, {0, 0, 0x1.3ffffffffffffp0}},
     2,
     {0}},
};

TEST(ON_ALL, small_cases_in_a_cube) {
    for (int k = 0; k < LENGTH(small_cases); k++) {
        const SmallCase *given = &small_cases[k];
        note("%s", given->name);
        const Scene scene = scene_cube(given->edge, given->count, given->x);
        Entry entry = {.j = given->j};
        memcpy(entry.shift, given->shift, sizeof entry.shift);
        expect_entry(check_all_modes(&scene, given->cutoff, given->full_entries), entry);
    }
}

TEST(ON_ALL, hexagonal_sites_on_cell_edges) {
    const double spacing = 2.46;
    const int32_t n = 6;
    Scene scene = scene_cube(n * spacing, n * n, NULL);
    scene.cell[1][0] = -n * spacing / 2;
    scene.cell[1][1] = n * spacing * sqrt(0.75);
    for (int32_t row = 0; row < n; row++) {
        for (int32_t column = 0; column < n; column++) {
            add_scaled(scene.x[row * n + column], (double)column / n, scene.cell[0]);
            add_scaled(scene.x[row * n + column], (double)row / n, scene.cell[1]);
        }
    }
    check_all_modes(&scene, 1.01 * spacing, 6L * scene.count);
    check_all_modes(&scene, 1.8 * spacing, 12L * scene.count);
}

TEST(ON_ALL, unreduced_cell) {
    /* The reference tries every shift in a box around these. */
    const int32_t tilt = variant.kind == ON_REFERENCE ? 9 : 900;
    Scene scene = scene_cube(2, 1, NULL);
    scene.cell[1][0] = -2 * 40;
    scene.cell[2][1] = 2 * tilt;
    const Entries full = check_all_modes(&scene, 2.1, 6);
    expect_entry(full, (Entry){.shift = {40, 1, 0}});
    expect_entry(full, (Entry){.shift = {-40 * tilt, -tilt, 1}});
}

TEST(ON_ALL, left_handed_cell) {
    Scene scene = scene_cube(4, 2, (Point[]){{0.25, 1, 1}, {3.5, 1, 1}});
    memcpy(scene.cell, (Point[]){{0, 4, 0}, {4, 0, 0}, {0, 0, 4}}, sizeof scene.cell);
    expect_entry(check_all_modes(&scene, 1, 2), (Entry){.j = 1, .shift = {0, -1, 0}});
}

TEST(ON_ALL, open_axis_is_not_wrapped) {
    Scene scene = scene_cube(4, 3, (Point[]){{0.1, 2, 2}, {3.9, 2, 2}, {-0.7, 2, 6}});
    scene.periodic[0] = NBOR_OPEN;
    expect_entry(check_all_modes(&scene, 1, 2), (Entry){.j = 2, .shift = {0, 0, -1}});
}

TEST(ON_ALL, one_more_than_a_wave) {
    for (int32_t count = 33; count <= 66; count += count % 2 ? 1 : 31) {
        Scene scene = scene_cube(0, count, NULL);
        for (int32_t i = 0; i < count; i++)
            scene.x[i][2] = i / 128.0;
        check_all_modes(&scene, 1, count * (count - 1L));
    }
}
