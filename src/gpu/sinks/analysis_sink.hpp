// This sink counts neighbors, fills histograms or joins clusters. One kernel serves all three.
#pragma once

#include "lib/analysis/analysis_target.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/search/hits.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

// Adds what the defining formula needs to the target.
struct PairSums : AnalysisTarget {
    PointSet rows;
    const Vec3 *source_positions;
    const Shift *row_wraps;
    const Frame *frames;
};

template <class Runtime, int scratch_bytes>
class AnalysisSink {
  public:
    static constexpr bool wants_shifts = true;
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;
    using Target = PairSums;

    struct Candidate {
        int32_t particle;
        Shift shift;
    };
    // A warp has bins of its own, if the system has no more than this.
    static constexpr int most_bins = (scratch_bytes - width * sizeof(Candidate)) / 4 - 4;

    struct Scratch {
        Candidate candidates[width];
        int32_t bins[most_bins];
    };

    NBOR_KERNEL_CODE AnalysisSink(const Target &target, Scratch &scratch, const Warp<Runtime> &warp)
        : target_(target), scratch_(scratch), warp_(warp) {}

    NBOR_KERNEL_CODE bool open_batch(int32_t) {
        for (int bin = warp_.lane; bin < own_bins(); bin += width)
            scratch_.bins[bin] = 0;
        return true;
    }

    NBOR_KERNEL_CODE void open_group(int32_t row) {
        row_ = row;
        count_ = 0;
    }

    NBOR_KERNEL_CODE void take(const Hits<Mask> &hits) {
        if (target_.kind == AnalysisKind::counts) {
            count_ += warp_.popcount(hits.mask);
            return;
        }
        scratch_.candidates[warp_.lane] = {hits.candidate, hits.shift};
        warp_.sync();
        if (hits.mask != 0 && target_.kind == AnalysisKind::clusters)
            join(hits.mask);
        else if (hits.mask != 0)
            measure(hits.mask);
        warp_.sync();
        // No bin can overflow in so few words.
        if (++count_ % (1 << 18) == 0)
            empty_bins();
    }

    NBOR_KERNEL_CODE void close_group() {
        if (target_.kind == AnalysisKind::counts && row_ != no_row)
            target_.results[row_] = count_;
        empty_bins();
    }

    NBOR_KERNEL_CODE void close_batch() {}

  private:
    NBOR_KERNEL_CODE int own_bins() const {
        return target_.bins_per_system() <= most_bins ? target_.bins_per_system() : 0;
    }

    NBOR_KERNEL_CODE void join(Mask mask) const {
        for (int32_t root = row_; mask != 0;)
            root =
                target_.forest.join(root, scratch_.candidates[warp_.take_highest(mask)].particle);
    }

    NBOR_KERNEL_CODE void measure(Mask mask) const {
        const int32_t i = unhoisted(row_);
        const int32_t system = target_.rows.system_of(i);
        const Vec3 from = target_.rows.positions[i];
        const Shift wraps = target_.row_wraps[i];
        const int32_t own = target_.histogram_of_row(i);
        while (mask != 0) {
            const Candidate other = scratch_.candidates[warp_.take_highest(mask)];
            const Vec3 to = target_.source_positions[other.particle];
            const Shift shift = other.shift + wraps;
            const int32_t rank = target_.bins.rank_of(length_squared(
                is_zero(shift) ? to - from
                               : displacement(from, to, shift, target_.frames[system].cell)));
            const int32_t histogram = own + target_.histogram_of_source(other.particle);
            if (own_bins() == 0)
                target_.add_to_bin(system, histogram, rank);
            else if (target_.bins.is_bin(rank))
                atomic_add(scratch_.bins + histogram * target_.bins.count + (rank - 1), 1);
        }
    }

    // The first lane always has a member, and a group lies in one system.
    NBOR_KERNEL_CODE void empty_bins() const {
        if (own_bins() == 0)
            return;
        int64_t *const shared = target_.bins_of(target_.rows.system_of(warp_.shuffle(row_, 0)));
        warp_.sync();
        for (int bin = warp_.lane; bin < own_bins(); bin += width)
            if (const int32_t count = scratch_.bins[bin]; count != 0) {
                atomic_add(shared + bin, int64_t{count});
                scratch_.bins[bin] = 0;
            }
        warp_.sync();
    }

    const Target &target_;
    Scratch &scratch_;
    const Warp<Runtime> &warp_;
    int32_t row_ = no_row;
    int64_t count_ = 0; // This counts the row's neighbors, or else the words of the group.
};

template <class Runtime>
struct AnalysisSinkOf {
    template <int scratch_bytes>
    using Sized = AnalysisSink<Runtime, scratch_bytes>;
};

} // namespace nbor::gpu
