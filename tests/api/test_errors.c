/* Bad input gets a message that names it, and leaves the context usable. */
#include "verify.h"

#include <math.h>
#include <string.h>

TEST(ON_ALL, bad_options) {
    const struct {
        nbor_options options;
        const char *name;
        const char *value;
    } cases[] = {
        {{.cutoff = 0, .method = NBOR_CELLS}, "cutoff", "0"},
        {{.cutoff = -2.5}, "cutoff", "-2.5"},
        {{.cutoff = NAN}, "cutoff", "nan"},
        {{.cutoff = INFINITY}, "cutoff", "inf"},
        {{.cutoff = 1, .skin = -0.25}, "skin", "-0.25"},
        {{.cutoff = 1, .skin = NAN}, "skin", "nan"},
        {{.cutoff = 1, .method = 7}, "method", "7"},
        {{.cutoff = 1, .threads = -3}, "threads", "-3"},
        {{.cutoff = 1, .gpu = -4}, "gpu", "-4"},
        {{.cutoff = 1, .pairs = 3}, "pairs", "3"},
        {{.cutoff = 1, .layout = -1}, "layout", "-1"},
        {{.cutoff = 1, .outputs = 32}, "outputs", "32"},
        {{.cutoff = 1, .index_base = 2}, "index_base", "2"},
        {{.cutoff = 1, .radius_rule = 4}, "radius_rule", "4"},
        {{.radius_rule = NBOR_RADIUS_MAX, .radius_scale = -2}, "radius_scale", "-2"},
        {{.radius_rule = NBOR_RADIUS_MAX, .radius_scale = NAN}, "radius_scale", "nan"},
        {{.radius_rule = NBOR_RADIUS_OWN, .pairs = NBOR_HALF}, "NBOR_RADIUS_OWN", "NBOR_FULL"},
        {{.cutoff = 1, .type_count = -1}, "type_count", "-1"},
        {{.cutoff = 1, .type_count = 2}, "type_cutoffs", ""},
        {{.cutoff = 1, .type_cutoffs = (double[]){1}}, "type_count", ""},
        {{.type_count = 2, .type_cutoffs = (double[]){1, 1.5, 1.25, 1}}, "symmetric", "1.25"},
        {{.type_count = 2, .type_cutoffs = (double[]){1, 1, 1, NAN}}, "type_cutoffs", "nan"},
        {{.type_count = 1, .type_cutoffs = (double[]){1}, .radius_rule = NBOR_RADIUS_SUM},
         "radius_rule",
         "type"},
        {{.cutoff = 1, .exclusion_actions = {0, 0, 4}}, "exclusion_actions", "4"},
        {{.cutoff = 1, .skin = 0.25, .trim = 1, .trim_skin = 0.5}, "trim_skin", "0.5"},
        {{.cutoff = 1, .skin = 0.25, .trim = 1, .trim_skin = -0.125}, "trim_skin", "-0.125"},
        {{.cutoff = 1, .max_bytes = -5}, "max_bytes", "-5"},
        {{.cutoff = 1, .headroom = -0.5}, "headroom", "-0.5"},
        {{.cutoff = 1, .headroom = NAN}, "headroom", "nan"},
        {{.cutoff = 1, .cell_size = -2}, "cell_size", "-2"},
        {{.cutoff = 1, .cell_size = NAN}, "cell_size", "nan"},
        {{.cutoff = 1, .group_size = 33}, "group_size", "33"},
        {{.cutoff = 1, .block_size = 96}, "block_size", "96"},
        {{.cutoff = 1, .leaf_size = -6}, "leaf_size", "-6"},
        {{.cutoff = 1, .leaf_size = 1025}, "leaf_size", "1025"},
        {{.cutoff = 1, .refits = -6}, "refits", "-6"},
    };
    for (int k = 0; k < LENGTH(cases); k++) {
        note("case %d: %s", k, cases[k].name);
        const nbor_options options = for_variant(cases[k].options);
        nbor_context *context = scratch_bytes(1);
        INVALID(nbor_init(&options, &context), cases[k].name, cases[k].value);
        EXPECT(context == NULL);
    }
}

