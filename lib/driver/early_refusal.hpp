// Refuses a list that surely cannot fit, without the search that would take long to find that out.
#pragma once

#include "lib/driver/state_store.hpp"
#include "lib/plan/sure_entries.hpp"

namespace nbor {

// Returns what the list surely holds, which is nothing if there is no memory to count that.
template <class Executor>
SureEntries wait_for_sure_entries(Executor &executor, Pool &pool, StateStore<Executor> &store,
                                  const Ingested &in) {
    const int32_t sources = in.owned_sources();
    const int64_t size = CubeTables::size_for(sources, bool(in.sources.bodies));
    const int64_t systems = in.input.frame_count();
    const int64_t bytes =
        size * int64_t{sizeof(CubeCount)} + systems * int64_t{sizeof(SystemCubes)};
    if (pool.room(bytes) < bytes)
        return {};
    Buffer<CubeCount> storage(pool);
    Buffer<SystemCubes> by_system(pool);
    PlanState *planned = &store.data()->planned;
    const SureCubes cubes{{storage.reserve(size, size), size, 1, &planned->cube_levels},
                          by_system.reserve(systems, systems),
                          in.rule.has_pairs_off};
    executor.run(each_row(systems, ChooseCubes{in.frames, in.snapshot.positions,
                                               store.seen().planned.summary.sure_radius,
                                               in.rule.two_sets, by_system.data()}));
    executor.run(
        clear_cubes(cubes, nullptr), each(sources, AddToCubes{cubes, in.sources}),
        reduce<SureEntries>(
            in.input.owned,
            CountSureEntries{cubes, in.rule, in.own(), in.input.exclusions, bool(in.sources.tags)},
            KeepSureEntries{planned, in.input.owned, in.rule.pairs != NBOR_FULL}));
    return store.wait_and_read().planned.summary.sure;
}

// Whatever filters remove, a search would have to look at all of a particle's own images.
inline void refuse_endless_rows(const Rule &rule, const Summary &summary) {
    const double share = rule.pairs == NBOR_FULL ? 1 : 0.5;
    if (summary.own_images * share > max_row_entries && rule.nearest == 0)
        raise({FaultKind::row_too_long, 0, summary.own_images * share}, 0);
}

// The host must have seen the plan. It waits again only for a list that looks far too large. The
// search needs `candidate_bytes` of scratch for each entry of the longest row. `passed` keeps the
// expectation of the last list that was judged and let through.
template <class Executor>
void wait_to_refuse_hopeless(Executor &executor, Pool &pool, StateStore<Executor> &store,
                             const Ingested &in, ListStore &list, int32_t candidate_bytes,
                             double &passed) {
    const Rule &rule = in.rule;
    const Summary &summary = store.seen().planned.summary;
    // A tile's slot holds at most this many entries.
    const int64_t per_slot = list.format().has_masks ? 32 : 1;
    const double least = summary.sure_radius;
    const double expected = store.seen().planned.plan.unfiltered_entries *
                            (rule.nearest > 0 ? 1 : least * least * least);
    // A filtered list may stay far below the expectation, and must not allocate in every build.
    if (least == 0 || expected <= 4 * static_cast<double>(per_slot * list.view().capacity) ||
        (list.is_sized() && expected <= 2 * passed))
        return;
    // A build that is refused is tried again without its old scratch, but a search is not.
    const double slots_per_candidate =
        rule.nearest > 0 || (rule.two_sets && list.is_sized())
            ? 0
            : candidate_bytes / static_cast<double>(list.format().bytes_per_slot());
    const double feared = (rule.nearest > 0 ? 1 : 8) * expected *
                          (1 + slots_per_candidate / larger(in.input.owned, 1));
    const auto limit = static_cast<double>(list.affordable_slots(feared));
    if (feared <= limit)
        return;

    const SureEntries sure = wait_for_sure_entries(executor, pool, store, in);
    const int64_t slots = sure.all / per_slot;
    const auto entries = static_cast<double>(slots);
    if (entries > limit)
        raise({FaultKind::too_many_entries, 0, static_cast<double>(sure.all)}, 0);
    if (sure.longest_row > max_row_entries)
        raise({FaultKind::row_too_long, 0, static_cast<double>(sure.longest_row)}, 0);
    if (entries + slots_per_candidate * static_cast<double>(sure.longest_row) > limit)
        pool.refuse(slots * list.format().bytes_per_slot() + sure.longest_row * candidate_bytes);
    passed = expected;
}

} // namespace nbor
