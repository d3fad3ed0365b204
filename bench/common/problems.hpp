// Particles together with the list that is wanted of them, for the CPU and GPU benchmarks alike.
#pragma once

#include "context.hpp"
#include "systems.hpp"

namespace bench {

struct Problem {
    Particles particles;
    nbor_options rule = sized<nbor_options>(); // only the fields that say what the list holds
    std::vector<double> radii{};
    std::vector<int32_t> types{}, bodies{};
    std::vector<double> type_cutoffs{};

    // The last particles are ghosts, which stand in for the periodic axes.
    int64_t ghost_count = 0;
    std::vector<int64_t> tags{};

    // The tags that each particle excludes, as CSR.
    std::vector<int64_t> exclusion_offsets{};
    std::vector<int64_t> exclusions{};
    std::vector<int32_t> exclusion_levels{};

    // Of a batch.
    std::vector<int64_t> system_offsets{};
    std::vector<std::array<Vector, 3>> cells{};

    // The second set, whose points get the rows.
    Particles points{};
    std::vector<double> point_radii{};

    [[nodiscard]] bool has_two_sets() const { return points.count() > 0; }
    // Views, valid while the problem stays in place.
    [[nodiscard]] nbor_options options() const; // the rule with its table
    [[nodiscard]] nbor_system system() const;
    [[nodiscard]] nbor_system point_system() const;
};

// A full list.
Problem within(Particles particles, double cutoff);

// Each particle is the first of its own k, as in SciPy.
Problem nearest(Particles particles, int32_t k);

// A half list of packed_grains, with a skin of the smallest diameter.
Problem touching_grains(int count, double spread);

// PySPH's list: r = 2 max(hi, hj), self pairs included. Each h is set so that the particle's own
// 2 h holds 50 particles.
Problem smoothed(Particles particles);

// A half list of water at 10 + 2 angstrom, without the pairs inside a molecule.
Problem bonded_water(int cells);

// Moves every other particle into the second set.
Problem split_in_two(const Problem &whole);

// A full list with shifts. The systems are all periodic, or all open.
Problem batch_of(const std::vector<Particles> &systems, double cutoff);

} // namespace bench
