#include "lib/lists/list_store.hpp"

namespace nbor {
namespace {

// Each of up to six arrays is rounded up to a cache line.
constexpr int64_t alignment_bytes = int64_t{6} * 64;

// Appending leaves gaps of at most an eighth, and needs a few slots to start with.
double with_gaps(double entries) {
    return entries * 1.15 + 256;
}

int64_t to_count(double value) {
    return static_cast<int64_t>(smaller(ceil(value), 0x1p55));
}

} // namespace

ListFormat ListFormat::of(const Settings &settings, const Input &input, bool inner) {
    const nbor_options &options = settings.options;
    const bool feeds_inner = options.trim && !inner;
    constexpr int32_t geometry = NBOR_VECTORS | NBOR_DISTANCES;
    ListFormat format;
    format.has_masks = options.layout == NBOR_TILES;
    format.layout = format.has_masks ? NBOR_ROWS : options.layout;
    format.shown = feeds_inner ? options.outputs & ~geometry : options.outputs;
    format.stored = format.shown;
    if ((feeds_inner || (format.shown & geometry)) && input.has_axis(NBOR_PERIODIC) &&
        !format.stores_shifts())
        format.stored |= NBOR_SHIFTS;
    format.precision = input.precision;
    format.index_base = options.index_base;
    format.nearest = options.nearest;
    format.marks = settings.uses_action(NBOR_MARK);
    format.is_inner = inner;
    format.defers_wraps = feeds_inner && !(options.outputs & ~NBOR_ROW_INDICES);
    format.sorted = options.sorted != 0;
    format.moved_bit = settings.rule.moved_bit;
    return format;
}

int64_t ListFormat::bytes_per_slot() const {
    const int64_t real = bytes_of_real(precision);
    return 4 + (stored & NBOR_SHIFTS ? 12 : 0) + (stored & NBOR_IMAGES ? 2 : 0) +
           (stored & NBOR_ROW_INDICES ? 4 : 0) + (stored & NBOR_VECTORS ? 3 * real : 0) +
           (stored & NBOR_DISTANCES ? real : 0) + (has_masks ? 4 : 0);
}

void ListStore::set_rows(const ListFormat &format, int64_t rows) {
    const bool same = format == format_ && slots_.data();
    const bool grew = rows > 2 * view_.rows;
    format_ = format;
    view_.rows = rows;
    view_.index_base = format.index_base;
    view_.moved_bit = format.moved_bit;
    view_.index_mask = (format.marks ? 0x3FFFFFFFU : 0xFFFFFFFFU) & ~format.moved_bit;
    view_.sorted = format.sorted;
    point_into_rows();
    point_into_slots();
    if (!same || grew || rows * view_.row_width > view_.capacity)
        forget_size();
    place(placement_, is_sized() ? view_.row_width : 0);
}

void ListStore::size_by_guess(double entries, double headroom) {
    const double wanted = with_gaps(entries) * (1 + headroom);
    if (!can_append() || 4 * wanted > static_cast<double>(affordable_slots(4 * wanted)))
        return;
    hold(to_count(with_gaps(entries)), to_count(wanted));
    place(Placement::appended, 0);
}

void ListStore::size_by_count(const Totals &totals, double headroom) {
    const auto entries = static_cast<double>(totals.entries);
    const auto rows = static_cast<double>(view_.rows);
    const int64_t width = roomy_width(totals.longest_row, headroom);
    const double matrix = rows * static_cast<double>(width);
    // Without appending, even rows are cheapest in a matrix: that spares the count.
    const bool as_matrix = !can_append() && format_.layout == NBOR_ROWS &&
                           matrix <= 4 * entries + 16 * rows &&
                           2 * matrix <= static_cast<double>(affordable_slots(2 * matrix));
    if (format_.is_matrix() || as_matrix) {
        hold(totals.longest_row * view_.rows, to_count(matrix * (1 + 1.0 / 16)));
        place(Placement::pitched, smaller(width, view_.capacity / larger<int64_t>(view_.rows, 1)));
        return;
    }
    const bool appending = can_append();
    const double base = slots_for(entries);
    const bool affordable = base <= static_cast<double>(affordable_slots(base));
    hold(appending && affordable ? to_count(base) : totals.entries,
         to_count(base * (1 + headroom)));
    place(appending && affordable ? Placement::appended : Placement::at_offsets, 0);
}

void ListStore::size_like(const ListStore &outer) {
    assert(view_.rows == outer.view_.rows && "both lists must have the same rows");
    hold(outer.view_.capacity, outer.view_.capacity);
    place(outer.placement_, outer.view_.row_width);
}

std::optional<ListStore::Extent> ListStore::smaller_extent(const Totals &totals, int64_t used_slots,
                                                           double headroom) const {
    const int64_t width = smaller(roomy_width(totals.longest_row, headroom), view_.row_width);
    const int64_t roomy = to_count(slots_for(static_cast<double>(totals.entries)) * (1 + headroom));
    const Extent extent{
        placement_ == Placement::pitched ? view_.rows * width : larger(used_slots, roomy), width};
    if (extent.capacity + extent.capacity / 8 >= view_.capacity)
        return {};
    return extent;
}

int64_t ListStore::bytes_for(Extent extent) const {
    return smaller(extent.capacity, int64_t{1} << 56) * format_.bytes_per_slot() + alignment_bytes;
}

void ListStore::move_into(Buffer<char> &storage, Extent extent) {
    slots_.swap(storage);
    point_into_slots();
    place(placement_, extent.row_width);
}

void ListStore::shrink_row_arrays() {
    rows_.cut_to(point_into_rows());
    point_into_rows();
}

nbor_list ListStore::describe(const Totals &totals, int64_t appended_slots) const {
    nbor_list list{};
    list.struct_size = sizeof list;
    list.rows = view_.rows;
    list.entries = totals.entries;
    list.counts = view_.counts;
    list.total_counts = view_.total_counts;
    list.offsets = view_.offsets;
    list.stride = view_.stride;
    list.slots = placement_ == Placement::pitched ? view_.rows * view_.row_width : appended_slots;
    list.longest_row = totals.longest_row;
    list.row_width = format_.is_matrix() ? view_.row_width : 0;
    list.neighbors = view_.neighbors;
    list.shifts = format_.shown & NBOR_SHIFTS ? reinterpret_cast<int32_t *>(view_.shifts) : nullptr;
    list.vectors = view_.vectors.data;
    list.distances = view_.distances.data;
    list.row_indices = view_.row_indices;
    list.images = view_.images;
    list.precision = format_.precision;
    return list;
}

int64_t ListStore::affordable_slots(double wanted) {
    int64_t per_slot = 0;
    int64_t held = 0;
    for (const ListStore *store : {static_cast<const ListStore *>(this), inner_})
        if (store) {
            per_slot += store->format_.bytes_per_slot();
            held += store->slots_.bytes() - alignment_bytes;
        }
    return larger<int64_t>(pool_.room(to_count(wanted) * per_slot) + held, 0) / per_slot;
}

void ListStore::hold(int64_t needed, int64_t wanted) {
    if (needed > view_.capacity || !slots_.data()) {
        const int64_t affordable = affordable_slots(2 * static_cast<double>(wanted));
        // Leaves half of what is spare to the arrays that come later.
        const int64_t slots = larger(needed, smaller(wanted, needed + (affordable - needed) / 2));
        const int64_t bytes = bytes_for({slots, 0});
        view_.capacity = 0;
        slots_.reserve(bytes, bytes);
    }
    point_into_slots();
}

double ListStore::slots_for(double entries) const {
    return can_append() ? with_gaps(entries) : entries + 64;
}

int64_t ListStore::roomy_width(int64_t longest_row, double headroom) const {
    // Short rows vary by more than any fraction.
    const int64_t roomy =
        round_up(to_count(static_cast<double>(longest_row) * (1 + headroom)) + 2, 8);
    return format_.nearest ? smaller<int64_t>(roomy, format_.nearest) : roomy;
}

int64_t ListStore::point_into_rows() {
    return carve(rows_, [&](Carver &carver) {
        view_.offsets = carver.take<int64_t>(view_.rows + 1);
        view_.total_counts = carver.take<int32_t>(view_.rows + 1);
        view_.counts = format_.moved_bit ? carver.take<int32_t>(view_.rows) : view_.total_counts;
    });
}

void ListStore::point_into_slots() {
    const int64_t slots =
        larger<int64_t>(slots_.bytes() - alignment_bytes, 0) / format_.bytes_per_slot();
    const int64_t real = bytes_of_real(format_.precision);
    Carver carver(slots_.data());
    const auto take = [&](int32_t output, int64_t bytes) -> void * {
        return format_.stored & output ? carver.take<char>(slots * bytes) : nullptr;
    };
    view_.capacity = slots;
    view_.neighbors = carver.take<int32_t>(slots);
    view_.masks = format_.has_masks ? carver.take<uint32_t>(slots) : nullptr;
    view_.shifts = static_cast<Shift *>(take(NBOR_SHIFTS, sizeof(Shift)));
    view_.images = static_cast<uint16_t *>(take(NBOR_IMAGES, 2));
    view_.row_indices = static_cast<int32_t *>(take(NBOR_ROW_INDICES, 4));
    view_.vectors = {take(NBOR_VECTORS, 3 * real), format_.precision};
    view_.distances = {take(NBOR_DISTANCES, real), format_.precision};
}

void ListStore::place(Placement placement, int64_t row_width) {
    const bool transposed = format_.layout == NBOR_TRANSPOSED;
    placement_ = placement;
    view_.row_width = row_width;
    view_.row_step = transposed ? 1 : row_width;
    view_.stride = transposed ? larger<int64_t>(view_.rows, 1) : 1;
}

} // namespace nbor
