// Sorts finished rows by (j, S), with any entries that are flagged for moving last.
//
// All forms use a bitonic network whose comparisons point the same way, so that any length works.
// In the first step of a block, element e meets e ^ (block - 1), and in later ones e ^ step.
#pragma once

#include "lib/base/loops.hpp"
#include "lib/lists/list_view.hpp"

namespace nbor {

// Runs one block size's steps on the list's own slots, down to the step `shortest`.
template <class Team>
NBOR_HD void merge_in_place(const Run &run, int64_t block, int64_t shortest, const Team &team) {
    const ListView &list = run.list;
    for (int64_t step = block / 2; step >= shortest; step /= 2) {
        NBOR_ROLLED
        for (int64_t pair = team.lane;; pair += Team::size) {
            const int64_t low = 2 * pair - (pair & (step - 1));
            if (low >= run.count)
                break;
            const int64_t high = low ^ (step == block / 2 ? block - 1 : step);
            if (high >= run.count)
                continue;
            const int64_t p = run.slot(low);
            const int64_t q = run.slot(high);
            const uint32_t at_p = list.sort_key(list.neighbors[p]);
            const uint32_t at_q = list.sort_key(list.neighbors[q]);
            if (at_q < at_p || (at_q == at_p && list.shift(q) < list.shift(p)))
                list.swap_entries(p, q);
        }
        team.sync();
    }
}

template <class Team>
NBOR_HD void sort_in_place(const Run &run, const Team &team) {
    NBOR_ROLLED
    for (int64_t block = 2; block / 2 < run.count; block *= 2)
        merge_in_place(run, block, 1, team);
}

// A flag lies just above the index, and marks take the two bits above both.
NBOR_INLINE int mark_bits_of(const ListView &list) {
    return (list.index_mask | list.moved_bit) >> 31 ? 0 : 2;
}

// Packs a whole entry into one integer that sorts as the entry should. From the top it has the
// flag, the index, any shift as three digits, and the marks.
template <class Integer, bool has_shifts>
struct EntryKeys {
    using Key = Integer;
    // Short keys serve no list with images, which spares each entry two branches.
    static constexpr bool is_short = sizeof(Key) == 4;

    const ListView &list;
    SharedFault *faults;
    int digit_bits;

    NBOR_INLINE Key load(int64_t slot) const {
        const int marks = mark_bits_of(list);
        const auto entry = static_cast<uint32_t>(list.neighbors[slot]);
        const uint32_t turned = entry << marks | entry >> (-marks & 31);
        if constexpr (!has_shifts)
            return turned;
        const Shift digits = (is_short ? list.shifts[slot] : list.shift(slot)) + zero_digits();
        const auto code =
            static_cast<uint32_t>((digits.a << digit_bits | digits.b) << digit_bits | digits.c);
        return (Key{turned >> marks} << 3 * digit_bits | code) << marks |
               (turned & ((1U << marks) - 1));
    }

    NBOR_INLINE void store(int64_t slot, Key key) const {
        const int marks = mark_bits_of(list);
        auto turned = static_cast<uint32_t>(key);
        if constexpr (has_shifts) {
            const auto digit = [&](int k) {
                return static_cast<int32_t>(turned >> (marks + digit_bits * k) &
                                            ((1U << digit_bits) - 1));
            };
            const Shift shift = Shift{digit(2), digit(1), digit(0)} - zero_digits();
            if constexpr (is_short)
                list.shifts[slot] = shift;
            else
                list.set_shift(slot, shift, 0, *faults);
            turned = static_cast<uint32_t>(key >> (3 * digit_bits + marks)) << marks |
                     (turned & ((1U << marks) - 1));
        }
        list.neighbors[slot] = static_cast<int32_t>(turned >> marks | turned << (-marks & 31));
    }

    NBOR_INLINE Shift zero_digits() const { return (1 << (digit_bits - 1)) * Shift{1, 1, 1}; }
};

// One lane's eight consecutive keys of a run that some lanes sort in their registers.
template <class Key>
struct LaneKeys {
    static constexpr int size = 8;

    Key keys[size];

    // Each run of `lanes` lanes, a power of two, is sorted on its own.
    template <class Team>
    NBOR_INLINE void sort(int lanes, const Team &team) {
        exchange_within<1>();
        exchange_within<3, 1>();
        exchange_within<7, 2, 1>();
        NBOR_ROLLED
        for (int block = 2; block <= lanes; block *= 2) {
            exchange_across<size - 1>(block - 1, block / 2, team);
            merge(block / 4, team);
        }
    }

    // Runs a block's later steps, from the one between lanes this far apart.
    template <class Team>
    NBOR_INLINE void merge(int step, const Team &team) {
        NBOR_ROLLED
        for (; step > 0; step /= 2)
            exchange_across<0>(step, step, team);
        exchange_within<4, 2, 1>();
    }

  private:
    template <int bits, int... later>
    NBOR_INLINE void exchange_within() {
        NBOR_UNROLLED
        for (int k = 0; k < size; k++)
            if (k < (k ^ bits)) {
                const Key low = smaller(keys[k], keys[k ^ bits]);
                keys[k ^ bits] = larger(keys[k], keys[k ^ bits]);
                keys[k] = low;
            }
        if constexpr (sizeof...(later) > 0)
            exchange_within<later...>();
    }

