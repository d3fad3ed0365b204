#include "verify.h"

#include <inttypes.h>

static void check_outputs_present(const nbor_list *list, int32_t outputs) {
    const struct {
        const void *array;
        int32_t bit;
    } arrays[] = {{list->shifts, NBOR_SHIFTS},       {list->vectors, NBOR_VECTORS},
                  {list->distances, NBOR_DISTANCES}, {list->row_indices, NBOR_ROW_INDICES},
                  {list->images, NBOR_IMAGES},       {list->image_vectors, NBOR_IMAGES}};
    for (int k = 0; k < LENGTH(arrays); k++) {
        const bool wanted = outputs & arrays[k].bit;
        if (wanted ? list->entries > 0 && !arrays[k].array : arrays[k].array != NULL)
            FAIL("output %d is %s", arrays[k].bit, wanted ? "NULL" : "given but not asked for");
    }
}

static void check_layout(const nbor_list *list, int32_t layout) {
    if (layout == NBOR_TRANSPOSED)
        EXPECT(list->stride >= list->rows);
    else
        EXPECT_EQUAL(list->stride, 1);
    if (layout == NBOR_PADDED || layout == NBOR_TRANSPOSED)
        EXPECT(list->row_width >= list->longest_row && list->slots >= list->rows * list->row_width);
    else
        EXPECT_EQUAL(list->row_width, 0);

    int64_t entries = 0;
    int64_t longest = 0;
    for (int64_t row = 0; row < list->rows; row++) {
        const int64_t offsets[] = {list->offsets[row], entries, row * list->row_width, row};
        EXPECT_EQUAL(list->offsets[row], offsets[layout]);
        EXPECT(0 <= list->counts[row] && list->counts[row] <= list->total_counts[row]);
        entries += list->total_counts[row];
        longest = list->total_counts[row] > longest ? list->total_counts[row] : longest;
    }
    if (layout == NBOR_CSR)
        EXPECT_EQUAL(list->offsets[list->rows], entries);
    EXPECT_EQUAL(list->entries, entries);
    EXPECT_EQUAL(list->longest_row, longest);
}

static void check_row_order(const nbor_list *list, int32_t index_base) {
    EXPECT(list->row_order || list->rows == 0);
    bool *seen = SCRATCH(bool, list->rows);
    int64_t end = 0;
    for (int64_t n = 0; n < list->rows; n++) {
        const int32_t row = list->row_order[n] - index_base;
        EXPECT(0 <= row && row < list->rows && !seen[row]);
        seen[row] = true;
        EXPECT(list->offsets[row] >= end);
        end = list->offsets[row] + (list->stride == 1 ? list->total_counts[row] : 1);
    }
}

static void check_image(const nbor_list *list, int64_t slot, const Entry *entry,
                        const Scene *scene) {
    const int32_t *s = entry->shift;
    const int64_t image = list->images[slot];
    EXPECT_EQUAL(image, (s[0] + 15) + 31 * (s[1] + 15) + 961 * (s[2] + 15));
    Point offset = {0};
    scene_shift(scene_partners(scene), s, offset);
    for (int axis = 0; axis < 3; axis++)
        EXPECT(real_at(list->image_vectors, list->precision, 3 * image + axis) ==
               rounded(offset[axis], list->precision));
}

/* With S known, the vector and the distance follow from the formula, bit for bit. */
static void check_measures(const nbor_list *list, const Entry *entry, const Scene *scene) {
    Entry exact = *entry;
    oracle_measure(scene, &exact);
    const int32_t *periodic = scene_around(scene, entry->i)->periodic;
    bool same = !list->distances || entry->distance == rounded(exact.distance, list->precision);
    for (int axis = 0; axis < 3; axis++) {
        same &=
            !list->vectors || entry->vector[axis] == rounded(exact.vector[axis], list->precision);
        same &= entry->shift[axis] == 0 || periodic[axis] == NBOR_PERIODIC;
    }
    if (!same)
        FAIL("entry %s\nshould be %s", entry_text(entry), entry_text(&exact));
}

static Entry identity_of(const Entry *entry) {
    return (Entry){
        entry->i, entry->j, {entry->shift[0], entry->shift[1], entry->shift[2]}, .moved = 0};
}

