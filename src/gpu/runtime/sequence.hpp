// The kernel that runs several loops in one launch.
//
// All blocks share the first loop. Each block then counts itself off, and only the last one to
// arrive goes on, so no block ever waits for another. That block runs the remaining loops alone,
// with a barrier between them.
#pragma once

#include "lib/base/loops.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

// This many blocks of 256 threads about fill the largest GPUs.
inline constexpr int max_sequence_blocks = 1024;

// The blocks of a launch meet here, in global memory.
struct Rendezvous {
    alignas(16) char partial_totals[max_sequence_blocks * max_reduced_bytes];
    int32_t arrivals; // The count is 0 between launches.
};

struct ClearArrivals {
    Rendezvous *rendezvous;

    NBOR_HD void operator()() const { rendezvous->arrivals = 0; }
};

// The threads that are still at work on a sequence, as one of them sees it.
template <class Runtime>
class Crew {
  public:
    struct Scratch {
        alignas(16) char total[max_reduced_bytes];
        int32_t is_last;
    };

    NBOR_KERNEL_CODE Crew(ThreadId id, int blocks, Rendezvous *rendezvous)
        : id_(id), blocks_(blocks), rendezvous_(rendezvous) {}

    // Each run returns false on the blocks that have no more work.
    template <class Function>
    NBOR_KERNEL_CODE bool run(const EachLoop<Function> &loop) const {
        // A loop of one item may close its own gate, so threads without an item must not read it.
        if (thread() < loop.count && loop.is_open()) {
            NBOR_ROLLED
            for (int64_t i = thread(); i < loop.count; i += threads())
                loop.function(i);
        }
        return true;
    }

    template <class Function>
    NBOR_KERNEL_CODE bool run(const RowLoop<Function> &loop) const {
        if (loop.is_open()) {
            NBOR_ROLLED
            for (int64_t row = Runtime::uniform(thread() / width); row < loop.count;
                 row += threads() / width)
                loop.function(row, team());
        }
        return true;
    }

    template <class Total, class Map, class Finish>
    NBOR_KERNEL_CODE bool run(const Reduction<Total, Map, Finish> &loop) {
        // Most reductions over systems have one item, which needs no merging.
        const bool merges = loop.count > 1;
        if ((!merges && id_.thread != 0) || !loop.is_open())
            return true;
        Total total{};
        NBOR_ROLLED
        for (int64_t i = thread(); i < loop.count; i += threads())
            loop.map(i, total);
        if (merges && !merge_into_first_thread(total))
            return false;
        if (id_.thread == 0)
            loop.finish(total);
        return true;
    }

    // Returns true on one block, whose threads then see all that any thread has written.
    NBOR_KERNEL_CODE bool join() {
        Runtime::sync_block({});
        if (blocks_ == 1)
            return true;
        int32_t &is_last = scratch(0).is_last;
        if (id_.thread == 0) {
            is_last = Runtime::count_arrival(&rendezvous_->arrivals) == blocks_ - 1;
            if (is_last)
                rendezvous_->arrivals = 0;
        }
        Runtime::sync_block({});
        id_.block = 0;
        blocks_ = 1;
        return is_last != 0;
    }

  private:
    static constexpr uint32_t width = Runtime::width;

    NBOR_KERNEL_CODE uint32_t thread() const { return id_.block * id_.block_size + id_.thread; }
    NBOR_KERNEL_CODE uint32_t threads() const { return blocks_ * id_.block_size; }
    NBOR_KERNEL_CODE Team<Runtime> team() const { return {{id_.thread & (Runtime::width - 1)}}; }

    NBOR_KERNEL_CODE static Scratch &scratch(uint32_t warp) {
        return Runtime::template scratch<Scratch>(static_cast<int>(warp));
    }

    // The first turn merges within each block, and the second merges the blocks' totals.
    template <class Total>
    NBOR_KERNEL_CODE bool merge_into_first_thread(Total &total) {
        auto *partials = reinterpret_cast<Total *>(rendezvous_->partial_totals);
        NBOR_ROLLED
        for (;;) {
            merge_block(total);
            const int blocks = blocks_;
            if (blocks == 1)
                return true;
            if (id_.thread == 0)
                partials[id_.block] = total;
            if (!join())
                return false;
            total = {};
            NBOR_ROLLED
            for (int block = id_.thread; block < blocks; block += id_.block_size)
                total.merge(partials[block]);
        }
    }

    template <class Total>
    NBOR_KERNEL_CODE void merge_block(Total &total) const {
        total = team().merged(total);
        if (team().lane == 0)
            *reinterpret_cast<Total *>(scratch(id_.thread / width).total) = total;
        Runtime::sync_block({});
        if (id_.thread >= Runtime::width)
            return;
        const bool has_total = id_.thread < id_.block_size / Runtime::width;
        total = has_total ? *reinterpret_cast<const Total *>(scratch(id_.thread).total) : Total{};
        total = team().merged(total, max_block_size / Runtime::width);
    }

    ThreadId id_;
    int blocks_;
    Rendezvous *rendezvous_;
};

// A std::tuple is not trivially copyable, so it cannot be a kernel's argument.
template <class... Loops>
struct LoopList {
    template <class AnyCrew>
    NBOR_KERNEL_CODE void run(AnyCrew &, uint32_t) const {}
};

template <class First, class... Rest>
struct LoopList<First, Rest...> {
    First first;
    LoopList<Rest...> rest;

    explicit LoopList(const First &first, const Rest &...rest) : first(first), rest(rest...) {}

    // Bit k of `chosen` says whether loop k is part of this launch.
    template <class AnyCrew>
    NBOR_KERNEL_CODE void run(AnyCrew &crew, uint32_t chosen) const {
        if ((chosen & 1) && !(crew.run(first) && chosen > 1 && crew.join()))
            return;
        rest.run(crew, chosen >> 1);
    }
};

template <class Runtime, class... Loops>
struct Sequence {
    using Scratch = typename Crew<Runtime>::Scratch;

    LoopList<Loops...> loops;
    uint32_t chosen;
    int blocks;
    Rendezvous *rendezvous;

    NBOR_KERNEL_CODE void operator()(ThreadId id) const {
        Crew<Runtime> crew(id, blocks, rendezvous);
        loops.run(crew, chosen);
    }
};

} // namespace nbor::gpu
