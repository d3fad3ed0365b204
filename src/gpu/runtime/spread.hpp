// How each kind of loop in a sequence is spread over launches and blocks.
//
// A loop of at most `few` items runs on one block, and can join the launch before it. A loop of
// more than `many` gets a kernel of its own: it is bound by memory, and a sequence has the
// registers of its hungriest loop, which leave too few warps resident.
#pragma once

#include "src/gpu/runtime/sequence.hpp"

namespace nbor::gpu {

inline constexpr int64_t unlimited = INT64_MAX;

template <class Function>
constexpr int64_t few_items_of(int64_t otherwise) {
    if constexpr (requires { Function::few_items; })
        return Function::few_items;
    return otherwise;
}

// Up to here, a few items in a row on each thread should cost less than another launch.
template <class Function>
inline constexpr int64_t
    few_for_threads = few_items_of<Function>((weight_of<Function>() < 16 ? 4 : 1) * max_block_size);

template <class Runtime, int64_t few_items, int lanes_per_item, int items_per_thread>
struct Spread {
    static constexpr int64_t few = few_items;
    static constexpr int lanes = lanes_per_item;

    static int blocks_for(int64_t count) {
        constexpr int64_t most = smaller<int64_t>(max_sequence_blocks, Runtime::max_blocks);
        const int64_t wanted = divide_up(count * lanes, int64_t{items_per_thread} * max_block_size);
        return count <= few ? 1 : static_cast<int>(smaller(wanted, most));
    }
};

template <class Runtime, class AnyLoop>
struct LoopSpread;

template <class Runtime, class Function>
struct LoopSpread<Runtime, EachLoop<Function>> : Spread<Runtime, few_for_threads<Function>, 1, 1> {
    static constexpr int64_t many =
        weight_of<Function>() > 1 ? unlimited : few_for_threads<Function>;
};

template <class Runtime, class Function>
struct LoopSpread<Runtime, RowLoop<Function>>
    : Spread<Runtime, few_items_of<Function>(0), Runtime::width, 1> {
    static constexpr int64_t many = unlimited;
};

// Merging a warp's totals costs more than a few light items do, so each thread takes four. All the
// blocks for 2^18 such items are still resident at once on a large GPU.
template <class Runtime, class Total, class Map, class Finish>
struct LoopSpread<Runtime, Reduction<Total, Map, Finish>>
    : Spread<Runtime, few_for_threads<Map>, 1, (weight_of<Map>() > 1 ? 1 : 4)> {
    static constexpr int64_t many = weight_of<Map>() > 1 ? unlimited : 1 << 18;
};

} // namespace nbor::gpu
