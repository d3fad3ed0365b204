// NBOR_REFERENCE: offers the pair rule every pair of particles, in every image that could be in
// reach. It uses no cells, no floats and no reduced lattice.
#include "lib/driver/driver.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/runtime/threads.hpp"

namespace nbor::cpu {
namespace {

class ReferenceRow {
  public:
    ReferenceRow(const SearchJob &job, int32_t i)
        : job_(job), list_(job.list), frame_(job.scene.frame_of(i)),
          exact_test_(job.scene.exact_test(frame_)), i_(i),
          room_(job.placement == Placement::nowhere   ? 0
                : job.placement == Placement::pitched ? list_.row_width
                                                      : list_.total_counts[i]) {}

    void search() {
        if (job_.placement == Placement::pitched)
            list_.offsets[i_] = i_ * list_.row_step;
        if (exact_test_.rule.nearest > 0)
            add_nearest();
        else
            each_entry(frame_.domain.radius, [&](const Found &found) { add(found); });
        State &state = *job_.scene.state;
        if (count_ > max_row_entries)
            state.reported.report({FaultKind::row_too_long, i_, static_cast<double>(count_)});
        list_.total_counts[i_] = static_cast<int32_t>(smaller(count_, max_row_entries));
        atomic_add(&state.counters.entries, count_);
        atomic_add(&state.counters.candidates, candidates_);
    }

  private:
    // Images have no end, so the radius doubles until it holds enough of them.
    void add_nearest() {
        std::array<Found, max_nearest + 1> heap;
        Found *end = nullptr;
        const Domain &domain = frame_.domain;
        double radius = sqrt(domain.lattice.shortest_squared) / 4;
        do {
            radius = smaller(2 * radius, domain.radius);
            end = heap.data();
            each_entry(radius, [&](const Found &found) {
                if (radius < domain.radius && found.d2 > squared(radius))
                    return;
                *end++ = found;
                std::push_heap(heap.data(), end);
                if (end - heap.data() > exact_test_.rule.nearest)
                    std::pop_heap(heap.data(), end--);
            });
        } while (end - heap.data() < exact_test_.rule.nearest && radius < domain.radius);
        std::sort_heap(heap.data(), end);
        std::for_each(heap.data(), end, [&](const Found &found) { add(found); });
    }

    // Visits at least the listed entries within the radius.
    template <class Visit>
    void each_entry(double radius, const Visit &visit) {
        const Shift axes = frame_.axes;
        const Mat3 duals = dual_rows(frame_.cell, {axes.a == NBOR_PERIODIC, axes.b == NBOR_PERIODIC,
                                                   axes.c == NBOR_PERIODIC});
        // Sk = dot(d - (x[j] - x[i]), dual k), and |d| < r. The rest is a margin for rounding.
        const Vec3 reach =
            (1.001 * radius + 16 * frame_.domain.rounding_error()) * row_lengths(duals);
        // In a very skewed cell, the reach alone would allow more shifts than an int holds.
        const Vec3 limit = frame_.domain.shift_bound + Vec3{2, 2, 2};
        for (int32_t j = frame_.sources.begin; j < frame_.sources.end; j++) {
            const Vec3 middle =
                project(exact_test_.positions[i_] - exact_test_.sources.positions[j], duals);
            const Vec3 low = upper_corner(middle - reach, -1 * limit);
            const Vec3 high = lower_corner(middle + reach, limit);
            for (int32_t a = first_from(low.x); a <= high.x; a++)
                for (int32_t b = first_from(low.y); b <= high.y; b++)
                    for (int32_t c = first_from(low.z); c <= high.z; c++)
                        offer(j, {a, b, c}, visit);
        }
    }

    template <class Visit>
    void offer(int32_t j, Shift shift, const Visit &visit) {
        candidates_++;
        if (exact_test_.rule.pairs == NBOR_HALF && !comes_first_by_index(i_, j, shift))
            return;
        const Vec3 d = exact_test_.vector(i_, j, shift);
        if (const PairDecision decision = exact_test_.decide(i_, j, shift, d); decision.listed)
            visit({length_squared(d), j, decision.bits, shift});
    }

    void add(const Found &found) {
        if (count_ < room_) {
            const int64_t slot = list_.offsets[i_] + count_ * list_.stride;
            list_.neighbors[slot] = list_.entry_of(found.j, found.bits);
            list_.set_shift(slot, found.shift, i_, job_.scene.state->reported);
        }
        count_++;
    }

    static int32_t first_from(double low) {
        return static_cast<int32_t>(ceil(smaller(low, 1.5 * max_shift)));
    }

    const SearchJob &job_;
    const ListView &list_;
    Frame &frame_;
    const ExactTest exact_test_;
    const int32_t i_;
    const int64_t room_;
    int64_t count_ = 0;
    int64_t candidates_ = 0;
};

class BruteForce {
  public:
    static constexpr bool appends = false;
    static constexpr bool uses_index = false;

    BruteForce(Executor &executor, Pool &) : executor_(executor) {}

    void configure(const nbor_options &) {}
    static SearchCosts costs() { return {1, 1, 1, 1, 1, 1, 1, 1, 1}; }

    static bool has_finished_rows() { return false; }

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_REFERENCE;
        statistics.lanes = 1;
        statistics.threads = executor_.threads();
    }

    int search(const SearchJob &job, const SearchIndex &, const Plan &) {
        executor_.each_row(job.list.rows, [&](int64_t i, const Team &) {
            if (atomic_read(&job.scene.state->counters.entries) <= job.entry_limit)
                ReferenceRow(job, static_cast<int32_t>(i)).search();
            else
                job.list.total_counts[i] = 0;
        });
        return 0;
    }

  private:
    Executor &executor_;
};

} // namespace

std::unique_ptr<Backend> make_reference(const nbor_options &options) {
    return std::make_unique<Driver<Executor, BruteForce>>(options);
}

} // namespace nbor::cpu
