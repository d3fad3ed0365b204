/* Preloaded before the plugin, this makes the fault that the variable FAULT names. Lists go wrong
 * from the third build on, and on the last rank only. */
#include <dlfcn.h>
#include <nbor.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ORIGINAL(function) ((__typeof__(&(function)))original_of(#function))

static int builds;

static void *original_of(const char *name) {
    const bool of_nbor = strncmp(name, "nbor_", strlen("nbor_")) == 0;
    return dlsym(of_nbor ? dlopen("libnbor.so.0", RTLD_LAZY | RTLD_NOLOAD) : RTLD_NEXT, name);
}

static bool wanted(const char *fault) {
    return strcmp(getenv("FAULT"), fault) == 0;
}

static bool due(const char *fault) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    return wanted(fault) && builds >= 3 && (!rank || strcmp(rank, "1") == 0);
}

int lammps_version(void *lmp) {
    return wanted("version") ? 20200303 : ORIGINAL(lammps_version)(lmp);
}

int lammps_extract_setting(void *lmp, const char *name) {
    const int value = ORIGINAL(lammps_extract_setting)(lmp, name);
    return wanted("sizes") && strcmp(name, "tagint") == 0 ? 2 * value : value;
}

nbor_status nbor_build(nbor_context *context, const nbor_system *system) {
    builds++;
    if (!due("one-sided special") || !system->exclusions)
        return ORIGINAL(nbor_build)(context, system);
    /* Every other atom forgets its special bonds. */
    int32_t(*counts)[3] = calloc(system->count, sizeof *counts);
    for (int64_t i = 0; i < system->count; i += 2)
        memcpy(counts[i], system->exclusion_counts + 3 * i, sizeof *counts);
    nbor_system changed = *system;
    changed.exclusion_counts = *counts;
    const nbor_status status = ORIGINAL(nbor_build)(context, &changed);
    free(counts);
    return status;
}

nbor_status nbor_get(nbor_context *context, int32_t memory, nbor_list *list) {
    const nbor_status status = ORIGINAL(nbor_get)(context, memory, list);
    int32_t *counts = (int32_t *)list->counts, *entries = (int32_t *)list->neighbors;
    int64_t i = 0;
    while (i + 1 < list->rows && counts[i] < 2)
        i++;
    int32_t *row = entries + list->offsets[i];

    if (due("lost entry"))
        counts[i]--;
    if (due("wrong level"))
        row[0] ^= 1 << 30;
    /* These two rows move to storage that has room for more. LAMMPS allows 2000 entries. */
    enum { too_long = 2001 };
    static int32_t longer[too_long];
    if (due("repeated entry") || due("long row")) {
        const int32_t count = wanted("long row") ? too_long : counts[i] + 1;
        for (int32_t k = 0; k < count; k++)
            longer[k] = row[k % counts[i]];
        ((int64_t *)list->offsets)[i] =
            ((intptr_t)longer - (intptr_t)entries) / (intptr_t)sizeof *longer;
        counts[i] = count;
    }
    return status;
}
