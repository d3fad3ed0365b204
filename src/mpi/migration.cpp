#include "migration.hpp"

#include "balance.hpp"

namespace nbor::mpi {
namespace {

constexpr int32_t none = -1;

class MigrationPlanner {
  public:
    MigrationPlanner(World &world, const Domains &domains) : world_(world), domains_(domains) {}

    // Returns the coordinates of the particles that are on this rank now and may still move on.
    const std::vector<Vector> &undecided() const { return coordinates_; }

    // Particles inside `kept_box` stay on this rank and need no wrapping.
    void read(const Positions &positions, const std::optional<Box> &kept_box) {
        plan_.old_count = positions.count();
        departed_.resize(positions.count());
        positions.for_each([&](int32_t particle, const Vector &x) {
            const Vector s = domains_.frame.coordinates(x);
            if (!kept_box || !contains(*kept_box, s))
                add_undecided(particle, s);
        });
    }

    void send_to_owners(int axis) {
        std::vector<Outgoing> outgoing;
        for (size_t k = 0; k < coordinates_.size(); ++k)
            if (const int owner = domains_.owner(axis, coordinates_[k][axis]);
                owner != domains_.grid->coordinates()[axis])
                outgoing.push_back({static_cast<int32_t>(k), owner});
        std::optional<AxisSwap> planned = domains_.grid->plan_swap(axis, outgoing);
        if (!planned)
            return;

        Migration::Swap swap{std::move(planned->comm_plan), {}, 0};
        std::vector<Vector> sent;
        for (const int32_t k : planned->items) {
            sent.push_back(coordinates_[k]);
            swap.sent_records.values.push_back(record_of(origins_[k]));
            if (origins_[k].particle != none) {
                departed_[origins_[k].particle] = true;
                ++plan_.departures;
            }
        }
        remove_sent(outgoing);
        swap.first_arrival = new_records(swap.comm_plan.received.back());
        for (int64_t record = swap.first_arrival; record < plan_.pool_records; ++record)
            origins_.push_back({none, static_cast<int32_t>(record)});
        swap.comm_plan.communicate(world_, sent, coordinates_);
        plan_.swaps.push_back(std::move(swap));
    }

    Migration finish() {
        plan_.new_count = plan_.old_count - plan_.departures +
                          std::ranges::count(origins_, none, &Origin::particle);
        limit_particles(static_cast<double>(plan_.new_count), "the owned particles");

        int32_t vacancy = 0;
        const auto fill_vacancy = [&](int32_t record) {
            while (vacancy < plan_.old_count && !departed_[vacancy])
                ++vacancy;
            unpack(record, vacancy++);
        };
        std::vector<Origin> past_the_end;
        for (int64_t particle = plan_.new_count; particle < plan_.old_count; ++particle)
            past_the_end.push_back({static_cast<int32_t>(particle), none});
        for (const Origin &origin : origins_) {
            if (origin.particle == none)
                fill_vacancy(origin.record);
            else if (origin.particle >= plan_.new_count)
                past_the_end[origin.particle - plan_.new_count] = origin;
            else if (origin.record != none)
                unpack(origin.record, origin.particle);
        }
        for (Origin &origin : past_the_end)
            if (!departed_[origin.particle])
                fill_vacancy(record_of(origin));

        plan_.largest_count =
            static_cast<int64_t>(world_.agree({static_cast<double>(plan_.new_count)})[0]);
        return std::move(plan_);
    }

  private:
    struct Origin {
        int32_t particle; // This is `none` if the particle came from another rank.
        int32_t record;   // This is `none` until the particle needs a record in the pool.
    };

    static bool contains(const Box &box, const Vector &s) {
        return s[0] >= box[0].low && s[0] < box[0].high && s[1] >= box[1].low &&
               s[1] < box[1].high && s[2] >= box[2].low && s[2] < box[2].high;
    }

    Shift wrap(Vector &s) const {
        constexpr double below_one = 1 - 0x1p-53;
        Vector steps{};
        for (int axis = 0; axis < 3; ++axis)
            if (domains_.frame.cell().periodic[axis]) {
                steps[axis] = -std::floor(s[axis]);
                s[axis] = std::min(s[axis] + steps[axis], below_one);
            }
        return domains_.frame.shift(steps);
    }