static void check_row(const nbor_list *list, int32_t row, const nbor_options *options,
                      const Scene *scene, bool *used) {
    Entry previous = {0};
    for (int32_t k = 0; k < list->total_counts[row]; k++) {
        const int64_t slot = list->offsets[row] + k * list->stride;
        EXPECT(0 <= slot && slot < list->slots && !used[slot]);
        used[slot] = true;
        const Entry entry = entry_of_list(list, options->index_base, row, k);
        if (entry.j < 0 || entry.j >= scene_size(scene_partners(scene)))
            FAIL("no such particle: %s", entry_text(&entry));
        if (list->row_indices)
            EXPECT_EQUAL(list->row_indices[slot], row + options->index_base);
        if (list->images)
            check_image(list, slot, &entry, scene);
        if (list->shifts || list->images)
            check_measures(list, &entry, scene);
        /* Entries moved to the end are sorted among themselves. */
        const Entry identity = identity_of(&entry);
        if (options->sorted && k != 0 && k != list->counts[row] &&
            entry_compare(&previous, &identity) > 0)
            FAIL("%s\ncomes after %s", entry_text(&identity), entry_text(&previous));
        previous = identity;
    }
}

static void expect_no_repeats(Entries entries, const nbor_options *options) {
    const Entries bare =
        entries_project(entries, NBOR_SHIFTS, NBOR_F64, options->pairs != NBOR_FULL);
    for (int64_t k = 1; k < bare.count; k++) {
        const Entry before = identity_of(&bare.items[k - 1]);
        const Entry entry = identity_of(&bare.items[k]);
        if (entry_compare(&before, &entry) == 0)
            FAIL("listed twice: %s", entry_text(&entry));
    }
}

Entries read_list(Run *run, nbor_list list, const nbor_options *options, const Scene *scene) {
    if (list.memory == NBOR_DEVICE)
        list = copy_to_host(run, list);
    EXPECT_EQUAL(list.rows, options->ghost_rows ? scene_size(scene) : scene->count);
    EXPECT_EQUAL(list.precision, scene->precision);
    EXPECT(list.status && *list.status == NBOR_OK);
    check_outputs_present(&list, options->outputs);
    check_layout(&list, options->layout);
    check_row_order(&list, options->index_base);
    bool *used = SCRATCH(bool, list.slots);
    for (int32_t row = 0; row < list.rows; row++)
        check_row(&list, row, options, scene, used);
    return entries_of_list(&list, options->index_base);
}

Entries listed(Run *run, const Scene *scene) {
    if (run->options.layout == NBOR_TILES)
        return expand_tiles(run, scene);
    return read_list(run, list_of(run), &run->options, scene);
}

void expect_within(Entries part, Entries whole, const char *complaint) {
    const Entry *entry = entries_first_missing(part, whole);
    if (entry)
        FAIL("%s: %s\n(comparing %" PRId64 " entries with %" PRId64 ")", complaint,
             entry_text(entry), part.count, whole.count);
}

void expect_same(Entries entries, Entries expected) {
    expect_within(expected, entries, "lost");
    expect_within(entries, expected, "extra");
}

static Entries as_shown(Entries entries, const nbor_options *options, const Scene *scene) {
    return entries_project(entries, options->outputs, scene->precision,
                           options->pairs == NBOR_HALF);
}

/* Under NBOR_HALF an owned-ghost pair may be another rank's; the tests of ghosts add those up. */
static Entries without_optional(Entries entries, const nbor_options *options, const Scene *scene) {
    if (options->pairs != NBOR_HALF || scene->ghost_count == 0)
        return entries;
    Entries required = {0};
    for (int64_t k = 0; k < entries.count; k++)
        if (entries.items[k].j < scene->count)
            entries_append(&required, entries.items[k]);
    return required;
}

void expect_oracle(Entries entries, const nbor_options *options, const Scene *scene) {
    const Entries expected = as_shown(oracle_entries(scene, options), options, scene);
    const Entries shown = options->pairs == NBOR_HALF ? as_shown(entries, options, scene) : entries;
    expect_within(without_optional(expected, options, scene), shown, "lost");
    expect_within(shown, expected, "extra");
}

void expect_no_list(Run *run) {
    nbor_list list = {.struct_size = sizeof list};
    REFUSED(nbor_get(run->context, run->list_memory, &list), NBOR_NO_LIST, "build");
}

