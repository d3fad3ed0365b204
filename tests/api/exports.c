#include "exports.h"

#include <string.h>

enum { UNTOUCHED = 0x5A, GUARD_BYTES = 8 };

typedef void *Mover(Run *run, int32_t memory, const void *array, int64_t bytes);

/* A sanitizer cannot see a device's arrays, so bytes past the end must show a stray write. */
static void *untouched(Run *run, int32_t memory, const void *wanted, int64_t bytes) {
    bytes += GUARD_BYTES;
    return wanted ? put(run, memory, memset(scratch_bytes(bytes), UNTOUCHED, bytes), bytes) : NULL;
}

static void *taken(Run *run, int32_t memory, const void *array, int64_t bytes) {
    unsigned char *copy = take(run, memory, array, bytes + GUARD_BYTES);
    for (int k = 0; copy && k < GUARD_BYTES; k++)
        EXPECT_EQUAL(copy[bytes + k], UNTOUCHED);
    return copy;
}

static void replace_arrays(Run *run, nbor_export_target *target, const nbor_list *list,
                           Mover *move) {
    const int32_t memory = target->memory;
    const int64_t indices = target->index_bytes * target->capacity;
    const int64_t reals = (list->precision == NBOR_F32 ? 4 : 8) * target->capacity;
    const int64_t offsets = list->rows + (target->layout <= NBOR_CSR);
    target->neighbors = move(run, memory, target->neighbors, indices);
    target->row_indices = move(run, memory, target->row_indices, indices);
    target->reverse = move(run, memory, target->reverse, indices);
    target->shifts = move(run, memory, target->shifts, 3 * indices);
    target->vectors = move(run, memory, target->vectors, 3 * reals);
    target->distances = move(run, memory, target->distances, reals);
    target->counts = move(run, memory, target->counts, target->index_bytes * list->rows);
    target->total_counts =
        move(run, memory, target->total_counts, target->index_bytes * list->rows);
    target->offsets = move(run, memory, target->offsets, 8 * offsets);
    target->entries = move(run, memory, target->entries, 8);
}

nbor_export_target with_arrays(Run *run, nbor_export_target target, const nbor_list *list,
                               bool is_fixed, bool with_reverse) {
    void *wanted = &target;
    target.struct_size = sizeof target;
    target.neighbors = target.row_indices = target.counts = target.total_counts = wanted;
    target.offsets = wanted;
    target.shifts = list->shifts ? wanted : NULL;
    target.vectors = list->vectors ? wanted : NULL;
    target.distances = list->distances ? wanted : NULL;
    target.reverse = with_reverse ? wanted : NULL;
    target.entries = is_fixed ? wanted : NULL;
    replace_arrays(run, &target, list, untouched);
    return target;
}

/* The entry that belongs in a slot. One that is unused has k at or past its row's total count. */
typedef struct Place {
    int32_t row;
    int64_t k;
} Place;

/* All arrays are on the host. */
typedef struct Written {
    nbor_export_target target;
    nbor_list list;
    int32_t base;
    Place *places; /* per slot */
} Written;

static int64_t integer_at(const Written *written, const void *array, int64_t index) {
    return written->target.index_bytes == 8 ? ((const int64_t *)array)[index]
                                            : ((const int32_t *)array)[index];
}

static bool is_used(const Written *written, Place place) {
    return place.row < written->list.rows && place.k < written->list.total_counts[place.row];
}

static Entry entry_at(const Written *written, Place place) {
    return entry_of_list(&written->list, written->base, place.row, (int32_t)place.k);
}

static void check_slot(const Written *written, int64_t slot, Place place) {
    const nbor_export_target *target = &written->target;
    const nbor_list *list = &written->list;
    const bool used = is_used(written, place);
    const Entry entry = used ? entry_at(written, place) : (Entry){0};
    const int32_t word =
        used ? list->neighbors[list->offsets[place.row] + place.k * list->stride] : 0;
    const int64_t neighbor = target->index_bytes == 8 ? (int64_t)(uint32_t)word : word;
    if (target->neighbors)
        EXPECT_EQUAL(integer_at(written, target->neighbors, slot), used ? neighbor : target->fill);
    if (target->row_indices)
        EXPECT_EQUAL(integer_at(written, target->row_indices, slot),
                     used || target->entries ? place.row + written->base : target->fill);
    for (int axis = 0; axis < 3; axis++) {
        EXPECT(!target->shifts ||
               integer_at(written, target->shifts, 3 * slot + axis) == entry.shift[axis]);
        EXPECT(!target->vectors ||
               real_at(target->vectors, list->precision, 3 * slot + axis) == entry.vector[axis]);
    }
    EXPECT(!target->distances ||
           real_at(target->distances, list->precision, slot) == entry.distance);
    written->places[slot] = place;
}

