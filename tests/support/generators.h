/* Scenes and options for tests. `r` is the list radius that a scene is scaled for. */
#ifndef NBOR_TEST_GENERATORS_H
#define NBOR_TEST_GENERATORS_H

#include "random.h"
#include "scene.h"

/* ---- Geometry ---- */

/* Uniform in a periodic cube. */
Scene gas_scene(Random *random, int32_t count, double edge);

/* A periodic cube of simple cubic (1 site per cell), bcc (2) or fcc (4) cells. */
Scene lattice_scene(int32_t sites, int32_t cells_per_edge, double constant);

/* No particles; any dimension, periodicity, shape, handedness and orientation, with edges between
 * the two lengths. */
Scene random_box(Random *random, double shortest_edge, double longest_edge);

/* Replaces the particles with ones that are uniform in the cell. */
void scatter(Random *random, Scene *scene, int32_t count);

/* Any box from well below r to a million r, as a gas or as droplets, in either precision. It has up
 * to `most` particles, and fewer where rows are long. */
Scene random_scene(Random *random, double r, int32_t most);

/* Replaces the particles with clusters within clusters, each much smaller than the one around it,
 * down to particles that coincide. */
void nest_clusters(Random *random, Scene *scene, int32_t count);

/* A Plummer sphere of scale radius 1 in open space. */
Scene plummer_scene(Random *random, int32_t count);

/* Cubes of gas that all start at the origin, so that only the offsets keep them apart. */
Scene gas_batch(Random *random, int32_t systems, int32_t count, double edge);

/* Up to `systems` unlike ones of up to `most` particles; some are empty, or have one particle. */
Scene random_batch(Random *random, double r, int32_t systems, int32_t most);

/* Deals the particles into points, which it returns, and their sources. */
Scene split_into_sets(Random *random, const Scene *scene);

/* Another basis of the same lattice. */
void unreduce_cell(Random *random, Scene *scene);

/* Moves each particle by up to `cells` whole cells along each periodic axis. */
void unwrap(Random *random, Scene *scene, int32_t cells);

/* Moves all particles by one vector. */
void translate(Random *random, Scene *scene, double distance);

/* Moves each particle by its own vector of this length. */
void jiggle(Random *random, Scene *scene, double distance);

/* Maps positions and cell by the identity plus a matrix with elements up to `strain`. */
void deform(Random *random, Scene *scene, double strain);

/* At random: unreduces, unwraps, and translates up to near the library's limits. */
void disguise(Random *random, Scene *scene, double r);

/* Moves about half the particles to the list radius of an image of another, exactly or with a
 * relative error between one ulp and the width of a float's rounding. */
void place_on_cutoff(Random *random, Scene *scene, const nbor_options *options);

/* ---- Options and per-particle data ---- */

/* Any pair mode, layout and outputs but NBOR_IMAGES, with cutoff + skin near r. */
nbor_options random_options(Random *random, double r);

void random_tuning(Random *random, nbor_options *options, double r);

/* These two replace the uniform cutoff with pair cutoffs that are at most as long. */
void add_types(Random *random, Scene *scene, nbor_options *options);
void add_radii(Random *random, Scene *scene, nbor_options *options, int32_t rule);

/* Shrinks most radii, by up to `ratio`. */
void spread_radii(Random *random, Scene *scene, double ratio);

/* Keeps the uniform cutoff, or calls one of the two. */
void add_any_cutoff_rule(Random *random, Scene *scene, nbor_options *options);

/* Distinct and in no order; sometimes alike in their low 32 bits. */
void add_tags(Random *random, Scene *scene);

void add_bodies(Random *random, Scene *scene);

/* Between particles within the cutoff and a few others, with any action per level. */
void add_exclusions(Random *random, Scene *scene, nbor_options *options);

/* Any of the three above, or none, for one set of particles in general position. */
void add_any_filters(Random *random, Scene *scene, nbor_options *options);

#endif
