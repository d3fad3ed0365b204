/* Steps that make the same call on the CPU backend and the reference, and compare the results. */
#include "trial.h"

#include "gravity.h"

#include <math.h>
#include <string.h>

enum { MOST_ENTRIES_READ = 8000, COST_OF_AN_ENTRY = 15 };

int64_t entries_compared;

typedef nbor_status Call(nbor_context *context, const nbor_system *system);

static nbor_status noted(nbor_status status) {
    note("  status %d %s", status, status ? nbor_last_error() : "");
    EXPECT(status != NBOR_INTERNAL_ERROR && (status == NBOR_OK || *nbor_last_error()));
    return status;
}

/* The one thing in which backends may differ. */
static bool is_over_budget(nbor_status status) {
    return status == NBOR_LIMIT_EXCEEDED && strstr(nbor_last_error(), "max_bytes");
}

static void send_options(Trial *trial) {
    if (!trial->options_changed)
        return;
    trial->options_changed = false;
    nbor_options fast = trial->options;
    nbor_options reference = fast;
    fast.backend = NBOR_CPU;
    fast.max_bytes = fast.max_bytes ? fast.max_bytes : MOST_BYTES;
    reference.backend = NBOR_REFERENCE;
    reference.max_bytes = 16L * MOST_BYTES;
    reference.threads = 1;
    const nbor_status status = noted(nbor_set_options(trial->fast->context, &fast));
    EXPECT_EQUAL(nbor_set_options(trial->reference->context, &reference), status);
    if (status != NBOR_OK)
        return;
    trial->fast->options = fast;
    trial->reference->options = reference;
}

static void describe(const Scene *scene, const nbor_options *options) {
    note("  cutoff %.17g, skin %.17g, method %d, pairs %d, layout %d, outputs %d, radius_rule %d, "
         "nearest %d, ghost_rows %d, trim %d, max_bytes %ld",
         options->cutoff, options->skin, options->method, options->pairs, options->layout,
         options->outputs, options->radius_rule, options->nearest, options->ghost_rows,
         options->trim, (long)options->max_bytes);
    note("  %d owned, %d ghosts, %d systems", scene->count, scene->ghost_count,
         scene->system_count);
    for (int axis = 0; axis < 3 && scene->system_count == 0; axis++) {
        const Scene *sources = scene_partners(scene);
        const double *row = sources->cell[axis];
        note("  periodic %d: %.17g %.17g %.17g", sources->periodic[axis], row[0], row[1], row[2]);
    }
}

static bool affords(Trial *trial, const Scene *scene) {
    describe(scene, &trial->fast->options);
    const double cost = reference_cost(scene, scene_partners(scene), &trial->fast->options);
    if (!(cost <= trial->budget))
        return false;
    trial->budget -= cost;
    return true;
}

/* A failed call leaves no list. */
static void drop_lists(Trial *trial, Call *call) {
    Run *runs[] = {trial->fast, trial->reference};
    for (int k = 0; k < LENGTH(runs); k++) {
        INVALID(call(runs[k]->context, NULL), "NULL");
        expect_no_list(runs[k]);
    }
}

static Entries unordered_if_half(Entries entries, const Run *run) {
    return run->options.pairs == NBOR_HALF ? entries_project(entries, ~0, NBOR_F64, true) : entries;
}

/* False if the list is too long to read. */
static bool read_fast_list(Trial *trial, const Scene *scene) {
    const int64_t count = list_of(trial->fast).entries;
    trial->budget -= COST_OF_AN_ENTRY * (double)count;
    if (count <= MOST_ENTRIES_READ)
        trial->entries = listed(trial->fast, scene);
    return count <= MOST_ENTRIES_READ;
}

static void compare_lists(Trial *trial, const Scene *scene) {
    Run *fast = trial->fast;
    Run *reference = trial->reference;
    if (read_fast_list(trial, scene)) {
        expect_same(unordered_if_half(trial->entries, fast),
                    unordered_if_half(listed(reference, scene), reference));
        if (fast->options.nearest)
            expect_same_order(in_list_order(fast), in_list_order(reference));
        entries_compared += trial->entries.count;
    }
    EXPECT_EQUAL(list_of(fast).entries, list_of(reference).entries);
}

/* Without filters, the CPU backend must be quick even where the reference would not be. */
static void call_alone(Trial *trial, Call *call, const Scene *scene) {
    const Scene *sources = scene_partners(scene);
    if (scene->bodies || scene->exclusions || scene->types || scene->radii || sources->bodies)
        return;
    trial->budget -= 5e5;
    if (noted(call(trial->fast->context, stage(trial->fast, scene))) == NBOR_OK)
        read_fast_list(trial, scene);
    drop_lists(trial, call);
    trial->sources = scene->sources;
}

