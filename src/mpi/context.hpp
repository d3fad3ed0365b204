// What a handle holds, and the order in which its plans may be made and used.
#pragma once

#include "halo.hpp"
#include "migration.hpp"

// The members are the calls of nbor_mpi.h. Each changes the state only after the ranks have agreed.
struct nbor_mpi_context {
    // Local. The team moves in once all ranks have their context.
    explicit nbor_mpi_context(const nbor_mpi_options &options)
        : options_(options), memory_(options), courier_(memory_) {}

    // Checks and signs them.
    static nbor_mpi_options read_options(nbor::mpi::Team &team, const nbor_mpi_options *given);
    void adopt(nbor::mpi::Team &&team) noexcept;
    nbor::mpi::Team &team() { return team_; }

    void check(nbor_context *context, const nbor_system *system, int32_t *stale);
    void plan_migration(const nbor_system *system, int32_t cuts, int64_t *count);
    void migrate(const nbor_mpi_array *arrays, int32_t array_count);
    void plan_ghosts(const nbor_system *system, double range, int64_t *ghost_count);
    // Empty if there is no plan and the error about that is deferred.
    std::optional<nbor::mpi::Exchange> exchange();
    nbor_mpi_statistics statistics() const;

  private:
    struct Placement {
        nbor::mpi::Domains domains;
        nbor::mpi::Migration migration;
    };

    Placement &placement();
    nbor::mpi::Vector corner() const {
        return {options_.corner[0], options_.corner[1], options_.corner[2]};
    }

    nbor::mpi::Team team_;
    nbor_mpi_options options_;
    nbor::mpi::Memory memory_;
    nbor::mpi::Courier courier_;
    std::optional<Placement> placement_;
    std::shared_ptr<nbor::mpi::Neighbors> neighbors_;
    std::optional<nbor::mpi::Halo> halo_;
};
