#include "generators.h"

#include "oracle.h"
#include "scratch.h"

nbor_options random_options(Random *random, double r) {
    nbor_options options = {.struct_size = sizeof options};
    options.skin = random_chance(random, 0.5) ? 0 : random_uniform(random, 0, 0.3) * r;
    options.cutoff = r - options.skin;
    options.pairs = random_integer(random, NBOR_FULL, NBOR_HALF_BY_INDEX);
    options.layout = random_integer(random, NBOR_ROWS, NBOR_TRANSPOSED);
    /* Bare indices take the fastest paths; shifts make the comparison sharpest. */
    if (random_chance(random, 0.75)) {
        options.outputs = random_integer(random, 0, NBOR_IMAGES - 1);
        options.outputs |= random_chance(random, 0.5) ? NBOR_SHIFTS : 0;
        options.sorted = random_chance(random, 0.4);
    }
    options.inclusive = random_chance(random, 0.3);
    options.index_base = random_chance(random, 0.3);
    options.self_pairs = random_chance(random, 0.15);
    options.threads = random_integer(random, 0, 4);
    return options;
}

void random_tuning(Random *random, nbor_options *options, double r) {
    options->cell_size = random_chance(random, 0.3) ? 0 : random_magnitude(random, 0.1, 10) * r;
    options->leaf_size =
        random_chance(random, 0.3) ? 0 : (int32_t)random_magnitude(random, 1, 1025);
    options->group_size = random_integer(random, 0, 32);
    options->block_size = random_chance(random, 0.3) ? 0 : 64 << random_integer(random, 0, 2);
    options->sparse_cells = random_chance(random, 0.4);
    options->headroom = random_chance(random, 0.5) ? 0 : random_magnitude(random, 1e-6, 2);
}

void add_types(Random *random, Scene *scene, nbor_options *options) {
    const int32_t count = random_chance(random, 0.9) ? random_integer(random, 1, 5) : 70;
    double *table = SCRATCH(double, (int64_t)count *count);
    for (int32_t a = 0; a < count; a++) {
        for (int32_t b = 0; b <= a; b++) {
            const bool off = a > 0 && random_chance(random, 0.2);
            const double share =
                off ? random_integer(random, -1, 0) : random_uniform(random, 0.2, 1);
            table[a * count + b] = table[b * count + a] = share * options->cutoff;
        }
    }
    scene->types = SCRATCH(int32_t, scene_size(scene));
    for (int32_t i = 0; i < scene_size(scene); i++)
        scene->types[i] = random_integer(random, 0, count - 1);
    options->type_count = count;
    options->type_cutoffs = table;
    options->cutoff = 0;
}

void add_radii(Random *random, Scene *scene, nbor_options *options, int32_t rule) {
    const double longest = options->cutoff;
    double most = longest;
    options->radius_rule = rule;
    options->cutoff = 0;
    if (rule == NBOR_RADIUS_SUM) {
        options->cutoff = random_chance(random, 0.5) ? 0 : random_uniform(random, 0, 0.8) * longest;
        most = (longest - options->cutoff) / 2;
    } else if (random_chance(random, 0.5)) {
        options->radius_scale = random_uniform(random, 0.5, 3);
        most /= options->radius_scale;
    }
    if (rule == NBOR_RADIUS_OWN)
        options->pairs = NBOR_FULL;
    const bool signed_radii = rule == NBOR_RADIUS_SUM && random_chance(random, 0.4);
    const bool as_float = longest > 1e-25 && longest < 1e25 && random_chance(random, 0.5);
    const double spread = random_chance(random, 0.3) ? 1e-3 : 0.4;
    scene->radii = SCRATCH(double, scene_size(scene));
    for (int32_t i = 0; i < scene_size(scene); i++) {
        const double share =
            signed_radii ? random_uniform(random, -2, 1) : random_magnitude(random, spread, 1);
        scene->radii[i] = rounded(i == 0 ? most : share * most, as_float ? NBOR_F32 : NBOR_F64);
    }
}

void spread_radii(Random *random, Scene *scene, double ratio) {
    /* Most are small, as in a powder. */
    for (int32_t i = 1; i < scene_size(scene); i++)
        if (random_chance(random, 0.9))
            scene->radii[i] /= random_magnitude(random, 1, ratio);
}

void add_any_cutoff_rule(Random *random, Scene *scene, nbor_options *options) {
    if (random_chance(random, 0.5))
        return;
    if (random_chance(random, 0.4))
        add_types(random, scene, options);
    else
        add_radii(random, scene, options, random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_OWN));
}

void add_tags(Random *random, Scene *scene) {
    const int32_t *order = random_permutation(random, scene_size(scene));
    const int64_t step =
        random_chance(random, 0.3) ? INT64_C(1) << 32 : random_integer(random, 1, 4);
    const int64_t first = random_chance(random, 0.8) ? 1 : -20;
    scene->tags = SCRATCH(int64_t, scene_size(scene));
    for (int32_t i = 0; i < scene_size(scene); i++)
        scene->tags[i] = first + step * order[i];
}

void add_bodies(Random *random, Scene *scene) {
    const int32_t last = random_integer(random, 0, 8);
    scene->bodies = SCRATCH(int32_t, scene_size(scene));
    for (int32_t i = 0; i < scene_size(scene); i++)
        scene->bodies[i] = random_integer(random, -2, last);
}

void add_any_filters(Random *random, Scene *scene, nbor_options *options) {
    if (random_chance(random, 0.25))
        add_bodies(random, scene);
    if (random_chance(random, 0.25))
        add_tags(random, scene);
    /* Floats are coarse enough to put pairs within rounding of half a cell. */
    if (scene->precision == NBOR_F64 && random_chance(random, 0.35))
        add_exclusions(random, scene, options);
}

void add_exclusions(Random *random, Scene *scene, nbor_options *options) {
    nbor_options half = *options;
    half.pairs = NBOR_HALF_BY_INDEX;
    const Entries near = oracle_entries(scene, &half);
    const int32_t levels = random_chance(random, 0.3) ? 1 : 3;
    const double share = random_magnitude(random, 0.05, 1);
    scene->exclusions = SCRATCH(Exclusions, scene->count);
    for (int64_t k = 0; k < near.count; k++)
        if (random_chance(random, share))
            scene_exclude(scene, near.items[k].i, near.items[k].j,
                          random_integer(random, 1, levels));
    const int32_t partners = scene_partners(scene)->count;
    for (int32_t i = 0; i < scene->count && partners > 0; i += 3) {
        const int32_t j = random_integer(random, 0, partners - 1);
        scene_exclude(scene, i, j, random_integer(random, 1, levels));
    }
    for (int level = 0; level < 3; level++)
        options->exclusion_actions[level] = random_integer(random, NBOR_DROP, NBOR_MOVE_TO_END);
}