/* Returns whether both succeeded. */
static bool call_both(Trial *trial, Call *call, const Scene *scene) {
    const nbor_status status = noted(call(trial->fast->context, stage(trial->fast, scene)));
    bool over_budget = is_over_budget(status);
    if (!over_budget) {
        const nbor_status expected =
            noted(call(trial->reference->context, stage(trial->reference, scene)));
        over_budget = is_over_budget(expected);
        EXPECT(over_budget || status == expected);
    }
    spoil_input(trial->fast);
    trial->sources = scene->sources;
    if (status != NBOR_OK)
        expect_no_list(trial->fast);
    if (over_budget)
        drop_lists(trial, call);
    return status == NBOR_OK && !over_budget;
}

static void build_with(Trial *trial, Call *call, const Scene *scene) {
    send_options(trial);
    if (!affords(trial, scene)) {
        call_alone(trial, call, scene);
        return;
    }
    if (call_both(trial, call, scene))
        compare_lists(trial, scene);
    trial->relabeled = false;
}

static nbor_status enqueue_build(nbor_context *context, const nbor_system *system) {
    const nbor_status status =
        system ? nbor_enqueue(context, system, 1) : nbor_build(context, NULL);
    return status ? status : nbor_wait(context);
}

void call_build(Trial *trial, int choice, Random *random) {
    (void)random;
    build_with(trial, choice % 8 ? nbor_build : enqueue_build, &trial->scene);
}

static nbor_status update_as_foretold(nbor_context *context, const nbor_system *system) {
    int32_t stale = -1;
    int32_t rebuilt = -1;
    const nbor_status checked = noted(nbor_check(context, system, &stale));
    const bool unchecked = is_over_budget(checked);
    const nbor_status status = nbor_update(context, system, &rebuilt);
    /* An update that outgrows max_bytes builds again in fresh storage. */
    EXPECT(status != NBOR_OK || unchecked || (checked == NBOR_OK && rebuilt >= stale));
    return status;
}

/* Both backends share the reuse rule, so a new list without the skin must vouch for it. */
static void expect_nothing_missed(Trial *trial) {
    const Scene *scene = &trial->scene;
    nbor_options options = trial->reference->options;
    options.skin = options.trim_skin = options.trim = 0;
    nbor_context *context = NULL;
    nbor_list list = {.struct_size = sizeof list};
    if (list_of(trial->fast).entries <= MOST_ENTRIES_READ &&
        nbor_init(&options, &context) == NBOR_OK &&
        nbor_build(context, stage(trial->reference, scene)) == NBOR_OK) {
        OK(nbor_get(context, NBOR_HOST, &list));
        expect_within(unordered_if_half(entries_of_list(&list, options.index_base), trial->fast),
                      unordered_if_half(trial->entries, trial->fast), "missed by a kept list");
    }
    nbor_free(context);
}

void call_update(Trial *trial, int choice, Random *random) {
    Scene *scene = &trial->scene;
    if (trial->relabeled) {
        call_build(trial, choice, random);
        return;
    }
    send_options(trial);
    if (choice % 2)
        jiggle(random, scene, random_uniform(random, 0, 0.6) * trial->fast->options.skin);
    if (!affords(trial, scene))
        return;
    const int64_t builds[] = {statistics_of(trial->fast).builds,
                              statistics_of(trial->reference).builds};
    if (!call_both(trial, update_as_foretold, scene))
        return;
    const bool kept = statistics_of(trial->fast).builds == builds[0];
    note("  %s", kept ? "kept" : "rebuilt");
    if (kept != (statistics_of(trial->reference).builds == builds[1])) {
        EXPECT(!kept && trial->fast->options.max_bytes < MOST_BYTES);
        drop_lists(trial, nbor_build);
        return;
    }
    compare_lists(trial, scene);
    /* Which rank lists a ghost of equal tag was settled by the build. */
    const bool splits_ghosts = scene->ghost_count && trial->fast->options.pairs == NBOR_HALF;
    /* These scenes may lack the ghost that is an excluded pair's nearest image. */
    bool lacks_nearest = false;
    for (int axis = 0; axis < 3; axis++)
        lacks_nearest |= scene->exclusions && scene->periodic[axis] == NBOR_THROUGH_GHOSTS;
    if (kept && !splits_ghosts && !lacks_nearest)
        expect_nothing_missed(trial);
}

