#include "migration.hpp"

#include "balance.hpp"

namespace nbor::mpi {
namespace {

constexpr int32_t none = -1;

class Planner {
  public:
    Planner(Team &team, const Domains &domains) : team_(team), domains_(domains) {}

    // The coordinates of the particles that are on this rank now and whose owner is still open.
    const std::vector<Vector> &undecided() const { return coordinates_; }

    // Particles inside `settled` stay as they are.
    void read(const Positions &positions, const std::optional<Box> &settled) {
        plan_.old_count = positions.count();
        departed_.resize(positions.count());
        positions.for_each([&](int32_t particle, const Vector &x) {
            const Vector s = domains_.frame.coordinates(x);
            if (!settled || !contains(*settled, s))
                enlist(particle, s);
        });
    }

    void travel(int axis) {
        std::vector<Parcel> parcels;
        for (size_t k = 0; k < coordinates_.size(); ++k)
            if (const int owner = domains_.owner(axis, coordinates_[k][axis]);
                owner != domains_.grid->coordinates()[axis])
                parcels.push_back({static_cast<int32_t>(k), owner});
        std::optional<Hop> hop = domains_.grid->plan_hop(axis, parcels);
        if (!hop)
            return;

        Migration::Stage stage{std::move(hop->route), {}, 0};
        std::vector<Vector> sent;
        for (const int32_t k : hop->items) {
            sent.push_back(coordinates_[k]);
            stage.sent_slots.values.push_back(slot_of(origins_[k]));
            if (origins_[k].particle != none) {
                departed_[origins_[k].particle] = true;
                ++plan_.departures;
            }
        }
        forget(parcels);
        stage.first_arrival = new_slots(stage.route.received.back());
        for (int64_t slot = stage.first_arrival; slot < plan_.pool_slots; ++slot)
            origins_.push_back({none, static_cast<int32_t>(slot)});
        stage.route.carry(team_, sent, coordinates_);
        plan_.stages.push_back(std::move(stage));
    }

    Migration finish() {
        plan_.new_count = plan_.old_count - plan_.departures +
                          std::ranges::count(origins_, none, &Origin::particle);
        limit_particles(static_cast<double>(plan_.new_count), "the owned particles");

        int32_t vacancy = 0;
        const auto fill_vacancy = [&](int32_t slot) {
            while (vacancy < plan_.old_count && !departed_[vacancy])
                ++vacancy;
            unpack(slot, vacancy++);
        };
        std::vector<Origin> past_the_end;
        for (int64_t particle = plan_.new_count; particle < plan_.old_count; ++particle)
            past_the_end.push_back({static_cast<int32_t>(particle), none});
        for (const Origin &origin : origins_) {
            if (origin.particle == none)
                fill_vacancy(origin.slot);
            else if (origin.particle >= plan_.new_count)
                past_the_end[origin.particle - plan_.new_count] = origin;
            else if (origin.slot != none)
                unpack(origin.slot, origin.particle);
        }
        for (Origin &origin : past_the_end)
            if (!departed_[origin.particle])
                fill_vacancy(slot_of(origin));

        plan_.largest_count =
            static_cast<int64_t>(team_.agree({static_cast<double>(plan_.new_count)})[0]);
        return std::move(plan_);
    }

  private:
    struct Origin {
        int32_t particle; // none: it came from another rank
        int32_t slot;     // none: it need not be in the pool so far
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

    void enlist(int32_t particle, Vector s) {
        Origin origin{particle, none};
        if (const Shift shift = wrap(s); shift != Shift{})
            plan_.wraps.add(slot_of(origin), plan_.wraps.row_of(shift));
        coordinates_.push_back(s);
        origins_.push_back(origin);
    }

    int64_t new_slots(int64_t count) {
        limit_particles(static_cast<double>(plan_.pool_slots + count), "the migrating particles");
        return std::exchange(plan_.pool_slots, plan_.pool_slots + count);
    }

    int32_t slot_of(Origin &origin) {
        if (origin.slot == none) {
            origin.slot = static_cast<int32_t>(new_slots(1));
            plan_.packed_particles.values.push_back(origin.particle);
            plan_.packed_slots.values.push_back(origin.slot);
        }
        return origin.slot;
    }

    void unpack(int32_t slot, int32_t particle) {
        plan_.unpacked_slots.values.push_back(slot);
        plan_.unpacked_particles.values.push_back(particle);
    }

    // The parcels are in ascending order.
    void forget(const std::vector<Parcel> &parcels) {
        size_t gone = 0;
        for (size_t k = 0; k < origins_.size(); ++k) {
            if (gone < parcels.size() && static_cast<size_t>(parcels[gone].item) == k) {
                ++gone;
                continue;
            }
            origins_[k - gone] = origins_[k];
            coordinates_[k - gone] = coordinates_[k];
        }
        origins_.resize(origins_.size() - gone);
        coordinates_.resize(origins_.size());
    }

    Team &team_;
    const Domains &domains_;
    Migration plan_;
    std::vector<Vector> coordinates_;
    std::vector<Origin> origins_;
    std::vector<bool> departed_;
};

} // namespace

Migration plan_migration(Team &team, const Positions &positions, int32_t cuts, const Shape &fixed,
                         Domains &domains) {
    Planner planner(team, domains);
    std::optional<Balancer> balancer;
    if (cuts == NBOR_MPI_KEEP_CUTS) {
        planner.read(positions, domains.own_box());
    } else {
        planner.read(positions, std::nullopt);
        balancer.emplace(team, domains, cuts, planner.undecided());
        balancer->choose_grid(fixed, planner.undecided());
    }
    for (int axis = 0; axis < 3; ++axis) {
        // A slab's cuts depend on its particles, so these must have arrived.
        if (balancer)
            balancer->cut(axis, planner.undecided());
        planner.travel(axis);
    }
    return planner.finish();
}

void migrate(Team &team, const Memory &memory, Courier &courier, Migration &plan, const Cell &cell,
             const nbor_mpi_array *arrays, int32_t array_count) {
    Cargo &cargo = courier.cargo;
    cargo.describe(team, arrays, array_count, std::max(plan.old_count, plan.new_count));
    const int32_t space = cargo.space();
    const int64_t bytes = cargo.record_bytes();
    char *pool = courier.inbox(plan.pool_slots);
    cargo.pack(pool, {plan.packed_slots.size(), plan.packed_particles.in(memory, space),
                      plan.packed_slots.in(memory, space)});
    cargo.shift(pool, plan.wraps, cell);

    for (Migration::Stage &stage : plan.stages) {
        char *sent = courier.outbox(stage.sent_slots.size());
        memory.reorder(space, NBOR_COPY, stage.sent_slots.size(), bytes, {sent, bytes},
                       {pool, bytes, stage.sent_slots.in(memory, space)});
        courier.prepare(stage.route, Direction::forward, sent, pool + stage.first_arrival * bytes);
        team.agree();
        courier.send();
        courier.complete();
    }

    const Cargo::Selection placed{plan.unpacked_slots.size(),
                                  plan.unpacked_particles.in(memory, space),
                                  plan.unpacked_slots.in(memory, space)};
    team.agree(); // up to here a failure leaves every rank's arrays as they were
    cargo.unpack(pool, placed);
    team.agree();
}

} // namespace nbor::mpi
