// Stored plans and lists while particles move and the cell changes.
#include <algorithm>

#include "part.hpp"

namespace {

// Deforms everything by 1 + strain and moves each particle. Ghosts are left to nbor_mpi_forward.
void deform(Part &part, const Matrix &strain, double jitter, std::mt19937 &random) {
    const auto strained = [&](const Vector &x) {
        Vector result = x;
        for (int k = 0; k < 3; ++k)
            result[k] += x[0] * strain[0][k] + x[1] * strain[1][k] + x[2] * strain[2][k];
        return result;
    };
    Scene &scene = part.scene;
    for (Vector &row : scene.cell)
        row = strained(row);
    for (Vector &x : scene.positions) {
        x = strained(x);
        for (double &component : x)
            component += std::uniform_real_distribution(-jitter, jitter)(random);
    }
    for (int64_t i = 0; i < part.count; ++i) {
        Particle &particle = part.particles[i];
        const Shift &image = particle.image;
        const Vector away = scene.at({1.0 * image[0], 1.0 * image[1], 1.0 * image[2]});
        for (int k = 0; k < 3; ++k)
            particle.x[k] = scene.positions[particle.tag][k] - away[k];
    }
}

void test_run(const std::string &name, const Matrix &strain, double jitter, int32_t method = 0) {
    constexpr int steps = 24;
    Scene scene = liquid(200);
    scene.name = name;
    scene.method = method;
    scene.fill(20, 9, {-2, -2, -2}, {3, 3, 3});
    Part part(scene);
    part.decompose();
    part.build(NBOR_FULL);
    std::mt19937 random(7);
    int builds = 0;
    for (int step = 0; step < steps; ++step) {
        deform(part, strain, jitter, random);
        SUCCEEDS(part.forward());
        if (part.stale()) {
            // Ghosts must be complete also for particles that have left their domain.
            if (++builds % 2 == 0)
                SUCCEEDS(part.migrate(builds % 4 == 0 ? NBOR_MPI_BY_COUNT : NBOR_MPI_KEEP_CUTS));
            SUCCEEDS(part.make_ghosts());
            part.build(NBOR_FULL);
            CHECK(part.union_of_lists() == part.scene.reference(scene.range()));
        }
        CHECK(std::ranges::includes(part.union_of_lists(), part.scene.reference(scene.cutoff)));
    }
    CHECK(builds >= 2 && builds <= steps / 2);
    SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
    SUCCEEDS(part.make_ghosts());
    check_against_reference(part);
}

void test_far_outside_the_domain() {
    Part part(liquid(200));
    part.decompose();
    std::mt19937 random(8);
    deform(part, {}, 0.9 * part.scene.range(), random);
    SUCCEEDS(part.make_ghosts());
    part.build(NBOR_FULL);
    CHECK(part.union_of_lists() == part.scene.reference(part.scene.range()));
}

// No ghosts and open axes: only the subdomain rule keeps two ranks from each using the whole skin.
void test_own_halo() {
    Scene scene{.name = "one particle moves", .periodic = {false, false, false}, .skin = 0.4};
    for (int other = 0; other < ranks; ++other)
        scene.positions.push_back({1.5 * other, 0, 0});
    Part part(scene);
    CHECK(part.stale());
    part.build(NBOR_HALF);
    for (const bool expected : {false, true}) {
        if (rank == ranks - 1)
            part.particles[0].x[0] -= 0.15;
        CHECK(part.stale() == expected);
    }
}

} // namespace

void test_reuse() {
    test_run("motion", {}, 0.035);
    test_run("motion with the tree", {}, 0.035, NBOR_TREE);
    test_run("a shrinking box", cube(-0.015), 0.01);
    test_run("shear past a whole row", {{{0, 0, 0}, {0.06, 0, 0}, {0, 0.01, 0}}}, 0.005);
    test_far_outside_the_domain();
    test_own_halo();
}
