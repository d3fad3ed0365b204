// Holds the storage of counts, histograms and clusters, and queues the stages around their search.
#pragma once

#include "lib/analysis/analysis_target.hpp"
#include "lib/base/call_state.hpp"
#include "lib/base/error.hpp"

namespace nbor {

struct ClearResult {
    AnalysisTarget target;

    NBOR_INLINE void operator()(int64_t k) const {
        target.results[k] = 0;
        if (target.forest.parents)
            target.forest.parents[k] = static_cast<int32_t>(k);
    }
};

struct CheckType {
    const int32_t *types;
    int32_t type_count, index_base;
    FaultKind kind;

    NBOR_INLINE void operator()(int64_t i, Fault &first) const {
        if (types[i] < index_base || types[i] - index_base >= type_count)
            first.merge({kind, static_cast<int32_t>(i), static_cast<double>(types[i])});
    }
};

// Turns the histograms of a half list into those of the full one.
struct AddMirror {
    AnalysisTarget target;

    NBOR_INLINE void operator()(int64_t item) const {
        const auto k = static_cast<int32_t>(item);
        const int32_t types = target.type_count;
        const int32_t own = k / target.bins.count / types % types;
        const int32_t other = k / target.bins.count % types;
        const int32_t mirror = k + (other - own) * (types - 1) * target.bins.count;
        if (own <= other)
            target.results[k] = target.results[mirror] = target.results[k] + target.results[mirror];
    }
};

struct FlagRoot {
    Forest forest;
    int32_t *is_root;
    int64_t count;

    NBOR_INLINE void operator()(int64_t i) const {
        is_root[i] = i < count && forest.parents[i] == i;
    }
};

struct LabelParticle {
    AnalysisTarget target;
    const int32_t *roots_before;

    NBOR_INLINE void operator()(int64_t i) const {
        target.results[i] =
            roots_before[target.forest.root_of(static_cast<int32_t>(i))] + target.index_base;
    }
};

class Analyzer {
  public:
    explicit Analyzer(Pool &pool) : storage_(pool) {}

    // While this lives, a call makes the analysis in place of a list.
    class Activity {
      public:
        explicit Activity(bool &is_active) : is_active_(is_active) { is_active_ = true; }
        ~Activity() { is_active_ = false; }
        Activity(const Activity &) = delete;
        Activity &operator=(const Activity &) = delete;

      private:
        bool &is_active_;
    };

    // Reserves the storage, and copies the request's arrays into it.
    template <class Executor>
    [[nodiscard]] Activity activate(Executor &executor, Space &copier,
                                    const AnalysisRequest &request, const Settings &settings,
                                    const Input &input, int32_t sources) {
        require(request.type_count == 0 || !request.two_sets || request.source_types ||
                    sources == 0,
                "analysis.type_count with analysis.two_sets needs analysis.source_types");
        pairs_ = has_mirrors(request, settings.rule, input) ? NBOR_HALF : NBOR_FULL;
        type_counts_ = {request.type_count > 0 ? input.total : 0,
                        request.type_count > 0 && request.two_sets ? sources : 0};
        const int64_t n = request.needed;
        target_ = {request.kind, nullptr,         n, {}, {}, larger(request.type_count, 1), nullptr,
                   nullptr,      input.index_base};
        if (request.kind == AnalysisKind::histogram) {
            take_histogram(executor, copier, request, settings.rule.inclusive);
            return Activity(is_active_);
        }
        carve(storage_, [&](Carver &carver) {
            target_.results = carver.take<int64_t>(n);
            if (request.kind != AnalysisKind::clusters)
                return;
            target_.forest.parents = carver.take<int32_t>(n);
            is_root_ = carver.take<int32_t>(n + 1);
            roots_before_ = carver.take<int32_t>(n + 1);
            scan_scratch_ = carver.take_scratch(executor.scan_bytes(n + 1));
        });
        return Activity(is_active_);
    }

