#include "halo.hpp"
#include "sized_structs.hpp"

namespace nbor::mpi {

template <class Pack, class Unpack>
void HaloExchange::run(Pack pack, Unpack unpack) {
    const auto finish = [&] {
        transport.complete();
        unpack();
    };
    if (!defers_errors) {
        pack();
        const bool on_any_device =
            world.agree({transport.packer.space() == NBOR_HOST ? 0.0 : 1.0})[0] > 0;
        transport.send();
        world.defer_failure(finish);
        // Unpacking checked arrays on the host is too safe to be worth a second reduction.
        if (on_any_device)
            world.agree();
        return;
    }

    // Two neighbors exchange records only if both have packed theirs and their call hashes match. A
    // rank that failed to pack sends 0 as its hash.
    const int64_t own = world.defer_failure(pack) ? world.call_hash() : 0;
    std::vector<int64_t> &active = halo.neighbor_hashes;
    std::ranges::fill(active, own);
    halo.comm_plan.neighborhood->alltoall(active);
    for (int64_t &theirs : active) {
        if (own != 0 && theirs != 0 && theirs != own)
            world.defer_failure([] { throw Failure(NBOR_INVALID_ARGUMENT, ranks_differ); });
        theirs = own != 0 && theirs == own ? 1 : 0;
    }
    if (own == 0)
        halo.comm_plan.neighborhood->alltoallw(nullptr, halo.comm_plan.sent, nullptr,
                                               halo.comm_plan.received, 0);
    else
        transport.send(&active);
    if (std::ranges::count(active, 0) == 0)
        world.defer_failure(finish);
}

void HaloExchange::forward(const nbor_system *system, const nbor_mpi_array *arrays,
                           int32_t array_count) {
    Packer &packer = transport.packer;
    char *received = nullptr;
    const auto pack = [&] {
        packer.describe(world, arrays, array_count, halo.owned + halo.ghosts());
        Cell cell = halo.cell;
        if (system != nullptr || packer.has_positions()) {
            const nbor_system present = read_struct(system, "system");
            require(present.count == halo.owned, "system.count is ", present.count, ", not the ",
                    halo.owned, " that the ghosts were planned for; call nbor_mpi_plan_ghosts");
            cell = Cell::of(present, memory);
            require(cell.has_axes_of(halo.cell),
                    "the system's dimensions or axes changed; call nbor_mpi_plan_migration");
            packer.require_shifted(present, cell);
        }
        if (packer.has_positions())
            cell.hash_into(world);
        char *sent = transport.send_buffer(halo.sent_particles.size());
        received = transport.receive_buffer(halo.ghosts());
        packer.pack(sent,
                    {halo.sent_particles.size(), halo.sent_particles.in(memory, packer.space())});
        packer.shift(sent, halo.shifts, cell);
        transport.prepare(halo.comm_plan, Direction::forward, sent, received);
    };
    run(pack, [&] { packer.unpack(received, {.count = halo.ghosts(), .first = halo.owned}); });
}

void HaloExchange::reverse(const nbor_mpi_array *arrays, int32_t array_count) {
    Packer &packer = transport.packer;
    char *received = nullptr;
    const int32_t *particles = nullptr;
    const int32_t *records = nullptr;
    const auto pack = [&] {
        packer.describe(world, arrays, array_count, halo.owned + halo.ghosts());
        packer.require_summable();
        particles = halo.summed_particles.in(memory, packer.space());
        records = halo.summed_records.in(memory, packer.space());
        char *sent = transport.send_buffer(halo.ghosts());
        received = transport.receive_buffer(halo.sent_particles.size());
        packer.pack(sent, {.count = halo.ghosts(), .first = halo.owned});
        transport.prepare(halo.comm_plan, Direction::reverse, sent, received);
    };
    run(pack, [&] {
        for (size_t pass = 1; pass < halo.passes.size(); ++pass) {
            const int64_t start = halo.passes[pass - 1];
            packer.add(received, {halo.passes[pass] - start, particles + start, records + start});
        }
    });
}

} // namespace nbor::mpi
