// Systems for the pair loops, and what the oracle's pairs add up to in them.
#pragma once

#include <functional>
#include <nbor/pairs.hpp>
#include <optional>

namespace loop_test {

// Uses every kind of parameter, and every function that numbers have. It is smooth, and goes to 0
// at no cutoff, so a lost pair shows.
template <bool costly>
struct AllMath {
    static constexpr bool is_costly = costly;

    template <class Pair>
    NBOR_PAIR_FUNCTION auto operator()(const Pair &pair) const {
        const auto r = sqrt(pair.r2), charges = pair.i[0] * pair.j[0];
        auto force = pair.types[0] * exp(-r) + pair.types[1] / (1 + pair.r2);
        force += max(pair.i[1], pair.j[1]) - min(pair.i[1], pair.j[1]) * (pair.level + 1);
        force *= select(((charges < 0) | (charges >= 9)) & (pair.types[0] > 0), 1, 2);
        return interaction(force, fma(abs(charges), log(2 + r), 1), charges * erfc(r) + pair.level);
    }
};

using Everything = AllMath<true>;

struct LennardJones {
    template <class Pair>
    NBOR_PAIR_FUNCTION auto operator()(const Pair &pair) const {
        const auto s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
        return interaction(24 * s2 * s6 * (2 * s6 - 1), 4 * s6 * (s6 - 1));
    }
};

// Its energies are exp and log of a parameter, and its force is as steep as docs/pair-loop.md
// allows.
struct Extremes {
    template <class Pair>
    NBOR_PAIR_FUNCTION auto operator()(const Pair &pair) const {
        return interaction(0 * pair.r2 + 1e28, 1 / (1 + exp(pair.i[0])), log(pair.i[0]));
    }
};

// All arrays are on the host, and `system` has none of them yet.
struct Case {
    nbor_options options{};
    nbor_system system{};
    std::vector<double> positions, cutoffs;
    std::vector<int32_t> types, levels;
    std::vector<int64_t> tags, excluded, exclusion_offsets;
    std::vector<double> of_particles[2], of_types[2];
    // The same particles a little later, some of them wrapped.
    std::vector<double> later_positions;
};

struct Result {
    std::vector<double> forces;
    nbor::Sums sums;
};

// The result is that of Everything at the later positions.
Case random_case(uint64_t seed, Result &expected);

// Throws unless the two agree to this share of their largest terms.
void expect_close(const Result &result, const Result &expected, double tolerance);

struct Reference {
    Case system;
    double energy, virial; // The virial is 0 where none is published.
    int digits;
};

// NIST's Lennard-Jones configurations, or none if NBOR_SHARED_DIR is not set.
std::vector<Reference> nist_references();

// A liquid that several threads would share, with its corner this far from the origin.
Case liquid(double distance);

void expect(bool condition, const std::string &what);

// Throws unless the call throws an Error with these words.
void expect_refusal(const std::function<void()> &call, const std::string &words);

} // namespace loop_test