void call_build_index(Trial *trial, int choice, Random *random) {
    (void)random;
    if (choice % 4 && (trial->options.pairs != NBOR_FULL || trial->options.trim)) {
        trial->options.trim_skin = trial->options.trim = trial->options.pairs = NBOR_FULL;
        trial->options_changed = true;
    }
    send_options(trial);
    const Scene sources = scene_clone(&trial->scene);
    if (call_both(trial, nbor_build_index, &sources))
        trial->sources = scratch_copy(&sources, sizeof sources);
}

void call_search(Trial *trial, int choice, Random *random) {
    if (!trial->sources)
        call_build_index(trial, 1, random);
    if (!trial->sources)
        return;
    Scene points = scene_clone(&trial->scene);
    points.ghost_count = 0;
    if (choice % 2)
        jiggle(random, &points, ldexp(trial->r, choice / 32 - 4));
    if (choice & 2 && !points.exclusions)
        points = split_into_sets(random, &points);
    points.sources = trial->sources;
    build_with(trial, nbor_search, &points);
}

static nbor_status autotune(nbor_context *context, const nbor_system *system) {
    return nbor_autotune(context, system, NULL);
}

/* It makes some fifty builds, and what it keeps depends on their timing. */
void call_autotune(Trial *trial, int choice, Random *random) {
    send_options(trial);
    if (choice % 8 ||
        !(reference_cost(&trial->scene, &trial->scene, &trial->fast->options) < 2000)) {
        call_update(trial, choice, random);
        return;
    }
    trial->budget -= 5e5;
    build_with(trial, autotune, &trial->scene);
    apply_options(trial->fast);
    apply_options(trial->reference);
}

void call_set_cutoff(Trial *trial, int choice, Random *random) {
    send_options(trial);
    const double cutoff = random_uniform(random, -0.1, 1.5) * trial->r;
    const double skin = choice % 4 * 0.1 * trial->r;
    const nbor_status status = noted(nbor_set_cutoff(trial->fast->context, cutoff, skin));
    EXPECT_EQUAL(nbor_set_cutoff(trial->reference->context, cutoff, skin), status);
    nbor_options *copies[] = {&trial->options, &trial->fast->options, &trial->reference->options};
    for (int k = 0; status == NBOR_OK && k < LENGTH(copies); k++) {
        copies[k]->cutoff = cutoff;
        copies[k]->skin = skin;
    }
}

void call_shrink(Trial *trial, int choice, Random *random) {
    (void)choice;
    (void)random;
    nbor_context *context = trial->fast->context;
    nbor_list list = {.struct_size = sizeof list};
    const bool is_read =
        nbor_get(context, NBOR_HOST, &list) == NBOR_OK && list.entries <= MOST_ENTRIES_READ;
    const Entries before = is_read ? entries_of_list(&list, 0) : (Entries){0};
    trial->budget -= COST_OF_AN_ENTRY * (double)before.count;
    const nbor_status status = noted(nbor_shrink(context));
    EXPECT(status == NBOR_OK || is_over_budget(status));
    /* Cells are made anew after it, by the options that then hold. */
    noted(nbor_shrink(trial->reference->context));
    if (!is_read)
        return;
    OK(nbor_get(context, NBOR_HOST, &list));
    expect_same(entries_of_list(&list, 0), before);
}

static const int32_t *narrowed(const void *array, int64_t count, int32_t bytes) {
    if (!array || bytes == 4)
        return array;
    int32_t *narrow = SCRATCH(int32_t, count);
    for (int64_t k = 0; k < count; k++)
        narrow[k] = (int32_t)((const int64_t *)array)[k];
    return narrow;
}

