// The force field and the start of the melt, for the pair loops of both the CPU and CUDA.
#pragma once

#include <random>

#include <nbor/pairs.hpp>

struct LennardJones {
    template <class Pair>
    NBOR_PAIR_FUNCTION auto operator()(const Pair &pair) const {
        const auto s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
        // The energy is shifted to 0 at the cutoff of 2.5, so that the total is conserved.
        return interaction(s2 * s6 * (48 * s6 - 24), 4 * s6 * (s6 - 1) + 0.016316891136);
    }
};

// An fcc crystal at LAMMPS's density of 0.8442 and temperature of 1.44.
struct HotCrystal {
    explicit HotCrystal(int cells) : count(4 * cells * cells * cells) {
        const double constant = std::cbrt(4 / 0.8442);
        std::mt19937 random(1);
        std::normal_distribution<double> maxwell(0, std::sqrt(1.44));
        for (int i = 0; i < count; i++)
            for (int axis = 0, rest = i / 4; axis < 3; axis++, rest /= cells) {
                const bool is_centred = i % 4 != 3 && i % 4 != axis;
                x.push_back(constant * (rest % cells + (is_centred ? 0.5 : 0)));
                v.push_back(maxwell(random));
            }
        system.count = count;
        for (int axis = 0; axis < 3; axis++) {
            system.cell[axis][axis] = constant * cells;
            system.periodic[axis] = NBOR_PERIODIC;
        }
    }

    int count;
    std::vector<double> x, v;
    nbor_system system{}; // Its positions are not set.
};