    template <int bits, class Team>
    NBOR_INLINE void exchange_across(int lane_bits, int upper_bit, const Team &team) {
        const LaneKeys other = team.shuffle_xor(*this, lane_bits);
        const bool keeps_larger = team.lane & upper_bit;
        NBOR_UNROLLED
        for (int k = 0; k < size; k++)
            keys[k] =
                (other.keys[k ^ bits] < keys[k]) != keeps_larger ? other.keys[k ^ bits] : keys[k];
    }
};

// These say how many bits a key needs.
struct SortBounds {
    int32_t sources;
    const double *largest_shift; // No |S| is larger.
};

// A warp takes a few rows, and sorts as many of them at once as its registers hold. A longer row is
// sorted a tile at a time, and only the steps between tiles go through memory.
template <bool has_shifts>
struct SortRows {
    static constexpr int rows_per_team = 4;
    static constexpr int per_lane = LaneKeys<uint32_t>::size;

    ListView list;
    SortBounds bounds;
    SharedFault *faults;

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        const int64_t begin = item * rows_per_team;
        const int64_t end = smaller(begin + rows_per_team, list.rows);
        const int digit_bits =
            has_shifts ? highest_bit32(static_cast<uint32_t>(*bounds.largest_shift) | 1) + 2 : 0;
        const int index_bits = list.moved_bit ? 32 : highest_bit32(bounds.sources | 1) + 1;
        if (!has_shifts ||
            (!list.images && index_bits + 3 * digit_bits + mark_bits_of(list) <= 32)) {
            sort_rows(begin, end, EntryKeys<uint32_t, has_shifts>{list, faults, digit_bits}, team);
        } else if constexpr (has_shifts) {
            if (digit_bits <= 10)
                return sort_rows(begin, end, EntryKeys<uint64_t, true>{list, faults, digit_bits},
                                 team);
            NBOR_ROLLED
            for (int64_t i = begin; i < end; i++)
                sort_in_place(run_of(i, end), team);
        }
    }

  private:
    template <class Format, class Team>
    NBOR_INLINE void sort_rows(int64_t begin, int64_t end, const Format &format,
                               const Team &team) const {
        const int32_t longest =
            team.largest(static_cast<int32_t>(run_of(begin + team.lane, end).count));
        int lanes = Team::size / rows_per_team;
        while (lanes < Team::size && lanes * per_lane < longest)
            lanes *= 2;
        const int shift = highest_bit32(lanes);
        NBOR_ROLLED
        for (int64_t i = begin; i < end; i += Team::size >> shift)
            sort(run_of(i + (team.lane >> shift), end), lanes, format, team);
    }

    NBOR_INLINE Run run_of(int64_t i, int64_t end) const {
        return {list, i < end ? list.offsets[i] : 0, i < end ? list.total_counts[i] : 0};
    }

    // A run that is longer than a tile has all the lanes.
    template <class Format, class Team>
    NBOR_INLINE void sort(const Run &run, int lanes, const Format &format, const Team &team) const {
        constexpr int64_t tile = Team::size * per_lane;
        const int64_t own = (team.lane & (lanes - 1)) * per_lane;
        NBOR_ROLLED
        for (int64_t block = tile; block == tile || block / 2 < run.count; block *= 2) {
            if (block > tile) {
                team.sync();
                merge_in_place(run, block, tile, team);
            }
            NBOR_ROLLED
            for (int64_t start = 0; start == 0 || start < run.count; start += tile)
                sort_tile(run.slot(start + own), static_cast<int32_t>(run.count - start - own),
                          block == tile ? lanes : 0, format, team);
        }
    }

    // This lane's keys start at `slot`. Without `lanes`, the tile only lacks a block's last steps.
    template <class Format, class Team>
    NBOR_INLINE void sort_tile(int64_t slot, int32_t left, int lanes, const Format &format,
                               const Team &team) const {
        using Key = typename Format::Key;
        LaneKeys<Key> own;
        NBOR_UNROLLED
        for (int k = 0; k < per_lane; k++)
            own.keys[k] = k < left ? format.load(slot + k * list.stride) : ~Key{0};
        if (lanes > 0)
            own.sort(lanes, team);
        else
            own.merge(Team::size / 2, team);
        NBOR_UNROLLED
        for (int k = 0; k < per_lane; k++)
            if (k < left)
                format.store(slot + k * list.stride, own.keys[k]);
    }
};

struct SortRow {
    ListView list;

    template <class Team>
    void operator()(int64_t i, const Team &team) const {
        team.sort(Run{list, list.offsets[i], list.total_counts[i]});
    }
};

template <class Executor>
void queue_sort(Executor &executor, const ListView &list, SortBounds bounds, SharedFault *faults,
                Gate gate) {
    const int64_t teams = divide_up(list.rows, SortRows<false>::rows_per_team);
    if constexpr (!Executor::queues)
        executor.run(each_row(list.rows, SortRow{list}, gate));
    else if (list.stores_shifts())
        executor.run(each_row(teams, SortRows<true>{list, bounds, faults}, gate));
    else
        executor.run(each_row(teams, SortRows<false>{list, bounds, faults}, gate));
}

} // namespace nbor
