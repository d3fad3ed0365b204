/* Large systems past each limit, under a cap on memory. Each is refused before a search. */
#include "gravity.h"
#include "verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MILLION = 1000000, SYSTEMS = 4, LAST = MILLION - 1 };

static const rlim_t memory_cap = (rlim_t)2 << 30;

typedef enum Route { CELLS, TREE, BATCH, TWO_SETS, NEAREST, GRAVITY, ROUTES } Route;
static const char *const route_names[] = {"cells",    "tree",    "batch",
                                          "two sets", "nearest", "gravity"};

/* As bits. */
enum { LISTS = 1 << CELLS | 1 << TREE | 1 << BATCH | 1 << TWO_SETS, ALL = (1 << ROUTES) - 1 };

static Scene in_systems(Scene scene) {
    Scene *systems = SCRATCH(Scene, SYSTEMS);
    for (int32_t s = 0; s < SYSTEMS; s++) {
        systems[s] = scene;
        systems[s].count = scene.count / SYSTEMS;
        systems[s].x = scene.x + (int64_t)s * systems[s].count;
    }
    scene.system_count = SYSTEMS;
    scene.systems = systems;
    return scene;
}

static nbor_status call(Route route, nbor_context *context, const nbor_system *system,
                        const nbor_tree_request *request) {
    if (route == GRAVITY)
        return nbor_build_tree(context, system, request);
    if (route != TWO_SETS)
        return nbor_build(context, system);
    const nbor_status status = nbor_build_index(context, system);
    return status ? status : nbor_search(context, system);
}

/* The library's default max_bytes follows the cap. */
static nbor_status call_under_cap(Route route, Run *run, const Scene *scene) {
    const nbor_system *system = stage(run, scene);
    const nbor_tree_request *request = stage_request(run, scene, (nbor_tree_request){0});
    struct rlimit before;
    EXPECT_EQUAL(getrlimit(RLIMIT_AS, &before), 0);
    const rlim_t cap = memory_cap < before.rlim_cur ? memory_cap : before.rlim_cur;
    EXPECT_EQUAL(setrlimit(RLIMIT_AS, &(struct rlimit){cap, before.rlim_max}), 0);
    const nbor_status status = call(route, run->context, system, request);
    EXPECT_EQUAL(setrlimit(RLIMIT_AS, &before), 0);
    return status;
}

static void expect_refused(const char *name, int routes, nbor_options options, Scene scene,
                           nbor_status expected, const char *cause) {
    options.struct_size = sizeof options;
    options.threads = 2;
    for (Route route = 0; route < ROUTES; route++) {
        if (!(routes >> route & 1))
            continue;
        note("%s, %s", name, route_names[route]);
        options.method = route == CELLS ? NBOR_CELLS : route == TREE ? NBOR_TREE : 0;
        options.nearest = route == NEAREST ? 8 : 0;
        Run *run = open_run_as_given(options);
        run->storage = (Storage){0};
        const Scene given = route == BATCH ? in_systems(scene) : scene;
        REFUSED(call_under_cap(route, run, &given), expected, cause);
        const nbor_statistics statistics = statistics_of(run);
        /* This is room for each set's copy and its row counts, but not for an index or entries. */
        EXPECT(statistics.host_bytes <= (route == TWO_SETS ? 110L : 75L) * scene.count);
        EXPECT_EQUAL(statistics.candidates, 0);

        run->options = (nbor_options){sizeof options, .cutoff = 1.1};
        apply_options(run);
        const Scene crystal = lattice_scene(1, 3, 1);
        build_exact(run, &crystal);
        close_runs();
    }
}

static const nbor_options plain = {.cutoff = 1};
static const nbor_options by_radii = {.radius_rule = NBOR_RADIUS_SUM};

static Scene liquid(Random *random) {
    return gas_scene(random, MILLION, 100);
}

static double *filled(double value) {
    double *values = SCRATCH(double, MILLION);
    for (int32_t i = 0; i < MILLION; i++)
        values[i] = value;
    return values;
}

TEST(ON_CPU, a_million_coincident_points) {
    Scene scene = scene_cube(100, MILLION, NULL);
    const nbor_status status = NBOR_LIMIT_EXCEEDED;
    expect_refused("coincident points", LISTS, plain, scene, status, "coincident");
    const nbor_options half = {.cutoff = 1, .pairs = NBOR_HALF, .layout = NBOR_PADDED};
    expect_refused("coincident points, half", LISTS & ~(1 << TWO_SETS), half, scene, status,
                   "coincident");
    scene.radii = filled(0.5);
    expect_refused("coincident points with radii", LISTS, by_radii, scene, status, "coincident");
}

