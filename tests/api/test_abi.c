/* Struct sizes, fixed values and queries. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include <nbor.h>
#pragma GCC diagnostic pop

#include "verify.h"

#include <stdio.h>
#include <string.h>

TEST(ON_ALL, the_example_of_the_header) {
    const Scene scene = lattice_scene(1, 4, 2);
    const double edge = 8;
    nbor_options options = {
        .struct_size = sizeof options, .cutoff = 2.5, .skin = 0.3, .pairs = NBOR_HALF};
    nbor_system system = {.struct_size = sizeof system,
                          .count = scene.count,
                          .positions = scene.x,
                          .cell = {{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}},
                          .periodic = {1, 1, 1}};
    nbor_list list = {.struct_size = sizeof list};
    Run *run = open_run_as_given(options);
    OK(nbor_build(run->context, &system));
    OK(nbor_get(run->context, NBOR_HOST, &list));
    EXPECT_EQUAL(list.entries, 3L * scene.count);
    EXPECT_EQUAL(statistics_of(run).backend, NBOR_CPU);
    expect_oracle(entries_of_list(&list, 0), &options, &scene);
}

/* The first `size` bytes of a struct as a caller of that size has it, and then `filler`. */
static void *resized(const void *whole, size_t whole_size, size_t size, int filler) {
    enum { ROOM = 1024 };
    char *bytes = memset(scratch_bytes(ROOM), filler, ROOM);
    memcpy(bytes, whole, size < whole_size ? size : whole_size);
    memcpy(bytes, &(uint64_t){size}, sizeof(uint64_t));
    return bytes;
}

#define RESIZED(whole, size, filler) resized(&(whole), sizeof(whole), size, filler)

static void expect_unwritten_past(const void *bytes, size_t size) {
    for (size_t k = size; k < size + 256; k++)
        EXPECT_EQUAL(((const unsigned char *)bytes)[k], 0x7F);
}

TEST(ON_ALL, shorter_structs_of_an_older_caller) {
    const Scene scene = gas_scene(random, 40, 3);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.1});
    OK(nbor_set_options(run->context, RESIZED(run->options, offsetof(nbor_options, pairs), 0x7F)));
    nbor_context *context = NULL;
    OK(nbor_init(RESIZED(run->options, offsetof(nbor_options, pairs), 0x7F), &context));
    nbor_free(context);
    const nbor_system system = scene_geometry(&scene);
    OK(nbor_build(run->context, RESIZED(system, offsetof(nbor_system, cell_array), 0x7F)));
    const int64_t entries = expect_exact(run, &scene).count;

    nbor_list *list = RESIZED((nbor_list){0}, offsetof(nbor_list, shifts), 0x7F);
    OK(nbor_get(run->context, NBOR_HOST, list));
    EXPECT(list->entries == entries && list->struct_size == offsetof(nbor_list, shifts));
    expect_unwritten_past(list, list->struct_size);

    nbor_statistics *statistics =
        RESIZED((nbor_statistics){0}, offsetof(nbor_statistics, seconds), 0x7F);
    OK(nbor_get_statistics(run->context, statistics));
    EXPECT_EQUAL(statistics->entries, entries);
    expect_unwritten_past(statistics, offsetof(nbor_statistics, seconds));

    nbor_export_target *target =
        RESIZED((nbor_export_target){0}, offsetof(nbor_export_target, shifts), 0x7F);
    OK(nbor_export(run->context, target));
    expect_unwritten_past(target, offsetof(nbor_export_target, shifts));

    nbor_cells *cells = RESIZED((nbor_cells){0}, offsetof(nbor_cells, grid), 0x7F);
    OK(nbor_get_cells(run->context, NBOR_HOST, cells));
    EXPECT_EQUAL(cells->particles, scene.count);
    expect_unwritten_past(cells, offsetof(nbor_cells, grid));

    nbor_options *tuned = RESIZED(run->options, offsetof(nbor_options, cell_size), 0x7F);
    const Scene one = scene_cube(0, 1, NULL);
    OK(nbor_autotune(run->context, stage(run, &one), tuned));
    expect_unwritten_past(tuned, offsetof(nbor_options, cell_size));
}

TEST(ON_ALL, longer_structs_of_a_newer_caller) {
    const Scene scene = gas_scene(random, 40, 3);
    Run *run = open_run((nbor_options){.cutoff = 1});
    const nbor_system system = scene_geometry(&scene);
    char *options_bytes = RESIZED(run->options, sizeof(nbor_options) + 24, 0);
    char *system_bytes = RESIZED(system, sizeof system + 24, 0);
    OK(nbor_set_options(run->context, (nbor_options *)options_bytes));
    OK(nbor_build(run->context, (nbor_system *)system_bytes));
    nbor_list *list = RESIZED((nbor_list){0}, sizeof(nbor_list) + 24, 0);
    OK(nbor_get(run->context, NBOR_HOST, list));
    EXPECT_EQUAL((int64_t)list->struct_size, sizeof(nbor_list) + 24);
    expect_oracle(read_list(run, *list, &run->options, &scene), &run->options, &scene);

    INVALID(nbor_export(run->context,
                        RESIZED((nbor_export_target){0}, sizeof(nbor_export_target) + 8, 1)),
            "newer");
    INVALID(
        nbor_reorder(run->context, RESIZED((nbor_reordering){0}, sizeof(nbor_reordering) + 8, 1)),
        "newer");
    options_bytes[sizeof(nbor_options) + 23] = 1;
    system_bytes[sizeof system] = 1;
    nbor_context *context = NULL;
    INVALID(nbor_init((nbor_options *)options_bytes, &context), "newer");
    INVALID(nbor_build(run->context, (nbor_system *)system_bytes), "newer");
}

