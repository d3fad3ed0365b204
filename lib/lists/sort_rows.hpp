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

// Packs a whole entry into one integer that sorts as the entry should. From the top it has the
// flag, the index, the shift if the key has 64 bits, and the marks.
template <class Key>
struct EntryKeys {
    static constexpr bool has_shifts = sizeof(Key) == 8;
    static constexpr int32_t half = 512; // Each digit of a shift has ten bits.

    const ListView &list;
    SharedFault *faults;

    // A flag lies just above the index, and marks take the two bits above both.
    NBOR_INLINE int mark_bits() const { return (list.index_mask | list.moved_bit) >> 31 ? 0 : 2; }

    NBOR_INLINE Key load(int64_t slot) const {
        const auto entry = static_cast<uint32_t>(list.neighbors[slot]);
        const uint32_t turned = entry << mark_bits() | entry >> (-mark_bits() & 31);
        if constexpr (has_shifts) {
            const uint32_t marks = turned & ((1U << mark_bits()) - 1);
            const Shift digits = list.shift(slot) + Shift{half, half, half};
            const auto low = static_cast<uint32_t>((digits.a << 10 | digits.b) << 10 | digits.c);
            return uint64_t{turned - marks} << 32 | low << 2 | marks;
        } else {
            return turned;
        }
    }

    NBOR_INLINE void store(int64_t slot, Key key) const {
        auto turned = static_cast<uint32_t>(key);
        if constexpr (has_shifts) {
            const auto digit = [low = turned](int k) {
                return static_cast<int32_t>(low >> (2 + 10 * k) & 1023) - half;
            };
            list.set_shift(slot, {digit(2), digit(1), digit(0)}, 0, *faults);
            turned = static_cast<uint32_t>(key >> 32) | (turned & 3);
        }
        list.neighbors[slot] =
            static_cast<int32_t>(turned >> mark_bits() | turned << (-mark_bits() & 31));
    }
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

// A warp takes a few rows, and sorts as many of them at once as its registers hold. A longer row is
// sorted a tile at a time, and only the steps between tiles go through memory.
template <class Key>
struct SortRows {
    static constexpr int rows_per_team = 4;
    static constexpr int per_lane = LaneKeys<Key>::size;

    ListView list;
    const double *largest_shift; // No |S| is larger.
    SharedFault *faults;

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        const int64_t begin = item * rows_per_team;
        const int64_t end = smaller(begin + rows_per_team, list.rows);
        if (EntryKeys<Key>::has_shifts && *largest_shift >= EntryKeys<Key>::half) {
            NBOR_ROLLED
            for (int64_t i = begin; i < end; i++)
                sort_in_place(run_of(i, end), team);
            return;
        }
        const int32_t longest =
            team.largest(static_cast<int32_t>(run_of(begin + team.lane, end).count));
        int lanes = Team::size / rows_per_team;
        while (lanes < Team::size && lanes * per_lane < longest)
            lanes *= 2;
        const int shift = highest_bit32(lanes);
        NBOR_ROLLED
        for (int64_t i = begin; i < end; i += Team::size >> shift)
            sort(run_of(i + (team.lane >> shift), end), lanes, team);
    }

  private:
    NBOR_INLINE Run run_of(int64_t i, int64_t end) const {
        return {list, i < end ? list.offsets[i] : 0, i < end ? list.total_counts[i] : 0};
    }

    // A run that is longer than a tile has all the lanes.
    template <class Team>
    NBOR_INLINE void sort(const Run &run, int lanes, const Team &team) const {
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
                          block == tile ? lanes : 0, team);
        }
    }

    // This lane's keys start at `slot`. Without `lanes`, the tile only lacks a block's last steps.
    template <class Team>
    NBOR_INLINE void sort_tile(int64_t slot, int32_t left, int lanes, const Team &team) const {
        const EntryKeys<Key> format{list, faults};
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
void queue_sort(Executor &executor, const ListView &list, const double *largest_shift,
                SharedFault *faults, Gate gate) {
    const int64_t teams = divide_up(list.rows, SortRows<uint32_t>::rows_per_team);
    if constexpr (!Executor::queues)
        executor.run(each_row(list.rows, SortRow{list}, gate));
    else if (list.stores_shifts())
        executor.run(each_row(teams, SortRows<uint64_t>{list, largest_shift, faults}, gate));
    else
        executor.run(each_row(teams, SortRows<uint32_t>{list, largest_shift, faults}, gate));
}

} // namespace nbor
