#include "jobs.h"

#include <math.h>

static nbor_options options_for(JobKind kind) {
    const nbor_options options[JOB_KINDS] = {
        [DENSE_CELLS] = {.method = NBOR_CELLS, .skin = 0.2, .trim = 1, .outputs = NBOR_IMAGES},
        [SPARSE_CELLS] = {.method = NBOR_CELLS,
                          .skin = 0.2,
                          .sparse_cells = 1,
                          .sorted = 1,
                          .layout = NBOR_CSR,
                          .outputs = NBOR_SHIFTS | NBOR_VECTORS},
        [TREE] = {.method = NBOR_TREE, .skin = 0.2, .refits = 2, .pairs = NBOR_HALF_BY_INDEX},
        [TWO_SETS] = {.layout = NBOR_TRANSPOSED},
        [NEAREST] = {.nearest = 6, .layout = NBOR_PADDED},
        [BATCH] = {.skin = 0.2, .layout = NBOR_CSR, .outputs = NBOR_SHIFTS},
        [GRAVITY] = {.method = NBOR_TREE},
        [TILES] = {.skin = 0.2, .layout = NBOR_TILES, .outputs = NBOR_SHIFTS}};
    return options[kind];
}

Job make_job(Random *random, JobKind kind, int32_t particles) {
    Job job = {kind, options_for(kind), NULL, NULL, NULL};
    job.options.struct_size = sizeof job.options;
    job.options.backend = NBOR_CPU;
    job.options.cutoff = kind == NEAREST ? 0 : 1;
    Scene scene = kind == BATCH ? gas_batch(random, particles / 20, 20, 2.5)
                                : gas_scene(random, particles, cbrt(particles));
    /* A clump, which no guess at the list's size allows for. */
    for (int32_t i = 0; i < 30; i++)
        random_vector(random, 3, 0.4, scene.x[i]);
    if (kind == DENSE_CELLS) {
        add_types(random, &scene, &job.options);
        for (int32_t i = 1; i < 30; i++)
            scene_exclude(&scene, i - 1, i, 1);
    } else if (kind == TREE) {
        add_radii(random, &scene, &job.options, NBOR_RADIUS_MAX);
    } else if (kind == TWO_SETS) {
        add_bodies(random, &scene);
    }
    Run *run = open_plain_run(job.options);
    Scene small = scene;
    small.count = 20;
    small.system_count = 0;
    job.small = stage(run, &small);
    job.system = stage(run, &scene);
    jiggle(random, &scene, 0.05);
    job.moved = stage(run, &scene);
    return job;
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const nbor_status status = call;                                                           \
        if (status != NBOR_OK)                                                                     \
            return status;                                                                         \
    } while (0)

static uint64_t mix(uint64_t digest, int64_t value) {
    return random_bits(&(Random){digest + (uint64_t)value});
}

static nbor_status add_tiles(nbor_context *context, uint64_t *digest) {
    nbor_tiles tiles = {.struct_size = sizeof tiles};
    TRY(nbor_get_tiles(context, NBOR_HOST, &tiles));
    const int32_t columns = tiles.tile_columns;
    for (int64_t cluster = 0; cluster < tiles.clusters; cluster++)
        for (int64_t k = 0, slot = tiles.offsets[cluster]; k < tiles.counts[cluster]; k++, slot++)
            for (int32_t bit = 0; bit < 32; bit++)
                if (tiles.masks[slot] >> bit & 1)
                    *digest += mix(mix(0, tiles.order[cluster * tiles.tile_rows + bit / columns]),
                                   tiles.order[tiles.neighbors[slot] * columns + bit % columns]);
    return NBOR_OK;
}

static nbor_status add_list(nbor_context *context, uint64_t *digest) {
    nbor_list list = {.struct_size = sizeof list};
    TRY(nbor_get(context, NBOR_HOST, &list));
    for (int32_t row = 0; row < list.rows; row++)
        for (int32_t k = 0; k < list.total_counts[row]; k++) {
            const Entry entry = entry_of_list(&list, 0, row, k);
            const int32_t shift = entry.shift[0] + 7 * entry.shift[1] + 49 * entry.shift[2];
            *digest += mix(mix(mix(0, entry.i), entry.j), shift);
        }
    return NBOR_OK;
}

