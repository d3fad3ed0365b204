/* The view of the cell list. */
#include "verify.h"

#include <math.h>

static nbor_cells cells_of(Run *run) {
    nbor_cells cells = {.struct_size = sizeof cells};
    const int32_t memory = run->list_memory;
    OK(nbor_get_cells(run->context, memory, &cells));
    cells.order = take(run, memory, cells.order, 4 * cells.particles);
    cells.places = take(run, memory, cells.places, 4 * cells.particles);
    cells.owned_order = take(run, memory, cells.owned_order, 4 * cells.owned);
    cells.wraps = take(run, memory, cells.wraps, 12 * cells.particles);
    cells.coordinates = take(run, memory, cells.coordinates, 24 * cells.occupied);
    cells.starts = take(run, memory, cells.starts, 4 * (cells.occupied + 1));
    cells.neighbor_offsets = take(run, memory, cells.neighbor_offsets, 8 * (cells.occupied + 1));
    const int64_t neighbors = cells.neighbor_offsets[cells.occupied];
    cells.neighbor_cells = take(run, memory, cells.neighbor_cells, 4 * neighbors);
    cells.neighbor_shifts = take(run, memory, cells.neighbor_shifts, 12 * neighbors);
    return cells;
}

static void check_permutations(const nbor_cells *cells, const Scene *scene, int32_t base) {
    EXPECT(cells->particles == scene_size(scene) && cells->owned == scene->count);
    int32_t owned = 0;
    for (int32_t place = 0; place < cells->particles; place++) {
        const int32_t particle = cells->order[place] - base;
        EXPECT(particle >= 0 && particle < cells->particles);
        EXPECT_EQUAL(cells->places[particle], place + base);
        if (particle < scene->count)
            EXPECT_EQUAL(cells->owned_order[owned++], particle + base);
    }
    EXPECT(cells->starts[0] == 0 && cells->starts[cells->occupied] == cells->particles);
}

static void check_grid(const nbor_cells *cells, double r) {
    for (int axis = 0; axis < 3; axis++) {
        EXPECT(cells->grid[axis] == 1 || (cells->grid[axis] > 1 && cells->cell_size[axis] >= r));
        for (int other = 0; other < 3; other++)
            EXPECT(fabs(dot(cells->axes[axis], cells->axes[other]) - (axis == other)) < 1e-12);
    }
}

static void check_members(const nbor_cells *cells, int64_t cell, const Scene *scene, int32_t base) {
    EXPECT(cells->starts[cell] < cells->starts[cell + 1]);
    bool ghosts_began = false;
    for (int32_t place = cells->starts[cell]; place < cells->starts[cell + 1]; place++) {
        const int32_t particle = cells->order[place] - base;
        EXPECT(particle >= scene->count || !ghosts_began);
        ghosts_began = particle >= scene->count;
        const int32_t *wraps = &cells->wraps[3L * particle];
        Point x = {scene->x[particle][0], scene->x[particle][1], scene->x[particle][2]};
        scene_shift(scene, (int32_t[]){-wraps[0], -wraps[1], -wraps[2]}, x);
        add_scaled(x, -1, cells->origin);
        for (int axis = 0; axis < 3; axis++) {
            const int64_t coordinate = cells->coordinates[3 * cell + axis];
            const double size = cells->cell_size[axis];
            const double inside = dot(x, cells->axes[axis]) - (double)coordinate * size;
            EXPECT(coordinate >= 0 && coordinate < cells->grid[axis]);
            EXPECT(inside > -1e-6 && inside < size + 1e-6);
        }
    }
}

/* The loop that a code with its own cell loops would write. */
static void collect_pairs(const nbor_cells *cells, int64_t cell, const Scene *scene, int32_t base,
                          double r, Entries *found) {
    for (int64_t k = cells->neighbor_offsets[cell]; k < cells->neighbor_offsets[cell + 1]; k++) {
        const int32_t other = cells->neighbor_cells[k] - base;
        EXPECT(other >= 0 && other < cells->occupied);
        for (int32_t a = cells->starts[cell]; a < cells->starts[cell + 1]; a++) {
            for (int32_t b = cells->starts[other]; b < cells->starts[other + 1]; b++) {
                Entry entry = {.i = cells->order[a] - base, .j = cells->order[b] - base};
                for (int c = 0; c < 3; c++)
                    entry.shift[c] = cells->neighbor_shifts[3 * k + c] +
                                     cells->wraps[3 * entry.i + c] - cells->wraps[3 * entry.j + c];
                if (oracle_measure(scene, &entry) < r * r)
                    entries_append(found, entry);
            }
        }
    }
}

