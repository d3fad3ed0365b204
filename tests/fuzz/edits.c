/* Steps that change the scene or the options, and call nothing. */
#include "trial.h"

#include <float.h>
#include <math.h>

static void drop_skin(nbor_options *options) {
    options->skin = options->trim_skin = 0;
    options->trim = 0;
}

/* Uniform, by type, one of the three radius rules, or nearest neighbors at any distance. */
void new_rule(Trial *trial, int choice, Random *random) {
    nbor_options *options = &trial->options;
    Scene *scene = &trial->scene;
    options->cutoff = random_uniform(random, 0.7, 1) * trial->r;
    options->radius_scale = options->radius_rule = options->type_count = 0;
    options->type_cutoffs = scene->radii = NULL;
    scene->types = NULL;
    const int rule = choice % 6;
    if (rule == 4)
        add_types(random, scene, options);
    else if (rule > 0 && rule < 4)
        add_radii(random, scene, options, rule);
    if (scene->radii && choice & 64)
        spread_radii(random, scene, 1000);
    options->nearest = rule == 5 || choice >= 224 ? (int32_t)random_magnitude(random, 1, 70) : 0;
    if (options->nearest) {
        options->cutoff = rule == 5 ? 0 : options->cutoff;
        options->pairs = NBOR_FULL;
        drop_skin(options);
        for (int level = 0; level < 3; level++)
            options->exclusion_actions[level] %= NBOR_MOVE_TO_END;
    }
    trial->options_changed = trial->relabeled = true;
}

static Scene any_scene(Random *random, int choice, double r) {
    /* Enough for the planner to sample, and for several threads. */
    if (choice == 255)
        return gas_scene(random, 1030, random_uniform(random, 8, 40) * r);
    const int32_t most = 8 << (choice / 8 % 6);
    Scene scene = random_box(random, r, 30 * r);
    switch (choice % 8) {
    case 0:
        return lattice_scene(1 << random_integer(random, 0, 2), random_integer(random, 1, 3),
                             r * random_integer(random, 2, 8) / 4);
    case 1:
        nest_clusters(random, &scene, most / 3);
        return scene;
    case 2:
        scatter(random, &scene, random_integer(random, 0, most));
        return scene;
    case 3:
        return random_batch(random, r, 6, most / 4);
    default:
        return random_scene(random, r, most);
    }
}

/* The options stay, so that the context meets the new scene with what it kept from the old. */
void new_scene(Trial *trial, int choice, Random *random) {
    Scene *scene = &trial->scene;
    *scene = any_scene(random, choice, trial->r);
    trial->relabeled = true;
    if (trial->options.radius_rule)
        add_radii(random, scene, &(nbor_options){.cutoff = trial->r}, trial->options.radius_rule);
    if (trial->options.type_count)
        scene->types = SCRATCH(int32_t, scene->count);
    for (int32_t i = 0; scene->types && i < scene->count; i++)
        scene->types[i] = random_integer(random, 0, trial->options.type_count - 1);
}

/* Mostly pairs of the last list. */
static void exclude_pairs(Trial *trial, Random *random) {
    Scene *scene = &trial->scene;
    const Entries near = trial->entries;
    for (int32_t k = 0; k < 2 * scene->count; k++) {
        Entry pair = {.i = k / 2, .j = random_integer(random, 0, scene->count - 1)};
        if (near.count > 0 && k % 4)
            pair = near.items[random_integer(random, 0, (int32_t)near.count - 1)];
        if (pair.i < scene->count && pair.j < scene->count)
            scene_exclude(scene, pair.i, pair.j, random_integer(random, 1, 3));
    }
    for (int level = 0; level < 3; level++)
        trial->options.exclusion_actions[level] = random_integer(
            random, NBOR_DROP, trial->options.nearest ? NBOR_MARK : NBOR_MOVE_TO_END);
    trial->options_changed = true;
}

void add_filter(Trial *trial, int choice, Random *random) {
    if (choice % 4 == 0)
        add_bodies(random, &trial->scene);
    else if (choice % 4 == 1)
        add_tags(random, &trial->scene);
    else
        exclude_pairs(trial, random);
    trial->relabeled = true;
}

/* The last particles become ghosts, some with the tag of an owned one. */
void add_ghosts(Trial *trial, int choice, Random *random) {
    Scene *scene = &trial->scene;
    if (scene->system_count)
        return;
    const int32_t ghosts = random_integer(random, 0, scene->count) / (1 + choice % 4);
    scene->count -= ghosts;
    scene->ghost_count += ghosts;
    if (!scene->tags && choice & 12)
        add_tags(random, scene);
    for (int32_t i = scene->count; scene->tags && scene->count && i < scene_size(scene); i += 2)
        scene->tags[i] = scene->tags[random_integer(random, 0, scene->count - 1)];
    for (int axis = 0; axis < 3; axis++)
        if (scene->periodic[axis] && choice >> (4 + axis) & 1)
            scene->periodic[axis] = NBOR_THROUGH_GHOSTS;
    trial->relabeled = true;
}

static Scene *any_system(Scene *scene, Random *random) {
    return scene->system_count ? &scene->systems[random_integer(random, 0, scene->system_count - 1)]
                               : scene;
}

