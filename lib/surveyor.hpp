// Queues the stages that lead to a plan, and answers it: dense or sparse cells, or a refusal.
#pragma once

#include <bit>

#include "lib/list_store.hpp"
#include "lib/stages/close_pairs.hpp"
#include "lib/stages/reciprocity.hpp"
#include "lib/stages/survey.hpp"
#include "lib/state_store.hpp"
#include "lib/storage.hpp"

namespace nbor {

class Surveyor {
  public:
    explicit Surveyor(Pool &pool) : pool_(pool), cubes_(pool), tags_(pool) {}

    void reserve(const Rule &rule, const Input &input, bool always_sparse) {
        if (checks_reciprocity(rule, input))
            tags_.reserve(TagTable::size_for(input.owned), TagTable::size_for(input.owned));
        always_sparse_ = always_sparse;
        if (always_sparse && key_bits_ == 0)
            key_bits_ = 1; // the plan will ask for more
        samples_ = CountClosePairs::samples_for(input.total);
        const int64_t cubes = ClosePairs::most_levels * table_size(samples_);
        if (samples_ > 0)
            cubes_.reserve(cubes, cubes);
    }

    template <class Executor>
    void queue_bounds(Executor &executor, const Scene &scene, const PlanRequest &request) {
        const MakePlan plan{scene.state, request, {true, 0, 0}, 0};
        executor.template reduce<Bounds>(request.particles, Ingest{scene},
                                         MeasureDomain{scene, plan});
    }

    template <class Executor>
    void queue_plan(Executor &executor, const Scene &scene, const PlanRequest &request,
                    bool watching) {
        const MakePlan plan{
            scene.state, request, {watching, key_bits_, expected_entries_}, samples_};
        executor.template reduce<Bounds>(request.particles, Ingest{scene},
                                         MeasureDomain{scene, plan});
        if (samples_ > 0)
            count_close_pairs(
                executor, samples_,
                {{scene.state, cubes_.data(), table_size(samples_), ClosePairs::most_levels},
                 scene.snapshot.positions,
                 request.particles,
                 1},
                plan);
        if (checks_reciprocity(scene.rule, scene.input))
            queue_reciprocity_check(executor, scene, tags_.data());
    }

    // 0 for dense cells.
    int32_t key_bits() const { return key_bits_; }

    void provide_for(const Plan &plan, int32_t particles) {
        expected_entries_ = plan.expected_entries;
        key_bits_ = needed_key_bits(plan, particles);
        // Sorts take whole bytes, and spare bits let a queued build spread further.
        if (key_bits_ > 0)
            key_bits_ = smaller(static_cast<int32_t>(round_up(key_bits_ + 2, 8)), 128);
    }

    // Whether what was provided is no worse than what this plan needs.
    bool suits(const Plan &plan, int32_t particles) const {
        const int32_t needed = needed_key_bits(plan, particles);
        return needed == 0 ? key_bits_ == 0 : key_bits_ < needed + 24;
    }

    // Throws if the list surely cannot fit, without the search that would take long to find out.
    template <class Executor>
    void refuse_hopeless(Executor &executor, StateStore<Executor> &state, const Scene &scene,
                         ListStore &list) {
        const Input &input = scene.input;
        const Domain &domain = state.seen().domain;
        const double per_pair = fewest_images(domain);
        const double own = larger(fewest_own_images(domain.lattice, domain.radius), per_pair) - 1;
        const double share = scene.rule.pairs == NBOR_FULL ? 1 : 0.5;
        // Whatever filters remove, these would all have to be looked at.
        if (input.total > 0 && own * share > max_row_entries)
            raise({FaultKind::row_too_long, 0, own * share}, 0);
        const bool unfiltered =
            scene.rule.kind == CutoffKind::uniform && !input.bodies && !input.exclusions;
        if (!unfiltered || expected_entries_ <= 4 * static_cast<double>(list.view().capacity))
            return;
        const auto limit = static_cast<double>(list.affordable_slots(8 * expected_entries_));
        if (8 * expected_entries_ <= limit)
            return;

        // Two points in one cube of side r / 1.8 are well within r.
        Buffer<CubeCount> cubes(pool_);
        const int64_t size = table_size(input.owned);
        double close_pairs = 0;
        if (pool_.room(0) >= size * static_cast<int64_t>(sizeof(CubeCount))) {
            const CubeTables tables{scene.state, cubes.reserve(size, size), size, 1};
            count_close_pairs(executor, input.owned,
                              {tables, scene.snapshot.positions, input.owned, 1.8},
                              KeepClosePairs{scene.state});
            close_pairs = static_cast<double>(state.look().close_pairs);
        }
        const double n = input.owned;
        const double fewest = share * larger(2 * close_pairs + n * own, n * (n * per_pair - 1));
        if (fewest > limit)
            raise({FaultKind::too_many_entries, 0, fewest}, 0);
    }

  private:
    static bool checks_reciprocity(const Rule &rule, const Input &input) {
        return rule.pairs == NBOR_HALF && input.exclusions;
    }

    static int64_t table_size(int32_t samples) {
        return static_cast<int64_t>(std::bit_ceil(uint64_t{3} * samples / 2 + 1));
    }

    int32_t needed_key_bits(const Plan &plan, int32_t particles) const {
        const bool dense = Provision{false, 0, plan.expected_entries}.covers(plan, particles);
        return dense && !always_sparse_ ? 0 : plan.grid.key_bits();
    }

    template <class Executor, class Finish>
    static void count_close_pairs(Executor &executor, int32_t samples, const CountClosePairs &count,
                                  const Finish &finish) {
        executor.each(count.size, ClearCubes{count});
        executor.template reduce<ClosePairs>(samples, count, finish);
    }

    Pool &pool_;
    Buffer<CubeCount> cubes_;
    Buffer<int32_t> tags_;
    int32_t samples_ = 0;
    int32_t key_bits_ = 0;
    double expected_entries_ = 0;
    bool always_sparse_ = false;
};

} // namespace nbor
