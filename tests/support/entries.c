#include "entries.h"

#include "scene.h"
#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int entry_compare(const Entry *a, const Entry *b) {
#define DECIDE_BY(field)                                                                           \
    if (a->field != b->field)                                                                      \
    return a->field < b->field ? -1 : 1
    DECIDE_BY(i);
    DECIDE_BY(j);
    for (int axis = 0; axis < 3; axis++)
        DECIDE_BY(shift[axis]);
    for (int axis = 0; axis < 3; axis++)
        DECIDE_BY(vector[axis]);
    DECIDE_BY(distance);
    DECIDE_BY(mark);
    DECIDE_BY(moved);
    return 0;
#undef DECIDE_BY
}

Entry entry_mirror(Entry entry) {
    Entry mirror = entry;
    mirror.i = entry.j;
    mirror.j = entry.i;
    for (int axis = 0; axis < 3; axis++) {
        mirror.shift[axis] = -entry.shift[axis];
        mirror.vector[axis] = -entry.vector[axis];
    }
    return mirror;
}

double real_at(const void *values, int32_t precision, int64_t index) {
    return precision == NBOR_F32 ? (double)((const float *)values)[index]
                                 : ((const double *)values)[index];
}

Entry entry_of_list(const nbor_list *list, int32_t index_base, int32_t row, int32_t k) {
    const int32_t span = 2 * NBOR_IMAGE_MAX_SHIFT + 1;
    const int64_t slot = list->offsets[row] + k * list->stride;
    Entry entry = {.i = row,
                   .j = NBOR_ENTRY_INDEX(list->neighbors[slot]) - index_base,
                   .mark = NBOR_ENTRY_LEVEL(list->neighbors[slot]),
                   .moved = k >= list->counts[row]};
    for (int32_t axis = 0, place = 1; axis < 3; axis++, place *= span) {
        if (list->shifts)
            entry.shift[axis] = list->shifts[3 * slot + axis];
        else if (list->images)
            entry.shift[axis] = list->images[slot] / place % span - NBOR_IMAGE_MAX_SHIFT;
        if (list->vectors)
            entry.vector[axis] = real_at(list->vectors, list->precision, 3 * slot + axis);
    }
    if (list->distances)
        entry.distance = real_at(list->distances, list->precision, slot);
    return entry;
}

static Entries entries_with_room(int64_t capacity) {
    return (Entries){.items = SCRATCH(Entry, capacity), .capacity = capacity};
}

void entries_append(Entries *entries, Entry entry) {
    if (entries->count == entries->capacity) {
        Entries grown = entries_with_room(2 * entries->capacity + 64);
        for (; grown.count < entries->count; grown.count++)
            grown.items[grown.count] = entries->items[grown.count];
        *entries = grown;
    }
    entries->items[entries->count++] = entry;
}

static int compare_untyped(const void *a, const void *b) {
    return entry_compare(a, b);
}

void entries_sort(Entries *entries) {
    for (int64_t k = 1; k < entries->count; k++) {
        if (entry_compare(&entries->items[k - 1], &entries->items[k]) > 0) {
            qsort(entries->items, (size_t)entries->count, sizeof(Entry), compare_untyped);
            return;
        }
    }
}

static int compare_by_distance(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    const double excess = dot(a->vector, a->vector) - dot(b->vector, b->vector);
    if (a->i != b->i || excess == 0)
        return entry_compare(a, b);
    return excess < 0 ? -1 : 1;
}

void entries_sort_by_distance(Entries *entries) {
    qsort(entries->items, (size_t)entries->count, sizeof(Entry), compare_by_distance);
}

Entries entries_of_list(const nbor_list *list, int32_t index_base) {
    Entries entries = entries_with_room(list->entries);
    for (int32_t row = 0; row < list->rows; row++) {
        const int64_t start = entries.count;
        for (int32_t k = 0; k < list->total_counts[row]; k++)
            entries_append(&entries, entry_of_list(list, index_base, row, k));
        entries_sort(&(Entries){.items = entries.items + start, .count = entries.count - start});
    }
    return entries;
}

Entry entry_project(Entry entry, int32_t outputs, int32_t precision) {
    if (!(outputs & (NBOR_SHIFTS | NBOR_IMAGES)))
        memset(entry.shift, 0, sizeof entry.shift);
    for (int axis = 0; axis < 3; axis++)
        entry.vector[axis] = outputs & NBOR_VECTORS ? rounded(entry.vector[axis], precision) : 0;
    entry.distance = outputs & NBOR_DISTANCES ? rounded(entry.distance, precision) : 0;
    return entry;
}

Entries entries_project(Entries entries, int32_t outputs, int32_t precision, bool unordered) {
    Entries shown = entries_with_room(entries.count);
    for (int64_t k = 0; k < entries.count; k++) {
        const Entry entry = entry_project(entries.items[k], outputs, precision);
        const Entry mirror = entry_mirror(entry);
        entries_append(&shown, unordered && entry_compare(&mirror, &entry) < 0 ? mirror : entry);
    }
    entries_sort(&shown);
    return shown;
}

const Entry *entries_first_missing(Entries part, Entries whole) {
    int64_t at = 0;
    for (int64_t k = 0; k < part.count; k++, at++) {
        while (at < whole.count && entry_compare(&whole.items[at], &part.items[k]) < 0)
            at++;
        if (at == whole.count || entry_compare(&whole.items[at], &part.items[k]) != 0)
            return &part.items[k];
    }
    return NULL;
}

const char *entry_text(const Entry *entry) {
    enum { ROOM = 256 };
    char *text = SCRATCH(char, ROOM);
    (void)snprintf(
        text, ROOM, "(%d, %d, [%d %d %d]) mark %d moved %d vector [%.17g %.17g %.17g] length %.17g",
        entry->i, entry->j, entry->shift[0], entry->shift[1], entry->shift[2], entry->mark,
        entry->moved, entry->vector[0], entry->vector[1], entry->vector[2], entry->distance);
    return text;
}
