// What runs the stages: the host's threads, or a GPU. The stages are templates over an executor, so
// they are written once.
#pragma once

#include <concepts>
#include <type_traits>

#include "lib/base/loops.hpp"
#include "lib/base/space.hpp"

namespace nbor {

// These stand for any function object in the concepts below.
struct AnyStage {
    template <class... Arguments>
    NBOR_HD bool operator()(const Arguments &...) const {
        return true;
    }
};

struct AnyTotal {
    int64_t value;

    NBOR_HD void merge(const AnyTotal &) {}
};

// The lanes that share one row: a warp on a GPU, and one thread on the host. All lanes make each
// call together.
template <class Team>
concept LaneTeam = requires(const Team &team, bool vote, int count, AnyTotal total) {
    std::integral_constant<int, Team::size>{};
    std::integral_constant<int, Team::batch>{};
    { team.lane } -> std::convertible_to<int>;
    // Bit k is the vote of lane k.
    { team.ballot(vote) } -> std::same_as<uint64_t>;
    // Bit k is vote(k), for k < count <= most <= batch. It may call vote for any k below most.
    { team.template votes<Team::batch>(count, AnyStage{}) } -> std::same_as<uint64_t>;
    // It merges the totals of all lanes, as a reduction does.
    { team.merged(total) } -> std::same_as<AnyTotal>;
    // It orders the lanes' accesses to memory.
    team.sync();
};

// Work runs in the order in which it was queued; on the host, at once. None of these calls
// allocates or waits, but for phase_seconds.
template <class Executor>
concept ExecutionSpace = std::derived_from<Executor, Space> &&
    std::constructible_from<Executor, const nbor_options &> &&
    requires(Executor &executor, int64_t count, int32_t *integers, int64_t *sums, uint64_t *keys,
             int bits, int phase, ScratchSpan scratch, AnyStage stage) {
    // It is true if reading a result needs wait().
    std::bool_constant<Executor::queues>{};
    // It runs the loops of lib/base/loops.hpp, one after the other.
    executor.run(each(count, stage), each_row(count, stage), once(stage),
                 reduce<AnyTotal>(count, stage, stage));
    // It returns the stage, or this executor's own form of it, which has the same results.
    executor.own_form(stage);

    // They turn counts into exclusive sums.
    executor.scan(integers, integers, count, scratch);
    executor.scan(integers, sums, count, scratch);
    // It sorts keys below 2^bits and their values stably, from the first two arrays into the
    // second two. It may overwrite the first two.
    executor.sort_pairs(keys, integers, keys, integers, count, bits, scratch);
    // They give the scratch that any count up to this one needs.
    { executor.scan_bytes(count) } -> std::same_as<int64_t>;
    { executor.sort_bytes(count) } -> std::same_as<int64_t>;

    // They label and time what is queued. Phases may repeat, and add up until they are reset.
    executor.reset_phases(true);
    executor.begin_phase(phase);
    executor.end_phases();
    { executor.phase_seconds(phase) } -> std::same_as<double>;
};

} // namespace nbor
