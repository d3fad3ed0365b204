// A list, and the particles as they were when it was made.
#pragma once

#include "lib/ingest/ingested.hpp"
#include "lib/lists/list_store.hpp"
#include "lib/lists/reuse_rule.hpp"

namespace nbor {

// The outer list has one of these, and the trimmed one another.
struct ListState {
    Tracking tracking; // A batch has one for each system in the TrackedList instead.
    Moves moves;       // They are measured from the snapshot.
    Totals totals;
};

// What a kept list needs to bring its entries up to date. Arrays that it does not need are null.
struct RefreshArrays {
    Shift *new_wraps = nullptr;       // The list's shifts do not include these yet.
    uint8_t *has_new_wraps = nullptr; // Few particles do, and these flags stay in cache.
    Vec3 *positions = nullptr;        // They are the present ones, for vectors and distances.
};

// Tells the host where all that belongs to one list is. Each stage is given only its parts.
struct ListLinks {
    ListView list;
    Snapshot snapshot;
    RefreshArrays refresh;
    Tracking *tracking;
    ListState *state;
    ListGates *gates;
};

class TrackedList {
  public:
    TrackedList(Pool &pool, bool appends) : store_(pool, appends), particles_(pool) {}

    void reserve(const Input &input, const ListFormat &format, int64_t rows) {
        carve(particles_, [&](Carver &carver) {
            // The CPU loads a position as four lanes.
            snapshot_ = {carver.take<Vec3>(input.total + int64_t{1})};
            refresh_ = {};
            if (input.radii)
                snapshot_.radii = carver.take<double>(input.total);
            if (format.stored & (NBOR_VECTORS | NBOR_DISTANCES))
                refresh_.positions = carver.take<Vec3>(input.total);
            if (format.stores_shifts() && input.has_axis(NBOR_PERIODIC)) {
                snapshot_.wraps = carver.take<Shift>(input.total);
                refresh_.new_wraps = carver.take<Shift>(input.total);
                refresh_.has_new_wraps = carver.take<uint8_t>(input.total);
            }
            batch_tracking_ = input.is_batch() ? carver.take<Tracking>(input.systems) : nullptr;
        });
        store_.set_rows(format, rows);
    }

    ListStore &store() { return store_; }
    const ListStore &store() const { return store_; }
    const Snapshot &snapshot() const { return snapshot_; }

    ListLinks links(ListState *state, ListGates *gates) const {
        return {store_.view(), snapshot_,
                refresh_,      batch_tracking_ ? batch_tracking_ : &state->tracking,
                state,         gates};
    }

  private:
    ListStore store_;
    Buffer<char> particles_;
    Snapshot snapshot_;
    RefreshArrays refresh_;
    Tracking *batch_tracking_ = nullptr;
};

} // namespace nbor