static void check_cells(Run *run, const Scene *scene, double r) {
    const int32_t base = run->options.index_base;
    const nbor_cells cells = cells_of(run);
    check_permutations(&cells, scene, base);
    check_grid(&cells, r);
    Entries found = {0};
    for (int64_t cell = 0; cell < cells.occupied; cell++) {
        check_members(&cells, cell, scene, base);
        collect_pairs(&cells, cell, scene, base, r, &found);
    }
    entries_sort(&found);
    const nbor_options every_pair = {.cutoff = r, .self_pairs = 1, .ghost_rows = 1};
    expect_same(found, oracle_entries(scene, &every_pair));
}

PROPERTY(ON_ALL, 50, cell_loops_meet_each_pair_once) {
    Scene scene = random_scene(random, 1, 100);
    nbor_options options = random_options(random, 1);
    options.pairs = NBOR_FULL;
    if (random_chance(random, 0.3))
        random_tuning(random, &options, 1);
    if (random_chance(random, 0.4))
        unreduce_cell(random, &scene);
    if (scene.precision == NBOR_F64 && random_chance(random, 0.4))
        unwrap(random, &scene, 3);
    place_on_cutoff(random, &scene, &options);
    if (random_chance(random, 0.3))
        scene.count -= scene.ghost_count = random_integer(random, 0, scene.count);
    Run *run = open_run(options);
    const bool with_list = random_chance(random, 0.5);
    OK(with_list ? try_build(run, &scene) : nbor_build_index(run->context, stage(run, &scene)));
    check_cells(run, &scene, options.cutoff + options.skin);
    if (with_list) {
        expect_exact(run, &scene);
        check_update(run, &scene);
    }
}

TEST(ON_ALL, cells_are_as_wide_as_the_largest_r) {
    Scene scene = gas_scene(random, 100, 7);
    scene.radii = SCRATCH(double, scene.count);
    scene.radii[50] = scene.radii[51] = 0.75;
    Run *run =
        open_run((nbor_options){.radius_rule = NBOR_RADIUS_SUM, .cutoff = 0.25, .skin = 0.25});
    OK(nbor_build_index(run->context, stage(run, &scene)));
    check_cells(run, &scene, 2);
}

TEST(ON_ALL, cells_stay_those_of_the_last_build) {
    const Scene built = gas_scene(random, 100, 5);
    Run *run = built_run((nbor_options){.cutoff = 0.5, .skin = 0.5}, &built);
    Scene moved = scene_clone(&built);
    jiggle(random, &moved, 0.2);
    unwrap(random, &moved, 1);
    EXPECT(!update(run, &moved));
    check_cells(run, &built, 1);
    OK(try_build(run, &moved));
    check_cells(run, &moved, 1);
}

TEST(ON_ALL, building_cells_ends_the_list) {
    const Scene scene = gas_scene(random, 50, 4);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.25}, &scene);
    const Scene empty = scene_cube(4, 0, NULL);
    OK(nbor_build_index(run->context, stage(run, &empty)));
    check_cells(run, &empty, 1.25);
    OK(nbor_build_index(run->context, stage(run, &scene)));
    nbor_list list = {.struct_size = sizeof list};
    REFUSED(nbor_get(run->context, NBOR_HOST, &list), NBOR_NO_LIST, "build");
    EXPECT(check_update(run, &scene));
}

/* Their wraps do not fit 32 bits, though a list of them is fine. */
TEST(ON_ALL, cells_of_particles_too_many_boxes_away) {
    Scene scene = gas_scene(random, 20, 3);
    translate(random, &scene, 0x1p36);
    Run *run = built_run((nbor_options){.cutoff = 1}, &scene);
    nbor_cells cells = {.struct_size = sizeof cells};
    const nbor_status status = nbor_get_cells(run->context, NBOR_HOST, &cells);
    if (status != NBOR_LIMIT_EXCEEDED) {
        OK(status);
        Entries found = {0};
        for (int64_t cell = 0; cell < cells.occupied; cell++)
            collect_pairs(&cells, cell, &scene, 0, 1, &found);
        EXPECT_EQUAL(found.count, list_of(run).entries + scene.count);
    }
}
