// The CPU's ExecutionSpace has threads, and its own forms of the stages that visit every particle.
#pragma once

#include "lib/index/cell_store.hpp"
#include "lib/index/tree_store.hpp"
#include "lib/ingest/copy_particles.hpp"
#include "lib/lists/order_tiles.hpp"
#include "lib/lists/refresh.hpp"
#include "lib/lists/trim.hpp"
#include "lib/plan/close_pairs.hpp"
#include "src/cpu/runtime/threads.hpp"

namespace nbor::cpu {

// Runs a stage of lib/ over an interval of items at once, with vectors where that pays.
template <class Stage, class... Total>
struct InIntervals {
    static constexpr int weight = weight_of<Stage>();

    Stage stage;
    const Kernels *kernels;

    void over(Interval interval, Total &...total) const;
};

using CopyParticles = InIntervals<CopyParticle, Bounds>;
using MeasureMoves = InIntervals<MeasureMove, Moves>;
using SumAllExclusions = InIntervals<SumExclusions, Balance>;
using CountSamples = InIntervals<CountClosePairs, ClosePairs>;

template <>
void CopyParticles::over(Interval interval, Bounds &total) const;
template <>
void MeasureMoves::over(Interval interval, Moves &total) const;
template <>
void SumAllExclusions::over(Interval interval, Balance &total) const;
template <>
void CountSamples::over(Interval interval, ClosePairs &total) const;
template <>
void InIntervals<LocateSparse>::over(Interval interval) const;
template <>
void InIntervals<LocateOnCurve>::over(Interval interval) const;
template <>
inline void InIntervals<OrderBlock>::over(Interval interval) const {
    kernels->order_blocks(stage, interval.begin, interval.end);
}

// Runs a stage that visits a list's rows, with one of the Kernels.
template <class Stage>
struct InRowOrder {
    RowJob<Stage> job;
    void (*kernel)(const RowJob<Stage> &job, int64_t begin, int64_t end);

    void over(Interval places) const { kernel(job, places.begin, places.end); }
};

class Executor : public Threads {
  public:
    using Threads::Threads;

    template <class Stage>
    static Stage own_form(const Stage &stage) {
        return stage;
    }

    CopyParticles own_form(const CopyParticle &stage) const { return {stage, &kernels()}; }
    MeasureMoves own_form(const MeasureMove &stage) const { return {stage, &kernels()}; }
    SumAllExclusions own_form(const SumExclusions &stage) const { return {stage, &kernels()}; }
    CountSamples own_form(const CountClosePairs &stage) const { return {stage, &kernels()}; }
    InIntervals<LocateSparse> own_form(const LocateSparse &stage) const {
        return {stage, &kernels()};
    }
    InIntervals<LocateOnCurve> own_form(const LocateOnCurve &stage) const {
        return {stage, &kernels()};
    }
    InIntervals<OrderBlock> own_form(const OrderBlock &stage) const { return {stage, &kernels()}; }

    InRowOrder<FinishRow> own_form(const FinishRow &stage, const int32_t *row_order) const {
        return {{stage, row_order}, kernels().finish_rows};
    }
    InRowOrder<RefreshRow> own_form(const RefreshRow &stage, const int32_t *row_order) const {
        return {{stage, row_order}, kernels().refresh_rows};
    }
    InRowOrder<Trim> own_form(const Trim &stage, const int32_t *row_order) const {
        return {{stage, row_order}, kernels().trim_rows};
    }
};

} // namespace nbor::cpu
