// The union of the ranks' lists against the single-process reference, and the balance of domains.
#include <cmath>

#include "part.hpp"

namespace {

void check_scene(const Scene &scene) {
    Part part(scene);
    part.decompose();
    check_against_reference(part);
}

void test_lattices() {
    for (const int32_t cuts : {NBOR_MPI_BY_COUNT, NBOR_MPI_BY_LENGTH}) {
        // Exact numbers, with a shell at the cutoff itself.
        Scene exact = lattice(cube(1), 2);
        exact.cuts = cuts;
        for (const bool inclusive : {false, true}) {
            exact.inclusive = inclusive;
            check_scene(exact);
        }
        Scene skewed = lattice({{{0.7, 0, 0}, {0.35, 0.6, 0}, {0.1, 0.2, 1.1}}}, 1.55);
        skewed.cuts = cuts;
        check_scene(skewed);
    }

    // Rounding decides which pairs of the last shell count, and which side of a cut a plane is on.
    for (const double spacing : {0.1, 0.7, 1.1, 1.6795961913825073})
        for (const Storage storage : {Storage::xyz, Storage::float_xyzw}) {
            Scene scene = lattice(cube(spacing), 2 * spacing);
            scene.name += " with a shell within rounding of the cutoff";
            scene.cuts = NBOR_MPI_BY_LENGTH;
            scene.inclusive = scene.borderline = true;
            scene.storage = storage;
            scene.options.corner[0] = scene.options.corner[1] = -0.5;
            if (storage == Storage::float_xyzw)
                for (Vector &x : scene.positions)
                    for (double &component : x)
                        component = static_cast<float>(component);
            check_scene(scene);
        }
}

// Particles on the cuts, with neighbors at the range itself. Some spacings need the widened halo.
void test_chains() {
    constexpr int sites = 24;
    std::mt19937 random(3);
    for (int trial = 0; trial < 24; ++trial) {
        const double spacing = std::uniform_real_distribution(0.1, 3.0)(random);
        Scene scene{.name = "a chain with spacing " + std::to_string(spacing),
                    .dimensions = 1,
                    .cell = cube(sites * spacing),
                    .cutoff = (1 + trial % 3) * spacing,
                    .inclusive = true,
                    .borderline = true,
                    .cuts = NBOR_MPI_BY_LENGTH};
        for (int site = 0; site < sites; ++site)
            scene.positions.push_back({site * spacing, 0, 0});
        check_scene(scene);
    }
}

void test_unreduced_cell() {
    Scene scene = liquid(200);
    Part plain(scene);
    plain.decompose();
    scene.name = "a cell skewed by many rows";
    scene.cell[1][0] = 40 * scene.cell[0][0];
    Part skewed(scene);
    skewed.decompose();
    check_against_reference(skewed);
    CHECK(over_ranks(skewed.statistics().ghost_count, MPI_SUM) <
          2 * over_ranks(plain.statistics().ghost_count, MPI_SUM));

    Scene flat{.name = "three rows that nearly lie in a plane",
               .cell = {{{20, 0, 0.5}, {-10, 17.3, 0.5}, {-10, -17.3, 0.5}}},
               .cutoff = 2};
    flat.fill(100, 5);
    check_scene(flat);
}

void test_tree() {
    for (Scene scene : {liquid(1500), triclinic(), smaller_than_cutoff()}) {
        scene.name += " with the tree";
        scene.method = NBOR_TREE;
        Part part(scene);
        part.decompose();
        check_against_reference(part);
        auto statistics = sized<nbor_statistics>();
        SUCCEEDS(nbor_get_statistics(part.context, &statistics));
        CHECK(part.count == 0 || statistics.method == NBOR_TREE);
    }
}

// Within a cutoff that the ghosts cover, the ranks find what one process does.
void test_nearest() {
    Part part(liquid());
    part.decompose();
    auto options = sized<nbor_options>();
    options.cutoff = part.scene.range();
    options.nearest = 3;
    SUCCEEDS(nbor_set_options(part.context, &options));
    const nbor_system own = part.system();
    SUCCEEDS(nbor_build(part.context, &own));
    CHECK(part.union_of_lists() == part.scene.reference(options.cutoff, options.nearest));
}

void test_degenerate_systems() {
    check_scene({.name = "no particles", .periodic = {true, false, true}, .cell = cube(5)});
    Scene heap{.name = "coincident particles", .periodic = {false, false, false}};
    heap.positions.assign(20, {1, 2, 3});
    check_scene(heap);
}

void test_start_on_one_rank() {
    Part part(triclinic());
    part.particles = gathered(part.particles);
    part.particles.resize(rank == ranks - 1 ? part.particles.size() : 0);
    part.count = std::ssize(part.particles);
    part.decompose();
    check_against_reference(part);
}

// One plan serves several calls, and a second migration finds nothing to do.
void test_arrays_in_separate_calls() {
    Part part(triclinic());
    SUCCEEDS(part.plan_migration(NBOR_MPI_KEEP_CUTS));
    const int64_t count = part.planned_count;
    for (const nbor_mpi_array &array : part.state())
        SUCCEEDS(nbor_mpi_migrate(part.mpi, &array, 1));
    part.particles.resize(part.count = count);

    const std::vector<Particle> before = part.particles;
    SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
    CHECK(part.statistics().departures == 0 && part.count == count);
    for (int64_t i = 0; i < count; ++i)
        CHECK(part.particles[i].tag == before[i].tag && part.particles[i].x == before[i].x);
    SUCCEEDS(part.make_ghosts());
    check_against_reference(part);
}

nbor_mpi_statistics check_balanced(const Scene &scene) {
    Part part(scene);
    SUCCEEDS(part.migrate(NBOR_MPI_BY_COUNT));
    // Each of the three cuts rounds to a whole particle.
    CHECK(std::abs(part.count - std::ssize(scene.positions) / ranks) <= 2);
    return part.statistics();
}

} // namespace

