#include "scenes.hpp"

#include <algorithm>
#include <cmath>

Vector Scene::at(const Vector &fractions) const {
    Vector x{};
    for (int k = 0; k < dimensions; ++k)
        for (int row = 0; row < dimensions; ++row)
            x[k] += fractions[row] * cell[row][k];
    return x;
}

void Scene::fill(int count, uint32_t seed, Vector low, Vector high) {
    std::mt19937 random(seed);
    for (int particle = 0; particle < count; ++particle) {
        Vector fractions;
        for (int axis = 0; axis < 3; ++axis)
            fractions[axis] = std::uniform_real_distribution(low[axis], high[axis])(random);
        positions.push_back(at(fractions));
    }
}

nbor_system Scene::system(int32_t kind) const {
    auto result = sized<nbor_system>();
    result.dimensions = dimensions;
    for (int row = 0; row < 3; ++row) {
        result.periodic[row] = periodic[row] ? kind : NBOR_OPEN;
        for (int k = 0; k < 3; ++k) // what must not be read
            result.cell[row][k] =
                periodic[row] && std::max(row, k) < dimensions ? cell[row][k] : NAN;
    }
    return result;
}

std::vector<Pair> Scene::reference(double radius, int32_t nearest) const {
    std::vector<Pair> pairs;
    if (rank == 0) {
        auto settings = sized<nbor_options>();
        settings.backend = NBOR_REFERENCE;
        settings.cutoff = radius;
        settings.nearest = nearest;
        settings.inclusive = inclusive;
        settings.outputs = NBOR_SHIFTS;
        nbor_system whole = system(NBOR_PERIODIC);
        whole.count = std::ssize(positions);
        whole.positions = positions.data();
        whole.position_stride = sizeof(Vector);
        nbor_context *context = nullptr;
        auto list = sized<nbor_list>();
        SUCCEEDS(nbor_init(&settings, &context));
        SUCCEEDS(nbor_build(context, &whole));
        SUCCEEDS(nbor_get(context, NBOR_HOST, &list));
        for (int32_t i = 0; i < list.rows; ++i)
            for (int64_t slot = list.offsets[i]; slot < list.offsets[i] + list.counts[i]; ++slot) {
                const int32_t *shift = list.shifts + 3 * slot;
                pairs.push_back({i, list.neighbors[slot], {shift[0], shift[1], shift[2]}});
            }
        nbor_free(context);
        std::ranges::sort(pairs);
    }
    return gathered(pairs);
}

Scene liquid(int count) {
    Scene scene{.name = "cubic", .cell = cube(std::cbrt(count / 0.8)), .cutoff = 1.5, .skin = 0.3};
    scene.fill(count, 1);
    return scene;
}

Scene triclinic() {
    Scene scene{.name = "triclinic, left-handed and unwrapped",
                .cell = {{{9, 0.5, -1}, {3.1, -7, 0.2}, {-2.7, 2.2, 8}}},
                .cutoff = 1.7,
                .skin = 0.2};
    scene.fill(400, 2, {-3, -3, -3}, {4, 4, 4});
    return scene;
}

Scene slab_with_empty_ranks() {
    Scene scene{.name = "a slab with empty ranks", .cell = {{{7, 0, 0}, {0, 7, 0}, {0, 0, 40}}}};
    scene.cutoff = 1.6;
    scene.cuts = NBOR_MPI_BY_LENGTH;
    scene.options.grid[2] = ranks;
    scene.fill(300, 3, {0, 0, 0.01}, {1, 1, 0.3});
    return scene;
}

Scene smaller_than_cutoff() {
    Scene scene{.name = "a box smaller than the cutoff",
                .cell = {{{1.1, 0, 0}, {0.3, 0.9, 0}, {-0.2, 0.4, 1.3}}},
                .cutoff = 2.6,
                .skin = 0.3};
    scene.fill(7, 4);
    return scene;
}

Scene lattice(const Matrix &spacing, double cutoff) {
    constexpr int planes = 6; // so that even cuts on 2 and 3 ranks lie on planes
    Scene scene{.name = "a perfect lattice", .cell = spacing, .cutoff = cutoff};
    for (int site = 0; site < planes * planes * planes; ++site) {
        const Shift steps{site % planes, site / planes % planes, site / (planes * planes)};
        scene.positions.push_back(scene.at({1.0 * steps[0], 1.0 * steps[1], 1.0 * steps[2]}));
    }
    for (Vector &row : scene.cell)
        for (double &value : row)
            value *= planes;
    return scene;
}

Scene random_scene(uint32_t seed) {
    std::mt19937 random(seed);
    const auto one_of = [&](int choices) { return static_cast<int>(random() % choices); };
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    // Sums of these are exact in float too, so that single precision has the same pairs.
    const auto coarse = [](double value) { return std::round(value * 256) / 256; };

    Scene scene{.name = "random scene " + std::to_string(seed)};
    scene.dimensions = std::min(1 + one_of(5), 3);
    for (int row = 0; row < 3; ++row) {
        scene.periodic[row] = one_of(4) != 0;
        scene.options.corner[row] = one_of(2) * between(-2, 2);
        for (int k = 0; k < 3; ++k)
            scene.cell[row][k] = coarse(row == k ? between(1.5, 7) : between(-0.6, 0.6));
    }
    scene.cutoff = between(0.4, 2.5);
    scene.skin = one_of(2) * 0.2;
    scene.cuts = one_of(3);
    scene.storage = static_cast<Storage>(one_of(3));
    scene.options.defer_errors = one_of(2);
    scene.options.max_message_bytes = one_of(4) == 0 ? 500 + one_of(500) : 0;
    const double spread = std::array{0.2, 1.0, 3.0}[one_of(3)];
    scene.fill(std::array{1, 5, 40, 90}[one_of(4)], seed, {-0.1, -0.1, -0.1},
               {spread, spread, spread});
    for (Vector &x : scene.positions)
        std::ranges::transform(x, x.begin(), coarse);
    if (scene.dimensions > 1 && scene.periodic[0] && scene.periodic[1] && one_of(2) == 0) {
        const int tilt = one_of(41) - 20; // an unreduced cell
        for (int k = 0; k < 3; ++k)
            scene.cell[1][k] += tilt * scene.cell[0][k];
    }
    return scene;
}