TEST(ON_ALL, unknown_and_unavailable_choices) {
    nbor_context *context = NULL;
    nbor_options options = for_variant((nbor_options){.cutoff = 1});
    options.backend = 99;
    INVALID(nbor_init(&options, &context), "backend", "99");
    INVALID(nbor_query_backend(99, NULL), "backend", "99");
    options.backend = NBOR_CPU;
    options.instruction_set = 99;
    INVALID(nbor_init(&options, &context), "instruction_set", "99");
    /* No processor has both. */
    options.instruction_set = nbor_query_instruction_set(NBOR_NEON) ? NBOR_NEON : NBOR_AVX2;
    REFUSED(nbor_init(&options, &context), NBOR_UNSUPPORTED,
            nbor_instruction_set_name(options.instruction_set));
    options.instruction_set = 0;
    for (options.backend = NBOR_CUDA; options.backend <= NBOR_HIP; options.backend++) {
        int32_t devices = -1;
        const bool present = nbor_query_backend(options.backend, &devices) == NBOR_OK;
        EXPECT(present ? devices > 0 : devices == 0);
        options.gpu = present ? NBOR_GPU(devices) : 0;
        EXPECT_EQUAL(nbor_init(&options, &context), NBOR_NO_DEVICE);
        EXPECT(context == NULL && strlen(nbor_last_error()) > 0);
    }
}

/* Such a context is for gravity trees. */
TEST(ON_ALL, the_tree_needs_no_cutoff_until_a_list_is_built) {
    const Scene scene = gas_scene(random, 30, 3);
    Run *run = open_run((nbor_options){.method = NBOR_TREE});
    INVALID(try_build(run, &scene), "cutoff");
    INVALID(nbor_update(run->context, stage(run, &scene), NULL), "cutoff");
    OK(nbor_set_cutoff(run->context, run->options.cutoff = 1, 0));
    build_exact(run, &scene);
}

TEST(ON_ALL, null_arguments) {
    const Scene scene = gas_scene(random, 10, 3);
    Run *run = built_run((nbor_options){.cutoff = 1}, &scene);
    nbor_context *context = run->context;
    const nbor_system *system = stage(run, &scene);
    nbor_context *made = NULL;
    int32_t flag = 0;
    nbor_free(NULL);
    INVALID(nbor_init(NULL, &made), "options");
    INVALID(nbor_init(&run->options, NULL), "context");
    INVALID(nbor_build(NULL, system), "context");
    INVALID(nbor_check(NULL, system, &flag), "context");
    INVALID(nbor_update(NULL, system, &flag), "context");
    INVALID(nbor_enqueue(NULL, system, 0), "context");
    INVALID(nbor_wait(NULL), "context");
    INVALID(nbor_set_cutoff(NULL, 1, 0), "context");
    INVALID(nbor_get(NULL, NBOR_HOST, &(nbor_list){.struct_size = sizeof(nbor_list)}), "context");
    INVALID(nbor_get(context, NBOR_HOST, NULL), "list");
    INVALID(nbor_get(context, 2, &(nbor_list){.struct_size = sizeof(nbor_list)}), "memory", "2");
    INVALID(nbor_get_outer(context, NBOR_HOST, NULL), "list");
    INVALID(nbor_export(context, NULL), "target");
    INVALID(nbor_set_options(context, NULL), "options");
    INVALID(nbor_check(context, system, NULL), "stale");
    INVALID(nbor_check(context, NULL, &flag), "system");
    INVALID(nbor_get_cells(context, NBOR_HOST, NULL), "cells");
    INVALID(nbor_reorder(context, NULL), "reordering");
    INVALID(nbor_get_statistics(context, NULL), "statistics");
    INVALID(nbor_allocate(context, NBOR_HOST, 8, NULL), "pointer");
    INVALID(nbor_available_bytes(context, NBOR_HOST, NULL), "bytes");
    INVALID(nbor_copy(context, NBOR_HOST, NULL, NBOR_HOST, &flag, 4), "destination");
    INVALID(nbor_copy(context, NBOR_HOST, &flag, NBOR_HOST, NULL, 4), "source");
    INVALID(nbor_build(context, NULL), "system");
    INVALID(nbor_update(context, NULL, NULL), "system");
    INVALID(nbor_enqueue(context, NULL, 0), "system");
    INVALID(nbor_build_index(context, NULL), "system");
    INVALID(nbor_autotune(context, NULL, NULL), "system");
    build_exact(run, &scene);
}