void test_pairs() {
    for (const Scene &scene : {liquid(), triclinic(), smaller_than_cutoff()})
        check_scene(scene);

    Part slab(slab_with_empty_ranks());
    slab.decompose();
    CHECK(ranks == 1 || over_ranks(slab.count, MPI_MIN) == 0);
    check_against_reference(slab);

    test_lattices();
    test_chains();
    test_unreduced_cell();
    test_tree();
    test_nearest();
    test_degenerate_systems();
    test_start_on_one_rank();
    test_arrays_in_separate_calls();
    for (uint32_t seed = 0; seed < 30; ++seed)
        check_scene(random_scene(1000 * ranks + seed));
}

void test_balance() {
    Scene droplets{.name = "two droplets on a diagonal", .cell = cube(100)};
    droplets.fill(2000, 1, {0.1, 0.1, 0.1}, {0.2, 0.2, 0.2});
    droplets.fill(1001, 2, {0.7, 0.7, 0.7}, {0.75, 0.75, 0.75});
    check_balanced(droplets);

    Scene across{.name = "a droplet across the cell's corner", .cell = cube(100)};
    across.fill(3000, 3, {-0.1, 0.4, 0.4}, {0.1, 0.6, 0.6});
    const nbor_mpi_statistics compact = check_balanced(across);
    CHECK(ranks != 8 || (compact.grid[0] == 2 && compact.grid[1] == 2));

    Scene film{.name = "a film in a tall box", .cell = {{{50, 0, 0}, {0, 50, 0}, {0, 0, 500}}}};
    film.fill(3000, 4, {0, 0, 0.5}, {1, 1, 0.505});
    CHECK(check_balanced(film).grid[2] == 1);

    Scene outlier{.name = "a far outlier", .periodic = {false, false, false}, .cell = cube(10)};
    outlier.fill(3000, 5);
    outlier.positions.push_back({1e12, -1e9, 5});
    check_balanced(outlier);

    Scene crystal = lattice(cube(1), 1);
    crystal.options.grid[0] = ranks;
    Part planes(crystal);
    SUCCEEDS(planes.migrate(NBOR_MPI_BY_COUNT));
    const double cut = 6 * planes.statistics().upper[0];
    CHECK(ranks > 6 || rank == ranks - 1 || std::abs(cut - std::floor(cut) - 0.5) < 1e-9);

    // The same handle follows particles that gather elsewhere, but only when asked to.
    Part part(liquid(3000));
    SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
    for (Particle &particle : part.particles)
        particle.x = {particle.x[0] / 50, particle.x[1] / 50, particle.x[2] / 5};
    SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
    CHECK(ranks == 1 || part.statistics().largest_count > 4500 / ranks);
    SUCCEEDS(part.migrate(NBOR_MPI_BY_COUNT));
    CHECK(part.statistics().largest_count <= 3000 / ranks + 2 &&
          part.statistics().grid[2] == ranks);
}
