#include "halo.hpp"
#include "sized_structs.hpp"

namespace nbor::mpi {

template <class Pack, class Unpack>
void Exchange::run(Pack pack, Unpack unpack) {
    const auto finish = [&] {
        courier.complete();
        unpack();
    };
    if (!defers_errors) {
        pack();
        const bool on_any_device =
            team.agree({courier.cargo.space() == NBOR_HOST ? 0.0 : 1.0})[0] > 0;
        courier.send();
        team.postpone_failure(finish);
        // Copies on the host, of arrays that have been checked, are not worth a second reduction.
        if (on_any_device)
            team.agree();
        return;
    }

    // Two neighbors exchange records only if both are ready and mean the same records.
    const int64_t own = team.postpone_failure(pack) ? team.signature() : 0;
    std::vector<int64_t> &open = halo.signatures;
    std::ranges::fill(open, own);
    halo.route.neighborhood->swap_numbers(open);
    for (int64_t &theirs : open) {
        if (own != 0 && theirs != 0 && theirs != own)
            team.postpone_failure([] { throw Failure(NBOR_INVALID_ARGUMENT, ranks_differ); });
        theirs = own != 0 && theirs == own ? 1 : 0;
    }
    if (own == 0)
        halo.route.neighborhood->swap_items(nullptr, halo.route.sent, nullptr, halo.route.received,
                                            0);
    else
        courier.send(&open);
    if (std::ranges::count(open, 0) == 0)
        team.postpone_failure(finish);
}

void Exchange::forward(const nbor_system *system, const nbor_mpi_array *arrays,
                       int32_t array_count) {
    Cargo &cargo = courier.cargo;
    char *received = nullptr;
    const auto pack = [&] {
        cargo.describe(team, arrays, array_count, halo.owned + halo.ghosts());
        Cell cell = halo.cell;
        if (system != nullptr || cargo.has_positions()) {
            const nbor_system present = read_struct(system, "system");
            expect(present.count == halo.owned, "system.count is ", present.count, ", not the ",
                   halo.owned, " that the ghosts were planned for; call nbor_mpi_plan_ghosts");
            cell = Cell::of(present, memory);
            expect(cell.has_axes_of(halo.cell),
                   "the system's dimensions or axes changed; call nbor_mpi_plan_migration");
            cargo.expect_shifted(present, cell);
        }
        if (cargo.has_positions())
            cell.sign(team);
        char *sent = courier.outbox(halo.sent_particles.size());
        received = courier.inbox(halo.ghosts());
        cargo.pack(sent,
                   {halo.sent_particles.size(), halo.sent_particles.in(memory, cargo.space())});
        cargo.shift(sent, halo.shifts, cell);
        courier.prepare(halo.route, Direction::forward, sent, received);
    };
    run(pack, [&] { cargo.unpack(received, {.count = halo.ghosts(), .first = halo.owned}); });
}

void Exchange::reverse(const nbor_mpi_array *arrays, int32_t array_count) {
    Cargo &cargo = courier.cargo;
    char *received = nullptr;
    const int32_t *particles = nullptr;
    const int32_t *slots = nullptr;
    const auto pack = [&] {
        cargo.describe(team, arrays, array_count, halo.owned + halo.ghosts());
        cargo.expect_summable();
        particles = halo.summed_particles.in(memory, cargo.space());
        slots = halo.summed_slots.in(memory, cargo.space());
        char *sent = courier.outbox(halo.ghosts());
        received = courier.inbox(halo.sent_particles.size());
        cargo.pack(sent, {.count = halo.ghosts(), .first = halo.owned});
        courier.prepare(halo.route, Direction::backward, sent, received);
    };
    run(pack, [&] {
        for (size_t round = 1; round < halo.rounds.size(); ++round) {
            const int64_t start = halo.rounds[round - 1];
            cargo.add(received, {halo.rounds[round] - start, particles + start, slots + start});
        }
    });
}

} // namespace nbor::mpi
