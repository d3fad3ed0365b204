#include "oracle.h"

#include "scratch.h"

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
    const Scene *around;
    Lattice lattice;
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
    const Scene *partners = scene_partners(scene);
    double cutoff = options->cutoff;
    if (options->type_cutoffs) {
        cutoff = options->type_cutoffs[scene->types[i] * options->type_count + partners->types[j]];
        if (cutoff <= 0)
            return -1;
    } else if (options->radius_rule == NBOR_RADIUS_SUM) {
        cutoff = (scene->radii[i] + partners->radii[j]) + options->cutoff;
    } else if (options->radius_rule == NBOR_RADIUS_MAX) {
        cutoff = scale * fmax(scene->radii[i], partners->radii[j]);
    } else if (options->radius_rule == NBOR_RADIUS_OWN) {
        cutoff = scale * scene->radii[i];
    }
    return cutoff + options->skin;
}

double oracle_measure(const Scene *scene, Entry *entry) {
    const Scene *around = scene_around(scene, entry->i);
    const double *other = scene_partners(scene)->x[entry->j];
    for (int c = 0; c < 3; c++) {
        double terms[3];
        for (int axis = 0; axis < 3; axis++)
            terms[axis] = entry->shift[axis] ? entry->shift[axis] * around->cell[axis][c] : 0;
        entry->vector[c] = (other[c] - scene->x[entry->i][c]) + ((terms[0] + terms[1]) + terms[2]);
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
    Search *search = walk->state;
    const Scene *scene = search->scene;
    if (dot(d, d) > pow(reach_factor * search->r, 2))
        return;
    const nbor_options *options = search->options;
    Entry entry = {.i = search->i, .j = search->j};
    memcpy(entry.shift, walk->shift, sizeof entry.shift);
    const double square = oracle_measure(scene, &entry);
    const double limit = search->r * search->r;
    if (options->inclusive ? square > limit : square >= limit)
        return;
    if (!scene->sources && entry.i == entry.j && !is_wanted_own_image(options, entry.shift))
        return;
    const int32_t level =
        scene_exclusion_level(scene, entry.i, scene_tag(scene_partners(scene), entry.j));
    if (level && is_nearest_image(&search->with_ghost_axes, &entry)) {
        const int32_t action = options->exclusion_actions[level - 1];
        if (action == NBOR_DROP)
            return;
        entry.mark = action == NBOR_MARK ? level : 0;
        entry.moved = action == NBOR_MOVE_TO_END;
    }
    entries_append(&search->found, entry);
}

static void separation(const Search *search, const double *other, Point d) {
    memcpy(d, other, sizeof(Point));
    add_scaled(d, -1, search->scene->x[search->i]);
}

/* Finds the images of search->j within search->r, but only up to `reach` along periodic axes. */
static void search_pair(Search *search, double reach) {
    Point d;
    separation(search, scene_partners(search->scene)->x[search->j], d);
    Walk walk = {&search->lattice, reach_factor * reach, consider_image, search, {0}};
    walk_images(&walk, search->lattice.rank, d);
}

static int32_t first_partner(const Search *search) {
    return (int32_t)(search->around->x - scene_partners(search->scene)->x);
}

static void search_within_cutoff(Search *search) {
    const Scene *scene = search->scene;
    const int32_t *bodies = scene_partners(scene)->bodies;
    const int32_t i = search->i;
    const int32_t end = first_partner(search) + scene_size(search->around);
    const bool all = search->options->pairs == NBOR_FULL || scene->sources;
    for (search->j = all ? first_partner(search) : i; search->j < end; search->j++) {
        search->r = oracle_radius(scene, search->options, i, search->j);
        const bool same_body = scene->bodies && bodies && scene->bodies[i] >= 0 &&
                               scene->bodies[i] == bodies[search->j];
        if (search->r >= 0 && !same_body)
            search_pair(search, search->r);
    }
}

/* The square of the least distance along open axes, which no shift can shorten. */
static double open_gap(const Search *search) {
    double least = INFINITY;
    for (int32_t k = 0; k < scene_size(search->around); k++) {
        Point d;
        separation(search, search->around->x[k], d);
        for (int level = 0; level < search->lattice.rank; level++)
            add_scaled(d, -dot(d, search->lattice.normals[level]), search->lattice.normals[level]);
        least = fmin(least, dot(d, d));
    }
    return least;
}

/* Widens a ball until it holds options.nearest entries, or all that there are. */
static void search_at_any_distance(Search *search) {
    const int64_t start = search->found.count;
    const int32_t end = first_partner(search) + scene_size(search->around);
    const double gap = open_gap(search);
    double reach = INFINITY;
    for (int level = 0; level < search->lattice.rank; level++)
        reach = fmin(reach, search->lattice.heights[level] / 4);
    do {
        search->found.count = start;
        search->r = sqrt(gap + reach * reach);
        for (search->j = first_partner(search); search->j < end; search->j++)
            search_pair(search, 1.1 * reach);
        reach *= 1.5;
    } while (search->found.count - start < search->options->nearest && isfinite(search->r));
}

static void keep_nearest(Entries *found, int64_t start, int32_t nearest) {
    Entries row = {.items = found->items + start, .count = found->count - start};
    entries_sort_by_distance(&row);
    found->count = start + (row.count < nearest ? row.count : nearest);
}

Entries oracle_entries(const Scene *scene, const nbor_options *options) {
    const int32_t rows = options->ghost_rows ? scene_size(scene) : scene->count;
    const bool bounded = options->cutoff != 0 || options->type_cutoffs || options->radius_rule;
    Search search = {.scene = scene, .options = options, .found.items = SCRATCH(Entry, 0)};
    for (; search.i < rows; search.i++) {
        const Scene *around = scene_around(scene, search.i);
        if (around != search.around) {
            search.around = around;
            search.lattice = lattice_of(around, false);
            search.with_ghost_axes = lattice_of(around, true);
        }
        const int64_t start = search.found.count;
        if (options->nearest && !bounded)
            search_at_any_distance(&search);
        else
            search_within_cutoff(&search);
        if (options->nearest)
            keep_nearest(&search.found, start, options->nearest);
    }
    entries_sort(&search.found);
    return search.found;
}
