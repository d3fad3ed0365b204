/* The step that counts, bins or joins pairs on the CPU backend and the reference. */
#include "both.h"

#include "sums.h"

/* The backends share their bins and their forest, so a list must vouch for both. It has no items if
 * it is refused or too long. */
static Entries full_list(Trial *trial, const Scene *scene) {
    Run run = *trial->reference;
    run.options.pairs = NBOR_FULL;
    run.options.layout = NBOR_CSR;
    run.options.outputs = NBOR_SHIFTS;
    run.options.tile_rows = run.options.tile_columns = 0;
    run.options.trim_skin = run.options.trim = 0;
    OK(nbor_init(&run.options, &run.context));
    nbor_status status =
        scene->sources ? nbor_build_index(run.context, stage(&run, scene->sources)) : NBOR_OK;
    if (status == NBOR_OK)
        status = (scene->sources ? nbor_search : nbor_build)(run.context, stage(&run, scene));
    const Entries entries = status == NBOR_OK && entry_count(&run) <= MOST_ENTRIES_READ
                                ? listed(&run, scene)
                                : (Entries){0};
    nbor_free(run.context);
    for (int64_t k = 0; k < entries.count; k++)
        oracle_measure(scene, &entries.items[k]);
    trial->budget -= COST_OF_AN_ENTRY * (double)entries.count;
    return entries;
}

static double last_edge(const Trial *trial) {
    const nbor_options *options = &trial->fast->options;
    return options->type_count || options->radius_rule ? trial->r : options->cutoff + options->skin;
}

void call_sum(Trial *trial, int choice, Random *random) {
    const SumKind kind = choice / 4 % 3;
    const bool two_sets = choice >= 160 && kind != CLUSTERS;
    const Scene scene = two_sets ? points_to_search(trial, choice, random) : trial->scene;
    send_options(trial);
    if (!affords(trial, &scene))
        return;
    Run *fast = trial->fast;
    Run *reference = trial->reference;
    const Entries entries =
        !fast->options.nearest && affords(trial, &scene) ? full_list(trial, &scene) : (Entries){0};
    const nbor_analysis request =
        kind == HISTOGRAM
            ? random_histogram(random, &scene, fast->options.index_base, last_edge(trial), entries)
            : (nbor_analysis){0};
    Sum sum = stage_sum(fast, &scene, kind, request);
    Sum expected = stage_sum(reference, &scene, kind, request);
    trial->budget -= (double)sum.staged.capacity;
    trial->sources = scene.sources;

    nbor_status status = noted(try_sum(fast, &sum));
    if (was_stopped(trial, status) && trial->stop.repeats) {
        expect_no_results(fast, &sum);
        status = noted(try_sum(fast, &sum));
        EXPECT(!was_stopped(trial, status));
    }
    const bool gave_up = status == NBOR_INTERRUPTED || is_over_budget(status);
    const nbor_status expected_status = noted(try_sum(reference, &expected));
    if (status != NBOR_OK)
        expect_no_results(fast, &sum);
    if (gave_up || is_over_budget(expected_status))
        return;
    EXPECT_EQUAL(status, expected_status);
    if (status != NBOR_OK)
        return;
    expect_no_list(fast);
    expect_results(fast, &sum, results_of(reference, &expected));
    EXPECT_EQUAL(sum.staged.clusters, expected.staged.clusters);
    if (entries.items)
        expect_sum(fast, &sum, entries);
    tallies[COUNTED_ENTRIES + kind] += entries.count;
}
