// Queues the stages that lead to a plan, and refuses a plan that cannot succeed.
#pragma once

#include <bit>

#include "lib/base/storage.hpp"
#include "lib/driver/state_store.hpp"
#include "lib/ingest/reciprocity.hpp"
#include "lib/lists/list_store.hpp"
#include "lib/plan/close_pairs.hpp"
#include "lib/plan/measure_systems.hpp"

namespace nbor {

class Planner {
  public:
    explicit Planner(Pool &pool) : pool_(pool), cubes_(pool), tags_(pool) {}

    void reserve(const Rule &rule, const Input &input, int32_t sources) {
        if (checks_reciprocity(rule, input))
            tags_.reserve(TagTable::size_for(input.owned), TagTable::size_for(input.owned));
        // Batches and nearest neighbors have no choice to make.
        samples_ =
            input.systems > 0 || rule.nearest > 0 ? 0 : CountClosePairs::samples_for(sources);
        const int64_t cubes = ClosePairs::most_levels * table_size(samples_);
        if (samples_ > 0)
            cubes_.reserve(cubes, cubes);
    }

    template <class Executor>
    static void queue_bounds(Executor &executor, const Scene &scene) {
        executor.template reduce<Bounds>(scene.input.total, Ingest{scene}, KeepBounds{scene});
        if (const BoundSystems bound{scene}; scene.input.systems > 0)
            executor.each_row(bound.items(), bound);
    }

    template <class Executor>
    void queue_plan(Executor &executor, const Scene &scene, const PlanRequest &request,
                    const Terms &terms) {
        const MakePlan plan{scene, request, terms, samples_};
        const MeasureSystem measure{scene, request.sets, terms.keeps_index};
        if (scene.input.systems > 0) {
            queue_bounds(executor, scene);
            executor.template reduce<Summary>(scene.input.systems, measure, ChooseIndexWork{plan});
        } else {
            executor.template reduce<Bounds>(
                scene.input.total, Ingest{scene},
                KeepThenVisitSystem<Summary, KeepBounds, MeasureSystem, ChooseIndexWork>{
                    {scene}, measure, {plan}});
        }
        if (samples_ > 0)
            count_close_pairs(executor, scene, samples_,
                              {scene.state, &scene.state->gates.sorting, cubes_.data(),
                               table_size(samples_), ClosePairs::most_levels},
                              request.particles, 1, plan);
        if (checks_reciprocity(scene.rule, scene.input))
            queue_reciprocity_check(executor, scene, tags_.data());
    }

    // Throws if the list surely cannot fit, without the search that would take long to find out.
    template <class Executor>
    void refuse_hopeless(Executor &executor, StateStore<Executor> &state, const Scene &scene,
                         ListStore &list) {
        const Input &input = scene.input;
        const Summary summary = state.seen().summary;
        const double least = summary.sure_radius;
        const double expected = state.seen().plan.expected_entries * (least * least * least);
        const double share = scene.rule.pairs == NBOR_FULL ? 1 : 0.5;
        const bool unfiltered = !input.bodies && !input.exclusions;
        // Whatever filters remove, these would all have to be looked at.
        if (summary.own_images * share > max_row_entries &&
            !(scene.rule.nearest && unfiltered && scene.rule.kind == CutoffKind::uniform))
            raise({FaultKind::row_too_long, 0, summary.own_images * share}, 0);
        if (!unfiltered || scene.rule.kind == CutoffKind::by_type || scene.rule.nearest ||
            least == 0 || expected <= 4 * static_cast<double>(list.view().capacity))
            return;
        const auto limit = static_cast<double>(list.affordable_slots(8 * expected));
        if (8 * expected <= limit)
            return;

        const double fewest =
            share * larger(entries_in_cubes(executor, state, scene, least), summary.fewest_entries);
        if (fewest > limit)
            raise({FaultKind::too_many_entries, 0, fewest}, 0);
    }

  private:
    // Of a full list. Two points in one cube of side r / 1.8 are well within r.
    template <class Executor>
    double entries_in_cubes(Executor &executor, StateStore<Executor> &state, const Scene &scene,
                            double least_radius) {
        const bool two_sets = scene.sources.two_sets;
        const int32_t particles = two_sets ? scene.sources.count : scene.input.owned;
        const int64_t size = table_size(particles);
        if (pool_.room(0) < size * static_cast<int64_t>(sizeof(CubeCount)))
            return 0;
        Buffer<CubeCount> cubes(pool_);
        const CubeTables tables{scene.state, &scene.state->gates.building,
                                cubes.reserve(size, size), size, 1};
        const double per_radius = 1.8 / least_radius;
        const KeepClosePairs keep{scene.state};
        count_close_pairs(executor, scene, particles, tables, particles, per_radius, keep);
        if (two_sets)
            executor.template reduce<ClosePairs>(
                scene.input.owned,
                CountSourcesAround{tables, scene.own_particles(), scene.frames, per_radius}, keep);
        return (two_sets ? 1 : 2) * static_cast<double>(state.look().close_pairs);
    }

    static bool checks_reciprocity(const Rule &rule, const Input &input) {
        return rule.pairs == NBOR_HALF && input.exclusions;
    }

    static int64_t table_size(int32_t samples) {
        return static_cast<int64_t>(std::bit_ceil(uint64_t{3} * samples / 2 + 1));
    }

    template <class Executor, class Finish>
    static void count_close_pairs(Executor &executor, const Scene &scene, int32_t samples,
                                  const CubeTables &tables, int32_t particles,
                                  double cubes_per_radius, const Finish &finish) {
        executor.each(tables.size, ClearCubes{tables});
        executor.template reduce<ClosePairs>(samples,
                                             CountClosePairs{tables, scene.rule, scene.sources,
                                                             scene.frames, particles,
                                                             cubes_per_radius},
                                             finish);
    }

    Pool &pool_;
    Buffer<CubeCount> cubes_;
    Buffer<int32_t> tags_;
    int32_t samples_ = 0;
};

} // namespace nbor
