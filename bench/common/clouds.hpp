// Systems whose density or radii vary widely. Every generator is deterministic.
#pragma once

#include "systems.hpp"

namespace bench {

// Uniform in a periodic cube, at density 1.
Particles gas(int count);

// A Plummer sphere of scale radius 1 in open space, without its outermost 1% of mass.
Particles plummer_sphere(int count);

// 24 Plummer spheres with scale radii spread 30:1, and a tenth of the particles uniform, in an open
// unit cube.
Particles clumps(int count);

struct Grains {
    Particles particles;
    std::vector<double> radii;
};

// A periodic packing in spatial order. Diameters run from 1 to `spread`, and the number of grains
// above a diameter falls with its power 2.5, as in crushed rock.
Grains packed_grains(int count, double spread);

// In the order of a k-d tree's leaves, which follows any density.
Particles in_spatial_order(Particles particles);

} // namespace bench
