// Particle systems for benchmarks. Every generator is deterministic.
#pragma once

#include <nbor.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace bench {

using Vector = std::array<double, 3>;

// The standard Lennard-Jones melt, in reduced units.
constexpr double melt_density = 0.8442;
constexpr double melt_cutoff = 2.5;
constexpr double melt_skin = 0.3;

// Particles in a cell with its corner at the origin and rows (lx,0,0), (xy,ly,0), (xz,yz,lz).
struct Particles {
    std::vector<Vector> positions;
    std::array<Vector, 3> cell{};
    bool periodic = true;

    [[nodiscard]] int64_t count() const { return static_cast<int64_t>(positions.size()); }
    // A view of the host positions, valid while they stay in place.
    [[nodiscard]] nbor_system system() const;
};

// Lattices of cells^3 and 4 * cells^3 particles.
Particles simple_cubic(int cells, double density = melt_density);
Particles fcc(int cells, double density = melt_density);

// 2 * cells^3 atoms, in angstrom.
Particles cesium_chloride(int cells);

// 3 * cells^3 atoms at the density of liquid water, in angstrom: rigid molecules in O, H, H order,
// turned at random, on a disordered lattice.
Particles water(int cells);

// The particles within the largest sphere that fits a rectangular cell, in the middle of a cell
// `widening` times as wide.
Particles droplet(const Particles &liquid, double widening);

Particles replicated(const Particles &particles, std::array<int, 3> copies);

// Each particle moves by exactly `distance`, in a random direction, and is not wrapped.
Particles displaced(Particles particles, double distance, uint32_t seed = 1);
Particles translated(Particles particles, Vector offset);
Particles wrapped(Particles particles);

// Scales the particles and the cell, then shears both by xy = xz = yz = tilt.
Particles deformed(Particles particles, double scale, double tilt);

Particles shuffled(Particles particles);
// In the order of cubic bins, x fastest, as MD engines keep their atoms.
Particles sorted_by_bin(Particles particles, double bin_size);

// A cache in this machine's byte order. Both throw on failure.
void save(const Particles &particles, const std::filesystem::path &path);
Particles load(const std::filesystem::path &path);

} // namespace bench
