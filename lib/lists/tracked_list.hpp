// Keeps a list together with the particles as they were when it was made.
#pragma once

#include "lib/ingest/ingested.hpp"
#include "lib/lists/list_store.hpp"
#include "lib/lists/reuse_rule.hpp"
#include "lib/lists/trim_screen.hpp"

namespace nbor {

// The outer list and the trimmed list each have a state of their own.
struct ListState {
    Terms terms;
    Mat3 cell;     // A batch has one for each system in the TrackedList instead.
    Motion motion; // This leads from that cell to the present one. A batch stores none.
    Moves moves;   // The moves are measured from the snapshot.
    Totals totals;
    int64_t most_wraps; // Since the last build, no particle was further from its snapshot's image.
};

// A kept list needs these arrays to bring its entries up to date. Unneeded ones are null.
struct RefreshArrays {
    Shift *new_wraps = nullptr;       // The list's shifts do not include these wraps yet.
    uint8_t *has_new_wraps = nullptr; // Few particles wrap, and these small flags stay in cache.
    Vec3 *positions = nullptr; // Vectors and distances are computed from these present positions.
    // Shifts that only serve for trimming are never rewritten. Trimming adds the new wraps itself.
    bool defers_wraps = false;
};

// Tells the host where all that belongs to one list is. Each stage is given only its parts.
struct ListLinks {
    ListView list;
    Snapshot snapshot;
    RefreshArrays refresh;
    TrimTicks ticks;
    Mat3 *cells; // The list was made in these cells, one for each system.
    ListState *state;
    ListGates *gates;
};

class TrackedList {
  public:
    TrackedList(Pool &pool, bool appends) : store_(pool, appends), particles_(pool) {}

    void reserve(const Input &input, const ListFormat &format, int64_t rows) {
        point_into_particles(input, format);
        store_.set_rows(format, rows);
    }

    // Cuts the arrays for each particle and row to the size for this input, which they hold.
    void shrink_arrays(const Input &input) {
        particles_.cut_to(point_into_particles(input, store_.format()));
        point_into_particles(input, store_.format());
        store_.shrink_row_arrays();
    }

    ListStore &store() { return store_; }
    const ListStore &store() const { return store_; }
    const Snapshot &snapshot() const { return snapshot_; }

    ListLinks links(ListState *state, ListGates *gates) const {
        Mat3 *cells = batch_cells_ ? batch_cells_ : &state->cell;
        return {store_.view(), snapshot_, refresh_, ticks_, cells, state, gates};
    }

  private:
    int64_t point_into_particles(const Input &input, const ListFormat &format) {
        return carve(particles_, [&](Carver &carver) {
            // The CPU loads a position as four doubles, so both arrays have one to spare.
            snapshot_ = {carver.take<Vec3>(input.total + int64_t{1})};
            refresh_ = {};
            ticks_ = {};
            if (input.radii)
                snapshot_.radii = carver.take<double>(input.total);
            if (format.stored & (NBOR_VECTORS | NBOR_DISTANCES))
                refresh_.positions = carver.take<Vec3>(input.total + int64_t{1});
            if (format.stores_shifts() && input.has_axis(NBOR_PERIODIC)) {
                snapshot_.wraps = carver.take<Shift>(input.total);
                refresh_.new_wraps = carver.take<Shift>(input.total);
                refresh_.has_new_wraps = carver.take<uint8_t>(input.total);
                refresh_.defers_wraps = format.defers_wraps;
            }
            if (format.is_inner)
                ticks_ = {carver.take<TrimScreen>(input.frame_count()),
                          carver.take<TickPoint>(input.total)};
            batch_cells_ = input.is_batch() ? carver.take<Mat3>(input.systems) : nullptr;
        });
    }

    ListStore store_;
    Buffer<char> particles_;
    Snapshot snapshot_;
    RefreshArrays refresh_;
    TrimTicks ticks_;
    Mat3 *batch_cells_ = nullptr;
};

} // namespace nbor
