/* Steps that make or keep a list on the CPU backend and the reference, and compare the two. */
#include "both.h"

#include <math.h>

static Entries unordered_if_half(Entries entries, const Run *run) {
    return run->options.pairs == NBOR_HALF ? entries_project(entries, ~0, NBOR_F64, true) : entries;
}

/* False if the list is too long to read. */
static bool read_fast_list(Trial *trial, const Scene *scene) {
    const int64_t count = entry_count(trial->fast);
    trial->as_built = *trial->fast;
    trial->built_scene = scene_clone(scene);
    trial->budget -= COST_OF_AN_ENTRY * (double)count;
    if (count <= MOST_ENTRIES_READ)
        trial->entries = listed(trial->fast, scene);
    return count <= MOST_ENTRIES_READ;
}

static void compare_lists(Trial *trial, const Scene *scene) {
    Run *fast = trial->fast;
    Run *reference = trial->reference;
    const bool is_tiled = fast->options.layout == NBOR_TILES;
    if (read_fast_list(trial, scene)) {
        expect_same(unordered_if_half(trial->entries, fast),
                    unordered_if_half(listed(reference, scene), reference));
        if (fast->options.nearest)
            expect_same_order(in_list_order(fast), in_list_order(reference));
        tallies[is_tiled ? TILE_ENTRIES : ROW_ENTRIES] += trial->entries.count;
    }
    EXPECT_EQUAL(entry_count(fast), entry_count(reference));
    if (is_tiled)
        check_packing(fast, scene);
}

/* Without filters, the CPU backend must be quick even where the reference would not be. */
static void call_alone(Trial *trial, Call *call, const Scene *scene) {
    const Scene *sources = scene_partners(scene);
    if (scene->bodies || scene->exclusions || scene->types || scene->radii || sources->bodies)
        return;
    trial->budget -= 5e5;
    const nbor_status status = noted(call(trial->fast->context, stage(trial->fast, scene)));
    if (!was_stopped(trial, status) && status == NBOR_OK)
        read_fast_list(trial, scene);
    drop_lists(trial, call);
    trial->sources = scene->sources;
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
    options.tile_rows = options.tile_columns = 0;
    options.layout %= NBOR_TILES;
    nbor_context *context = NULL;
    nbor_list list = {.struct_size = sizeof list};
    if (entry_count(trial->fast) <= MOST_ENTRIES_READ && nbor_init(&options, &context) == NBOR_OK &&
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
    if (choice % 4 && (trial->options.pairs != NBOR_FULL || trial->options.trim ||
                       trial->options.layout == NBOR_TILES)) {
        trial->options.layout %= NBOR_TILES;
        trial->options.trim_skin = trial->options.trim = trial->options.pairs = NBOR_FULL;
        trial->options_changed = true;
    }
    send_options(trial);
    const Scene sources = scene_clone(&trial->scene);
    if (call_both(trial, nbor_build_index, &sources))
        trial->sources = scratch_copy(&sources, sizeof sources);
}

Scene points_to_search(Trial *trial, int choice, Random *random) {
    if (!trial->sources)
        call_build_index(trial, 1, random);
    Scene points = scene_clone(&trial->scene);
    points.ghost_count = 0;
    if (choice % 2)
        jiggle(random, &points, ldexp(trial->r, choice / 32 - 4));
    if (choice & 2 && !points.exclusions)
        points = split_into_sets(random, &points);
    points.sources = trial->sources;
    return points;
}

void call_search(Trial *trial, int choice, Random *random) {
    const Scene points = points_to_search(trial, choice, random);
    if (points.sources)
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
    const int64_t count = entry_count(trial->fast);
    const nbor_status status = noted(nbor_shrink(trial->fast->context));
    EXPECT(status == NBOR_OK || is_over_budget(status));
    /* Cells are made anew after it, by the options that then hold. */
    noted(nbor_shrink(trial->reference->context));
    EXPECT_EQUAL(entry_count(trial->fast), count);
    if (count < 0 || count > MOST_ENTRIES_READ)
        return;
    trial->budget -= COST_OF_AN_ENTRY * (double)count;
    expect_same(listed(&trial->as_built, &trial->built_scene), trial->entries);
}

/* The next call has to start new threads, so it is one that wants them. */
void call_release_threads(Trial *trial, int choice, Random *random) {
    nbor_release_threads();
    trial->options_changed |= trial->options.threads != 2;
    trial->options.threads = 2;
    call_update(trial, choice, random);
}
