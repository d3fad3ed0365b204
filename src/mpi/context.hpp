// What a handle holds, and the order in which its plans may be made and used.
#pragma once

#include "halo.hpp"
#include "migration.hpp"

// The members are the calls of nbor_mpi.h. Each changes the state only after the ranks have agreed.
struct nbor_mpi_context {
    // Local. The team moves in once all ranks have their context.
    explicit nbor_mpi_context(const nbor_mpi_options &options)
        : options_(options), memory_(options), transport_(memory_) {}

    // Checks and signs them.
    static nbor_mpi_options read_options(nbor::mpi::World &world, const nbor_mpi_options *given);
    void adopt(nbor::mpi::World &&world) noexcept;
    nbor::mpi::World &world() { return world_; }

    void check(nbor_context *context, const nbor_system *system, int32_t *stale);
    void plan_migration(const nbor_system *system, int32_t cuts, int64_t *count);
    void migrate(const nbor_mpi_array *arrays, int32_t array_count);
    void plan_ghosts(const nbor_system *system, double range, int64_t *ghost_count);
    // Empty if there is no plan and the error about that is deferred.
    std::optional<nbor::mpi::HaloExchange> halo_exchange();
    nbor_mpi_statistics statistics() const;

  private:
    struct Decomposition {
        nbor::mpi::Domains domains;
        nbor::mpi::Migration migration;
    };

    Decomposition &decomposition();
    nbor::mpi::Vector corner() const {
        return {options_.corner[0], options_.corner[1], options_.corner[2]};
    }

    nbor::mpi::World world_;
    nbor_mpi_options options_;
    nbor::mpi::Memory memory_;
    nbor::mpi::Transport transport_;
    std::optional<Decomposition> decomposition_;
    std::shared_ptr<nbor::mpi::NeighborDomains> neighbors_;
    std::optional<nbor::mpi::Halo> halo_;
};
