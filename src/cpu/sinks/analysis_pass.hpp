// Defines a pass of the search into counts, a histogram or clusters, and what each thread holds.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "lib/analysis/analysis_target.hpp"
#include "src/cpu/runtime/kernels.hpp"

namespace nbor::cpu {

// A thread's own bins for one system. Each histogram has a bin for every rank, so that a distance
// outside the edges needs no branch.
struct OwnBins {
    // More would cost too much to add up after each batch.
    static constexpr int64_t most = 1 << 15;

    int64_t *counts; // This is null if there would be too many.
    int32_t system = 0;

    static int32_t ranks(const AnalysisTarget &target) { return target.bins.count + 2; }

    static OwnBins in(Carver &carver, const AnalysisTarget &target) {
        const int64_t size = squared<int64_t>(target.type_count) * ranks(target);
        int64_t *const counts = size <= most ? carver.take<int64_t>(size) : nullptr;
        if (counts)
            std::fill_n(counts, size, 0);
        return {counts};
    }

    void empty_into(const AnalysisTarget &target) const {
        if (!counts)
            return;
        int64_t *shared = target.bins_of(system);
        for (int32_t histogram = 0; histogram < squared(target.type_count); histogram++) {
            int64_t *const own = counts + histogram * ranks(target) + 1;
            for (int32_t bin = 0; bin < target.bins.count; bin++, shared++)
                if (own[bin] != 0)
                    atomic_add(shared, std::exchange(own[bin], 0));
        }
    }
};

// Holds a group's candidates as the defining formula takes them.
struct MeasuredCandidates {
    double *at[3];
    double *vectors[3];  // This is S times the cell, for the wraps of one row.
    int32_t *histograms; // This is each one's share of the number of a pair's histogram.
    double *d2;          // These are the distances from one row, and their steps in Bins.
    int32_t *steps;

    static MeasuredCandidates in(Carver &carver, int64_t count) {
        MeasuredCandidates all{};
        for (int axis = 0; axis < 3; axis++)
            for (double **array : {all.at + axis, all.vectors + axis})
                *array = carver.take<double>(count);
        all.histograms = carver.take<int32_t>(count);
        all.d2 = carver.take<double>(count);
        all.steps = carver.take<int32_t>(count);
        return all;
    }
};

struct AnalysisWriter {
    AnalysisTarget target;
    const Kernels &kernels;
    int32_t *row; // This holds the hits of one row.
    MeasuredCandidates measured;
    OwnBins bins;

    bool search(Gatherer &gatherer, int32_t begin, int32_t end) {
        kernels.analyze(gatherer, *this, begin, end);
        bins.empty_into(target);
        return true;
    }
};

struct AnalysisPass {
    AnalysisTarget target;
    const Kernels &kernels;

    bool wants_shifts() const { return target.kind == AnalysisKind::histogram; }

    // A candidate's number shares 32 bits with its marks.
    static int64_t most_candidates() { return (1 << 29) - 4 * max_lanes; }

    AnalysisWriter for_thread(Carver &carver, int64_t candidates, int) const {
        const int64_t n = with_overhang(candidates);
        return {target, kernels, carver.take_from_page_start<int32_t>(n),
                wants_shifts() ? MeasuredCandidates::in(carver, n) : MeasuredCandidates{},
                wants_shifts() ? OwnBins::in(carver, target) : OwnBins{}};
    }

    // Counts and joins may be repeated, but bins add up.
    void restart() const { std::fill_n(target.results, target.result_count, 0); }
};

} // namespace nbor::cpu