TEST(ON_ALL, a_forgotten_struct_size) {
    const Scene scene = gas_scene(random, 10, 3);
    Run *run = built_run((nbor_options){.cutoff = 1}, &scene);
    nbor_context *context = NULL;
    INVALID(nbor_init(&(nbor_options){.cutoff = 1}, &context), "struct_size");
    INVALID(nbor_get(run->context, NBOR_HOST, &(nbor_list){0}), "struct_size");
    INVALID(nbor_get_cells(run->context, NBOR_HOST, &(nbor_cells){0}), "struct_size");
    INVALID(nbor_get_statistics(run->context, &(nbor_statistics){0}), "struct_size");
    INVALID(nbor_export(run->context, &(nbor_export_target){0}), "struct_size");
    INVALID(nbor_reorder(run->context, &(nbor_reordering){0}), "struct_size");
    INVALID(nbor_build(run->context, &(nbor_system){0}), "struct_size");
    INVALID(nbor_build(run->context, &(nbor_system){.struct_size = UINT64_MAX}), "struct_size");
}

/* Structs only grow at their end, so the last fields of the first release never move. */
TEST(ON_ALL, fields_keep_their_places) {
    EXPECT_EQUAL(offsetof(nbor_options, nearest), 180);
    EXPECT_EQUAL(offsetof(nbor_system, periodic_array), 304);
    EXPECT_EQUAL(offsetof(nbor_list, generation), 152);
    EXPECT_EQUAL(offsetof(nbor_list, row_order), 160);
    EXPECT_EQUAL(offsetof(nbor_export_target, needed_capacity), 120);
    EXPECT_EQUAL(offsetof(nbor_cells, neighbor_shifts), 240);
    EXPECT_EQUAL(offsetof(nbor_reordering, destination_stride), 72);
    EXPECT_EQUAL(offsetof(nbor_statistics, refits), 248);
    EXPECT_EQUAL(offsetof(nbor_tree_request, reserved), 68);
    EXPECT_EQUAL(offsetof(nbor_tree, opened_leaves), 224);
}

TEST(ON_ALL, version_and_names) {
    char version[32];
    (void)snprintf(version, sizeof version, "%d.%d.%d", NBOR_VERSION_MAJOR, NBOR_VERSION_MINOR,
                   NBOR_VERSION_PATCH);
    assert_string_equal(nbor_version(), version);
    static const char *const backends[] = {"unknown", "auto",      "cpu",    "cuda",
                                           "hip",     "reference", "unknown"};
    static const char *const sets[] = {"unknown", "portable", "sse4",   "avx2",
                                       "avx512",  "neon",     "unknown"};
    for (int k = 0; k < LENGTH(backends); k++) {
        assert_string_equal(nbor_backend_name(k - 1), backends[k]);
        assert_string_equal(nbor_instruction_set_name(k), sets[k]);
    }
    int32_t devices = -1;
    OK(nbor_query_backend(variant.backend, &devices));
    EXPECT(variant.kind == ON_GPU ? devices > 0 : devices == 0);
    OK(nbor_query_instruction_set(NBOR_PORTABLE));
}

TEST(ON_ALL, only_gpus_that_exist_are_described) {
    int32_t devices = 0;
    const char *text = NULL;
    OK(nbor_query_backend(variant.backend, &devices));
    for (int32_t gpu = 0; variant.kind == ON_GPU && gpu <= devices; gpu++) {
        OK(nbor_describe_gpu(variant.backend, gpu, &text));
        EXPECT(text[0] != 0);
    }
    EXPECT_EQUAL(nbor_describe_gpu(variant.backend, NBOR_GPU(devices), &text),
                 variant.kind == ON_GPU ? NBOR_NO_DEVICE : NBOR_INVALID_ARGUMENT);
    assert_string_equal(text, "");
    EXPECT_EQUAL(nbor_describe_gpu(variant.backend, 0, NULL), NBOR_INVALID_ARGUMENT);
}

/* Every array points into one array of structs, as in a code that keeps its particles so. */
TEST(ON_ALL, arrays_of_structs_are_read_in_place) {
    typedef struct Particle {
        int32_t tag;
        float x[3];
        int32_t body;
        double radius;
    } Particle;
    Scene scene = gas_scene(random, 90, 3);
    scene.precision = NBOR_F32;
    scene_round(&scene);
    nbor_options options = {.cutoff = 1, .outputs = NBOR_VECTORS};
    add_radii(random, &scene, &options, NBOR_RADIUS_SUM);
    add_bodies(random, &scene);
    Particle *particles = SCRATCH(Particle, scene.count);
    for (int32_t i = 0; i < scene.count; i++) {
        const double *x = scene.x[i];
        particles[i] =
            (Particle){i, {(float)x[0], (float)x[1], (float)x[2]}, scene.bodies[i], scene.radii[i]};
    }
    Run *run = open_run(options);
    const int64_t bytes = scene.count * (int64_t)sizeof(Particle);
    const Particle *given = put(run, run->storage.memory, particles, bytes);
    nbor_system system = scene_geometry(&scene);
    system.memory = run->storage.memory;
    system.precision = NBOR_F32;
    system.positions = given->x;
    system.tags = &given->tag;
    system.bodies = &given->body;
    system.radii = &given->radius;
    system.position_stride = system.tag_stride = system.body_stride = system.radius_stride =
        sizeof(Particle);
    system.tag_bytes = 4;
    system.radius_bytes = 8;
    OK(nbor_build(run->context, &system));
    assert_memory_equal(take(run, system.memory, given, bytes), particles, bytes);

    /* Input is read only during the call. */
    OK(nbor_copy(run->context, system.memory, (void *)given, NBOR_HOST, scratch_bytes(bytes),
                 bytes));
    expect_exact(run, &scene);
}
