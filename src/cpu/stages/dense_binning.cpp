#include "src/cpu/stages/dense_binning.hpp"

namespace nbor::cpu {
namespace {

// Up to this many particles, scattering them straight into their cells stays in cache.
constexpr int64_t most_particles_in_one_step = 1 << 17;
constexpr int64_t most_buckets = 1024;

struct Record {
    int32_t cell, particle;
    uint32_t x, y, z;
};

void store(const CellIndex &index, int32_t place, const Record &record) {
    index.order[place] = record.particle;
    index.x[place] = record.x;
    index.y[place] = record.y;
    index.z[place] = record.z;
}

Record record_of(const Located &located, int64_t i) {
    return {located.cells[i], static_cast<int32_t>(i), located.x[i], located.y[i], located.z[i]};
}

// Sorts the records of consecutive cells. Going backward leaves each cursor at its cell's start.
void sort_bucket(const CellIndex &index, const Record *records, Interval places, Interval cells) {
    int32_t *const starts = index.starts;
    std::fill(starts + cells.begin, starts + cells.end, 0);
    for (int64_t k = places.begin; k < places.end; k++)
        starts[records[k].cell]++;
    std::inclusive_scan(starts + cells.begin, starts + cells.end, starts + cells.begin, std::plus{},
                        static_cast<int32_t>(places.begin));
    for (int64_t k = places.end - 1; k >= places.begin; k--)
        store(index, --starts[records[k].cell], records[k]);
}

} // namespace

int64_t dense_binning_bytes(const Threads &executor, int64_t particles) {
    return 24 * padded(particles) + 4 * (most_buckets + 1) * (executor.parts_for(particles) + 1);
}

void bin_densely(const Threads &executor, const Binning &binning, char *scratch) {
    const CellIndex index = binning.index;
    const int64_t count = index.count;
    const int64_t n = padded(count);
    const auto cells = static_cast<int64_t>(binning.grid->cell_count());
    const int parts = executor.parts_for(count);
    const bool one_step =
        count <= most_particles_in_one_step && parts * cells <= 2 * n + most_buckets;

    // In a sort of two steps, the index's own arrays serve as scratch until the second step.
    auto *const words = reinterpret_cast<uint32_t *>(scratch);
    auto *const integers = reinterpret_cast<int32_t *>(scratch);
    const Located located = one_step ? Located{integers, words + n, words + 2 * n, words + 3 * n}
                                     : Located{integers, index.x, index.y, index.z};
    executor.in_intervals(count, parts, [&](Interval interval, int) {
        executor.kernels().locate(binning, interval.begin, interval.end, located);
    });
    if (one_step) {
        executor.distribute(
            count, parts, cells, integers + 4 * n, index.starts,
            [=](int64_t i) { return located.cells[i]; },
            [=](int64_t i, int32_t place) { store(index, place, record_of(located, i)); });
        return;
    }

    int shift = 0;
    while (cells >> shift >= clamped<int64_t>(count / 2048, 4 * int64_t{parts}, most_buckets))
        shift++;
    const int64_t buckets = ((cells - 1) >> shift) + 1;
    auto *const records = reinterpret_cast<Record *>(words + n);
    int32_t *const bucket_starts = integers + 6 * n;
    executor.distribute(
        count, parts, buckets, bucket_starts + buckets + 1, bucket_starts,
        [=](int64_t i) { return located.cells[i] >> shift; },
        [=](int64_t i, int32_t k) { records[k] = record_of(located, i); });
    executor.in_batches(buckets, parts, [&](int64_t k) {
        sort_bucket(index, records, {bucket_starts[k], bucket_starts[k + 1]},
                    {k << shift, smaller((k + 1) << shift, cells)});
    });
    index.starts[cells] = index.count;
}

} // namespace nbor::cpu
