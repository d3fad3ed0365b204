// A search hands out hits, which are masks of the pairs that it found, and a sink consumes them.
// The search knows no layout, and a sink knows no cells and no tree.
//
// The CPU has its form in src/cpu/sweep/group_hits-inl.hpp, with one row at a time against a vector
// of candidates. On a GPU, the lanes of a warp work together. Each holds one row of a group and one
// candidate of a run:
//
//                     candidates, one in each lane
//                     0 1 2 3 4 5 ...
//     row of lane 0   . x x . . x      <- its mask
//     row of lane 1   x . x . x .
#pragma once

#include <type_traits>

#include "lib/geometry/vectors.hpp"

namespace nbor {

// A lane beyond the end of its group has this row, and its masks are empty.
inline constexpr int32_t no_row = -1;

// Holds one lane's share of the hits between a group of rows and a run of candidates.
template <class Mask>
struct Hits {
    Mask mask;         // Bit k is set exactly if this lane's row and lane k's candidate are a pair.
    int32_t candidate; // This lane's candidate may be any particle if no mask names it.
    Shift shift;       // A pair's shift S is this plus the wraps of its row's particle.
    Shift image;       // This is the shift between the two particles, once both are wrapped.
    uint32_t marks;    // These bits are added to each entry. They are the same in all lanes.
};

// Rows come in batches, each of which one warp searches. A batch is named by the place of its first
// row in the sorted order. All lanes make each call together, in this order:
//
//     if (open_batch) { { open_group; take...; close_group }...; close_batch }
//
// open_batch returns false if the sink needs no search of that batch. Hits::shift and Hits::image
// are set only for a sink that wants shifts. Hits arrive in an order that the input and the options
// alone decide.
template <class Sink, class Mask>
concept HitSink = requires(Sink sink, int32_t batch, int32_t row, const Hits<Mask> &hits) {
    std::bool_constant<Sink::wants_shifts>{};
    requires std::is_same_v<decltype(sink.open_batch(batch)), bool>;
    sink.open_group(row);
    sink.take(hits);
    sink.close_group();
    sink.close_batch();
};

// Describes one of the nearest neighbors of a row.
struct Found {
    double d2;
    int32_t j;
    uint32_t bits;
    Shift shift;

    NBOR_INLINE bool operator<(const Found &other) const {
        return d2 != other.d2 ? d2 < other.d2 : j != other.j ? j < other.j : shift < other.shift;
    }
};

// The search for nearest neighbors narrows its radius by what it finds, so it hands out whole rows
// in order and no masks. If the sink only counts, `found` may not be set. One lane adds the
// entries.
template <class Sink, class Team>
concept NearestSink = requires(const Sink sink, int32_t row, const Found *found, int32_t count,
                               const Team &team) {
    requires std::is_same_v<decltype(sink.only_counts()), bool>;
    sink.take_row(row, found, count, team);
    sink.add_entries(int64_t{count});
};

} // namespace nbor
