#include "attempts.h"

#include "exports.h"
#include "verify.h"

#include <math.h>

static void build_first(Attempt *attempt, int32_t count) {
    Scene first = attempt->scene;
    first.count = count;
    OK(try_build(attempt->run, &first));
}

static void stage_only(Attempt *attempt) {
    attempt->system = stage(attempt->run, &attempt->scene);
}

static void expect_list(Attempt *attempt) {
    expect_exact(attempt->run, &attempt->scene);
}

static nbor_status get_list(Attempt *attempt) {
    const Run *run = attempt->run;
    nbor_list list = {.struct_size = sizeof list};
    nbor_tiles tiles = {.struct_size = sizeof tiles};
    return run->options.layout == NBOR_TILES
               ? nbor_get_tiles(run->context, run->list_memory, &tiles)
               : nbor_get(run->context, run->list_memory, &list);
}

static nbor_status build(Attempt *attempt) {
    const nbor_status status = nbor_build(attempt->run->context, attempt->system);
    return status ? status : get_list(attempt);
}

/* A build that failed leaves nothing, and one whose list could not be copied leaves it whole. */
static void expect_list_or_none(Attempt *attempt) {
    if (get_list(attempt) != NBOR_NO_LIST)
        expect_list(attempt);
}

/* ---- Tiles ---- */

static void prepare_growing_tiles(Attempt *attempt) {
    build_first(attempt, 5);
    for (int32_t i = 1; i < attempt->scene.count / 2; i++)
        scene_exclude(&attempt->scene, i - 1, i, 1);
    stage_only(attempt);
    attempt->packed = room_for_positions(attempt->run, &attempt->scene, NBOR_F32);
}

static nbor_status update_and_pack(Attempt *attempt) {
    nbor_context *context = attempt->run->context;
    const nbor_status status = nbor_update(context, attempt->system, NULL);
    return status ? status
                  : nbor_pack_positions(context, attempt->system, NBOR_F32, attempt->packed);
}

static void expect_packed(Attempt *attempt) {
    expect_list(attempt);
    expect_packed_positions(attempt->run, &attempt->scene, NBOR_F32, attempt->packed);
}

/* ---- Sums ---- */

static void prepare_counts(Attempt *attempt) {
    attempt->sum = stage_sum(attempt->run, &attempt->scene, COUNTS, (nbor_analysis){0});
}

static void prepare_clusters(Attempt *attempt) {
    build_first(attempt, 5);
    attempt->sum = stage_sum(attempt->run, &attempt->scene, CLUSTERS, (nbor_analysis){0});
}

static void prepare_histogram(Attempt *attempt) {
    const Scene *scene = &attempt->scene;
    static const double edges[] = {0, 0.3, 0.5, 1};
    const int32_t most = scene_size(scene) + scene_size(scene_partners(scene));
    int32_t *types = SCRATCH(int32_t, most);
    for (int32_t i = 0; i < most; i++)
        types[i] = random_integer(&attempt->random, 0, 1);
    attempt->sum = stage_sum(attempt->run, scene, HISTOGRAM,
                             (nbor_analysis){.type_count = 2,
                                             .types = types,
                                             .source_types = scene->sources ? types : NULL,
                                             .edges = edges,
                                             .bins = LENGTH(edges) - 1});
}

static void prepare_two_sets(Attempt *attempt) {
    attempt->scene = split_into_sets(&attempt->random, &attempt->scene);
    index_sources(attempt->run, attempt->scene.sources);
    prepare_histogram(attempt);
}

static nbor_status sum(Attempt *attempt) {
    return try_sum(attempt->run, &attempt->sum);
}

/* A device can still fail in the wait for the copy of the results. */
static void expect_unwritten(Attempt *attempt) {
    if (attempt->failure != NBOR_DEVICE_ERROR)
        expect_no_results(attempt->run, &attempt->sum);
}

static void expect_summed(Attempt *attempt) {
    Run *run = attempt->run;
    expect_sum(run, &attempt->sum, oracle_entries(&attempt->scene, &run->options));
}

static int32_t count_down(void *data) {
    return --*(int64_t *)data == 0;
}

static void prepare_to_stop(Attempt *attempt) {
    attempt->run->options.should_stop = count_down;
    attempt->run->options.stop_data = &attempt->asks_left;
    apply_options(attempt->run);
    prepare_two_sets(attempt);
}

/* Giving up keeps the sources and releases the rest, which itself allocates. */
static nbor_status stop_and_sum(Attempt *attempt) {
    attempt->asks_left = 1;
    const nbor_status status = sum(attempt);
    return status == NBOR_INTERRUPTED ? sum(attempt) : status;
}

static void expect_stopped_and_summed(Attempt *attempt) {
    EXPECT(variant.kind != ON_CPU || attempt->asks_left < 0);
    expect_summed(attempt);
}

/* ---- Exports ---- */

static void prepare_target(Attempt *attempt, int32_t memory, bool is_fixed) {
    build_first(attempt, attempt->scene.count);
    /* A list in the other memory would be copied now, ahead of the failures. */
    nbor_list list = {.struct_size = sizeof list};
    OK(nbor_get(attempt->run->context, variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST, &list));
    const nbor_export_target shape = {
        .memory = memory, .index_bytes = 4, .capacity = list.entries + 9, .fill = -1};
    attempt->target = with_arrays(attempt->run, shape, &list, is_fixed, true);
}