static nbor_status add_export(nbor_context *context, uint64_t *digest) {
    nbor_export_target target = {sizeof target, .layout = NBOR_CSR};
    TRY(nbor_export(context, &target));
    target.capacity = target.needed_capacity;
    TRY(nbor_allocate(context, NBOR_HOST, 4 * target.capacity, &target.neighbors));
    const nbor_status exported = nbor_export(context, &target);
    for (int64_t k = 0; exported == NBOR_OK && k < target.capacity; k++)
        *digest += mix(1, ((const int32_t *)target.neighbors)[k]);
    TRY(nbor_deallocate(context, NBOR_HOST, target.neighbors));
    return exported;
}

static nbor_status add_cells(nbor_context *context, uint64_t *digest) {
    nbor_cells cells = {.struct_size = sizeof cells};
    TRY(nbor_get_cells(context, NBOR_HOST, &cells));
    for (int64_t k = 0; k < cells.particles; k++)
        *digest = mix(*digest, cells.order[k]);
    *digest = mix(*digest, cells.neighbor_offsets[cells.occupied]);
    return NBOR_OK;
}

static nbor_status run_gravity(const Job *job, nbor_context *context, uint64_t *digest) {
    const nbor_tree_request refit = {sizeof refit, .refit = 1};
    nbor_tree tree = {.struct_size = sizeof tree};
    TRY(nbor_build_tree(context, job->small, NULL));
    TRY(nbor_build_tree(context, job->system, NULL));
    TRY(nbor_build_tree(context, job->moved, &refit));
    TRY(nbor_get_tree(context, NBOR_HOST, &tree));
    for (int64_t k = 0; k < 6 * tree.nodes; k++)
        *digest = mix(*digest, llround(1e6 * tree.moments[k]));
    for (int64_t k = 0; k < tree.accepted_offsets[tree.groups]; k++)
        *digest = mix(*digest, tree.accepted_nodes[k]);
    return NBOR_OK;
}

static nbor_status run_sums(const Job *job, nbor_context *context, uint64_t *digest) {
    nbor_status (*const calls[])(nbor_context *, const nbor_system *, nbor_analysis *) = {
        nbor_count_neighbors, nbor_histogram, nbor_find_clusters};
    for (int k = 0; k < LENGTH(calls); k++) {
        int64_t results[MANY_PARTICLES] = {0};
        nbor_analysis analysis = {sizeof analysis, results, LENGTH(results),
                                  .edges = (const double[]){0, 0.5, 1}, .bins = 2};
        TRY(calls[k](context, job->small, &analysis));
        TRY(calls[k](context, job->system, &analysis));
        for (int32_t i = 0; i < LENGTH(results); i++)
            *digest = mix(*digest, results[i]);
    }
    return NBOR_OK;
}

static nbor_status run_builds(const Job *job, nbor_context *context, uint64_t *digest) {
    int32_t stale = 0;
    TRY(nbor_build(context, job->small));
    TRY(nbor_update(context, job->system, NULL));
    TRY(nbor_check(context, job->moved, &stale));
    TRY(nbor_update(context, job->moved, NULL));
    *digest += stale;
    TRY((job->kind == TILES ? add_tiles : add_list)(context, digest));
    TRY(nbor_enqueue(context, job->moved, 1));
    return nbor_wait(context);
}

nbor_status run_job(const Job *job, nbor_context **made, uint64_t *digest) {
    *digest = 0;
    if (!*made)
        TRY(nbor_init(&job->options, made));
    nbor_context *context = *made;
    TRY(nbor_set_options(context, &job->options));
    TRY(nbor_set_cutoff(context, job->options.cutoff, job->options.skin));
    if (job->kind == GRAVITY)
        return run_gravity(job, context, digest);
    if (job->kind == SUMS)
        return run_sums(job, context, digest);
    if (job->kind == TILES)
        return run_builds(job, context, digest);
    if (job->kind == TWO_SETS) {
        TRY(nbor_build_index(context, job->system));
        TRY(nbor_search(context, job->small));
        TRY(nbor_search(context, job->moved));
    } else if (job->kind == AUTOTUNE) {
        TRY(nbor_autotune(context, job->system, NULL));
    } else {
        TRY(run_builds(job, context, digest));
    }
    TRY(add_list(context, digest));
    TRY(add_export(context, digest));
    const bool has_cells = job->kind != BATCH && job->kind != NEAREST && job->kind != AUTOTUNE;
    return has_cells ? add_cells(context, digest) : NBOR_OK;
}

uint64_t expected_digest(Job job, int32_t backend) {
    job.options.backend = backend;
    job.options.threads = 1;
    nbor_context *context = NULL;
    uint64_t digest = 0;
    const nbor_status status = run_job(&job, &context, &digest);
    nbor_free(context);
    OK(status);
    EXPECT(digest != 0);
    return digest;
}