/* Into arrays of exactly the size asked for. */
void call_export(Trial *trial, int choice, Random *random) {
    nbor_context *context = trial->fast->context;
    nbor_export_target target = {sizeof target, .layout = choice % 4, .fill = -1,
                                 .index_bytes = choice & 4 ? 8 : 4};
    target.leading_words = target.layout == NBOR_PADDED ? choice / 8 % 4 : 0;
    nbor_list list = {.struct_size = sizeof list};
    const nbor_status status = nbor_get(context, NBOR_HOST, &list);
    EXPECT_EQUAL(nbor_export(context, &target), status);
    if (status != NBOR_OK || target.needed_capacity > MOST_ENTRIES_READ)
        return;
    trial->budget -= COST_OF_AN_ENTRY * (double)list.entries;
    target.pitch = target.needed_pitch + random_integer(random, 0, 2);
    OK(nbor_export(context, &target));
    const int64_t slots = target.capacity = target.needed_capacity;
    const int32_t bytes = target.index_bytes;
    const int64_t real = list.precision == NBOR_F32 ? 4 : 8;
    target.neighbors = scratch_bytes(bytes * slots);
    target.row_indices = choice & 32 ? scratch_bytes(bytes * slots) : NULL;
    target.shifts = list.shifts ? scratch_bytes(3 * slots * bytes) : NULL;
    target.vectors = list.vectors ? scratch_bytes(3 * real * slots) : NULL;
    target.distances = list.distances ? scratch_bytes(real * slots) : NULL;
    target.counts = scratch_bytes(bytes * list.rows);
    target.total_counts = scratch_bytes(bytes * list.rows);
    target.offsets = SCRATCH(int64_t, list.rows + (target.layout <= NBOR_CSR));
    const nbor_status written = noted(nbor_export(context, &target));
    if (is_over_budget(written))
        return;
    OK(written);

    list.images = NULL;
    nbor_list copy = list;
    copy.stride = target.layout == NBOR_TRANSPOSED ? target.pitch : 1;
    copy.offsets = target.offsets;
    copy.counts = narrowed(target.counts, list.rows, bytes);
    copy.total_counts = narrowed(target.total_counts, list.rows, bytes);
    copy.neighbors = narrowed(target.neighbors, slots, bytes);
    copy.shifts = narrowed(target.shifts, 3 * slots, bytes);
    copy.vectors = target.vectors;
    copy.distances = target.distances;
    expect_same(entries_of_list(&copy, 0), entries_of_list(&list, 0));
}

void call_get_cells(Trial *trial, int choice, Random *random) {
    (void)choice;
    (void)random;
    nbor_cells fast = {.struct_size = sizeof fast};
    nbor_cells reference = fast;
    const nbor_status status = noted(nbor_get_cells(trial->fast->context, NBOR_HOST, &fast));
    if (is_over_budget(status))
        return;
    EXPECT_EQUAL(nbor_get_cells(trial->reference->context, NBOR_HOST, &reference), status);
    if (status != NBOR_OK)
        return;
    EXPECT(fast.particles == reference.particles && fast.occupied == reference.occupied);
    const int64_t neighbors = fast.neighbor_offsets[fast.occupied];
    trial->budget -= 4 * (double)neighbors;
    EXPECT_EQUAL(neighbors, reference.neighbor_offsets[fast.occupied]);
    for (int64_t k = 0; k < fast.particles; k++)
        EXPECT_EQUAL(fast.order[k], reference.order[k]);
    for (int64_t k = 0; k < neighbors; k++)
        EXPECT_EQUAL(fast.neighbor_cells[k], reference.neighbor_cells[k]);
}

/* Near the subnormal numbers, errors are no longer relative, and leaves are not split. */
static bool has_vanishing_lengths(const Scene *scene) {
    bool found = false;
    for (int32_t k = 0; k < 3 * scene_size(scene); k++)
        found |= scene->x[k / 3][k % 3] != 0 && fabs(scene->x[k / 3][k % 3]) < 1e-270;
    return found;
}

/* Both backends share this code, so the tree is checked against direct sums. */
void call_build_tree(Trial *trial, int choice, Random *random) {
    send_options(trial);
    Scene scene = trial->scene;
    const int32_t size = scene_size(&scene);
    trial->budget -= 300.0 * size;
    scene.masses = choice & 1 ? SCRATCH(double, size) : NULL;
    scene.softenings = choice & 2 ? scene.masses : NULL;
    for (int32_t i = 0; scene.masses && i < size; i++)
        scene.masses[i] = random_chance(random, 0.3) ? 0 : random_magnitude(random, 1e-9, 1e9);
    const nbor_tree_request request = {.leaf_size = choice >> 2 & 3,
                                       .group_size = choice & 16 ? 3 : 0,
                                       .refit = choice & 32,
                                       .skip_interactions = choice >= 224,
                                       .theta = random_magnitude(random, 0.05, 5)};
    nbor_tree tree = {.struct_size = sizeof tree};
    if (noted(try_build_tree(trial->fast, &scene, request)) != NBOR_OK) {
        REFUSED(nbor_get_tree(trial->fast->context, NBOR_HOST, &tree), NBOR_NO_LIST, "tree");
        return;
    }
    tree = tree_of(trial->fast);
    if (!has_vanishing_lengths(&scene))
        expect_tree(&tree, &scene, request);
}
