// Two conventional GPU neighbor searches over 27 cells, to measure nbor against. They get the easy
// case only: a periodic cube of at least three cells per edge, wrapped positions, and a pair test
// in float. Each function is the work of one thread, so that a test can run it without a GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel_code.hpp"

namespace bench {

constexpr int warp_size = 32;

struct alignas(16) BinnedParticle {
    float x, y, z;
    int index;
};

struct BaselineViews {
    int count;
    int cells; // per edge
    float edge;
    float radius;
    const float *positions;

    int *cell_counts; // cells^3 + 1, zero at the start
    int *cell_starts; // their exclusive sums
    int *ranks;       // of each particle within its cell
    BinnedParticle *binned;

    // Entry k of a row is in slot row * row_step + k * entry_step, for k < width.
    bool rows_in_cell_order;
    int row_step;
    int entry_step;
    int width;
    int *neighbors;
    int *shifts; // may be null
    int *counts;
    int64_t *offsets;
    int *overflowed;
};

// A run of binned particles that share a periodic shift.
struct Run {
    int begin, end;
    int shift[3];
};

BENCH_KERNEL_CODE int cell_along(const BaselineViews &views, float coordinate) {
    const auto cell = static_cast<int>(coordinate * (static_cast<float>(views.cells) / views.edge));
    return cell < views.cells ? cell : views.cells - 1;
}

BENCH_KERNEL_CODE BinnedParticle particle_at(const BaselineViews &views, int i) {
    const float *position = views.positions + 3 * static_cast<ptrdiff_t>(i);
    return {position[0], position[1], position[2], i};
}

BENCH_KERNEL_CODE int cell_of(const BaselineViews &views, const BinnedParticle &particle) {
    const int row = cell_along(views, particle.z) * views.cells + cell_along(views, particle.y);
    return row * views.cells + cell_along(views, particle.x);
}

template <class Device>
BENCH_KERNEL_CODE void count_particle(const BaselineViews &views, int i) {
    if (i < views.count)
        views.ranks[i] =
            Device::increment(&views.cell_counts[cell_of(views, particle_at(views, i))]);
}

BENCH_KERNEL_CODE void bin_particle(const BaselineViews &views, int i) {
    if (i >= views.count)
        return;
    const BinnedParticle particle = particle_at(views, i);
    views.binned[views.cell_starts[cell_of(views, particle)] + views.ranks[i]] = particle;
}

BENCH_KERNEL_CODE int shift_of(int cell, int cells) {
    return static_cast<int>(cell >= cells) - static_cast<int>(cell < 0);
}

// Cells that are adjacent in x are adjacent in memory, so each of the nine rows of three cells is
// one run, plus one (mostly empty) for a cell across the boundary.
template <class Visit>
BENCH_KERNEL_CODE void for_each_run(const BaselineViews &views, const BinnedParticle &self,
                                    Visit visit) {
    const int cells = views.cells;
    const int x = cell_along(views, self.x);
    const int y = cell_along(views, self.y);
    const int z = cell_along(views, self.z);
    const int shift_x = shift_of(x - 1, cells) + shift_of(x + 1, cells);
    const int first = shift_x < 0 ? x : x - 1;
    const int last = shift_x > 0 ? x : x + 1;
    const int across = cells - 1 - x;
    for (int row_z = z - 1; row_z <= z + 1; row_z++) {
        for (int row_y = y - 1; row_y <= y + 1; row_y++) {
            const int shift_y = shift_of(row_y, cells);
            const int shift_z = shift_of(row_z, cells);
            const int row = ((row_z - shift_z * cells) * cells + row_y - shift_y * cells) * cells;
            const int *starts = views.cell_starts + row;
            visit(Run{starts[first], starts[last + 1], {0, shift_y, shift_z}});
            visit(shift_x ? Run{starts[across], starts[across + 1], {shift_x, shift_y, shift_z}}
                          : Run{});
        }
    }
}

// Marked as read-only, so that the compiler may move it ahead of the stores to the list.
BENCH_KERNEL_CODE BinnedParticle candidate(const BaselineViews &views, int place) {
#ifdef __CUDA_ARCH__
    const float4 words = __ldg(reinterpret_cast<const float4 *>(views.binned) + place);
    return {words.x, words.y, words.z, __float_as_int(words.w)};
#else
    return views.binned[place];
#endif
}

// The particle as the run's candidates see it, which saves a minimum image per pair.
BENCH_KERNEL_CODE BinnedParticle seen_from(const BaselineViews &views, const Run &run,
                                           BinnedParticle self) {
    self.x -= static_cast<float>(run.shift[0]) * views.edge;
    self.y -= static_cast<float>(run.shift[1]) * views.edge;
    self.z -= static_cast<float>(run.shift[2]) * views.edge;
    return self;
}

BENCH_KERNEL_CODE bool are_neighbors(const BaselineViews &views, const BinnedParticle &a,
                                     const BinnedParticle &b) {
    const float dx = b.x - a.x;
    const float dy = b.y - a.y;
    const float dz = b.z - a.z;
    return dx * dx + dy * dy + dz * dz < views.radius * views.radius && a.index != b.index;
}

template <bool with_shifts>
BENCH_KERNEL_CODE void store_entry(const BaselineViews &views, int offset, int k, int j,
                                   const Run &run) {
    if (k >= views.width)
        return;
    const int slot = offset + k * views.entry_step;
    views.neighbors[slot] = j;
    if constexpr (with_shifts)
        for (int axis = 0; axis < 3; axis++)
            views.shifts[3 * slot + axis] = run.shift[axis];
}

BENCH_KERNEL_CODE int offset_of_row(const BaselineViews &views, int place, int i) {
    return (views.rows_in_cell_order ? place : i) * views.row_step;
}

BENCH_KERNEL_CODE void finish_row(const BaselineViews &views, int i, int offset, int count) {
    views.counts[i] = count;
    views.offsets[i] = offset;
    if (count > views.width)
        *views.overflowed = 1;
}

// Threads take particles in cell order, so those of a warp mostly read the same candidates.
template <bool with_shifts>
BENCH_KERNEL_CODE void search_by_thread(const BaselineViews &views, int place) {
    if (place >= views.count)
        return;
    const BinnedParticle self = views.binned[place];
    const int offset = offset_of_row(views, place, self.index);
    int count = 0;
    for_each_run(views, self, [&](const Run &run) {
        const BinnedParticle image = seen_from(views, run, self);
        for (int k = run.begin; k < run.end; k++) {
            const BinnedParticle other = candidate(views, k);
            if (are_neighbors(views, image, other))
                store_entry<with_shifts>(views, offset, count++, other.index, run);
        }
    });
    finish_row(views, self.index, offset, count);
}

// The design of HOOMD-blue: a team of lanes shares a particle's candidates, and a scan over the
// team gives each hit its slot. All lanes of a warp loop together, so every vote is a whole warp's.
template <class Device, bool with_shifts>
BENCH_KERNEL_CODE void search_by_team(const BaselineViews &views, int log2_lanes, int thread) {
    const int lanes = 1 << log2_lanes;
    const int member = thread & (lanes - 1);
    const int place = thread >> log2_lanes;
    const bool has_particle = place < views.count;
    const int lane = thread % warp_size;
    const uint32_t team = (~0U >> (warp_size - lanes)) << (lane - member);
    const uint32_t earlier_lanes = (1U << lane) - 1;

    const BinnedParticle self = views.binned[has_particle ? place : 0];
    const int offset = offset_of_row(views, has_particle ? place : 0, self.index);
    int count = 0;
    for_each_run(views, self, [&](const Run &run) {
        const BinnedParticle image = seen_from(views, run, self);
        const int end = has_particle ? run.end : 0;
        for (int k = run.begin + member; Device::ballot(k < end) != 0; k += lanes) {
            const BinnedParticle other = candidate(views, k < end ? k : 0);
            const bool hit = are_neighbors(views, image, other) && k < end;
            const uint32_t hits = Device::ballot(hit) & team;
            if (hit)
                store_entry<with_shifts>(views, offset,
                                         count + Device::popcount(hits & earlier_lanes),
                                         other.index, run);
            count += Device::popcount(hits);
        }
    });
    if (has_particle && member == 0)
        finish_row(views, self.index, offset, count);
}

} // namespace bench
