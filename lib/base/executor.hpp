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
    std::integral_constant<int, Team::most_votes>{};
    count = team.lane;
    // Bit k is the vote of lane k.
    { team.ballot(vote) } -> std::same_as<uint64_t>;
    // Bit k is vote(k), for k < count <= most <= most_votes. The team may call vote for any k below
    // most.
    { team.template votes<Team::most_votes>(count, AnyStage{}) } -> std::same_as<uint64_t>;
    // Every lane gets the merged totals of all lanes.
    { team.merged(total) } -> std::same_as<AnyTotal>;
    // A sync orders the lanes' accesses to memory.
    team.sync();
};

// Work runs in the order in which it was queued; on the host, at once. None of these calls
// allocates or waits, but for phase_seconds.
template <class Executor>
concept ExecutionSpace = std::derived_from<Executor, Space> &&
    std::constructible_from<Executor, const nbor_options &> &&
    requires(Executor &executor, int64_t count, int32_t *integers, int64_t *sums, uint64_t *keys,
             int bits, int phase, ScratchSpan scratch, AnyStage stage) {
    // If work is queued, reading a result needs wait(), and loops can write to the host's memory
    // at mailbox().
    std::bool_constant<Executor::queues>{};
    requires !Executor::queues || requires {
        executor.mailbox();
    };
    // The loops of lib/base/loops.hpp run one after the other.
    executor.run(each(count, stage), each_row(count, stage), once(stage),
                 reduce<AnyTotal>(count, stage, stage));
    // An executor may replace a stage by a form of its own that has the same results.
    executor.own_form(stage);

    // A scan turns counts into exclusive sums.
    executor.scan(integers, integers, count, scratch);
    executor.scan(integers, sums, count, scratch);
    // The sort is stable, for keys below 2^bits. It goes from the first two arrays into the second
    // two, and may overwrite the first two.
    executor.sort_pairs(keys, integers, keys, integers, count, bits, scratch);
    // This much scratch serves any count up to the given one.
    { executor.scan_bytes(count) } -> std::same_as<int64_t>;
    { executor.sort_bytes(count) } -> std::same_as<int64_t>;

    // While the result lives, work may throw Interrupted if options.should_stop asks for that.
    executor.allow_stops(nbor_options{});

    // Phases label and time what is queued. They may repeat, and add up until they are reset.
    executor.reset_phases(true);
    executor.begin_phase(phase);
    executor.end_phases();
    { executor.phase_seconds(phase) } -> std::same_as<double>;
};

} // namespace nbor
