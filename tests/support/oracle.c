#include "oracle.h"

#include <math.h>
#include <string.h>

/* Within the library's limits the formula errs by a few times 2^-13 r. */
static const double reach_factor = 1.01;

/* Rows of the cell, each with its unit normal to the rows before it and its height above them. */
typedef struct Lattice {
    int rank;
    int axes[3];
    double rows[3][3];
    double normals[3][3];
    double heights[3];
} Lattice;

/* A walk over every shift that could bring a vector within reach, and some more. */
typedef struct Walk {
    const Lattice *lattice;
    double reach;
    void (*visit)(const struct Walk *walk, const double d[3]);
    void *state;
    int32_t shift[3];
} Walk;

typedef struct Search {
    const Scene *scene;
    const nbor_options *options;
    Lattice with_ghost_axes;
    Entries found;
    int32_t i;
    int32_t j;
    double r;
} Search;

/* Gram-Schmidt, in long double because the rows of an unreduced cell nearly cancel. */
static Lattice lattice_of(const Scene *scene, bool with_ghost_axes) {
    Lattice lattice = {0};
    long double units[3][3];
    for (int axis = 0; axis < scene->dimensions; axis++) {
        if (scene->periodic[axis] == NBOR_OPEN ||
            (scene->periodic[axis] == NBOR_THROUGH_GHOSTS && !with_ghost_axes))
            continue;
        const int level = lattice.rank++;
        long double *unit = units[level];
        for (int c = 0; c < 3; c++)
            unit[c] = scene->cell[axis][c];
        for (int lower = 0; lower < level; lower++) {
            const long double *other = units[lower];
            const long double along = unit[0] * other[0] + unit[1] * other[1] + unit[2] * other[2];
            for (int c = 0; c < 3; c++)
                unit[c] -= along * other[c];
        }
        const long double height = hypotl(hypotl(unit[0], unit[1]), unit[2]);
        for (int c = 0; c < 3; c++) {
            unit[c] /= height;
            lattice.normals[level][c] = (double)unit[c];
            lattice.rows[level][c] = scene->cell[axis][c];
        }
        lattice.axes[level] = axis;
        lattice.heights[level] = (double)height;
    }
    return lattice;
}

/* The rows below a level cannot move d along that level's normal, which bounds its shift. */
static void walk_images(Walk *walk, int levels, const double d[3]) { // NOLINT(misc-no-recursion)
    if (levels == 0) {
        walk->visit(walk, d);
        return;
    }
    const Lattice *lattice = walk->lattice;
    const int level = levels - 1;
    const double along = dot(d, lattice->normals[level]);
    const double height = lattice->heights[level];
    for (int32_t s = (int32_t)ceil((-walk->reach - along) / height);
         along + s * height <= walk->reach; s++) {
        Point moved = {d[0], d[1], d[2]};
        add_scaled(moved, s, lattice->rows[level]);
        walk->shift[lattice->axes[level]] = s;
        walk_images(walk, level, moved);
    }
}

static void keep_least_square(const Walk *walk, const double d[3]) {
    double *least = walk->state;
    *least = fmin(*least, dot(d, d));
}

static bool is_nearest_image(const Lattice *lattice, const Entry *entry) {
    double least = INFINITY;
    Walk walk = {lattice, reach_factor * entry->distance, keep_least_square, &least, {0}};
    walk_images(&walk, lattice->rank, entry->vector);
    return dot(entry->vector, entry->vector) <= least;
}

double oracle_radius(const Scene *scene, const nbor_options *options, int32_t i, int32_t j) {
    const double scale = options->radius_scale != 0 ? options->radius_scale : 1;
    double cutoff = options->cutoff;
    if (options->type_cutoffs) {
        cutoff = options->type_cutoffs[scene->types[i] * options->type_count + scene->types[j]];
        if (cutoff <= 0)
            return -1;
    } else if (options->radius_rule == NBOR_RADIUS_SUM) {
        cutoff = (scene->radii[i] + scene->radii[j]) + options->cutoff;
    } else if (options->radius_rule == NBOR_RADIUS_MAX) {
        cutoff = scale * fmax(scene->radii[i], scene->radii[j]);
    } else if (options->radius_rule == NBOR_RADIUS_OWN) {
        cutoff = scale * scene->radii[i];
    }
    return cutoff + options->skin;
}

double oracle_measure(const Scene *scene, Entry *entry) {
    for (int c = 0; c < 3; c++) {
        double terms[3];
        for (int axis = 0; axis < 3; axis++)
            terms[axis] = entry->shift[axis] ? entry->shift[axis] * scene->cell[axis][c] : 0;
        entry->vector[c] =
            (scene->x[entry->j][c] - scene->x[entry->i][c]) + ((terms[0] + terms[1]) + terms[2]);
    }
    const double square = dot(entry->vector, entry->vector);
    entry->distance = sqrt(square);
    return square;
}

static bool is_wanted_own_image(const nbor_options *options, const int32_t shift[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (shift[axis] != 0)
            return options->pairs == NBOR_FULL || shift[axis] > 0;
    return options->self_pairs;
}

static void consider_image(const Walk *walk, const double d[3]) {
    if (dot(d, d) > walk->reach * walk->reach)
        return;
    Search *search = walk->state;
    const nbor_options *options = search->options;
    Entry entry = {.i = search->i, .j = search->j};
    memcpy(entry.shift, walk->shift, sizeof entry.shift);
    const double square = oracle_measure(search->scene, &entry);
    const double limit = search->r * search->r;
    if (options->inclusive ? square > limit : square >= limit)
        return;
    if (entry.i == entry.j && !is_wanted_own_image(options, entry.shift))
        return;
    const int32_t level =
        scene_exclusion_level(search->scene, entry.i, scene_tag(search->scene, entry.j));
    if (level && is_nearest_image(&search->with_ghost_axes, &entry)) {
        const int32_t action = options->exclusion_actions[level - 1];
        if (action == NBOR_DROP)
            return;
        entry.mark = action == NBOR_MARK ? level : 0;
        entry.moved = action == NBOR_MOVE_TO_END;
    }
    entries_append(&search->found, entry);
}

Entries oracle_entries(const Scene *scene, const nbor_options *options) {
    const Lattice lattice = lattice_of(scene, false);
    const int32_t size = scene_size(scene);
    const int32_t rows = options->ghost_rows ? size : scene->count;
    Search search = {
        .scene = scene, .options = options, .with_ghost_axes = lattice_of(scene, true)};
    for (int32_t i = 0; i < rows; i++) {
        for (int32_t j = options->pairs == NBOR_FULL ? 0 : i; j < size; j++) {
            search.i = i;
            search.j = j;
            search.r = oracle_radius(scene, options, i, j);
            const bool same_body =
                scene->bodies && scene->bodies[i] >= 0 && scene->bodies[i] == scene->bodies[j];
            if (search.r < 0 || same_body)
                continue;
            Point d = {scene->x[j][0], scene->x[j][1], scene->x[j][2]};
            add_scaled(d, -1, scene->x[i]);
            Walk walk = {&lattice, reach_factor * search.r, consider_image, &search, {0}};
            walk_images(&walk, lattice.rank, d);
        }
    }
    entries_sort(&search.found);
    return search.found;
}
