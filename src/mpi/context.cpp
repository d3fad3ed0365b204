#include "context.hpp"

#include "sized_structs.hpp"

using namespace nbor;
using namespace nbor::mpi;

nbor_mpi_options nbor_mpi_context::read_options(Team &team, const nbor_mpi_options *given) {
    auto options =
        given != nullptr ? read_struct(given, "options") : default_struct<nbor_mpi_options>();
    for (int axis = 0; axis < 3; ++axis) {
        expect(options.grid[axis] >= 0, "options.grid[", axis, "] is ", options.grid[axis],
               "; it must not be negative");
        expect(std::abs(options.corner[axis]) <= 0x1p20, "options.corner[", axis, "] is ",
               options.corner[axis], "; it counts rows of the cell, up to 2^20");
        team.sign(options.grid[axis]);
        team.sign(options.corner[axis]);
    }
    // Refuses a grid that cannot fit, whatever the particles.
    choose_shape(team.size(), std::to_array(options.grid), 3, {}, std::nullopt);
    expect(options.max_message_bytes >= 0 && options.max_message_bytes <= INT32_MAX,
           "options.max_message_bytes is ", options.max_message_bytes, "; use 0 to 2^31 - 1");
    if (options.max_message_bytes == 0)
        options.max_message_bytes = INT32_MAX;
    team.sign(static_cast<double>(options.max_message_bytes));
    team.sign(options.defer_errors != 0 ? 1 : 0);
    return options;
}

void nbor_mpi_context::adopt(Team &&team) noexcept {
    team_ = std::move(team);
    team_.max_message_bytes = options_.max_message_bytes;
}

void nbor_mpi_context::check(nbor_context *context, const nbor_system *system, int32_t *stale) {
    expect(stale != nullptr, "stale is NULL");
    nbor_system part = read_struct(system, "system");
    part.subdomain = 1;
    int32_t own = 0;
    check_core(nbor_check(context, &part, &own));
    *stale = team_.agree({static_cast<double>(own)})[0] > 0 ? 1 : 0;
}

void nbor_mpi_context::plan_migration(const nbor_system *system, int32_t cuts, int64_t *count) {
    expect(count != nullptr, "count is NULL");
    expect(cuts >= NBOR_MPI_KEEP_CUTS && cuts <= NBOR_MPI_BY_LENGTH, "cuts is ", cuts,
           "; use NBOR_MPI_KEEP_CUTS, NBOR_MPI_BY_COUNT or NBOR_MPI_BY_LENGTH");
    const nbor_system given = read_struct(system, "system");
    const Cell cell = Cell::of(given, memory_);
    const Positions positions(given, cell, memory_);
    cell.sign(team_);
    team_.sign(cuts);

    Domains domains{Frame(cell, compact_basis(cell), corner()), {}, {}};
    if (placement_ && cell.has_axes_of(placement_->domains.frame.cell())) {
        domains.grid = placement_->domains.grid;
        domains.bounds = placement_->domains.bounds;
    } else if (cuts == NBOR_MPI_KEEP_CUTS) {
        cuts = NBOR_MPI_BY_COUNT;
    }
    Migration migration =
        nbor::mpi::plan_migration(team_, positions, cuts, std::to_array(options_.grid), domains);

    halo_.reset();
    if (cuts != NBOR_MPI_KEEP_CUTS)
        neighbors_.reset();
    *count = migration.new_count;
    placement_ = Placement{std::move(domains), std::move(migration)};
}

nbor_mpi_context::Placement &nbor_mpi_context::placement() {
    if (!placement_)
        refuse(NBOR_INVALID_ARGUMENT, "there are no domains yet; call nbor_mpi_plan_migration");
    return *placement_;
}

void nbor_mpi_context::migrate(const nbor_mpi_array *arrays, int32_t array_count) {
    auto &[domains, migration] = placement();
    nbor::mpi::migrate(team_, memory_, courier_, migration, domains.frame.cell(), arrays,
                       array_count);
}

void nbor_mpi_context::plan_ghosts(const nbor_system *system, double range, int64_t *ghost_count) {
    expect(ghost_count != nullptr, "ghost_count is NULL");
    expect(range >= 0 && range <= 1e100, "range is ", range, "; it must be from 0 to 1e100");
    const Domains &domains = placement().domains;
    const nbor_system given = read_struct(system, "system");
    const Cell cell = Cell::of(given, memory_);
    expect(cell.has_axes_of(domains.frame.cell()),
           "the system's dimensions or axes changed; call nbor_mpi_plan_migration");
    cell.sign(team_);

    std::shared_ptr<Neighbors> neighbors = neighbors_;
    halo_ = plan_halo(team_, memory_, domains, Frame(cell, domains.frame.basis(), corner()),
                      Positions(given, cell, memory_), range, neighbors);
    neighbors_ = std::move(neighbors);
    *ghost_count = halo_->ghosts();
}

std::optional<Exchange> nbor_mpi_context::exchange() {
    const bool defers = options_.defer_errors != 0;
    if (halo_)
        return Exchange{team_, memory_, courier_, *halo_, defers};
    const auto complain = [] {
        throw Failure(NBOR_INVALID_ARGUMENT,
                      "no ghosts are planned since the last migration; call nbor_mpi_plan_ghosts");
    };
    if (!defers)
        complain();
    team_.postpone_failure(complain);
    return std::nullopt;
}

nbor_mpi_statistics nbor_mpi_context::statistics() const {
    auto result = default_struct<nbor_mpi_statistics>();
    if (placement_) {
        const auto &[domains, migration] = *placement_;
        const Box box = domains.own_box();
        for (int axis = 0; axis < 3; ++axis) {
            result.grid[axis] = domains.grid->shape()[axis];
            result.coordinates[axis] = domains.grid->coordinates()[axis];
            std::ranges::copy(domains.frame.axes()[axis], result.axes[axis]);
            result.lower[axis] = box[axis].low + domains.frame.corner()[axis];
            result.upper[axis] = box[axis].high + domains.frame.corner()[axis];
        }
        result.count = migration.new_count;
        result.largest_count = migration.largest_count;
        result.departures = migration.departures;
    }
    if (halo_) {
        result.ghost_count = halo_->ghosts();
        result.neighbors = static_cast<int64_t>(halo_->route.neighborhood->ranks().size()) - 1;
    }
    result.messages = team_.traffic.messages;
    result.bytes = team_.traffic.bytes;
    result.reductions = team_.traffic.reductions;
    return result;
}
