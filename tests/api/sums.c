#include "sums.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Some edges are even, some crowd together, and some lie within an ulp of a pair. */
static nbor_analysis random_edges(Random *random, double r, Entries entries) {
    const int32_t count = random_integer(random, 1, 40);
    double *edges = SCRATCH(double, count + 1);
    for (int32_t k = 0; k < count; k++) {
        const int kind = random_integer(random, 0, entries.count ? 3 : 1);
        const double pair =
            kind > 1 ? entries.items[random_integer(random, 0, (int32_t)entries.count - 1)].distance
                     : 0;
        const double choices[] = {r * k / count, r * random_magnitude(random, 1e-3, 1), pair,
                                  nextafter(pair, random_chance(random, 0.5) ? 0 : INFINITY)};
        edges[k] = fmin(choices[kind], r * (1 - 1e-9));
    }
    edges[count] = random_chance(random, 0.7) ? r : r / 2;
    qsort(edges, count + 1, sizeof *edges, compare_reals);
    int32_t bins = 0;
    for (int32_t k = 1; k <= count; k++)
        if (edges[k] > edges[bins])
            edges[++bins] = edges[k];
    if (bins == 0)
        edges[0] = 0, edges[++bins] = r;
    return (nbor_analysis){.edges = edges, .bins = bins};
}

static const int32_t *random_types(Random *random, int32_t count, int32_t types, int32_t base) {
    int32_t *values = SCRATCH(int32_t, count);
    for (int32_t i = 0; i < count; i++)
        values[i] = base + random_integer(random, 0, types - 1);
    return values;
}

nbor_analysis random_histogram(Random *random, const Scene *scene, int32_t index_base, double r,
                               Entries entries) {
    nbor_analysis histogram = random_edges(random, r, entries);
    if (!random_chance(random, 0.5))
        return histogram;
    /* With so many types, neither a thread nor a warp has bins of its own. */
    const int32_t types =
        random_chance(random, 0.2) && !scene->system_count ? 60 : random_integer(random, 1, 3);
    histogram.type_count = types;
    histogram.types = random_types(random, scene_size(scene), types, index_base);
    if (scene->sources)
        histogram.source_types =
            random_types(random, scene_size(scene->sources), types, index_base);
    return histogram;
}

static int64_t result_count(const Sum *sum, const nbor_options *options) {
    const Scene *scene = sum->scene;
    if (sum->kind != HISTOGRAM)
        return sum->kind == CLUSTERS || options->ghost_rows ? scene_size(scene) : scene->count;
    const int64_t types = sum->request.type_count ? sum->request.type_count : 1;
    return (scene->system_count ? scene->system_count : 1) * types * types * sum->request.bins;
}

static int64_t *unwritten(int64_t count) {
    return memset(scratch_bytes(8 * count), 0xFF, 8 * count);
}

Sum stage_sum(Run *run, const Scene *scene, SumKind kind, nbor_analysis request) {
    const int32_t memory = run->storage.memory;
    Sum sum = {kind, request, scene, stage(run, scene), request};
    const int64_t count = sum.staged.capacity = result_count(&sum, &run->options);
    sum.staged.struct_size = sizeof sum.staged;
    sum.staged.two_sets = scene->sources != NULL;
    sum.staged.results = put(run, memory, unwritten(count), 8 * count);
    sum.staged.types = put(run, memory, request.types, 4L * scene_size(scene));
    sum.staged.source_types =
        put(run, memory, request.source_types, 4L * scene_size(scene_partners(scene)));
    return sum;
}

nbor_status try_sum(Run *run, Sum *sum) {
    nbor_status (*const calls[])(nbor_context *, const nbor_system *, nbor_analysis *) = {
        nbor_count_neighbors, nbor_histogram, nbor_find_clusters};
    return calls[sum->kind](run->context, sum->system, &sum->staged);
}

const int64_t *results_of(Run *run, const Sum *sum) {
    return take(run, run->storage.memory, sum->staged.results, 8 * sum->staged.capacity);
}

void expect_results(Run *run, const Sum *sum, const int64_t *expected) {
    const int64_t *results = results_of(run, sum);
    for (int64_t k = 0; k < sum->staged.capacity; k++)
        if (results[k] != expected[k])
            FAIL("result %ld is %ld, not %ld", (long)k, (long)results[k], (long)expected[k]);
}

void expect_no_results(Run *run, const Sum *sum) {
    expect_results(run, sum, unwritten(sum->staged.capacity));
}

/* Returns the number of clusters. */
static int64_t label_clusters(Entries entries, int64_t count, int32_t index_base, int64_t *labels) {
    for (int32_t i = 0; i < count; i++)
        labels[i] = i;
    for (bool changed = true; changed;) {
        changed = false;
        for (int64_t k = 0; k < entries.count; k++) {
            int64_t *p = labels + entries.items[k].i, *q = labels + entries.items[k].j;
            changed |= *p != *q;
            *p = *q = *p < *q ? *p : *q;
        }
    }
    int64_t clusters = 0;
    for (int32_t i = 0; i < count; i++)
        labels[i] = labels[i] == i ? index_base + clusters++ : labels[labels[i]];
    return clusters;
}

static bool lists_at(double edge, const Entry *entry, const nbor_options *options) {
    const double d2 = dot(entry->vector, entry->vector);
    return edge > 0 && (options->inclusive ? d2 <= edge * edge : d2 < edge * edge);
}

static int32_t system_of(const Scene *scene, int32_t i) {
    int32_t system = 0;
    while (scene->system_count && scene_start(scene, system + 1) <= i)
        system++;
    return system;
}

static void fill_bins(const Sum *sum, const nbor_options *options, Entries entries, int64_t *bins) {
    const nbor_analysis *request = &sum->request;
    const int64_t types = request->type_count ? request->type_count : 1;
    const int32_t *source_types = sum->scene->sources ? request->source_types : request->types;
    for (int64_t k = 0; k < entries.count; k++) {
        const Entry *entry = &entries.items[k];
        int64_t histogram = system_of(sum->scene, entry->i) * types * types;
        if (request->types)
            histogram += (request->types[entry->i] - options->index_base) * types +
                         source_types[entry->j] - options->index_base;
        for (int64_t bin = 0; bin < request->bins; bin++)
            bins[histogram * request->bins + bin] +=
                lists_at(request->edges[bin + 1], entry, options) &&
                !lists_at(request->edges[bin], entry, options);
    }
}

void expect_sum(Run *run, const Sum *sum, Entries entries) {
    const int64_t count = sum->staged.capacity;
    int64_t *expected = SCRATCH(int64_t, count);
    if (sum->kind == HISTOGRAM)
        fill_bins(sum, &run->options, entries, expected);
    else if (sum->kind == CLUSTERS)
        EXPECT_EQUAL(sum->staged.clusters,
                     label_clusters(entries, count, run->options.index_base, expected));
    else
        for (int64_t k = 0; k < entries.count; k++)
            expected[entries.items[k].i]++;
    expect_results(run, sum, expected);
}
