// A stage is a function object in a loop. Loops are values, so the driver can hand an executor
// several at once, and a GPU can run them in fewer launches.
//
// Function objects are trivially copyable, have NBOR_HD call operators, and never throw. One whose
// items take more than a few nanoseconds says how many times more, in a static constexpr int
// weight. On a GPU, a loop of few items runs on one block, in the launch of the loop before it. A
// function object may say how many count as few, in a static constexpr int64_t few_items.
#pragma once

#include "lib/base/portable.hpp"

namespace nbor {

// A loop is left out whole if its gate is 0 when its turn comes. A null gate is always open.
using Gate = const int32_t *;

struct Loop {
    static constexpr int64_t left_out = -1;

    int64_t count;
    Gate gate;

    Loop(int64_t count, Gate gate) : count(count), gate(gate) {
        assert(count >= 0 && "a loop needs a count of items");
    }

    bool is_left_out() const { return count == left_out; }
    NBOR_INLINE bool is_open() const { return !gate || *gate; }
};

template <class Function>
struct EachLoop : Loop {
    Function function;
};

template <class Function>
struct RowLoop : Loop {
    Function function;
};

template <class Total, class Map, class Finish>
struct Reduction : Loop {
    Map map;
    Finish finish;
};

// Calls function(i) for each i below count, in any order.
template <class Function>
EachLoop<Function> each(int64_t count, const Function &function, Gate gate = nullptr) {
    return {{count, gate}, function};
}

// Calls function(i, team) on all lanes of one team for each i below count.
template <class Function>
RowLoop<Function> each_row(int64_t count, const Function &function, Gate gate = nullptr) {
    return {{count, gate}, function};
}

template <class Function>
struct Once {
    static constexpr int weight = 64;

    Function function;

    NBOR_INLINE void operator()(int64_t) const { function(); }
};

// Calls function() on one thread.
template <class Function>
EachLoop<Once<Function>> once(const Function &function, Gate gate = nullptr) {
    return {{1, gate}, {function}};
}

inline constexpr int max_reduced_bytes = 128;

// Calls map(i, total) to add each item to a Total that starts as Total{}, and then finish(total) on
// one thread, also if there are no items. Total::merge(other) is associative and commutative.
template <class Total, class Map, class Finish>
Reduction<Total, Map, Finish> reduce(int64_t count, const Map &map, const Finish &finish,
                                     Gate gate = nullptr) {
    static_assert(sizeof(Total) <= max_reduced_bytes && sizeof(Total) % 8 == 0);
    return {{count, gate}, map, finish};
}

// Leaves a loop out where the host already knows that it has no work.
template <class AnyLoop>
AnyLoop only_if(bool is_wanted, AnyLoop loop) {
    loop.count = is_wanted ? loop.count : Loop::left_out;
    return loop;
}

template <class Function>
constexpr int64_t weight_of() {
    if constexpr (requires { Function::weight; })
        return Function::weight;
    return 1;
}

} // namespace nbor
