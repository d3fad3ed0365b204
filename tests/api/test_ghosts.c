/* Ghosts, with the ranks of a domain decomposition simulated one after another. */
#include "verify.h"

#include <math.h>
#include <string.h>

/* A whole system, cut into slabs[axis] slabs of its fractional coordinates. */
typedef struct World {
    Scene scene;
    Point *fractions;
    int32_t axes[3]; /* as the ranks see them */
    int32_t slabs[3];
    Point halo; /* r as a fraction of the cell's height */
} World;

/* Particle k of a rank is image images[k].shift of the world's particle images[k].j. */
typedef struct Rank {
    Scene scene;
    Entries images;
} Rank;

static void cross(const double a[3], const double b[3], double product[3]) {
    for (int c = 0; c < 3; c++)
        product[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

static World random_world(Random *random, int32_t most) {
    World world = {.scene = random_box(random, 0.8, 4)};
    Scene *scene = &world.scene;
    const double edge = sqrt(dot(scene->cell[0], scene->cell[0]));
    scatter(random, scene, random_integer(random, 1, (int32_t)(most * edge / 4)));
    double cell[3][3];
    memcpy(cell, scene->cell, sizeof cell);
    for (int axis = scene->dimensions; axis < 3; axis++)
        cell[axis][axis] = 1;
    world.fractions = SCRATCH(Point, scene->count);
    for (int axis = 0; axis < 3; axis++) {
        Point normal;
        cross(cell[(axis + 1) % 3], cell[(axis + 2) % 3], normal);
        const double height = dot(normal, cell[axis]);
        world.halo[axis] = 1.001 * sqrt(dot(normal, normal)) / fabs(height);
        for (int32_t i = 0; i < scene->count; i++)
            world.fractions[i][axis] = dot(scene->x[i], normal) / height;
        const bool by_library = scene->periodic[axis] && random_chance(random, 0.25);
        world.axes[axis] =
            scene->periodic[axis] && !by_library ? NBOR_THROUGH_GHOSTS : scene->periodic[axis];
        const bool cut = axis < scene->dimensions && !by_library && random_chance(random, 0.4);
        world.slabs[axis] = cut ? random_integer(random, 2, 3 - axis / 2) : 1;
    }
    add_tags(random, scene);
    return world;
}

/* Whether the image lies in the rank's domain, or in the halo around it. */
static bool lies_in(const World *world, int32_t rank, const Entry *image, bool with_halo) {
    for (int axis = 0; axis < 3; rank /= world->slabs[axis++]) {
        const double width = 1.0 / world->slabs[axis];
        const double start = rank % world->slabs[axis] * width;
        const double margin = with_halo ? world->halo[axis] : 0;
        const double fraction = world->fractions[image->j][axis] + image->shift[axis];
        if (fraction < start - margin || fraction >= start + width + margin)
            return false;
    }
    return true;
}

static void collect_ghosts(const World *world, int32_t rank, Entries *images) {
    int32_t reach[3];
    int32_t shifts = 1;
    for (int axis = 0; axis < 3; axis++) {
        reach[axis] =
            world->axes[axis] == NBOR_THROUGH_GHOSTS ? (int32_t)ceil(world->halo[axis]) : 0;
        shifts *= 2 * reach[axis] + 1;
    }
    for (int32_t code = 0; code < shifts; code++) {
        Entry image = {0};
        for (int32_t axis = 0, rest = code; axis < 3; rest /= 2 * reach[axis++] + 1)
            image.shift[axis] = rest % (2 * reach[axis] + 1) - reach[axis];
        for (; image.j < world->scene.count; image.j++)
            if (lies_in(world, rank, &image, true) && !lies_in(world, rank, &image, false))
                entries_append(images, image);
    }
}

static void *gather(const void *values, size_t bytes, const Entries *images, int32_t count) {
    if (!values)
        return NULL;
    char *gathered = scratch_bytes(count * (int64_t)bytes);
    for (int32_t k = 0; k < count; k++)
        memcpy(gathered + k * bytes, (const char *)values + images->items[k].j * bytes, bytes);
    return gathered;
}

static Rank rank_of(const World *world, int32_t index) {
    const Scene *whole = &world->scene;
    Rank rank = {.scene = *whole};
    for (Entry image = {0}; image.j < whole->count; image.j++)
        if (lies_in(world, index, &image, false))
            entries_append(&rank.images, image);
    Scene *scene = &rank.scene;
    scene->count = (int32_t)rank.images.count;
    collect_ghosts(world, index, &rank.images);
    const int32_t size = (int32_t)rank.images.count;
    scene->ghost_count = size - scene->count;
    memcpy(scene->periodic, world->axes, sizeof scene->periodic);
    scene->x = gather(whole->x, sizeof(Point), &rank.images, size);
    scene->tags = gather(whole->tags, 8, &rank.images, size);
    scene->radii = gather(whole->radii, 8, &rank.images, size);
    scene->types = gather(whole->types, 4, &rank.images, size);
    scene->bodies = gather(whole->bodies, 4, &rank.images, size);
    scene->exclusions = gather(whole->exclusions, sizeof(Exclusions), &rank.images, scene->count);
    for (int32_t k = 0; k < size; k++)
        scene_shift(whole, rank.images.items[k].shift, scene->x[k]);
    return rank;
}

static Entry in_world(const Rank *rank, Entry entry) {
    const Entry *image = &rank->images.items[entry.j];
    entry.i = rank->images.items[entry.i].j;
    entry.j = image->j;
    for (int axis = 0; axis < 3; axis++)
        entry.shift[axis] += image->shift[axis];
    return entry;
}

static bool is_self_pair(const Entry *entry) {
    return entry->i == entry->j && !entry->shift[0] && !entry->shift[1] && !entry->shift[2];
}

/* Each rank has the oracle's list, and together they have each pair of the world as an engine
 * needs it: once with newton on, and once per owned end with newton off. */
static void check_ranks(const World *world, nbor_options options) {
    options.outputs |= NBOR_SHIFTS;
    Run *run = open_run(options);
    Entries all = {0};
    for (int32_t index = 0; index < world->slabs[0] * world->slabs[1] * world->slabs[2]; index++) {
        const Rank rank = rank_of(world, index);
        note("rank %d", index);
        const Entries entries = build_exact(run, &rank.scene);
        for (int64_t k = 0; k < entries.count; k++) {
            const Entry *entry = &entries.items[k];
            if (entry->i >= rank.scene.count)
                continue;
            entries_append(&all, in_world(&rank, *entry));
            if (options.pairs == NBOR_HALF_BY_INDEX && entry->j < rank.scene.count &&
                !is_self_pair(entry))
                entries_append(&all, entry_mirror(in_world(&rank, *entry)));
        }
    }
    note("all ranks together");
    options.outputs = NBOR_SHIFTS;
    options.pairs = options.pairs == NBOR_HALF ? NBOR_HALF : NBOR_FULL;
    expect_oracle(entries_project(all, NBOR_SHIFTS, NBOR_F64, false), &options, &world->scene);
}

PROPERTY(ON_ALL, 40, ranks_add_up_to_the_whole_system) {
    const World world = random_world(random, 60);
    nbor_options options = random_options(random, 1);
    if (random_chance(random, 0.3))
        random_tuning(random, &options, 1);
    check_ranks(&world, options);
}

PROPERTY(ON_ALL, 40, ranks_with_exclusions_and_other_rules) {
    World world = random_world(random, 40);
    nbor_options options = random_options(random, 1);
    add_any_cutoff_rule(random, &world.scene, &options);
    /* A rank with negative radii alone would have no r within the limits. */
    for (int32_t i = 0; world.scene.radii && i < world.scene.count; i++)
        world.scene.radii[i] = fmax(world.scene.radii[i], 0x1p-10);
    if (random_chance(random, 0.2))
        add_bodies(random, &world.scene);
    add_exclusions(random, &world.scene, &options);
    check_ranks(&world, options);
}

PROPERTY(ON_ALL, 20, ghost_rows) {
    World world = random_world(random, 10);
    nbor_options options = random_options(random, 1);
    options.ghost_rows = 1;
    if (random_chance(random, 0.5))
        add_exclusions(random, &world.scene, &options);
    check_ranks(&world, options);
}

/* Ghosts need not surround the owned particles, nor be near them. */
PROPERTY(ON_ALL, 30, any_particles_as_ghosts) {
    Scene scene = random_scene(random, 1, 150);
    nbor_options options = random_options(random, 1);
    options.ghost_rows = random_chance(random, 0.3);
    disguise(random, &scene, 1);
    place_on_cutoff(random, &scene, &options);
    add_tags(random, &scene);
    scene.ghost_count = random_integer(random, 0, scene.count);
    scene.count -= scene.ghost_count;
    check_scene(options, &scene);
}

TEST(ON_ALL, a_rank_with_ghosts_alone) {
    Scene scene = gas_scene(random, 30, 2);
    add_tags(random, &scene);
    scene.ghost_count = scene.count;
    scene.count = 0;
    nbor_options options = {.cutoff = 1, .skin = 0.1, .layout = NBOR_CSR};
    for (options.pairs = NBOR_FULL; options.pairs <= NBOR_HALF_BY_INDEX; options.pairs++) {
        Run *run = open_run(options);
        EXPECT_EQUAL(build_exact(run, &scene).count, 0);
        EXPECT(!update(run, &scene));
    }
}

/* Of two opposite images, the one ahead in z, y, x is listed, whatever noise there is below
 * 1e-4 r in the axes before. */
TEST(ON_ALL, own_images_are_decided_by_z_y_x) {
    static const Point ahead[] = {{-1, -1, 1},     {-1, 1, 0},          {1, 0, 0},
                                  {0, 1, -1.9e-4}, {1, -1.9e-4, -1e-9}, {-1, -1, 2.1e-4},
                                  {-1, 2.1e-4, 0}};
    for (int k = 0; k < LENGTH(ahead); k++) {
        note("image %d", k);
        Scene scene = scene_cube(0, 3, NULL);
        scene.count = 1;
        scene.ghost_count = 2;
        scene.tags = (int64_t[]){7, 7, 7};
        add_scaled(scene.x[1 + k % 2], 1, ahead[k]);
        add_scaled(scene.x[2 - k % 2], -1, ahead[k]);
        const Entries entries =
            check_scene((nbor_options){.cutoff = 2, .pairs = NBOR_HALF}, &scene);
        EXPECT_EQUAL(entries.count, 1);
        EXPECT_EQUAL(entries.items[0].j, 1 + k % 2);
    }
}

TEST(ON_ALL, a_half_list_with_ghosts_needs_tags) {
    Scene scene = gas_scene(random, 10, 3);
    scene.count = scene.ghost_count = 5;
    INVALID(try_build(open_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF}), &scene), "tags");
    check_scene((nbor_options){.cutoff = 1, .pairs = NBOR_HALF_BY_INDEX}, &scene);
}