/* A scene with every kind of per-particle data, in a run that has built it. */
typedef struct Sound {
    Scene scene;
    Run *run;
} Sound;

static Sound sound_setup(Random *random, bool with_radii) {
    Sound sound = {.scene = gas_scene(random, 70, 4)};
    nbor_options options = {.cutoff = 1, .skin = 0.1, .index_base = 1};
    if (with_radii) {
        add_radii(random, &sound.scene, &options, NBOR_RADIUS_MAX);
    } else {
        options.type_count = 2;
        options.type_cutoffs = scratch_copy((double[]){1, 1, 1, 1}, 32);
        sound.scene.types = SCRATCH(int32_t, 70);
    }
    add_tags(random, &sound.scene);
    add_bodies(random, &sound.scene);
    scene_exclude(&sound.scene, 3, 41, 2);
    sound.run = built_run(options, &sound.scene);
    return sound;
}

/* The build is refused, no list is left, and the next build is right. */
static void expect_refusal(const Sound *sound, const nbor_system *system, const char *name,
                           const char *detail) {
    note("%s %s", name, detail);
    INVALID(nbor_build(sound->run->context, system), name, detail);
    expect_no_list(sound->run);
    EXPECT(check_update(sound->run, &sound->scene));
}

#define WITH_FIELD(assignment, name, detail)                                                       \
    do {                                                                                           \
        nbor_system system = *stage(sound.run, &sound.scene);                                      \
        system.assignment;                                                                         \
        expect_refusal(&sound, &system, name, detail);                                             \
    } while (0)

#define WITH_DATA(assignment, name, detail)                                                        \
    do {                                                                                           \
        Scene scene = scene_clone(&sound.scene);                                                   \
        scene.assignment;                                                                          \
        expect_refusal(&sound, stage(sound.run, &scene), name, detail);                            \
    } while (0)

TEST(ON_ALL, bad_fields_of_the_system) {
    const Sound sound = sound_setup(random, false);
    sound.run->storage = (Storage){0};
    const double *values = SCRATCH(double, 210);
    WITH_FIELD(count = -7, "count", "-7");
    WITH_FIELD(ghost_count = -7, "ghost_count", "-7");
    WITH_FIELD(positions = NULL, "positions", "NULL");
    WITH_FIELD(positions_y = values, "positions_z", "");
    WITH_FIELD(positions_z = values, "positions_y", "");
    WITH_FIELD(position_stride = 3, "position_stride", "3");
    WITH_FIELD(precision = 2, "precision", "2");
    WITH_FIELD(memory = 2, "memory", "2");
    WITH_FIELD(dimensions = 4, "dimensions", "4");
    WITH_FIELD(periodic[1] = 3, "periodic", "3");
    WITH_FIELD(tag_bytes = 2, "tag_bytes", "2");
    WITH_FIELD(radius_bytes = 2, "radius_bytes", "2");
    WITH_FIELD(radii = values, "radii", "radius_rule");
    WITH_FIELD(types = NULL, "types", "");
}

TEST(ON_ALL, bad_storage_of_exclusions) {
    const Sound sound = sound_setup(random, false);
    Run *run = sound.run;
    run->storage.exclusion_rows = false;
    const int32_t memory = run->storage.memory;
    int64_t offsets[71] = {[41] = 2, [42] = 1};
    WITH_FIELD(exclusion_offsets = put(run, memory, offsets, sizeof offsets), "exclusion", "");
    offsets[41] = offsets[42] = 0;
    offsets[0] = -1;
    WITH_FIELD(exclusion_offsets = put(run, memory, offsets, sizeof offsets), "exclusion", "");
    WITH_FIELD(exclusion_offsets = NULL, "exclusion_offsets", "");
    WITH_FIELD(exclusions = NULL, "exclusions", "");
    WITH_DATA(exclusions[41].levels[0] = 4, "level", "42");
    WITH_DATA(exclusions[41].levels[0] = 0, "level", "42");

    run->storage.exclusion_rows = true;
    run->storage.padding = 0;
    int32_t counts[70][3] = {[41] = {-1, 0, 0}};
    WITH_FIELD(exclusion_counts = put(run, memory, counts, sizeof counts), "exclusion", "42");
    counts[41][0] = 1;
    WITH_FIELD(exclusion_counts = put(run, memory, counts, sizeof counts), "exclusion", "42");
    counts[41][1] = counts[41][2] = 1000000;
    WITH_FIELD(exclusion_counts = put(run, memory, counts, sizeof counts), "exclusion", "42");
    WITH_FIELD(exclusion_counts_per_row = 2, "exclusion_counts_per_row", "2");
    WITH_FIELD(exclusion_stride = 2, "exclusion_stride", "2");
}