TEST(ON_CPU, lengths_in_different_units) {
    const nbor_options angstrom = {.cutoff = 5};
    Scene scene = gas_scene(random, MILLION, 2e-8);
    expect_refused("cell in metres", LISTS, angstrom, scene, NBOR_LIMIT_EXCEEDED, "unit");
    scene.radii = filled(2.5);
    expect_refused("cell in metres, radii", LISTS, by_radii, scene, NBOR_LIMIT_EXCEEDED, "unit");
    scene = gas_scene(random, MILLION, 2e-2);
    expect_refused("cell in micrometres", LISTS, angstrom, scene, NBOR_LIMIT_EXCEEDED, "unit");
    scene.radii = filled(2.5);
    expect_refused("cell in micrometres, radii", LISTS, by_radii, scene, NBOR_LIMIT_EXCEEDED,
                   "unit");
    scene = scene_cube(20, 0, NULL);
    scene.cell[1][1] = 2e-8;
    scatter(random, &scene, 1000);
    expect_refused("one row in metres", LISTS, angstrom, scene, NBOR_LIMIT_EXCEEDED, "unit");
    scene = gas_scene(random, MILLION, 2000);
    expect_refused("cutoff in metres", LISTS, (nbor_options){.cutoff = 5e-10}, scene,
                   NBOR_LIMIT_EXCEEDED, "unit");
}

TEST(ON_CPU, a_run_that_blew_up) {
    Scene scene = liquid(random);
    scene.x[LAST][1] = -1e200;
    expect_refused("a coordinate of 1e200", ALL, plain, scene, NBOR_LIMIT_EXCEEDED, "blown up");
    scene.x[LAST][1] = 100 * 0x1.8p30;
    expect_refused("a shift past 2^30", LISTS, plain, scene, NBOR_LIMIT_EXCEEDED, "2^30");
    scene.x[LAST][1] = 0;
    scene.radii = filled(0.5);
    scene.radii[LAST] = 1e200;
    expect_refused("a radius of 1e200", LISTS, by_radii, scene, NBOR_LIMIT_EXCEEDED, "radii");
}

TEST(ON_CPU, nan_in_any_array) {
    const Scene sound = liquid(random);
    const nbor_status status = NBOR_INVALID_ARGUMENT;
    double *values = filled(0.5);
    values[LAST] = NAN;
    Scene scene = sound;
    scene.radii = values;
    expect_refused("NaN in radii", LISTS, by_radii, scene, status, "radii: particle 999999");
    scene = sound;
    scene.masses = values;
    expect_refused("NaN in masses", 1 << GRAVITY, plain, scene, status, "masses: particle 999999");
    scene = sound;
    scene.softenings = values;
    expect_refused("NaN in softenings", 1 << GRAVITY, plain, scene, status,
                   "softenings: particle 999999");
    scene = sound;
    scene.cell[2][1] = NAN;
    expect_refused("NaN in the cell", ALL & ~(1 << GRAVITY), plain, scene, status, "cell: row c");
    sound.x[LAST][2] = NAN;
    expect_refused("NaN in positions", ALL, plain, sound, status, "positions: particle 999999");
}

/* Only a search finds this shift, so the statistics must give a late refusal away. */
TEST(ON_CPU, a_late_refusal_counts_its_candidates) {
    const Scene scene = scene_cube(4, 2, (Point[]){{1, 1, 1}, {81.5, 1, 1}});
    Run *run = open_run((nbor_options){.cutoff = 1, .outputs = NBOR_IMAGES});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "NBOR_IMAGES");
    EXPECT(statistics_of(run).candidates > 0);
}

/* Early refusals rest on a lower bound, and one that was too high would refuse a list that fits. */
TEST(ON_CPU, a_refusal_never_overstates_the_entries) {
    int refusals = 0;
    for (int k = 0; k < 60; k++) {
        note("system %d", k);
        Scene scene = random_box(random, 0.4, 2);
        scene.cell[0][0] *= scene.dimensions == 1 ? 0.1 : 1;
        scatter(random, &scene, 600);
        nbor_options options = {.cutoff = 1, .threads = 1, .pairs = k % 2};
        if (random_chance(random, 0.6))
            add_radii(random, &scene, &options, 1 + k % 3);
        else if (random_chance(random, 0.6))
            add_types(random, &scene, &options);
        for (int32_t i = 1; scene.radii && i < scene.count; i++)
            scene.radii[i] = scene.radii[0] * random_uniform(random, 0.8, 1);
        if (k % 5 == 1)
            add_any_filters(random, &scene, &options);
        if (k % 5 == 2 && options.pairs == NBOR_FULL)
            options.nearest = 300;
        if (options.pairs == NBOR_FULL && k % 4 == 0 && !scene.exclusions && !scene.ghost_count)
            scene = split_into_sets(random, &scene);
        const int64_t entries = list_of(built_run(options, &scene)).entries;
        options.max_bytes = 150000;
        const char *const words = "would have at least ";
        const char *bound =
            try_build(open_run(options), &scene) ? strstr(nbor_last_error(), words) : NULL;
        refusals += bound != NULL;
        EXPECT(!bound || strtod(bound + strlen(words), NULL) <= (double)entries);
        close_runs();
    }
    note("%d refusals", refusals);
    EXPECT(refusals > 15);
}
