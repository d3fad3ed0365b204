// NBOR_REFERENCE: offers the pair rule every pair of particles, in every image that could be in
// reach. It uses no cells, no floats and no reduced lattice.
#include "lib/pipeline.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/executor.hpp"

namespace nbor::cpu {
namespace {

class BruteForce {
  public:
    static constexpr bool appends = false;
    static constexpr bool uses_cells = false;

    BruteForce(Executor &executor, Pool &) : executor_(executor) {}

    void configure(const nbor_options &) {}
    static SearchCosts costs() { return {1, 1, 1, 1, 1}; }

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_REFERENCE;
        statistics.lanes = 1;
        statistics.threads = executor_.threads();
    }

    int search(const SearchJob &job, const CellIndex &, const Plan &) {
        State &state = *job.scene.state;
        const Shift axes = job.scene.input.axes;
        const Mat3 duals = dual_rows(state.cell, {axes.a == NBOR_PERIODIC, axes.b == NBOR_PERIODIC,
                                                  axes.c == NBOR_PERIODIC});
        // Sk = dot(d - (x[j] - x[i]), dual k), and |d| < r. The rest is a margin for rounding.
        const double radius = 1.001 * state.domain.radius + 16 * state.domain.rounding_error();
        const Vec3 reach = radius * row_lengths(duals);
        executor_.each_row(job.list.rows, [&](int64_t i, const Team &) {
            if (atomic_read(&state.counters.entries) <= job.entry_limit)
                search_row(job, static_cast<int32_t>(i), duals, reach);
            else
                job.list.total_counts[i] = 0;
        });
        return 0;
    }

  private:
    static void search_row(const SearchJob &job, int32_t i, const Mat3 &duals, Vec3 reach) {
        const ListView &list = job.list;
        const Judge judge = job.scene.judge();
        if (job.placement == Placement::pitched)
            list.offsets[i] = i * list.row_step;
        const int64_t room = job.placement == Placement::nowhere   ? 0
                             : job.placement == Placement::pitched ? list.row_width
                                                                   : list.total_counts[i];
        int64_t count = 0;
        int64_t candidates = 0;
        const auto offer = [&](int32_t j, Shift shift) {
            candidates++;
            if (judge.rule.pairs == NBOR_HALF && !comes_first_by_index(i, j, shift))
                return;
            const Verdict verdict = judge(i, j, shift);
            if (verdict.listed && count < room) {
                const int64_t slot = list.offsets[i] + count * list.stride;
                list.neighbors[slot] = list.entry_of(j, verdict.bits);
                list.set_shift(slot, shift, i, job.scene.state->reported);
            }
            count += verdict.listed ? 1 : 0;
        };
        // In a very skewed cell, the reach alone would allow more shifts than an int holds.
        const Vec3 limit = job.scene.state->domain.shift_bound + Vec3{2, 2, 2};
        for (int32_t j = 0; j < judge.input.total; j++) {
            const Vec3 middle = project(judge.positions[i] - judge.positions[j], duals);
            const Vec3 low = upper_corner(middle - reach, -1 * limit);
            const Vec3 high = lower_corner(middle + reach, limit);
            for (int32_t a = first_from(low.x); a <= high.x; a++)
                for (int32_t b = first_from(low.y); b <= high.y; b++)
                    for (int32_t c = first_from(low.z); c <= high.z; c++)
                        offer(j, {a, b, c});
        }
        if (count > max_row_entries)
            job.scene.state->reported.report(
                {FaultKind::row_too_long, i, static_cast<double>(count)});
        list.total_counts[i] = static_cast<int32_t>(smaller(count, max_row_entries));
        atomic_add(&job.scene.state->counters.entries, count);
        atomic_add(&job.scene.state->counters.candidates, candidates);
    }

    static int32_t first_from(double low) {
        return static_cast<int32_t>(ceil(smaller(low, 1.5 * max_shift)));
    }

    Executor &executor_;
};

} // namespace

std::unique_ptr<Backend> make_reference(const nbor_options &options) {
    return std::make_unique<Pipeline<Executor, BruteForce>>(options);
}

} // namespace nbor::cpu