/* Particles are named as the caller counts them, here from 1. */
TEST(ON_ALL, bad_values_name_their_particle) {
    Sound sound = sound_setup(random, false);
    WITH_DATA(x[57][1] = NAN, "58", "nan");
    WITH_DATA(x[69][2] = -INFINITY, "70", "inf");
    WITH_DATA(types[57] = 2, "58", "type");
    WITH_DATA(types[57] = -1, "58", "type");
    WITH_DATA(types[57] = INT32_MAX - 1, "58", "2147483647");
    sound = sound_setup(random, true);
    WITH_DATA(radii[57] = NAN, "58", "radi");
    WITH_DATA(radii[57] = INFINITY, "58", "radi");
    WITH_FIELD(radii = NULL, "radii", "");
}

/* A GPU has queued the whole build by then, and its scans and sorts run on new storage. */
TEST(ON_FAST, a_bad_value_among_more_particles_than_before) {
    const Scene few = gas_scene(random, 60, 4);
    const Scene more = gas_scene(random, 100, 4);
    Scene bad = scene_clone(&more);
    bad.x[57][1] = NAN;
    const nbor_options choices[] = {{.method = NBOR_CELLS},
                                    {.skin = 0.2, .trim = 1},
                                    {.method = NBOR_CELLS, .sparse_cells = 1},
                                    {.method = NBOR_TREE}};
    for (int k = 0; k < LENGTH(choices); k++) {
        note("choice %d", k);
        nbor_options options = choices[k];
        options.cutoff = 1;
        /* A matrix that lacks rows is sized anew, with the host watching each stage. */
        options.layout = NBOR_CSR;
        Run *run = built_run(options, &few);
        INVALID(try_build(run, &bad), "57", "nan");
        build_exact(run, &more);
    }
}

TEST(ON_ALL, bad_cells) {
    Sound sound = sound_setup(random, true);
    WITH_DATA(cell[2][0] = NAN, "cell", "");
    WITH_DATA(cell[0][0] = INFINITY, "cell", "");
    WITH_DATA(cell[1][1] = 0, "cell", "dependent");
    for (int32_t kind = NBOR_PERIODIC; kind <= NBOR_THROUGH_GHOSTS; kind++) {
        Scene scene = scene_clone(&sound.scene);
        scene.periodic[2] = kind;
        memcpy(scene.cell, (Point[]){{4, 1, 0}, {0, 4, 2}, {8, -2, -2}}, sizeof scene.cell);
        expect_refusal(&sound, stage(sound.run, &scene), "cell", "dependent");
        scene.periodic[2] = NBOR_OPEN;
        build_exact(sound.run, &scene);
    }
}

/* Decimal fractions make these rows dependent only up to rounding. */
TEST(ON_ALL, nearly_dependent_rows_are_refused_without_a_hang) {
    Scene scene = gas_scene(random, 5, 1);
    memcpy(scene.cell, (Point[]){{1.1, 2.2, 3.3}, {4.4, 5.5, 6.6}, {7.7, 8.8, 9.9}},
           sizeof scene.cell);
    const nbor_status status = try_build(open_run((nbor_options){.cutoff = 1}), &scene);
    EXPECT(status == NBOR_INVALID_ARGUMENT || status == NBOR_LIMIT_EXCEEDED);
}

TEST(ON_ALL, nothing_to_get_before_a_build) {
    Run *run = open_run((nbor_options){.cutoff = 1});
    nbor_list list = {.struct_size = sizeof list};
    nbor_cells cells = {.struct_size = sizeof cells};
    REFUSED(nbor_get(run->context, NBOR_HOST, &list), NBOR_NO_LIST, "build");
    REFUSED(nbor_get_outer(run->context, NBOR_HOST, &list), NBOR_NO_LIST, "build");
    REFUSED(nbor_get_cells(run->context, NBOR_HOST, &cells), NBOR_NO_LIST, "build");
}
