// Moves lists into less storage.
#pragma once

#include "lib/lists/export.hpp"
#include "lib/lists/list_store.hpp"

namespace nbor {

// Both views share their counts and offsets. Only pitched rows get other slots.
struct MoveRow {
    ListView from, to;

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        const int64_t offset = from.offsets[i];
        const int64_t first = to.row_width > 0 ? i * to.row_step : offset;
        const int64_t count = from.total_counts[i];
        const RowCopy<Team> copy{team, offset, from.stride, first, to.stride, count, count, 0};
        move<1, int32_t>(copy, from.neighbors, to.neighbors);
        move<1, int32_t>(copy, from.masks, to.masks);
        move<3, int32_t>(copy, from.shifts, to.shifts);
        move<1, uint16_t>(copy, from.images, to.images);
        move<1, int32_t>(copy, from.row_indices, to.row_indices);
        if (to.vectors.precision == NBOR_F64)
            move_reals<double>(copy);
        else
            move_reals<float>(copy);
        team.sync();
        if (team.lane == 0)
            to.offsets[i] = first;
    }

  private:
    template <int numbers, class T, class Team>
    NBOR_INLINE static void move(const RowCopy<Team> &copy, const void *source, void *target) {
        copy.template values<numbers>(static_cast<const T *>(source), static_cast<T *>(target),
                                      T{});
    }

    template <class Real, class Team>
    NBOR_INLINE void move_reals(const RowCopy<Team> &copy) const {
        move<3, Real>(copy, from.vectors.data, to.vectors.data);
        move<1, Real>(copy, from.distances.data, to.distances.data);
    }
};

// `inner` may be null. If memory runs out, neither list has moved.
template <class Executor>
void move_lists(Executor &executor, Pool &pool, ListStore &outer, ListStore *inner,
                ListStore::Extent extent) {
    Buffer<char> outer_slots(pool);
    Buffer<char> inner_slots(pool);
    const std::pair<ListStore *, Buffer<char> *> lists[] = {{&outer, &outer_slots},
                                                            {inner, &inner_slots}};
    for (const auto &[list, slots] : lists)
        if (list)
            slots->reserve(list->bytes_for(extent), list->bytes_for(extent));
    for (const auto &[list, slots] : lists) {
        if (!list)
            continue;
        const ListView from = list->view();
        list->move_into(*slots, extent);
        executor.run(each_row(from.rows, MoveRow{from, list->view()}));
    }
}

} // namespace nbor
