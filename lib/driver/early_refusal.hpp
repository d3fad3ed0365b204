// Refuses a list that surely cannot fit, without the search that would take long to find that out.
#pragma once

#include "lib/driver/state_store.hpp"
#include "lib/plan/close_pairs.hpp"

namespace nbor {

// Returns a number of entries that the full list surely has, or 0 if there is no memory to count
// them. Two points in one cube of side r / 1.8 are well within r.
template <class Executor>
double wait_for_entries_in_cubes(Executor &executor, Pool &pool, StateStore<Executor> &store,
                                 const Ingested &in, double least_radius) {
    const int32_t particles = in.owned_sources();
    const int64_t size = CubeTables::size_for(particles);
    if (pool.room(0) < size * static_cast<int64_t>(sizeof(CubeCount)))
        return 0;
    Buffer<CubeCount> cubes(pool);
    PlanState *planned = &store.data()->planned;
    const CubeTables tables{cubes.reserve(size, size), size, 1, &planned->cube_levels};
    const double per_radius = 1.8 / least_radius;
    const CountClosePairs count{tables, in.rule, in.sources, in.frames.all, particles, per_radius};
    const CountSourcesAround around{tables, in.own(), in.frames.all, per_radius};
    const KeepClosePairs keep{planned};
    executor.run(clear_cubes(tables, nullptr),
                 reduce<ClosePairs>(particles, executor.own_form(count), keep),
                 only_if(in.rule.two_sets, reduce<ClosePairs>(in.input.owned, around, keep)));
    const int64_t pairs = store.wait_and_read().planned.close_pairs.pairs[0];
    return (in.rule.two_sets ? 1 : 2) * static_cast<double>(pairs);
}

// The host must have seen the plan. It waits again only for a list that looks far too large.
template <class Executor>
void wait_to_refuse_hopeless(Executor &executor, Pool &pool, StateStore<Executor> &store,
                             const Ingested &in, ListStore &list) {
    const Rule &rule = in.rule;
    const Summary summary = store.seen().planned.summary;
    const double least = summary.sure_radius;
    const double expected = store.seen().planned.plan.expected_entries * (least * least * least);
    const double share = rule.pairs == NBOR_FULL ? 1 : 0.5;
    const bool unfiltered = !in.input.bodies && !in.input.exclusions;
    // Whatever filters remove, these would all have to be looked at.
    if (summary.own_images * share > max_row_entries &&
        !(rule.nearest && unfiltered && rule.is_uniform()))
        raise({FaultKind::row_too_long, 0, summary.own_images * share}, 0);
    if (!unfiltered || rule.uses_types() || rule.nearest || least == 0 ||
        expected <= 4 * static_cast<double>(list.view().capacity))
        return;
    const auto limit = static_cast<double>(list.affordable_slots(8 * expected));
    if (8 * expected <= limit)
        return;

    const double fewest =
        share *
        larger(wait_for_entries_in_cubes(executor, pool, store, in, least), summary.fewest_entries);
    if (fewest > limit)
        raise({FaultKind::too_many_entries, 0, fewest}, 0);
}

} // namespace nbor
