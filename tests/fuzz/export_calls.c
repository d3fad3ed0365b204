/* Steps that export the CPU backend's rows, which other steps have compared with the reference's.
 */
#include "both.h"

#include "exports.h"

static bool is_reversible(const nbor_options *options, const Scene *scene) {
    return options->sorted && options->pairs == NBOR_FULL && !options->nearest &&
           options->radius_rule != NBOR_RADIUS_OWN && !scene->sources && !scene->ghost_count &&
           !scene->exclusions;
}

/* From nothing to half as much again as the list needs. */
static nbor_export_target of_any_size(nbor_export_target target, const nbor_list *list,
                                      Random *random) {
    const double share = random_chance(random, 0.3) ? 1 : random_uniform(random, 0, 1.5);
    target.layout = target.layout <= NBOR_CSR ? target.layout : NBOR_PADDED;
    target.pitch =
        target.layout == NBOR_PADDED ? 1 + (int64_t)(share * (double)list->longest_row) : 0;
    target.capacity =
        target.pitch ? list->rows * target.pitch : (int64_t)(share * (double)list->entries);
    return target;
}

static nbor_export_target of_needed_size(nbor_context *context, nbor_export_target target,
                                         Random *random) {
    OK(nbor_export(context, &target));
    target.pitch = target.needed_pitch + random_integer(random, 0, 2);
    OK(nbor_export(context, &target));
    target.capacity = target.needed_capacity;
    return target;
}

static nbor_status export_into(nbor_context *context, nbor_export_target *target) {
    return noted(target->entries ? nbor_enqueue_export(context, target)
                                 : nbor_export(context, target));
}

void call_export(Trial *trial, int choice, Random *random) {
    nbor_context *context = trial->fast->context;
    nbor_export_target target = {sizeof target, .layout = choice % 4, .fill = -1,
                                 .index_bytes = choice & 4 ? 8 : 4};
    nbor_list list = {.struct_size = sizeof list};
    const nbor_status status = nbor_get(context, NBOR_HOST, &list);
    EXPECT_EQUAL(nbor_export(context, &target), status);
    if (status != NBOR_OK)
        return;
    Run *run = &trial->as_built;
    const bool is_fixed = choice & 64;
    const bool with_reverse = is_reversible(&run->options, &trial->built_scene);
    if (target.layout == NBOR_PADDED && !is_fixed && !with_reverse)
        target.leading_words = choice / 8 % 4;
    target =
        is_fixed ? of_any_size(target, &list, random) : of_needed_size(context, target, random);
    if (target.capacity > MOST_ENTRIES_READ)
        return;
    trial->budget -= COST_OF_AN_ENTRY * (double)target.capacity;
    target = with_arrays(run, target, &list, is_fixed, with_reverse);
    void **optional[] = {&target.neighbors, &target.row_indices, &target.shifts, &target.vectors};
    for (int k = 0; k < LENGTH(optional); k++)
        *optional[k] = random_chance(random, 0.2) ? NULL : *optional[k];
    nbor_status written = export_into(context, &target);
    if (was_stopped(trial, written))
        written = export_into(context, &target);
    if (is_over_budget(written))
        return;
    OK(written);
    expect_exported(run, target, list);
    tallies[is_fixed ? FIXED_SLOTS : EXPORTED_SLOTS] += target.capacity;
    tallies[REVERSE_SLOTS] += with_reverse ? target.capacity : 0;
}

/* Few lists allow target.reverse by chance. */
void call_export_reverse(Trial *trial, int choice, Random *random) {
    nbor_options *options = &trial->options;
    trial->options_changed |=
        !options->sorted || options->pairs != NBOR_FULL || options->layout == NBOR_TILES;
    options->sorted = 1;
    options->pairs = NBOR_FULL;
    options->layout %= NBOR_TILES;
    call_update(trial, random_integer(random, 0, 255), random);
    call_export(trial, choice, random);
}
