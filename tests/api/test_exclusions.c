/* Exclusions beyond what a Scene holds: long rows, repeated tags, and how half lists check them. */
#include "verify.h"

typedef struct Table {
    int64_t *offsets, *tags;
    int32_t *levels;
} Table;

static Table new_table(int32_t rows, int64_t most) {
    return (Table){SCRATCH(int64_t, rows + 1), SCRATCH(int64_t, most), SCRATCH(int32_t, most)};
}

/* Rows are filled in order, and each is begun before its first exclusion. */
static void begin_row(Table *table, int32_t i) {
    table->offsets[i + 1] = table->offsets[i];
}

static void exclude(Table *table, int32_t i, int64_t tag, int32_t level) {
    table->tags[table->offsets[i + 1]] = tag;
    table->levels[table->offsets[i + 1]++] = level;
}

static nbor_status build_with(Run *run, const Scene *scene, const Table *table) {
    nbor_system system = *stage(run, scene);
    const int64_t count = table->offsets[scene->count];
    system.exclusion_offsets = put(run, system.memory, table->offsets, 8L * (scene->count + 1));
    system.exclusions = put(run, system.memory, table->tags, 8 * count);
    system.exclusion_levels = put(run, system.memory, table->levels, 4 * count);
    return nbor_build(run->context, &system);
}

static int32_t first_level(const Table *table, int32_t i, int64_t tag) {
    for (int64_t k = table->offsets[i]; k < table->offsets[i + 1]; k++)
        if (table->tags[k] == tag)
            return table->levels[k];
    return 0;
}

/* The scene is open, so every pair is its own nearest image. */
static void expect_first_levels(nbor_options options, const Scene *scene, const Table *table) {
    Run *run = open_plain_run(options);
    OK(build_with(run, scene, table));
    const Entries all = oracle_entries(scene, &options);
    Entries expected = {0};
    for (int64_t k = 0; k < all.count; k++) {
        Entry entry = all.items[k];
        const int32_t level = first_level(table, entry.i, scene_tag(scene, entry.j));
        const int32_t action = level ? options.exclusion_actions[level - 1] : NBOR_KEEP;
        entry.mark = action == NBOR_MARK ? level : 0;
        entry.moved = action == NBOR_MOVE_TO_END;
        if (action != NBOR_DROP)
            entries_append(&expected, entry);
    }
    const bool unordered = options.pairs == NBOR_HALF;
    expect_same(entries_project(listed(run, scene), 0, NBOR_F64, unordered),
                entries_project(expected, 0, NBOR_F64, unordered));
}

static Scene open_gas(Random *random, int32_t count, double edge) {
    Scene scene = gas_scene(random, count, edge);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = 0;
    add_tags(random, &scene);
    return scene;
}

static nbor_options with_any_actions(Random *random, int32_t pairs) {
    nbor_options options = {.cutoff = 1, .pairs = pairs, .self_pairs = random_chance(random, 0.3)};
    for (int level = 0; level < 3; level++)
        options.exclusion_actions[level] = random_integer(random, NBOR_DROP, NBOR_MOVE_TO_END);
    return options;
}

PROPERTY(ON_ALL, 6, the_first_level_holds_in_rows_of_any_length) {
    Scene scene = open_gas(random, 120, 2.5);
    for (int32_t twins = random_chance(random, 0.5) ? 20 : 0; twins > 0; twins--)
        scene.tags[twins] = scene.tags[2L * twins];
    Table table = new_table(scene.count, 5000L * 3 + 40L * scene.count);
    for (int32_t i = 0; i < scene.count; i++) {
        begin_row(&table, i);
        for (int32_t k = random_integer(random, 0, i % 50 == 7 ? 5000 : 40); k > 0; k--) {
            const int64_t tag = scene.tags[random_integer(random, 0, scene.count - 1)];
            /* Some tags are no particle's, and differ from one only in the high word. */
            const int64_t away = random_chance(random, 0.2) ? INT64_C(1) << 45 : 0;
            exclude(&table, i, tag + away, random_integer(random, 1, 3));
        }
    }
    const int32_t pairs = random_chance(random, 0.5) ? NBOR_FULL : NBOR_HALF_BY_INDEX;
    expect_first_levels(with_any_actions(random, pairs), &scene, &table);
}

/* Particle 0 and all others exclude each other, except that it forgets particle `forgotten`. */
static Table hub_table(const Scene *scene, int32_t forgotten) {
    Table table = new_table(scene->count, 2L * scene->count);
    for (int32_t i = 0; i < scene->count; i++) {
        begin_row(&table, i);
        for (int32_t j = 1; i == 0 && j < scene->count; j++)
            if (j != forgotten)
                exclude(&table, 0, scene->tags[j], 1 + j % 3);
        if (i > 0)
            exclude(&table, i, scene->tags[0], 1 + i % 3);
    }
    return table;
}

TEST(ON_FAST, one_particle_may_exclude_all_others) {
    Scene scene = open_gas(random, 2200, 12);
    const Table whole = hub_table(&scene, 0);
    expect_first_levels(with_any_actions(random, NBOR_HALF), &scene, &whole);
    const Table lacking = hub_table(&scene, 2150);
    for (scene.subdomain = 0; scene.subdomain < 2; scene.subdomain++)
        INVALID(build_with(open_plain_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF}), &scene,
                           &lacking),
                "particle 2150 excludes particle 0");
}

/* Each row gives the levels at which one of two particles names the other, up to a 0. */
static nbor_status build_pair(const int32_t levels[2][3], int32_t subdomain, int32_t absent) {
    Scene scene = scene_cube(0, 2, (Point[]){{0, 0, 0}, {0.5, 0, 0}});
    scene.subdomain = subdomain;
    Table table = new_table(2, 6 + 2L * absent);
    for (int32_t i = 0; i < 2; i++) {
        begin_row(&table, i);
        for (int32_t k = 0; k < 3 && levels[i][k] != 0; k++)
            exclude(&table, i, 1 - i, levels[i][k]);
        for (int32_t k = 0; k < absent; k++)
            exclude(&table, i, 100 + k, 3);
    }
    return build_with(open_plain_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF}), &scene,
                      &table);
}

TEST(ON_ALL, a_half_list_compares_only_the_first_levels) {
    for (int32_t form = 0; form < 6; form++) {
        const int32_t subdomain = form % 2;
        const int32_t absent = (const int32_t[]){0, 20, 200}[form / 2];
        OK(build_pair((const int32_t[2][3]){{2, 1}, {2}}, subdomain, absent));
        OK(build_pair((const int32_t[2][3]){{1, 3, 1}, {1, 2}}, subdomain, absent));
        INVALID(build_pair((const int32_t[2][3]){{1}, {2}}, subdomain, absent), "at that level");
        INVALID(build_pair((const int32_t[2][3]){{1, 2}, {2, 1}}, subdomain, absent),
                "at that level");
        INVALID(build_pair((const int32_t[2][3]){{3, 3}, {0}}, subdomain, absent), "at that level");
    }
}

/* Each particle is excluded as often as it excludes, so no count can tell. */
TEST(ON_ALL, a_ring_of_one_sided_exclusions_is_refused) {
    const Scene scene = open_gas(random, 64, 4);
    Table table = new_table(scene.count, scene.count);
    for (int32_t i = 0; i < scene.count; i++) {
        begin_row(&table, i);
        exclude(&table, i, scene.tags[(i + 1) % scene.count], 1);
    }
    INVALID(
        build_with(open_plain_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF}), &scene, &table),
        "particle 0 excludes particle 1");
}
