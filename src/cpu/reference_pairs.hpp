// Offers the pair rule one particle with every other, in every image that could be in reach. It
// uses no cells and no floats, and counts images in the caller's own rows.
#pragma once

#include "lib/geometry/motion.hpp"
#include "lib/search/hits.hpp"
#include "lib/search/view.hpp"

namespace nbor::cpu {

class ReferencePairs {
  public:
    ReferencePairs(const SearchJob &job, int32_t i)
        : report_(job.report), frame_(job.view.frame_of(i)),
          exact_test_(job.report.exact_test(job.view, job.view.system_of(i))), i_(i),
          sources_(job.view.sources_of(job.view.system_of(i))),
          duals_(dual_rows(frame_.cell, frame_.periodic_axes())),
          shifts_per_length_(row_lengths(duals_)) {}
    ~ReferencePairs() { report_.add_distance_tests(candidates_); }
    ReferencePairs(const ReferencePairs &) = delete;
    ReferencePairs &operator=(const ReferencePairs &) = delete;

    // Visits at least the listed entries within the radius, which a visit may shorten, and within
    // the window along the periodic rows.
    template <class Visit>
    void each_entry(const double &radius, double window, const Visit &visit) {
        for (int32_t j = sources_.begin; j < sources_.end; j++)
            each_image(j, radius, window, visit);
    }

    template <class Visit>
    void each_entry(const Visit &visit) {
        each_entry(frame_.measures.radius, INFINITY, visit);
    }

    template <class Visit>
    void each_entry_with(int32_t j, const Visit &visit) {
        if (meets(j))
            each_image(j, frame_.measures.radius, INFINITY, visit);
    }

    // Returns whether the system has the images that this shift names.
    bool allows(Shift shift) const {
        const Shift periodic = frame_.periodic_axes();
        return (periodic.a || shift.a == 0) && (periodic.b || shift.b == 0) &&
               (periodic.c || shift.c == 0);
    }

    // Visits this one entry, if it is listed.
    template <class Visit>
    void offer(int32_t j, Shift shift, const Visit &visit) {
        candidates_++;
        if (!meets(j) ||
            (exact_test_.rule.pairs == NBOR_HALF && !comes_first_by_index(i_, j, shift)))
            return;
        const Vec3 d = exact_test_.vector(i_, j, shift);
        if (const PairDecision decision = exact_test_.decide(i_, j, shift, d); decision.listed)
            visit(Found{length_squared(d), j, decision.bits, shift});
    }

  private:
    bool meets(int32_t j) const { return sources_.begin <= j && j < sources_.end; }

    template <class Visit>
    void each_image(int32_t j, double radius, double window, const Visit &visit) {
        const double margin = 16 * frame_.measures.rounding_error();
        const Vec3 from_j = exact_test_.positions[i_] - exact_test_.sources.positions[j];
        if (is_never_listed(j) || across_open_axes(from_j) > radius + margin)
            return;
        // In a very skewed cell, the reach alone would allow more shifts than an int holds.
        const Vec3 limit = to_vector(frame_.shift_bound) + Vec3{2, 2, 2};
        // Sk = dot(d - (x[j] - x[i]), dual k), and |d| < r. The rest is a margin for rounding.
        const Vec3 reach = (1.001 * smaller(radius, window) + margin) * shifts_per_length_;
        const Vec3 middle = project(from_j, duals_);
        const Vec3 low = upper_corner(middle - reach, -1 * limit);
        const Vec3 high = lower_corner(middle + reach, limit);
        for (int32_t a = first_from(low.x); a <= high.x; a++)
            for (int32_t b = first_from(low.y); b <= high.y; b++)
                for (int32_t c = first_from(low.z); c <= high.z; c++)
                    offer(j, {a, b, c}, visit);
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

    static int32_t first_from(double low) {
        return static_cast<int32_t>(ceil(smaller(low, 1.5 * max_shift)));
    }

    const SearchReport &report_;
    const Frame &frame_;
    const ExactTest exact_test_;
    const int32_t i_;
    const ParticleRange sources_;
    const Mat3 duals_;
    const Vec3 shifts_per_length_;
    int64_t candidates_ = 0;
};

} // namespace nbor::cpu
