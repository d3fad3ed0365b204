/* The entry point, and what the API suite's helpers need from their runner. */
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define STEP(name)                                                                                 \
    { name, #name }

/* The more often a step is here, the more often it is drawn. */
static const struct {
    Step *take;
    const char *name;
} steps[] = {STEP(new_scene),
             STEP(new_scene),
             STEP(new_rule),
             STEP(add_filter),
             STEP(add_ghosts),
             STEP(move),
             STEP(move),
             STEP(move),
             STEP(spoil_value),
             STEP(new_options),
             STEP(edit_option),
             STEP(edit_option),
             STEP(edit_option),
             STEP(call_build),
             STEP(call_build),
             STEP(call_update),
             STEP(call_update),
             STEP(call_update),
             STEP(call_build_index),
             STEP(call_search),
             STEP(call_search),
             STEP(call_export),
             STEP(call_get_cells),
             STEP(call_build_tree),
             STEP(call_set_cutoff),
             STEP(call_autotune),
             STEP(call_shrink),
             STEP(use_tiles),
             STEP(use_tiles),
             STEP(stop_soon),
             STEP(call_sum),
             STEP(call_sum),
             STEP(call_export),
             STEP(call_export_reverse),
             STEP(call_release_threads)};

static Random storage;

Variant variant = {"cpu", NBOR_CPU, 0, ON_CPU};
int32_t suite_method;
int64_t tallies[TALLIES];

Random *storage_random(void) {
    return &storage;
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "%s:%d: ", file, line);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputs("\nNBOR_FUZZ_TRACE=1 prints the steps that lead here.\n", stderr);
    abort();
}

void skip_because(const char *reason) {
    FAIL("%s", reason);
}

void note(const char *format, ...) {
    if (!getenv("NBOR_FUZZ_TRACE"))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
}

static Random random_of(const uint8_t *step) {
    return (Random){step[2] | step[3] << 8};
}

/* The first step's bytes choose the unit of length, the forms of storage and a first scene. */
static Trial start(const uint8_t *step) {
    Random random = storage = random_of(step);
    const double range = step[0] < 32 ? 1e101 : step[0] < 128 ? 1e3 : 1;
    Trial trial = {.r = random_magnitude(&random, 1 / range, range), .budget = 1.5e6};
    trial.options = (nbor_options){.struct_size = sizeof trial.options, .max_bytes = MOST_BYTES};
    trial.options.cutoff = fmin(fmax(trial.r, 1e-99), 1e99);
    trial.options.backend = NBOR_REFERENCE;
    trial.reference = open_run_as_given(trial.options);
    trial.options.backend = NBOR_CPU;
    trial.fast = open_run_as_given(trial.options);
    /* The form decides which level holds if a row names a tag twice. */
    trial.reference->storage.exclusion_rows = trial.fast->storage.exclusion_rows;
    trial.scene = scene_cube(0, 0, NULL);
    new_options(&trial, step[0], &random);
    new_scene(&trial, step[1], &random);
    return trial;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Trial trial = start(size < STEP_BYTES ? (const uint8_t[STEP_BYTES]){0} : data);
    for (size_t at = STEP_BYTES; at + STEP_BYTES <= size && trial.budget > 0; at += STEP_BYTES) {
        const uint8_t *step = data + at;
        Random random = random_of(step);
        note("%s %d", steps[step[0] % LENGTH(steps)].name, step[1]);
        steps[step[0] % LENGTH(steps)].take(&trial, step[1], &random);
    }
    close_runs();
    scratch_release();
    return 0;
}
