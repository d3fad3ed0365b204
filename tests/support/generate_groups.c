/* Particles in groups: clusters, batches, and points with their sources. */
#include "generators.h"

#include "scratch.h"

#include <math.h>
#include <stddef.h>

void nest_clusters(Random *random, Scene *scene, int32_t count) {
    scatter(random, scene, count);
    double width = sqrt(dot(scene->cell[0], scene->cell[0]));
    const double shrinkage = random_magnitude(random, 1e-6, 0.5);
    for (int32_t i = 1, center = 0; i < count; i++) {
        if (random_chance(random, 10.0 / count)) {
            center = random_chance(random, 0.8) ? i - 1 : random_integer(random, 0, i - 1);
            width *= shrinkage;
        }
        const double distance = random_chance(random, 0.1) ? 0 : random_uniform(random, 0, width);
        random_vector(random, scene->dimensions, distance, scene->x[i]);
        add_scaled(scene->x[i], 1, scene->x[center]);
    }
    scene_round(scene);
}

Scene plummer_scene(Random *random, int32_t count) {
    Scene scene = scene_cube(0, count, NULL);
    for (int32_t i = 0; i < count; i++) {
        const double mass_inside = random_uniform(random, 1e-9, 0.999);
        random_vector(random, 3, 1 / sqrt(pow(mass_inside, -2.0 / 3) - 1), scene.x[i]);
    }
    return scene;
}

Scene gas_batch(Random *random, int32_t systems, int32_t count, double edge) {
    Scene *members = SCRATCH(Scene, systems);
    for (int32_t s = 0; s < systems; s++)
        members[s] = gas_scene(random, count, edge);
    return scene_batch(members, systems);
}

Scene random_batch(Random *random, double r, int32_t systems, int32_t most) {
    const int32_t count = random_integer(random, 1, systems);
    Scene *members = SCRATCH(Scene, count);
    for (int32_t s = 0; s < count; s++) {
        Scene *member = &members[s];
        do
            *member = random_scene(random, r, most);
        while (member->dimensions != members[0].dimensions ||
               member->precision != members[0].precision);
        if (random_chance(random, 0.3))
            member->count = random_integer(random, 0, 1);
    }
    return scene_batch(members, count);
}

Scene split_into_sets(Random *random, const Scene *scene) {
    const double share = random_uniform(random, 0.1, 0.9);
    bool *is_point = SCRATCH(bool, scene->count);
    for (int32_t i = 0; i < scene->count; i++)
        is_point[i] = random_chance(random, share);
    const Scene sources = scene_select(scene, is_point, false);
    Scene points = scene_select(scene, is_point, true);
    points.sources = scratch_copy(&sources, sizeof sources);
    return points;
}
