/* A neighbor list as a sorted array of entries, so that lists of any layout can be compared. */
#ifndef NBOR_TEST_ENTRIES_H
#define NBOR_TEST_ENTRIES_H

#include <nbor.h>

#include <stdbool.h>
#include <stdint.h>

/* Indices count from 0. What a list does not give is 0. */
typedef struct Entry {
    int32_t i;
    int32_t j;
    int32_t shift[3];
    int32_t mark;  /* the level under NBOR_MARK */
    int32_t moved; /* 1 if it lies past the row's count */
    double vector[3];
    double distance;
} Entry;

/* Zero is an empty array. The memory is scratch. */
typedef struct Entries {
    Entry *items;
    int64_t count;
    int64_t capacity;
} Entries;

/* Orders by i, j, shift, and then the rest. */
int entry_compare(const Entry *a, const Entry *b);

/* (j, i, -S) for (i, j, S). */
Entry entry_mirror(Entry entry);

/* Entry k of a row of a list in host memory. Without shifts, S is taken from the images. */
Entry entry_of_list(const nbor_list *list, int32_t index_base, int32_t row, int32_t k);

/* Value `index` of an array of vectors or distances. */
double real_at(const void *values, int32_t precision, int64_t index);

void entries_append(Entries *entries, Entry entry);
void entries_sort(Entries *entries);

/* By i, d2, j and shift, for entries with their vectors in double. */
void entries_sort_by_distance(Entries *entries);

/* All entries of a list in host memory, sorted. */
Entries entries_of_list(const nbor_list *list, int32_t index_base);

/* Leaves what a list with these outputs and this precision would show. */
Entry entry_project(Entry entry, int32_t outputs, int32_t precision);

/* The same for each entry, sorted. With `unordered`, each becomes the lesser of itself and its
 * mirror. */
Entries entries_project(Entries entries, int32_t outputs, int32_t precision, bool unordered);

/* The first entry of `part` that `whole` lacks, or holds fewer times; else NULL. Both are sorted.
 */
const Entry *entries_first_missing(Entries part, Entries whole);

/* In scratch memory. */
const char *entry_text(const Entry *entry);

#endif
