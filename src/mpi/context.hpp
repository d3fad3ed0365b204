// The handle holds the plans for migration and ghosts, and checks that they are made and used in
// order.
#pragma once

#include "halo.hpp"
#include "migration.hpp"

// The member functions are the calls of nbor_mpi.h. Each changes the state only after the ranks
// have agreed that it succeeded.
struct nbor_mpi_context {
    // This is not collective. adopt() moves the World in once every rank has made its context.
    explicit nbor_mpi_context(const nbor_mpi_options &options)
        : options_(options), memory_(options), transport_(memory_) {}

    // Checks the options, and adds those that all ranks must have in common to the call's hash.
    static nbor_mpi_options read_options(nbor::mpi::World &world, const nbor_mpi_options *given);
    void adopt(nbor::mpi::World &&world) noexcept;
    nbor::mpi::World &world() { return world_; }

    void check(nbor_context *context, const nbor_system *system, int32_t *stale);
    void plan_migration(const nbor_system *system, int32_t cuts, int64_t *count);
    void migrate(const nbor_mpi_array *arrays, int32_t array_count);
    void plan_ghosts(const nbor_system *system, double range, int64_t *ghost_count);
    // Returns nothing if no ghosts are planned and the error about that is deferred.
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
