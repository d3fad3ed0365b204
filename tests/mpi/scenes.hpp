// Whole systems, the same on every rank, and their pairs according to NBOR_REFERENCE.
#pragma once

#include <array>
#include <compare>
#include <random>

#include "checks.hpp"

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;
using Shift = std::array<int32_t, 3>;

// i and j are tags, which are indices into the scene, and the shift is for the scene's positions.
struct Pair {
    int32_t i;
    int32_t j;
    Shift shift;

    auto operator<=>(const Pair &) const = default; // NOLINT(modernize-use-nullptr): of its <=> 0
    Pair reversed() const { return {j, i, {-shift[0], -shift[1], -shift[2]}}; }
};

enum class Storage { xyz, separate, float_xyzw };

struct Scene {
    std::string name;
    int dimensions = 3;
    std::array<bool, 3> periodic{true, true, true};
    Matrix cell{};
    std::vector<Vector> positions{};
    double cutoff = 1;
    double skin = 0;
    bool inclusive = false;
    int32_t method = 0;
    // Pairs lie within rounding of the range: ghosts must be there, but lists may differ.
    bool borderline = false;

    int32_t cuts = NBOR_MPI_BY_COUNT;
    Storage storage = Storage::xyz;
    nbor_mpi_options options = sized<nbor_mpi_options>();

    double range() const { return cutoff + skin; }
    Vector at(const Vector &fractions) const;
    // Adds particles at random fractions of the cell, from `low` to `high`.
    void fill(int count, uint32_t seed, Vector low = {0, 0, 0}, Vector high = {1, 1, 1});
    // An empty description, with the cell and `kind` on each periodic axis.
    nbor_system system(int32_t kind) const;
    // The full list, sorted.
    std::vector<Pair> reference(double radius, int32_t nearest = 0) const;
};

constexpr Matrix cube(double edge) {
    return {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}};
}

Scene liquid(int count = 400);
Scene triclinic();
Scene slab_with_empty_ranks();
Scene smaller_than_cutoff();
Scene lattice(const Matrix &spacing, double cutoff);
Scene random_scene(uint32_t seed);
