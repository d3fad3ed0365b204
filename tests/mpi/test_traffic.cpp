// Who talks to whom, and how much.
#include <algorithm>

#include "part.hpp"
#include "spy.hpp"

namespace {

// The ranks form a ring along x, with domains wider than the range.
Scene rod() {
    Scene scene{.name = "a rod", .cell = {{{4.0 * ranks, 0, 0}, {0, 4, 0}, {0, 0, 4}}}};
    scene.cutoff = 1.2;
    scene.skin = 0.3;
    scene.fill(60 * ranks, 1);
    scene.cuts = NBOR_MPI_BY_LENGTH;
    scene.options.grid[0] = ranks;
    return scene;
}

void test_only_neighbors(bool defers_errors) {
    std::set<int> adjacent{(rank + 1) % ranks, (rank + ranks - 1) % ranks};
    adjacent.erase(rank);
    Scene scene = rod();
    scene.options.defer_errors = defers_errors;
    Part part(scene);
    part.decompose();
    CHECK(part.statistics().neighbors == std::ssize(adjacent));

    const nbor_mpi_statistics before = part.statistics();
    const Spy step = watch([&] {
        SUCCEEDS(part.forward());
        SUCCEEDS(part.reverse());
    });
    CHECK(step.destinations == adjacent);
    CHECK(step.reductions == (defers_errors ? 0 : 2));
    CHECK(step.messages == (defers_errors ? 4 : 2) * std::ssize(adjacent));
    const nbor_mpi_statistics after = part.statistics();
    CHECK(after.messages - before.messages == step.messages);
    CHECK(after.bytes - before.bytes == step.bytes);
    CHECK(after.reductions - before.reductions == step.reductions);

    part.build(NBOR_HALF);
    CHECK(watch([&] { part.stale(); }).reductions == 1);

    for (int round = 0; round < 2; ++round) {
        for (Particle &particle : part.particles)
            particle.x[0] += 1;
        const Spy rebuild = watch([&] {
            SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
            SUCCEEDS(part.make_ghosts());
        });
        CHECK(ranks == 1 || part.statistics().departures > 0);
        CHECK(rebuild.destinations == adjacent);
        CHECK(round == 0 || rebuild.graphs_made == 0);
    }
}

void test_splitting() {
    constexpr int64_t limit = 101; // through the middle of records and of numbers
    Scene scene = triclinic();
    scene.options.max_message_bytes = limit;
    Part part(scene);
    const Spy seen = watch([&] {
        part.decompose();
        check_against_reference(part);
    });
    CHECK(seen.longest_message == limit);
    CHECK(seen.bytes == part.statistics().bytes && seen.messages == part.statistics().messages);
}

} // namespace

void test_traffic() {
    test_only_neighbors(false);
    test_only_neighbors(true);
    test_splitting();
}

// One message of over 2^31 bytes, unsplit by the caller. It takes about 12 GB on 2 ranks.
void test_huge_message() {
    constexpr int64_t words = 1 << 17;
    constexpr int64_t count = 2100;
    Scene scene{.name = "a huge message", .periodic = {false, false, false}, .cell = cube(1)};
    scene.fill(2 * count, 1);
    Part part(scene);
    CHECK(ranks == 2);
    SUCCEEDS(part.migrate(NBOR_MPI_BY_COUNT));
    for (Particle &particle : part.particles)
        particle.x = {-1, -1, -1};
    std::vector<int64_t> payload((rank == 0 ? 2 : 1) * count * words);
    for (int64_t word = 0; word < count * words; ++word)
        payload[word] = part.particles[word / words].tag * words + word % words;

    SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
    auto array = sized<nbor_mpi_array>();
    array.data = payload.data();
    array.type = NBOR_MPI_I64;
    array.components = words;
    const Spy seen = watch([&] { SUCCEEDS(nbor_mpi_migrate(part.mpi, &array, 1)); });
    CHECK(rank == 0 ? part.count == 2 * count : seen.bytes > INT32_MAX);
    for (int64_t word = 0; word < part.count * words; ++word)
        CHECK(payload[word] == part.particles[word / words].tag * words + word % words);
}