    bool is_active() const { return is_active_; }
    // The search lists these pairs, which may be half of those that count.
    int32_t pairs() const { return pairs_; }
    const AnalysisTarget &target() const { return target_; }

    template <class Executor>
    void queue_start(Executor &executor, CallState *call) const {
        const Gate gate = &call->gates.building;
        const auto check = [&](const int32_t *types, int32_t count, FaultKind kind) {
            return only_if(
                count > 0,
                reduce<Fault>(count, CheckType{types, target_.type_count, target_.index_base, kind},
                              KeepFault{call}, gate));
        };
        executor.run(
            each(target_.result_count, ClearResult{target_}, gate),
            check(target_.types, type_counts_.own, FaultKind::analysis_type),
            check(target_.source_types, type_counts_.sources, FaultKind::analysis_source_type));
    }

    template <class Executor>
    void queue_finish(Executor &executor, const CallState *call) const {
        const Gate gate = &call->gates.building;
        const int64_t n = target_.result_count;
        if (target_.kind == AnalysisKind::histogram && pairs_ == NBOR_HALF)
            executor.run(each(n, AddMirror{target_}, gate));
        if (target_.kind != AnalysisKind::clusters)
            return;
        // A scan has no gate, so its input is always set.
        executor.run(each(n + 1, FlagRoot{target_.forest, is_root_, n}));
        executor.scan(is_root_, roots_before_, n + 1, scan_scratch_);
        executor.run(each(n, LabelParticle{target_, roots_before_}, gate));
    }

    // Copies the results to the caller, and returns the number of clusters, or 0.
    int64_t wait_and_deliver(Space &own, Space &copier, const AnalysisRequest &request) const {
        int32_t clusters = 0;
        if (target_.kind == AnalysisKind::clusters)
            own.wait_and_fetch(&clusters, roots_before_ + target_.result_count, sizeof clusters);
        copier.copy(request.memory, request.results, own.memory(), target_.results,
                    8 * target_.result_count);
        copier.wait();
        return clusters;
    }

  private:
    // Returns whether each entry's mirror is listed too, and the result can do without it.
    static bool has_mirrors(const AnalysisRequest &request, const Rule &rule, const Input &input) {
        return request.kind != AnalysisKind::counts && !request.two_sets && !input.has_ghosts() &&
               !input.exclusions && !rule.self_pairs && !rule.ignores_source_radii();
    }

    void take_histogram(Space &own, Space &copier, const AnalysisRequest &request, bool inclusive) {
        const BinTables tables({request.edges, request.edges + request.bins + 1}, inclusive);
        target_.bins = tables.bins;
        carve(storage_, [&](Carver &carver) {
            const auto copy_of = [&]<class T>(const T *array, int64_t count, int32_t memory) {
                T *copy = count > 0 ? carver.take<T>(count) : nullptr;
                if (copy)
                    (memory == NBOR_HOST && own.memory() == NBOR_HOST ? own : copier)
                        .copy(own.memory(), copy, memory, array, count * int64_t{sizeof(T)});
                return copy;
            };
            target_.results = carver.take<int64_t>(target_.result_count);
            target_.bins.limits =
                copy_of(tables.limits.data(), std::ssize(tables.limits), NBOR_HOST);
            target_.bins.lowest_ranks =
                copy_of(tables.lowest_ranks.data(), std::ssize(tables.lowest_ranks), NBOR_HOST);
            target_.types = copy_of(request.types, type_counts_.own, request.memory);
            target_.source_types = request.two_sets ? copy_of(request.source_types,
                                                              type_counts_.sources, request.memory)
                                                    : target_.types;
        });
        copier.wait();
    }

    Buffer<char> storage_;
    AnalysisTarget target_{};
    struct {
        int32_t own, sources;
    } type_counts_{}; // So many types were copied from each array.
    int32_t *is_root_ = nullptr, *roots_before_ = nullptr;
    ScratchSpan scan_scratch_;
    int32_t pairs_ = NBOR_FULL;
    bool is_active_ = false;
};

} // namespace nbor
