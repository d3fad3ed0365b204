#include "capi/mirror.hpp"

#include <cstring>

#include "lib/base/error.hpp"
#include "lib/lists/list_view.hpp"

namespace nbor {
namespace {

// Returns the bytes from the start of the first particle's values to the end of the last one's.
int64_t span_of(const Column &column, int64_t count, int64_t numbers = 1) {
    return count == 0 ? 0 : (count - 1) * column.stride + numbers * column.bytes;
}

} // namespace

// describe(add) calls add(pointer, bytes) for each array.
template <class Describe>
void Mirror::copy_arrays(const Describe &describe) {
    const int32_t source = memory_ == NBOR_HOST ? NBOR_DEVICE : NBOR_HOST;
    carve(buffer_, [&](Carver &carver) {
        describe([&]<class T>(const T *&array, int64_t bytes) {
            char *copy = array ? carver.take<char>(bytes) : nullptr;
            if (!copy)
                return;
            gpu_.copy(memory_, copy, source, array, bytes);
            array = reinterpret_cast<const T *>(copy);
        });
    });
}

template <class T>
T Mirror::read(const void *source) {
    T value{};
    if (memory_ == NBOR_HOST)
        gpu_.wait_and_fetch(&value, source, sizeof value);
    else
        std::memcpy(&value, source, sizeof value);
    return value;
}

// Counts that make no sense are clamped here, and left for the build to report.
int64_t Mirror::exclusion_bytes(const Input &input) {
    const Exclusions &all = input.exclusions;
    const int64_t last = input.owned - 1;
    if (all.offsets) {
        const auto end = read<int64_t>(all.offsets + input.owned);
        require(end < int64_t{1} << 48, "system.exclusion_offsets ends at ", end,
                "; it must hold count + 1 offsets");
        return larger<int64_t>(end, 0) * all.rows.bytes;
    }
    const int64_t in_last_row = read<int32_t>(all.counts.data + last * all.counts.stride +
                                              int64_t{4} * (all.counts_per_row - 1));
    return last * all.rows.stride +
           clamped<int64_t>(in_last_row * all.rows.bytes, 0, all.rows.stride);
}

Input Mirror::copy(Input input) {
    const int64_t n = input.total;
    const int64_t real = input.x.bytes;
    const bool together = (!input.y || input.y.data == input.x.data + real) &&
                          (!input.z || input.z.data == input.x.data + 2 * real);
    Exclusions &exclusions = input.exclusions;
    const int64_t excluded = exclusions ? exclusion_bytes(input) : 0;
    copy_arrays([&](const auto &add) {
        add(input.x.data, span_of(input.x, n, together ? input.dimensions : 1));
        for (Column *column : {&input.y, &input.z})
            if (!together)
                add(column->data, span_of(*column, n));
        for (Column *column : {&input.tags, &input.radii, &input.types, &input.bodies,
                               &input.masses, &input.softenings})
            add(column->data, span_of(*column, n));
        add(input.cell_array, int64_t{72} * input.frame_count());
        add(input.system_offsets, 8 * (input.systems + int64_t{1}));
        add(input.periodic_array, int64_t{12} * input.systems);
        if (!exclusions)
            return;
        add(exclusions.rows.data, excluded);
        add(exclusions.offsets, 8 * (input.owned + int64_t{1}));
        add(exclusions.levels, excluded / exclusions.rows.bytes * 4);
        add(exclusions.counts.data,
            span_of(exclusions.counts, input.owned, exclusions.counts_per_row));
    });
    if (together && input.y)
        input.y.data = input.x.data + real;
    if (together && input.z)
        input.z.data = input.x.data + 2 * real;
    input.memory = memory_;
    // The GPU reads its copy in stream order, but the host reads at once.
    if (memory_ == NBOR_HOST)
        gpu_.wait();
    return input;
}

nbor_list Mirror::copy(nbor_list list, bool has_last_offset) {
    const int64_t real = bytes_of_real(list.precision);
    const bool one_count = list.counts == list.total_counts;
    copy_arrays([&](const auto &add) {
        add(list.total_counts, 4 * (list.rows + 1));
        if (!one_count)
            add(list.counts, 4 * list.rows);
        add(list.offsets, 8 * (list.rows + (has_last_offset ? 1 : 0)));
        add(list.row_order, 4 * list.rows);
        add(list.neighbors, 4 * list.slots);
        add(list.shifts, 12 * list.slots);
        add(list.vectors, 3 * real * list.slots);
        add(list.distances, real * list.slots);
        add(list.row_indices, 4 * list.slots);
        add(list.images, 2 * list.slots);
        add(list.image_vectors, 3 * real * NBOR_IMAGE_COUNT);
        add(list.status, sizeof(nbor_status));
    });
    gpu_.wait();
    list.counts = one_count ? list.total_counts : list.counts;
    list.memory = memory_;
    return list;
}

nbor_tiles Mirror::copy(nbor_tiles tiles) {
    copy_arrays([&](const auto &add) {
        add(tiles.order, 4 * tiles.places);
        add(tiles.wraps, 12 * tiles.particles);
        add(tiles.counts, 4 * tiles.clusters);
        add(tiles.offsets, 8 * tiles.clusters);
        add(tiles.neighbors, 4 * tiles.slots);
        add(tiles.masks, 4 * tiles.slots);
        add(tiles.shifts, 12 * tiles.slots);
        add(tiles.images, 2 * tiles.slots);
        add(tiles.image_vectors, 3 * bytes_of_real(tiles.precision) * NBOR_IMAGE_COUNT);
        add(tiles.status, sizeof(nbor_status));
    });
    gpu_.wait();
    tiles.memory = memory_;
    return tiles;
}

nbor_cells Mirror::copy(nbor_cells cells) {
    const auto links = read<int64_t>(cells.neighbor_offsets + cells.occupied);
    copy_arrays([&](const auto &add) {
        add(cells.order, 4 * cells.particles);
        add(cells.places, 4 * cells.particles);
        add(cells.owned_order, 4 * cells.owned);
        add(cells.wraps, 12 * cells.particles);
        add(cells.coordinates, 24 * cells.occupied);
        add(cells.starts, 4 * (cells.occupied + 1));
        add(cells.neighbor_offsets, 8 * (cells.occupied + 1));
        add(cells.neighbor_cells, 4 * links);
        add(cells.neighbor_shifts, 12 * links);
    });
    gpu_.wait();
    return cells;
}

nbor_tree Mirror::copy(nbor_tree tree) {
    const auto total = [&](const int64_t *offsets) {
        return offsets ? read<int64_t>(offsets + tree.groups) : 0;
    };
    const int64_t accepted = total(tree.accepted_offsets);
    const int64_t opened = total(tree.opened_offsets);
    copy_arrays([&](const auto &add) {
        add(tree.order, 4 * tree.particles);
        add(tree.level_starts, 4 * (tree.levels + 1));
        for (const int32_t **array :
             {&tree.first_children, &tree.child_counts, &tree.starts, &tree.ends})
            add(*array, 4 * tree.nodes);
        for (const double **array : {&tree.masses, &tree.softenings, &tree.opening_radii})
            add(*array, 8 * tree.nodes);
        add(tree.centers, 24 * tree.nodes);
        add(tree.moments, 48 * tree.nodes);
        add(tree.boxes, 48 * tree.nodes);
        add(tree.group_starts, 4 * (tree.groups + 1));
        add(tree.group_boxes, 48 * tree.groups);
        add(tree.accepted_offsets, 8 * (tree.groups + 1));
        add(tree.accepted_nodes, 4 * accepted);
        add(tree.opened_offsets, 8 * (tree.groups + 1));
        add(tree.opened_leaves, 4 * opened);
    });
    gpu_.wait();
    return tree;
}

} // namespace nbor
