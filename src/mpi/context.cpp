#include "context.hpp"

#include "sized_structs.hpp"

using namespace nbor;
using namespace nbor::mpi;

nbor_mpi_options nbor_mpi_context::read_options(World &world, const nbor_mpi_options *given) {
    auto options =
        given != nullptr ? read_struct(given, "options") : default_struct<nbor_mpi_options>();
    for (int axis = 0; axis < 3; ++axis) {
        require(options.grid[axis] >= 0, "options.grid[", axis, "] is ", options.grid[axis],
                "; it must not be negative");
        require(std::abs(options.corner[axis]) <= 0x1p20, "options.corner[", axis, "] is ",
                options.corner[axis], "; it counts rows of the cell, up to 2^20");
        world.hash_argument(options.grid[axis]);
        world.hash_argument(options.corner[axis]);
    }
    // This call refuses a grid that does not fit the number of ranks, wherever the particles are.
    choose_shape(world.size(), std::to_array(options.grid), 3, {}, std::nullopt);
    require(options.max_message_bytes >= 0 && options.max_message_bytes <= INT32_MAX,
            "options.max_message_bytes is ", options.max_message_bytes, "; use 0 to 2^31 - 1");
    if (options.max_message_bytes == 0)
        options.max_message_bytes = INT32_MAX;
    world.hash_argument(static_cast<double>(options.max_message_bytes));
    world.hash_argument(options.defer_errors != 0 ? 1 : 0);
    return options;
}

void nbor_mpi_context::adopt(World &&world) noexcept {
    world_ = std::move(world);
    world_.max_message_bytes = options_.max_message_bytes;
}

void nbor_mpi_context::check(nbor_context *context, const nbor_system *system, int32_t *stale) {
    require(stale != nullptr, "stale is NULL");
    nbor_system part = read_struct(system, "system");
    part.subdomain = 1;
    int32_t own = 0;
    check_nbor(nbor_check(context, &part, &own));
    *stale = world_.agree({static_cast<double>(own)})[0] > 0 ? 1 : 0;
}

void nbor_mpi_context::plan_migration(const nbor_system *system, int32_t cuts, int64_t *count) {
    require(count != nullptr, "count is NULL");
    require(cuts >= NBOR_MPI_KEEP_CUTS && cuts <= NBOR_MPI_BY_LENGTH, "cuts is ", cuts,
            "; use NBOR_MPI_KEEP_CUTS, NBOR_MPI_BY_COUNT or NBOR_MPI_BY_LENGTH");
    const nbor_system given = read_struct(system, "system");
    const Cell cell = Cell::of(given, memory_);
    const Positions positions(given, cell, memory_);
    cell.hash_into(world_);
    world_.hash_argument(cuts);

    Domains domains{CoordinateFrame(cell, compact_basis(cell), corner()), {}, {}};
    if (decomposition_ && cell.has_axes_of(decomposition_->domains.frame.cell())) {
        domains.grid = decomposition_->domains.grid;
        domains.bounds = decomposition_->domains.bounds;
    } else if (cuts == NBOR_MPI_KEEP_CUTS) {
        cuts = NBOR_MPI_BY_COUNT;
    }
    Migration migration =
        nbor::mpi::plan_migration(world_, positions, cuts, std::to_array(options_.grid), domains);

    halo_.reset();
    if (cuts != NBOR_MPI_KEEP_CUTS)
        neighbors_.reset();
    *count = migration.new_count;
    decomposition_ = Decomposition{std::move(domains), std::move(migration)};
}

nbor_mpi_context::Decomposition &nbor_mpi_context::decomposition() {
    if (!decomposition_)
        fail(NBOR_INVALID_ARGUMENT, "there are no domains yet; call nbor_mpi_plan_migration");
    return *decomposition_;
}

void nbor_mpi_context::migrate(const nbor_mpi_array *arrays, int32_t array_count) {
    auto &[domains, migration] = decomposition();
    nbor::mpi::migrate(world_, memory_, transport_, migration, domains.frame.cell(), arrays,
                       array_count);
}

void nbor_mpi_context::plan_ghosts(const nbor_system *system, double range, int64_t *ghost_count) {
    require(ghost_count != nullptr, "ghost_count is NULL");
    require(range >= 0 && range <= 1e100, "range is ", range, "; it must be from 0 to 1e100");
    const Domains &domains = decomposition().domains;
    const nbor_system given = read_struct(system, "system");
    const Cell cell = Cell::of(given, memory_);
    require(cell.has_axes_of(domains.frame.cell()),
            "the system's dimensions or axes changed; call nbor_mpi_plan_migration");
    cell.hash_into(world_);

    std::shared_ptr<NeighborDomains> neighbors = neighbors_;
    halo_ =
        plan_halo(world_, memory_, domains, CoordinateFrame(cell, domains.frame.basis(), corner()),
                  Positions(given, cell, memory_), range, neighbors);
    neighbors_ = std::move(neighbors);
    *ghost_count = halo_->ghosts();
}

std::optional<HaloExchange> nbor_mpi_context::halo_exchange() {
    const bool defers = options_.defer_errors != 0;
    if (halo_)
        return HaloExchange{world_, memory_, transport_, *halo_, defers};
    const auto complain = [] {
        throw Failure(NBOR_INVALID_ARGUMENT,
                      "no ghosts are planned since the last migration; call nbor_mpi_plan_ghosts");
    };
    if (!defers)
        complain();
    world_.defer_failure(complain);
    return std::nullopt;
}

nbor_mpi_statistics nbor_mpi_context::statistics() const {
    auto result = default_struct<nbor_mpi_statistics>();
    if (decomposition_) {
        const auto &[domains, migration] = *decomposition_;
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
        result.neighbors = static_cast<int64_t>(halo_->comm_plan.neighborhood->ranks().size()) - 1;
    }
    result.messages = world_.traffic.messages;
    result.bytes = world_.traffic.bytes;
    result.reductions = world_.traffic.reductions;
    return result;
}
