// Holds a list's storage, and the policy that sizes it and places its rows.
#pragma once

#include <optional>

#include "lib/base/storage.hpp"
#include "lib/lists/totals.hpp"
#include "lib/rule/settings.hpp"

namespace nbor {

struct ListFormat {
    int32_t layout = NBOR_ROWS;
    int32_t shown = 0; // The caller sees these outputs.
    // These are the shown outputs, and any shifts that updates and trimming need.
    int32_t stored = 0;
    int32_t precision = NBOR_F64;
    int32_t index_base = 0;
    int32_t nearest = 0; // No row is longer than this, unless it is 0.
    bool marks = false;
    bool sorted = false;
    bool is_inner = false;
    bool defers_wraps = false; // The shifts only serve to trim a list that has none.
    uint32_t moved_bit = 0;
    bool has_masks = false; // Tiles are stored as NBOR_ROWS, with a mask beside each entry.

    // Returns the format of the list that the search writes, or with `inner` the trimmed list's.
    static ListFormat of(const Settings &settings, const Input &input, bool inner);

    bool is_matrix() const { return layout == NBOR_PADDED || layout == NBOR_TRANSPOSED; }
    bool stores_shifts() const { return stored & (NBOR_SHIFTS | NBOR_IMAGES); }
    int64_t bytes_per_slot() const;
    bool operator==(const ListFormat &) const = default;
};

class ListStore {
  public:
    // `appends` says that the search can place rows as it goes, without knowing their lengths.
    ListStore(Pool &pool, bool appends)
        : pool_(pool), rows_(pool), slots_(pool), appends_(appends) {}

    // Keeps the size and placement if they can still serve.
    void set_rows(const ListFormat &format, int64_t rows);

    // Returns false until one of the three size_ calls below has said where rows go.
    bool is_sized() const { return placement_ != Placement::nowhere; }
    void forget_size() { placement_ = Placement::nowhere; }

    // Spares the first build its counting pass. Does nothing where a wrong guess would be costly.
    void size_by_guess(double entries, double headroom);
    void size_by_count(const Totals &totals, double headroom);
    void size_like(const ListStore &outer);

    // Says how much room a list has. A width of 0 stands for rows that are not pitched.
    struct Extent {
        int64_t capacity, row_width;
    };
    // Returns about what size_by_count would give a new list, if that is clearly less than is held.
    std::optional<Extent> smaller_extent(const Totals &totals, int64_t used_slots,
                                         double headroom) const;
    int64_t bytes_for(Extent extent) const;
    // Exchanges the slots for `storage`. The rows are then to be copied from the earlier view.
    void move_into(Buffer<char> &storage, Extent extent);
    void shrink_row_arrays();

    // Makes sizing leave memory for `inner`, which will be sized like this list. It may be null.
    void leave_room_for(const ListStore *inner) { inner_ = inner; }

    // Returns the most slots that max_bytes leaves room for. `wanted` acts as in Pool::room.
    int64_t affordable_slots(double wanted);

    Placement placement() const { return placement_; }
    const ListView &view() const { return view_; }
    const ListFormat &format() const { return format_; }
    void set_log(const RowLog *log) { view_.log = log; }
    bool can_append() const { return appends_ && format_.layout == NBOR_ROWS && !format_.nearest; }
    nbor_list describe(const Totals &totals, int64_t appended_slots) const;

  private:
    double slots_for(double entries) const;
    int64_t roomy_width(int64_t longest_row, double headroom) const;
    int64_t point_into_rows();
    void hold(int64_t needed, int64_t wanted);
    void point_into_slots();
    void place(Placement placement, int64_t row_width);

    Pool &pool_;
    Buffer<char> rows_, slots_;
    bool appends_;
    const ListStore *inner_ = nullptr;
    ListFormat format_;
    ListView view_;
    Placement placement_ = Placement::nowhere;
};

} // namespace nbor
