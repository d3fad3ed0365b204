// With a cutoff, only a search tells how many of its k nearest a row has, and CSR needs all counts
// before its first entry. So the count keeps its rows in a draft of k slots each, to be copied.
#pragma once

#include "lib/lists/list_store.hpp"

namespace nbor {

struct CopyDraftRow {
    RowTarget target;
    const int32_t *neighbors;
    const Shift *shifts;
    int64_t width;

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        const auto row = static_cast<int32_t>(item);
        const ListView list = target.list; // No store below can change a copy.
        const RowRoom room = target.room_of(row);
        for (int64_t k = team.lane; k < room.size; k += Team::size) {
            list.neighbors[room.first + k] = neighbors[row * width + k];
            if (shifts)
                list.set_shift(room.first + k, shifts[row * width + k], row, *target.faults);
        }
    }
};

class NearestDraft {
  public:
    explicit NearestDraft(Pool &pool) : pool_(pool), slots_(pool) {}

    // Makes room for a draft if that suits a list of about this many entries, and memory is ample.
    void provide_for(const ListStore &list, const Rule &rule, double entries) {
        constexpr int32_t short_row = 64;
        const ListFormat &format = list.format();
        const int64_t slots = list.view().rows * format.nearest;
        if (format.layout != NBOR_CSR || slots == 0 || rule.is_unbounded() || serves(list) ||
            (format.nearest > short_row && static_cast<double>(slots) > 4 * entries))
            return;
        const int64_t ample = 4 * (slots * format.bytes_per_slot() + bytes_for(list));
        if (ample <= pool_.room(ample))
            slots_.reserve(bytes_for(list));
    }

    // Returns whether that freed any memory.
    bool release() {
        const bool held = slots_.data() != nullptr;
        slots_.release();
        return held;
    }

    bool serves(const ListStore &list) const {
        return list.format().layout == NBOR_CSR && list.format().nearest > 0 && slots_.data() &&
               bytes_for(list) <= slots_.bytes();
    }

    // Returns the target for a counting pass that also writes this draft.
    RowTarget instead_of(RowTarget count, int32_t width) const {
        ListView &list = count.list;
        count.placement = Placement::pitched;
        list.row_step = list.row_width = width;
        list.capacity = list.rows * width;
        list.neighbors = reinterpret_cast<int32_t *>(slots_.data());
        list.shifts =
            count.with_shifts ? reinterpret_cast<Shift *>(list.neighbors + list.capacity) : nullptr;
        list.images = nullptr;
        return count;
    }

    RowLoop<CopyDraftRow> copy_to(const RowTarget &target, int32_t width, Gate gate) const {
        const ListView draft = instead_of(target, width).list;
        return each_row(draft.rows, CopyDraftRow{target, draft.neighbors, draft.shifts, width},
                        gate);
    }

  private:
    static int64_t bytes_for(const ListStore &list) {
        return list.view().rows * list.format().nearest * (list.format().stores_shifts() ? 16 : 4);
    }

    Pool &pool_;
    Buffer<char> slots_;
};

} // namespace nbor
