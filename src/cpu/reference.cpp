// The NBOR_REFERENCE backend offers the pair rule every pair of particles, in every image that
// could be in reach. It uses no cells and no floats, and counts images in the caller's own rows.
#include "lib/driver/driver.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/stages/executor.hpp"

namespace nbor::cpu {
namespace {

class ReferenceRow {
  public:
    ReferenceRow(const SearchJob &job, const RowTarget &target, int32_t i)
        : report_(job.report), target_(target), frame_(job.view.frame_of(i)),
          exact_test_(job.report.exact_test(job.view, job.view.system_of(i))), i_(i),
          room_(target.room_of(i)), sources_(job.view.sources_of(job.view.system_of(i))),
          survey_(job.view.surveys ? job.view.surveys + job.view.system_of(i) : nullptr) {}

    void search() {
        if (exact_test_.rule.nearest > 0)
            add_nearest();
        else
            each_entry(frame_.measures.radius, INFINITY, [&](const Found &found) { add(found); });
        if (count_ > max_row_entries)
            report_.faults().report({FaultKind::row_too_long, i_, static_cast<double>(count_)});
        target_.record(i_, static_cast<int32_t>(smaller(count_, max_row_entries)));
        target_.add_entries(count_);
        report_.add_distance_tests(candidates_);
    }

  private:
    // There are infinitely many images, so the radius doubles until it holds enough entries.
    void add_nearest() {
        std::array<Found, max_nearest + 1> heap;
        Found *end = nullptr;
        const double farthest = frame_.measures.radius;
        const double window = frame_.rank() > 0 ? survey_->window.z : INFINITY;
        double radius = sqrt(frame_.shortest_squared) / 4;
        do {
            radius = smaller(2 * radius, farthest);
            end = heap.data();
            double needed = radius;
            each_entry(needed, window, [&](const Found &found) {
                if (radius < farthest && found.d2 > squared(radius))
                    return;
                *end++ = found;
                std::push_heap(heap.data(), end);
                if (end - heap.data() > exact_test_.rule.nearest)
                    std::pop_heap(heap.data(), end--);
                if (end - heap.data() == exact_test_.rule.nearest)
                    needed = smaller(needed, sqrt(heap[0].d2));
            });
        } while (end - heap.data() < exact_test_.rule.nearest && radius < farthest);
        std::sort_heap(heap.data(), end);
        std::for_each(heap.data(), end, [&](const Found &found) { add(found); });
    }

    // Visits at least the listed entries within the radius, which a visit may shorten, and within
    // the window along the periodic rows.
    template <class Visit>
    void each_entry(const double &radius, double window, const Visit &visit) {
        const Mat3 duals = dual_rows(frame_.cell, frame_.periodic_axes());
        const Vec3 shifts_per_length = row_lengths(duals);
        const double margin = 16 * frame_.measures.rounding_error();
        // In a very skewed cell, the reach alone would allow more shifts than an int holds.
        const Vec3 limit = to_vector(frame_.shift_bound) + Vec3{2, 2, 2};
        for (int32_t j = sources_.begin; j < sources_.end; j++) {
            const Vec3 from_j = exact_test_.positions[i_] - exact_test_.sources.positions[j];
            if (is_never_listed(j) || across_open_axes(from_j) > radius + margin)
                continue;
            // Sk = dot(d - (x[j] - x[i]), dual k), and |d| < r. The rest is a margin for rounding.
            const Vec3 reach = (1.001 * smaller(radius, window) + margin) * shifts_per_length;
            const Vec3 middle = project(from_j, duals);
            const Vec3 low = upper_corner(middle - reach, -1 * limit);
            const Vec3 high = lower_corner(middle + reach, limit);
            for (int32_t a = first_from(low.x); a <= high.x; a++)
                for (int32_t b = first_from(low.y); b <= high.y; b++)
                    for (int32_t c = first_from(low.z); c <= high.z; c++)
                        offer(j, {a, b, c}, visit);
        }
    }

    bool is_never_listed(int32_t j) const {
        const Input &input = exact_test_.input;
        const PointSet &sources = exact_test_.sources;
        return (input.body(i_) >= 0 && input.body(i_) == sources.body(j)) ||
               exact_test_.rule.list_radius(input, i_, sources, j) < 0;
    }

    // Returns the part of a distance that no image shortens. Without images it spares nothing.
    double across_open_axes(Vec3 d) const {
        return frame_.rank() > 0 ? length(orthogonal_part(d, frame_.lattice_axes(), frame_.rank()))
                                 : 0;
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
        if (count_ < room_.size)
            target_.store(i_, room_, count_, found);
        count_++;
    }

    static int32_t first_from(double low) {
        return static_cast<int32_t>(ceil(smaller(low, 1.5 * max_shift)));
    }

    const SearchReport &report_;
    const RowTarget &target_;
    const Frame &frame_;
    const ExactTest exact_test_;
    const int32_t i_;
    const RowRoom room_;
    const ParticleRange sources_;
    const Survey *const survey_;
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

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_REFERENCE;
        statistics.lanes = 1;
        statistics.threads = executor_.threads();
    }

    PassOutcome write_rows(const SearchJob &job, const RowTarget &target) {
        executor_.run(each_row(job.view.rows, [&](int64_t i, const Team &) {
            if (target.is_past_limit())
                target.record(static_cast<int32_t>(i), 0);
            else
                ReferenceRow(job, target, static_cast<int32_t>(i)).search();
        }));
        return {};
    }

  private:
    Executor &executor_;
};

} // namespace

std::unique_ptr<Backend> make_reference(const nbor_options &options) {
    return std::make_unique<Driver<Executor, BruteForce>>(options);
}

} // namespace nbor::cpu
