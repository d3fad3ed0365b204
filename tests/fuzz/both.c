#include "both.h"

#include <string.h>

nbor_status noted(nbor_status status) {
    note("  status %d %s", status, status ? nbor_last_error() : "");
    EXPECT(status != NBOR_INTERNAL_ERROR && (status == NBOR_OK || *nbor_last_error()));
    return status;
}

bool is_over_budget(nbor_status status) {
    return status == NBOR_LIMIT_EXCEEDED && strstr(nbor_last_error(), "max_bytes");
}

static int32_t count_down(void *data) {
    Stop *stop = data;
    stop->is_due |= stop->asks_left > 0 && --stop->asks_left == 0;
    return stop->is_due;
}

/* Options stay as they are once they ask, so that an update which keeps its list can be stopped. */
void stop_soon(Trial *trial, int choice, Random *random) {
    trial->stop =
        (Stop){(int64_t)random_magnitude(random, 1, 2 << choice / 32), .repeats = choice % 4};
    trial->options_changed |= !trial->options.should_stop;
    trial->options.should_stop = count_down;
    trial->options.stop_data = &trial->stop;
}

bool was_stopped(Trial *trial, nbor_status status) {
    EXPECT_EQUAL(status == NBOR_INTERRUPTED, trial->stop.is_due);
    trial->stop.is_due = false;
    tallies[STOPS] += status == NBOR_INTERRUPTED;
    return status == NBOR_INTERRUPTED;
}

/* Tiles refuse much that the other steps ask for, which would leave few calls to compare. */
static nbor_options fit_for_layout(nbor_options options) {
    if (options.layout == NBOR_TILES && !options.nearest)
        return as_tiles(options);
    options.layout %= NBOR_TILES;
    options.tile_rows = options.tile_columns = 0;
    return options;
}

void send_options(Trial *trial) {
    if (!trial->options_changed)
        return;
    trial->options_changed = false;
    nbor_options fast = fit_for_layout(trial->options);
    nbor_options reference = fast;
    fast.backend = NBOR_CPU;
    fast.max_bytes = fast.max_bytes ? fast.max_bytes : MOST_BYTES;
    reference.backend = NBOR_REFERENCE;
    reference.max_bytes = 16L * MOST_BYTES;
    reference.threads = 1;
    reference.should_stop = NULL;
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

bool affords(Trial *trial, const Scene *scene) {
    describe(scene, &trial->fast->options);
    const double cost = reference_cost(scene, scene_partners(scene), &trial->fast->options);
    if (!(cost <= trial->budget))
        return false;
    trial->budget -= cost;
    return true;
}

void drop_lists(Trial *trial, Call *call) {
    Run *runs[] = {trial->fast, trial->reference};
    for (int k = 0; k < LENGTH(runs); k++) {
        INVALID(call(runs[k]->context, NULL), "NULL");
        expect_no_list(runs[k]);
    }
}

/* Each backend wraps the particles in its own way, and the shifts of its tiles follow from that. */
static bool is_own_limit(const Trial *trial, nbor_status status) {
    return is_over_budget(status) ||
           (status == NBOR_LIMIT_EXCEEDED && trial->fast->options.layout == NBOR_TILES &&
            strstr(nbor_last_error(), "NBOR_IMAGES"));
}

bool call_both(Trial *trial, Call *call, const Scene *scene) {
    nbor_status status = noted(call(trial->fast->context, stage(trial->fast, scene)));
    if (was_stopped(trial, status)) {
        expect_no_list(trial->fast);
        INVALID(call(trial->reference->context, NULL), "NULL");
        trial->sources = scene->sources;
        if (!trial->stop.repeats)
            return false;
        status = noted(call(trial->fast->context, stage(trial->fast, scene)));
        EXPECT(!was_stopped(trial, status));
    }
    bool is_limited = is_own_limit(trial, status);
    if (!is_limited) {
        const nbor_status expected =
            noted(call(trial->reference->context, stage(trial->reference, scene)));
        is_limited = is_own_limit(trial, expected);
        EXPECT(is_limited || status == expected);
    }
    spoil_input(trial->fast);
    trial->sources = scene->sources;
    if (status != NBOR_OK)
        expect_no_list(trial->fast);
    if (is_limited)
        drop_lists(trial, call);
    return status == NBOR_OK && !is_limited;
}

int64_t entry_count(Run *run) {
    nbor_list list = {.struct_size = sizeof list};
    nbor_tiles tiles = {.struct_size = sizeof tiles};
    if (nbor_get(run->context, NBOR_HOST, &list) == NBOR_OK)
        return list.entries;
    if (nbor_get_tiles(run->context, NBOR_HOST, &tiles) != NBOR_OK)
        return -1;
    int64_t entries = 0;
    for (int64_t cluster = 0; cluster < tiles.clusters; cluster++)
        for (int32_t k = 0; k < tiles.counts[cluster]; k++)
            entries += __builtin_popcount(tiles.masks[tiles.offsets[cluster] + k]);
    return entries;
}
