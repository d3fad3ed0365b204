// These are the entry points of nbor_mpi.h. They turn exceptions into a status that all ranks
// return.
#include "context.hpp"
#include "node.hpp"
#include "sized_structs.hpp"

using namespace nbor::mpi;

namespace {

thread_local Failure last_failure;

template <class Work>
nbor_status locally(Work work) noexcept {
    try {
        work();
        return NBOR_OK;
    } catch (...) {
        last_failure = Failure::from_current_exception();
        return last_failure.status;
    }
}

template <class Work>
void together(World &world, Call call, Work work) {
    world.begin(call);
    try {
        work();
    } catch (...) {
        const Failure failure = world.share_failure(Failure::from_current_exception());
        if (failure.in_mpi)
            world.abandon();
        world.end();
        throw Failure(failure);
    }
    world.end();
}

template <class Work>
nbor_status collectively(nbor_mpi_context *mpi, Call call, Work work) noexcept {
    return locally([&] {
        require(mpi != nullptr, "mpi is NULL; pass the handle from nbor_mpi_init");
        together(mpi->world(), call, work);
    });
}

// MPI_Comm_f2c would abort before MPI_Init. With MPI_COMM_NULL in its place, the call goes on and
// reports that MPI is not running.
MPI_Comm from_fortran(MPI_Fint comm) {
    return mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

} // namespace

nbor_status nbor_mpi_share_node(MPI_Comm comm, nbor_options *options, nbor_mpi_share *share) {
    return locally([&] {
        World world(comm);
        together(world, Call::share_node, [&] { share_node(world, options, share); });
    });
}

nbor_status nbor_mpi_init(MPI_Comm comm, const nbor_mpi_options *options, nbor_mpi_context **mpi) {
    if (mpi != nullptr)
        *mpi = nullptr;
    return locally([&] {
        World world(comm);
        together(world, Call::init, [&] {
            require(mpi != nullptr, "mpi is NULL; pass the address of a handle");
            auto context =
                std::make_unique<nbor_mpi_context>(nbor_mpi_context::read_options(world, options));
            world.agree();
            context->adopt(std::move(world));
            *mpi = context.release();
        });
    });
}

void nbor_mpi_free(nbor_mpi_context *mpi) {
    delete mpi;
}

nbor_status nbor_mpi_check(nbor_mpi_context *mpi, nbor_context *context, const nbor_system *system,
                           int32_t *stale) {
    return collectively(mpi, Call::check, [&] { mpi->check(context, system, stale); });
}

nbor_status nbor_mpi_agree(nbor_mpi_context *mpi, nbor_status status, const char *message) {
    return collectively(mpi, Call::agree, [&] {
        if (status != NBOR_OK)
            throw Failure(status, message != nullptr ? message : nbor_last_error());
        mpi->world().agree();
    });
}

nbor_status nbor_mpi_plan_migration(nbor_mpi_context *mpi, const nbor_system *system, int32_t cuts,
                                    int64_t *count) {
    return collectively(mpi, Call::plan_migration,
                        [&] { mpi->plan_migration(system, cuts, count); });
}

nbor_status nbor_mpi_migrate(nbor_mpi_context *mpi, const nbor_mpi_array *arrays,
                             int32_t array_count) {
    return collectively(mpi, Call::migrate, [&] { mpi->migrate(arrays, array_count); });
}

nbor_status nbor_mpi_plan_ghosts(nbor_mpi_context *mpi, const nbor_system *system, double range,
                                 int64_t *ghost_count) {
    return collectively(mpi, Call::plan_ghosts,
                        [&] { mpi->plan_ghosts(system, range, ghost_count); });
}

nbor_status nbor_mpi_forward(nbor_mpi_context *mpi, const nbor_system *system,
                             const nbor_mpi_array *arrays, int32_t array_count) {
    return collectively(mpi, Call::forward, [&] {
        if (auto halo_exchange = mpi->halo_exchange())
            halo_exchange->forward(system, arrays, array_count);
    });
}

nbor_status nbor_mpi_reverse(nbor_mpi_context *mpi, const nbor_mpi_array *arrays,
                             int32_t array_count) {
    return collectively(mpi, Call::reverse, [&] {
        if (auto halo_exchange = mpi->halo_exchange())
            halo_exchange->reverse(arrays, array_count);
    });
}

nbor_status nbor_mpi_get_statistics(nbor_mpi_context *mpi, nbor_mpi_statistics *statistics) {
    return locally([&] {
        require(mpi != nullptr, "mpi is NULL; pass the handle from nbor_mpi_init");
        nbor::write_struct(statistics, mpi->statistics(), "statistics");
    });
}

const char *nbor_mpi_last_error(void) {
    return last_failure.message.data();
}

nbor_status nbor_mpi_share_node_f(MPI_Fint comm, nbor_options *options, nbor_mpi_share *share) {
    return nbor_mpi_share_node(from_fortran(comm), options, share);
}

nbor_status nbor_mpi_init_f(MPI_Fint comm, const nbor_mpi_options *options,
                            nbor_mpi_context **mpi) {
    return nbor_mpi_init(from_fortran(comm), options, mpi);
}