    void add_undecided(int32_t particle, Vector s) {
        Origin origin{particle, none};
        if (const Shift shift = wrap(s); shift != Shift{})
            plan_.wraps.add(record_of(origin), plan_.wraps.index_of(shift));
        coordinates_.push_back(s);
        origins_.push_back(origin);
    }

    int64_t new_records(int64_t count) {
        limit_particles(static_cast<double>(plan_.pool_records + count), "the migrating particles");
        return std::exchange(plan_.pool_records, plan_.pool_records + count);
    }

    int32_t record_of(Origin &origin) {
        if (origin.record == none) {
            origin.record = static_cast<int32_t>(new_records(1));
            plan_.packed_particles.values.push_back(origin.particle);
            plan_.packed_records.values.push_back(origin.record);
        }
        return origin.record;
    }

    void unpack(int32_t record, int32_t particle) {
        plan_.unpacked_records.values.push_back(record);
        plan_.unpacked_particles.values.push_back(particle);
    }

    // `outgoing` must be in ascending order of its items.
    void remove_sent(const std::vector<Outgoing> &outgoing) {
        size_t gone = 0;
        for (size_t k = 0; k < origins_.size(); ++k) {
            if (gone < outgoing.size() && static_cast<size_t>(outgoing[gone].item) == k) {
                ++gone;
                continue;
            }
            origins_[k - gone] = origins_[k];
            coordinates_[k - gone] = coordinates_[k];
        }
        origins_.resize(origins_.size() - gone);
        coordinates_.resize(origins_.size());
    }

    World &world_;
    const Domains &domains_;
    Migration plan_;
    std::vector<Vector> coordinates_;
    std::vector<Origin> origins_;
    std::vector<bool> departed_;
};

} // namespace

Migration plan_migration(World &world, const Positions &positions, int32_t cuts, const Shape &fixed,
                         Domains &domains) {
    MigrationPlanner planner(world, domains);
    std::optional<Balancer> balancer;
    if (cuts == NBOR_MPI_KEEP_CUTS) {
        planner.read(positions, domains.own_box());
    } else {
        planner.read(positions, std::nullopt);
        balancer.emplace(world, domains, cuts, planner.undecided());
        balancer->choose_grid(fixed, planner.undecided());
    }
    for (int axis = 0; axis < 3; ++axis) {
        // A slab's cuts depend on its particles, so these must have arrived.
        if (balancer)
            balancer->cut(axis, planner.undecided());
        planner.send_to_owners(axis);
    }
    return planner.finish();
}

void migrate(World &world, const Memory &memory, Transport &transport, Migration &plan,
             const Cell &cell, const nbor_mpi_array *arrays, int32_t array_count) {
    Packer &packer = transport.packer;
    packer.describe(world, arrays, array_count, std::max(plan.old_count, plan.new_count));
    const int32_t space = packer.space();
    const int64_t bytes = packer.record_bytes();
    char *pool = transport.receive_buffer(plan.pool_records);
    packer.pack(pool, {plan.packed_records.size(), plan.packed_particles.in(memory, space),
                       plan.packed_records.in(memory, space)});
    packer.shift(pool, plan.wraps, cell);

    for (Migration::Swap &swap : plan.swaps) {
        char *sent = transport.send_buffer(swap.sent_records.size());
        memory.reorder(space, NBOR_COPY, swap.sent_records.size(), bytes, {sent, bytes},
                       {pool, bytes, swap.sent_records.in(memory, space)});
        transport.prepare(swap.comm_plan, Direction::forward, sent,
                          pool + swap.first_arrival * bytes);
        world.agree();
        transport.send();
        transport.complete();
    }

    const Packer::Selection placed{plan.unpacked_records.size(),
                                   plan.unpacked_particles.in(memory, space),
                                   plan.unpacked_records.in(memory, space)};
    world.agree(); // Up to here, a failure leaves every rank's arrays as they were.
    packer.unpack(pool, placed);
    world.agree();
}

} // namespace nbor::mpi
