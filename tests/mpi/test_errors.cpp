// A mistake on one rank is returned on all, none hangs, and nothing is lost.
#include <cmath>
#include <cstddef>
#include <cstring>

#include "part.hpp"

namespace {

bool at_fault() {
    return rank == ranks - 1;
}

void check_refused(nbor_status status, const std::string &words,
                   nbor_status expected = NBOR_INVALID_ARGUMENT) {
    current_case = "the error \"" + words + '"';
    CHECK(status == expected);
    CHECK(std::string(nbor_mpi_last_error()).find(words) != std::string::npos);
}

std::string from_last_rank(const std::string &words) {
    return "rank " + std::to_string(ranks - 1) + ": " + words;
}

template <class Struct>
struct Mistake {
    std::string words;
    void (*make)(Struct &);
    nbor_status status = NBOR_INVALID_ARGUMENT;

    Struct in(Struct value) const {
        if (at_fault())
            make(value);
        return value;
    }
};

const std::vector<Mistake<nbor_mpi_array>> array_mistakes{
    {"arrays[0].data is NULL", [](auto &a) { a.data = nullptr; }},
    {"struct_size is 0", [](auto &a) { a.struct_size = 0; }},
    {"arrays[0] has room for 1 ", [](auto &a) { a.capacity = 1; }, NBOR_TOO_SMALL},
    {"arrays[0].stride is 4", [](auto &a) { a.stride = 4; }},
    {"not aligned", [](auto &a) { a.data = static_cast<char *>(a.data) + 1; }},
    {"arrays[0].type is 9", [](auto &a) { a.type = 9; }},
    {"arrays[0].kind is -1", [](auto &a) { a.kind = -1; }},
    {"arrays[0].memory is 2", [](auto &a) { a.memory = 2; }},
    {"arrays[0].components is -3", [](auto &a) { a.components = -3; }},
    {"arrays[0].first_axis is 3", [](auto &a) { a.first_axis = 3; }},
    {"an image is NBOR_MPI_I32", [](auto &a) { a.kind = NBOR_MPI_IMAGE; }},
    {"the ranks differ", [](auto &a) { a.components = 1; }},
};

void test_options() {
    const std::vector<Mistake<nbor_mpi_options>> mistakes{
        {from_last_rank("options.grid[1] is -2"), [](auto &o) { o.grid[1] = -2; }},
        {"cannot hold", [](auto &o) { o.grid[0] = 11; }},
        {"options.corner[2] is nan", [](auto &o) { o.corner[2] = NAN; }},
        {"options.max_message_bytes is -1", [](auto &o) { o.max_message_bytes = -1; }},
        {"options.gpu_transport is 3", [](auto &o) { o.gpu_transport = 3; }},
        {"backend", [](auto &o) { o.backend = 99; }},
        {"the ranks differ", [](auto &o) { o.defer_errors = 1; }},
    };
    nbor_mpi_context *mpi = nullptr;
    for (const auto &mistake : mistakes) {
        const nbor_mpi_options options = mistake.in(sized<nbor_mpi_options>());
        check_refused(nbor_mpi_init(MPI_COMM_WORLD, &options, &mpi), mistake.words);
        CHECK(mpi == nullptr);
    }
    check_refused(nbor_mpi_init(MPI_COMM_WORLD, nullptr, at_fault() ? nullptr : &mpi),
                  "mpi is NULL");
    auto shared = sized<nbor_options>();
    check_refused(at_fault() ? nbor_mpi_init(MPI_COMM_WORLD, nullptr, &mpi)
                             : nbor_mpi_share_node(MPI_COMM_WORLD, &shared, nullptr),
                  "the ranks differ");
    check_refused(nbor_mpi_init(MPI_COMM_NULL, nullptr, &mpi), "MPI_COMM_NULL");
    check_refused(nbor_mpi_agree(nullptr, NBOR_OK, nullptr), "mpi is NULL");
    nbor_mpi_free(nullptr);
}

void test_other_versions() {
    struct {
        nbor_mpi_options known = sized<nbor_mpi_options>();
        int64_t unknown = 0;
    } newer;
    nbor_mpi_context *mpi = nullptr;
    newer.known.struct_size = sizeof newer;
    SUCCEEDS(nbor_mpi_init(MPI_COMM_WORLD, &newer.known, &mpi));
    nbor_mpi_free(mpi);
    newer.unknown = at_fault() ? 1 : 0;
    check_refused(nbor_mpi_init(MPI_COMM_WORLD, &newer.known, &mpi), "does not know");

    auto older = sized<nbor_mpi_options>();
    older.struct_size = offsetof(nbor_mpi_options, max_message_bytes);
    older.max_message_bytes = -1;
    SUCCEEDS(nbor_mpi_init(MPI_COMM_WORLD, &older, &mpi));
    auto statistics = sized<nbor_mpi_statistics>();
    statistics.struct_size = offsetof(nbor_mpi_statistics, reductions);
    statistics.reductions = statistics.bytes = -7;
    SUCCEEDS(nbor_mpi_get_statistics(mpi, &statistics));
    CHECK(statistics.reductions == -7 && statistics.bytes == 0);
    nbor_mpi_free(mpi);
}

void test_systems(Part &part) {
    const std::vector<Mistake<nbor_system>> mistakes{
        {from_last_rank("system.count is -1"), [](auto &s) { s.count = -1; }},
        {"over the limit", [](auto &s) { s.count = INT32_MAX; }, NBOR_LIMIT_EXCEEDED},
        {"system.positions is NULL", [](auto &s) { s.positions = nullptr; }},
        {"system.positions_z is NULL", [](auto &s) { s.positions_y = s.positions; }},
        {"system.position_stride is 8", [](auto &s) { s.position_stride = 8; }},
        {"system.precision is 5", [](auto &s) { s.precision = 5; }},
        {"system.dimensions is 4", [](auto &s) { s.dimensions = 4; }},
        {"is a batch", [](auto &s) { s.system_count = 2; }},
        {"use NBOR_THROUGH_GHOSTS", [](auto &s) { s.periodic[1] = NBOR_PERIODIC; }},
        {"cell[2][0] is inf", [](auto &s) { s.cell[2][0] = INFINITY; }},
        {"dependent", [](auto &s) { std::memcpy(s.cell[1], s.cell[0], sizeof s.cell[0]); }},
        {"dependent", [](auto &s) { s.cell[2][2] = 0; }},
        {"the ranks differ", [](auto &s) { s.cell[0][0] *= 1.001; }},
    };
    int64_t untouched = -5;
    for (const auto &mistake : mistakes) {
        const nbor_system view = mistake.in(part.system());
        check_refused(nbor_mpi_plan_migration(part.mpi, &view, NBOR_MPI_BY_COUNT, &untouched),
                      mistake.words, mistake.status);
        check_refused(nbor_mpi_plan_ghosts(part.mpi, &view, 1, &untouched), mistake.words,
                      mistake.status);
    }

    nbor_system view = part.system();
    const auto plan_ghosts = [&](double range) {
        return nbor_mpi_plan_ghosts(part.mpi, &view, at_fault() ? range : 1, &untouched);
    };
    const auto plan_migration = [&](int32_t cuts) {
        return nbor_mpi_plan_migration(part.mpi, &view, at_fault() ? cuts : 0, &untouched);
    };
    check_refused(plan_ghosts(NAN), "range is nan");
    check_refused(plan_ghosts(1e10), "units", NBOR_LIMIT_EXCEEDED);
    check_refused(plan_migration(7), "cuts is 7");
    check_refused(plan_migration(NBOR_MPI_BY_COUNT), "the ranks differ");
    check_refused(at_fault() ? plan_ghosts(1) : plan_migration(0), "the ranks differ");

    int32_t stale = -5;
    double &coordinate = part.particles[3].x[1];
    const double sound = coordinate;
    coordinate = at_fault() ? NAN : sound;
    check_refused(plan_migration(0), from_last_rank("particle 3 "));
    check_refused(nbor_mpi_check(part.mpi, part.context, &view, &stale), from_last_rank(""));
    coordinate = at_fault() ? 1e20 : sound;
    check_refused(plan_migration(0), "2^30", NBOR_LIMIT_EXCEEDED);
    check_refused(plan_ghosts(1), "migrate the positions first");
    coordinate = sound;
    check_refused(nbor_mpi_check(part.mpi, at_fault() ? nullptr : part.context, &view, &stale),
                  from_last_rank(""));
    CHECK(untouched == -5 && stale == -5);
}

void test_exchanges(bool defers_errors) {
    Scene scene = liquid();
    scene.options.defer_errors = defers_errors;
    scene.options.max_message_bytes = 1000;
    Part part(scene);
    const auto outcome = [&](nbor_status status) {
        CHECK(!defers_errors || status == NBOR_OK);
        return defers_errors ? nbor_mpi_agree(part.mpi, NBOR_OK, nullptr) : status;
    };
    check_refused(part.make_ghosts(), "call nbor_mpi_plan_migration");
    check_refused(outcome(part.reverse()), "call nbor_mpi_plan_ghosts");
    part.decompose();

    nbor_system view = part.system();
    const nbor_mpi_array positions = part.state()[0];
    for (const auto &mistake : array_mistakes) {
        const nbor_mpi_array sum = mistake.in(part.sums()[1]);
        check_refused(outcome(nbor_mpi_reverse(part.mpi, &sum, 1)), mistake.words, mistake.status);
        const nbor_mpi_array moved = mistake.in(positions);
        check_refused(outcome(nbor_mpi_forward(part.mpi, &view, &moved, 1)), mistake.words,
                      mistake.status);
    }
    check_refused(outcome(nbor_mpi_reverse(part.mpi, &positions, 1)), "cannot be summed");
    check_refused(outcome(nbor_mpi_forward(part.mpi, &view, &positions, at_fault() ? 0 : 1)),
                  from_last_rank("array_count is 0"));
    check_refused(outcome(nbor_mpi_forward(part.mpi, at_fault() ? nullptr : &view, &positions, 1)),
                  from_last_rank("system is NULL"));
    nbor_mpi_array unshifted = positions;
    unshifted.kind = NBOR_MPI_PLAIN;
    check_refused(outcome(nbor_mpi_forward(part.mpi, &view, &unshifted, 1)),
                  "arrays[0] holds the system's positions");
    nbor_system stretched = view;
    stretched.cell[0][0] *= at_fault() ? 1.001 : 1;
    check_refused(outcome(nbor_mpi_forward(part.mpi, &stretched, &positions, 1)),
                  "the ranks differ");
    nbor_system batch = view;
    batch.system_count = at_fault() ? 1 : 0;
    check_refused(outcome(nbor_mpi_forward(part.mpi, &batch, &positions, 1)), "is a batch");
    view.count -= at_fault() ? 1 : 0;
    check_refused(outcome(nbor_mpi_forward(part.mpi, &view, &positions, 1)), "planned for");
    check_against_reference(part);

    SUCCEEDS(part.migrate(NBOR_MPI_KEEP_CUTS));
    check_refused(outcome(part.forward()), "call nbor_mpi_plan_ghosts");
}

// A whole particle as bytes, beside its position, would undo the position's shift.
void test_overlaps() {
    Part part(liquid());
    part.decompose();
    const nbor_system view = part.system();
    const auto forward_with_bytes = [&](size_t offset, size_t bytes) {
        std::array arrays{part.state()[0], part.state()[1]};
        arrays[1].data = reinterpret_cast<char *>(part.particles.data()) + offset;
        arrays[1].components = static_cast<int32_t>(bytes);
        return nbor_mpi_forward(part.mpi, &view, arrays.data(), 2);
    };
    constexpr size_t rest = sizeof(Particle) - sizeof(Vector);
    const std::string words = "arrays[1] overlaps arrays[0]";
    check_refused(forward_with_bytes(0, sizeof(Particle)), words);
    check_refused(forward_with_bytes(sizeof(Vector) - 1, 1), words);
    check_refused(forward_with_bytes(sizeof(Vector), rest + 1), words);
    check_refused(forward_with_bytes(sizeof(Particle), 1), words);
    const std::array twice{part.sums()[1], part.sums()[1]};
    check_refused(nbor_mpi_reverse(part.mpi, twice.data(), 2), words);
    check_against_reference(part);
    SUCCEEDS(forward_with_bytes(sizeof(Vector), rest));
}

// Ghosts reach only so far, so the nearest particles are known only within a cutoff.
void test_nearest_needs_a_cutoff() {
    Part part(liquid());
    part.decompose();
    const nbor_system view = part.system();
    auto options = sized<nbor_options>();
    options.nearest = 3;
    int32_t stale = 0;
    SUCCEEDS(nbor_set_options(part.context, &options));
    check_refused(nbor_mpi_check(part.mpi, part.context, &view, &stale), "needs a cutoff");
    SUCCEEDS(nbor_set_cutoff(part.context, part.scene.cutoff, 0));
    CHECK(part.stale());
}

void test_failed_migration() {
    Part part(triclinic());
    SUCCEEDS(part.plan_migration(NBOR_MPI_BY_COUNT));
    for (const auto &mistake : array_mistakes) {
        std::vector<nbor_mpi_array> arrays = part.state();
        arrays[0] = mistake.in(arrays[0]);
        check_refused(nbor_mpi_migrate(part.mpi, arrays.data(), 4), mistake.words, mistake.status);
    }
    SUCCEEDS(part.carry_out_migration());
    SUCCEEDS(part.make_ghosts());
    check_against_reference(part);
}

} // namespace

void test_errors() {
    CHECK(ranks > 1);
    test_options();
    test_other_versions();
    test_exchanges(false);
    test_exchanges(true);
    test_overlaps();
    test_nearest_needs_a_cutoff();
    test_failed_migration();

    Part part(liquid());
    part.decompose();
    part.build(NBOR_HALF);
    test_systems(part);
    check_refused(nbor_mpi_agree(part.mpi, rank == 0 ? NBOR_OK : 40 + rank, "no disk"),
                  "rank 1: no disk", 41);
    // The old plan has outlived all of that.
    SUCCEEDS(part.forward());
    check_against_reference(part);
}