void move(Trial *trial, int choice, Random *random) {
    Scene *scene = &trial->scene;
    Scene *system = any_system(scene, random);
    const int size = choice / 10;
    switch (choice % 10) {
    case 0:
        deform(random, system, ldexp(1, -size / 2));
        break;
    case 1:
        unwrap(random, system, size < 16 ? 1 : 1 << (3 * (size - 16) + 2));
        break;
    case 2:
        translate(random, system, ldexp(trial->r, 2 * size - 8));
        break;
    case 3:
        unreduce_cell(random, system);
        break;
    case 4:
        place_on_cutoff(random, scene, &trial->options);
        break;
    case 5:
        for (int32_t i = 0; scene->radii && i < scene_size(scene); i++)
            scene->radii[i] *= 1 + ldexp(random_uniform(random, -1, 1), -size / 3);
        break;
    case 6:
        system->periodic[size % 3] = size % 3 < system->dimensions && !system->periodic[size % 3];
        break;
    default:
        jiggle(random, scene, ldexp(trial->r, -size / 3));
    }
}

static double odd_value(Random *random, double r) {
    const double values[] = {0,       NAN,   INFINITY, DBL_MAX, DBL_MIN,    DBL_TRUE_MIN,
                             FLT_MAX, 1e200, r,        r / 2,   0x1p30 * r, 0x1p39 * r};
    const double value = random_chance(random, 0.5)
                             ? values[random_integer(random, 0, LENGTH(values) - 1)]
                             : ldexp(r, random_integer(random, -45, 45));
    return random_chance(random, 0.3) ? -value : value;
}

/* One coordinate, radius or element of the cell, or a whole row. */
void spoil_value(Trial *trial, int choice, Random *random) {
    Scene *scene = &trial->scene;
    if (scene_size(scene) == 0)
        return;
    const double value = odd_value(random, trial->r);
    const int32_t i = random_integer(random, 0, scene_size(scene) - 1);
    const int32_t axis = random_integer(random, 0, scene->dimensions - 1);
    double *row = any_system(scene, random)->cell[random_integer(random, 0, scene->dimensions - 1)];
    note("  %.17g, particle %d, axis %d", value, i, axis);
    if (choice % 5 == 0)
        row[axis] = value;
    else if (choice % 5 == 1)
        for (int c = 0; c < scene->dimensions; c++)
            row[c] *= value / trial->r;
    else if (choice % 5 == 2 && scene->radii)
        scene->radii[i] = value;
    else
        scene->x[i][axis] = rounded(value, scene->precision);
}

void use_tiles(Trial *trial, int choice, Random *random) {
    const int32_t outputs[] = {0, NBOR_SHIFTS, NBOR_IMAGES, NBOR_SHIFTS | NBOR_IMAGES, NBOR_SHIFTS};
    trial->options.layout = NBOR_TILES;
    trial->options.outputs = outputs[choice % LENGTH(outputs)];
    choose_tile_shape(random, &trial->options);
    trial->options_changed = true;
}

void new_options(Trial *trial, int choice, Random *random) {
    trial->options = random_options(random, trial->r);
    trial->options.method = choice % 3;
    trial->options.threads %= 3;
    if (choice & 4)
        random_tuning(random, &trial->options, trial->r);
    new_rule(trial, choice & 8 ? random_integer(random, 0, 255) : 0, random);
    if (random_chance(random, 0.2))
        use_tiles(trial, choice, random);
}

void edit_option(Trial *trial, int choice, Random *random) {
    nbor_options *options = &trial->options;
    const struct {
        int32_t *field;
        int32_t most;
    } integers[] = {{&options->method, NBOR_TREE},
                    {&options->threads, 3},
                    {&options->pairs, NBOR_HALF_BY_INDEX},
                    {&options->layout, NBOR_TILES},
                    {&options->outputs, 2 * NBOR_IMAGES - 1},
                    {&options->sorted, 1},
                    {&options->inclusive, 1},
                    {&options->index_base, 1},
                    {&options->self_pairs, 1},
                    {&options->ghost_rows, 1},
                    {&options->group_size, 32},
                    {&options->instruction_set, NBOR_NEON},
                    {&options->sparse_cells, 1},
                    {&options->leaf_size, 9},
                    {&options->refits, 4},
                    {&options->nearest, 3}};
    double *const reals[] = {&options->cutoff, &options->skin, &options->radius_scale,
                             &options->cell_size, &options->headroom};
    const int which = choice % (LENGTH(integers) + 6) - LENGTH(integers);
    if (which < 0) {
        const int k = which + LENGTH(integers);
        *integers[k].field = random_integer(random, 0, integers[k].most);
        if (options->instruction_set && nbor_query_instruction_set(options->instruction_set))
            options->instruction_set = 0;
        if (options->nearest)
            drop_skin(options);
    } else if (which == 0) {
        *reals[random_integer(random, 0, LENGTH(reals) - 1)] = odd_value(random, trial->r);
    } else if (which == 1) {
        options->max_bytes = (int64_t)random_magnitude(random, 1e3, 4e6);
    } else if (which == 2) {
        random_tuning(random, options, trial->r);
    } else if (which == 5) {
        /* On the host it must change nothing, however large it is. */
        options->reserved_entries = (int64_t)random_magnitude(random, 0.1, 1e15);
    } else {
        options->skin = random_uniform(random, 0, 0.5) * trial->r;
        options->trim = which == 3;
        options->trim_skin = options->trim * options->skin * random_integer(random, 0, 2) / 2;
    }
    trial->options_changed = true;
}