static int64_t slot_of(const Written *written, Place place) {
    const nbor_export_target *target = &written->target;
    const int64_t stride = target->layout == NBOR_TRANSPOSED ? target->pitch : 1;
    return target->offsets[place.row] + place.k * stride;
}

static bool fits(const Written *written, Place place) {
    const nbor_export_target *target = &written->target;
    if (target->layout == NBOR_TRANSPOSED)
        return place.k < target->capacity / target->pitch;
    if (target->layout == NBOR_PADDED)
        return place.k < target->pitch - target->leading_words;
    return slot_of(written, place) < target->capacity;
}

/* Without shifts, the images of a pair can look alike, and any of them passes as the mirror. */
static void check_reverse(const Written *written, int64_t slot) {
    const Place place = written->places[slot];
    const int64_t other = integer_at(written, written->target.reverse, slot);
    if (!is_used(written, place)) {
        EXPECT_EQUAL(other, slot);
        return;
    }
    EXPECT(0 <= other && other < written->target.capacity);
    EXPECT(is_used(written, written->places[other]));
    EXPECT_EQUAL(integer_at(written, written->target.reverse, other), slot);
    const Entry mirror = entry_mirror(entry_at(written, place));
    Entry found = entry_at(written, written->places[other]);
    /* An entry may point at itself if its mirror was left out. */
    for (Place cut = {mirror.i, written->list.total_counts[mirror.i] - 1};
         other == slot && cut.k >= 0 && !fits(written, cut) && entry_compare(&found, &mirror);
         cut.k--)
        found = entry_at(written, cut);
    if (entry_compare(&found, &mirror))
        FAIL("slot %ld points at %ld, not at %s", (long)slot, (long)other, entry_text(&mirror));
}

static void visit_slots(const Written *written, bool for_reverse) {
    const nbor_export_target *target = &written->target;
    const int64_t rows = written->list.rows;
    /* nbor_enqueue_export gives the slots behind NBOR_CSR to the last row. */
    for (int32_t row = 0; row < rows; row++) {
        const bool has_spare = target->layout > NBOR_CSR || (target->entries && row + 1 == rows);
        for (Place place = {row, 0}; fits(written, place) && (has_spare || is_used(written, place));
             place.k++)
            if (for_reverse)
                check_reverse(written, slot_of(written, place));
            else
                check_slot(written, slot_of(written, place), place);
    }
}

static void check_rows(const Written *written) {
    const nbor_export_target *target = &written->target;
    const nbor_list *list = &written->list;
    int64_t entries = 0;
    for (int64_t row = 0; row < list->rows; entries += list->total_counts[row++]) {
        const int64_t first[] = {entries, entries, row * target->pitch + target->leading_words,
                                 row};
        EXPECT_EQUAL(target->offsets[row], first[target->layout]);
        EXPECT_EQUAL(integer_at(written, target->counts, row), list->counts[row]);
        EXPECT_EQUAL(integer_at(written, target->total_counts, row), list->total_counts[row]);
        for (int32_t k = 1; target->neighbors && k <= target->leading_words; k++)
            EXPECT_EQUAL(integer_at(written, target->neighbors, target->offsets[row] - k),
                         (k == 1 ? list->counts : list->total_counts)[row]);
    }
    if (target->layout <= NBOR_CSR)
        EXPECT_EQUAL(target->offsets[list->rows], entries);
    if (target->entries)
        EXPECT_EQUAL(*target->entries, entries);
}

void expect_exported(Run *run, nbor_export_target target, nbor_list list) {
    replace_arrays(run, &target, &list, taken);
    const Written written = {target, list.memory == NBOR_HOST ? list : copy_to_host(run, list),
                             run->options.index_base, SCRATCH(Place, target.capacity)};
    check_rows(&written);
    visit_slots(&written, false);
    if (target.reverse)
        visit_slots(&written, true);
}