static void prepare_export(Attempt *attempt) {
    prepare_target(attempt, attempt->run->list_memory, false);
}

static void prepare_fixed_export(Attempt *attempt) {
    prepare_target(attempt, variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST, true);
}

static nbor_status export_list(Attempt *attempt) {
    nbor_context *context = attempt->run->context;
    if (!attempt->target.entries)
        return nbor_export(context, &attempt->target);
    const nbor_status status = nbor_enqueue_export(context, &attempt->target);
    return status ? status : nbor_wait(context);
}

static void expect_export(Attempt *attempt) {
    expect_list(attempt);
    expect_exported(attempt->run, attempt->target, list_of(attempt->run));
}

/* ---- Storage ---- */

static nbor_status build_and_enqueue(Attempt *attempt) {
    nbor_context *context = attempt->run->context;
    nbor_status status = nbor_build(context, attempt->system);
    status = status ? status : nbor_enqueue(context, attempt->system, 1);
    return status ? status : nbor_wait(context);
}

static void prepare_shrink(Attempt *attempt) {
    const Scene dense = gas_scene(&attempt->random, 130, attempt->scene.cell[0][0]);
    OK(try_build(attempt->run, &dense));
    build_first(attempt, attempt->scene.count);
}

static nbor_status shrink(Attempt *attempt) {
    return nbor_shrink(attempt->run->context);
}

/* Only a device that fails may cost the list. */
static void expect_intact(Attempt *attempt) {
    if (attempt->failure == NBOR_DEVICE_ERROR && get_list(attempt) == NBOR_NO_LIST)
        EXPECT(update(attempt->run, &attempt->scene));
    expect_list(attempt);
}

static void expect_updatable(Attempt *attempt) {
    expect_list(attempt);
    jiggle(&attempt->random, &attempt->scene, 0.01);
    EXPECT(!check_update(attempt->run, &attempt->scene));
}

#define TILES .cutoff = 1, .skin = 0.2, .layout = NBOR_TILES
#define REVERSIBLE .cutoff = 1, .sorted = 1, .outputs = NBOR_SHIFTS

const Path paths[] = {
    {"tiles",
     {TILES, .pairs = NBOR_HALF, .outputs = NBOR_IMAGES},
     stage_only,
     build,
     expect_list_or_none,
     expect_list},
    {"tiles that grow, and packing",
     {TILES, .method = NBOR_TREE, .outputs = NBOR_SHIFTS, .exclusion_actions = {NBOR_MARK}},
     prepare_growing_tiles,
     update_and_pack,
     expect_list_or_none,
     expect_packed},
    {"row_order",
     {.cutoff = 1, .skin = 0.2, .trim = 1},
     stage_only,
     build,
     expect_list_or_none,
     expect_list},
    {"counts", {.cutoff = 1}, prepare_counts, sum, expect_unwritten, expect_summed},
    {"a histogram", {.cutoff = 1}, prepare_histogram, sum, expect_unwritten, expect_summed},
    {"a histogram of two sets",
     {.cutoff = 1},
     prepare_two_sets,
     sum,
     expect_unwritten,
     expect_summed},
    {"the same, stopped once",
     {.cutoff = 1},
     prepare_to_stop,
     stop_and_sum,
     expect_unwritten,
     expect_stopped_and_summed},
    {"clusters",
     {.cutoff = 1, .method = NBOR_TREE},
     prepare_clusters,
     sum,
     expect_unwritten,
     expect_summed},
    {"an export with reverse",
     {REVERSIBLE},
     prepare_export,
     export_list,
     expect_list,
     expect_export},
    {"a fixed export", {REVERSIBLE}, prepare_fixed_export, export_list, expect_list, expect_export},
    {"reserved entries",
     {.cutoff = 1, .layout = NBOR_CSR, .reserved_entries = 20000},
     stage_only,
     build_and_enqueue,
     expect_list_or_none,
     expect_list},
    {"shrinking rows",
     {.cutoff = 1, .skin = 0.2, .trim = 1, .layout = NBOR_PADDED},
     prepare_shrink,
     shrink,
     expect_intact,
     expect_updatable},
    {"shrinking tiles",
     {TILES, .outputs = NBOR_SHIFTS},
     prepare_shrink,
     shrink,
     expect_intact,
     expect_updatable}};

const int32_t path_count = LENGTH(paths);

Attempt *prepare_attempt(const Path *path, Run *run, Random seed) {
    const int32_t particles = 48;
    Attempt *attempt = SCRATCH(Attempt, 1);
    *attempt = (Attempt){.run = run, .random = seed};
    attempt->scene = gas_scene(&attempt->random, particles, cbrt(particles));
    /* A clump, which no guess at the list's size allows for. */
    for (int32_t i = 0; i < particles / 3; i++)
        random_vector(&attempt->random, 3, 0.4, attempt->scene.x[i]);
    path->prepare(attempt);
    return attempt;
}