static void expect_order_of_distance(Run *run, const Scene *scene) {
    Entries expected = oracle_entries(scene, &run->options);
    entries_sort_by_distance(&expected);
    for (int64_t k = 0; k < expected.count; k++)
        expected.items[k] =
            entry_project(expected.items[k], run->options.outputs, scene->precision);
    expect_same_order(in_list_order(run), expected);
}

Entries expect_exact(Run *run, const Scene *scene) {
    nbor_options options = run->options;
    if (options.trim)
        options.skin = options.trim_skin;
    const Entries entries = listed(run, scene);
    expect_oracle(entries, &options, scene);
    if (options.nearest && !options.sorted)
        expect_order_of_distance(run, scene);
    return entries;
}

Entries expect_covering(Run *run, const Scene *scene) {
    nbor_options options = run->options;
    options.skin = 0;
    const Entries entries = listed(run, scene);
    const Entries needed = as_shown(oracle_entries(scene, &options), &options, scene);
    expect_within(without_optional(needed, &options, scene), as_shown(entries, &options, scene),
                  "lost");
    if (options.outputs & (NBOR_SHIFTS | NBOR_IMAGES))
        expect_no_repeats(entries, &options);
    return entries;
}

Entries build_exact(Run *run, const Scene *scene) {
    OK(try_build(run, scene));
    const Entries entries = expect_exact(run, scene);
    expect_tiles_alike(run, scene, entries);
    return entries;
}

Entries search_exact(Run *run, const Scene *points) {
    OK(try_search(run, points));
    return expect_exact(run, points);
}

Entries check_scene(nbor_options options, const Scene *scene) {
    return build_exact(open_run(options), scene);
}

static void expect_updated(Run *run, const Scene *scene, bool rebuilt) {
    if (rebuilt || run->options.nearest || (run->options.trim && run->options.trim_skin == 0))
        expect_exact(run, scene);
    else
        expect_covering(run, scene);
}

bool check_update(Run *run, const Scene *scene) {
    const bool stale = is_stale(run, scene);
    EXPECT_EQUAL(update(run, scene), stale);
    expect_updated(run, scene, stale);
    return stale;
}

static int64_t generation_of(Run *run) {
    return run->options.layout == NBOR_TILES ? tiles_of(run).generation : list_of(run).generation;
}

bool check_enqueue(Run *run, const Scene *scene, bool force) {
    const bool rebuilds = force || is_stale(run, scene);
    const int64_t generation = generation_of(run);
    const nbor_statistics before = statistics_of(run);
    OK(nbor_enqueue(run->context, stage(run, scene), force));
    OK(nbor_wait(run->context));
    EXPECT_EQUAL(statistics_of(run).builds - before.builds, rebuilds);
    EXPECT_EQUAL(statistics_of(run).allocations, before.allocations);
    EXPECT_EQUAL(generation_of(run), generation);
    expect_updated(run, scene, rebuilds);
    return rebuilds;
}

Entries in_list_order(Run *run) {
    const nbor_list list = copy_to_host(run, list_of(run));
    Entries entries = {SCRATCH(Entry, list.entries), 0, list.entries};
    for (int32_t row = 0; row < list.rows; row++)
        for (int32_t k = 0; k < list.total_counts[row]; k++)
            entries_append(&entries, entry_of_list(&list, run->options.index_base, row, k));
    return entries;
}

void expect_same_order(Entries entries, Entries expected) {
    EXPECT_EQUAL(entries.count, expected.count);
    for (int64_t k = 0; k < entries.count; k++)
        if (entry_compare(&entries.items[k], &expected.items[k]) != 0)
            FAIL("%s\nstands in place of %s", entry_text(&entries.items[k]),
                 entry_text(&expected.items[k]));
}

void expect_order_independent_of_threads(nbor_options options, const Scene *scene) {
    options.threads = 1;
    const Entries alone = in_list_order(built_run(options, scene));
    EXPECT(alone.count > 0);
    for (options.threads = 2; options.threads <= 5; options.threads += 3) {
        Run *run = built_run(options, scene);
        EXPECT(statistics_of(run).threads > 1 && statistics_of(run).threads <= options.threads);
        listed(run, scene);
        expect_same_order(in_list_order(run), alone);
    }
}
