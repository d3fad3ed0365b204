// The GPU executor's loops and warp operations give the right values, at both widths.
#include <array>
#include <gtest/gtest.h>
#include <numeric>

#include "src/gpu/stages/dense_binning.hpp"
#include "tests/emulator/checks/device.hpp"
#include "tests/emulator/fault.hpp"
#include "tests/emulator/hooks.h"

namespace nbor::emulator {
namespace {

template <class Width>
struct Executor : testing::Test {
    static constexpr int width = Width::value;
    Device<width> device;
};
using Widths = testing::Types<std::integral_constant<int, 32>, std::integral_constant<int, 64>>;
TYPED_TEST_SUITE(Executor, Widths);

TYPED_TEST(Executor, EachVisitsEveryIndexOnce) {
    constexpr int64_t one_launch = int64_t{Api::max_blocks} * gpu::max_block_size;
    for (const int64_t count : {int64_t{0}, int64_t{1}, int64_t{257}, one_launch + 3}) {
        int32_t *visits = this->device.upload(std::vector<int32_t>(count));
        this->device.run(each(count, [=](int64_t i) { ++visits[i]; }));
        EXPECT_EQ(this->device.download(visits, count), std::vector<int32_t>(count, 1));
    }
}

TYPED_TEST(Executor, EveryWarpRunsOnceWithItsOwnScratch) {
    constexpr int width = TestFixture::width;
    for (const auto &[count, block_size] :
         {std::pair{2 * Api::max_blocks + 1, 64}, {7, 128}, {13, 256}, {0, 256}}) {
        int32_t *sums = this->device.upload(std::vector<int32_t>(count));
        this->device.template run_warps<std::array<int32_t, width>>(
            count, block_size, [=](int64_t index, auto warp, auto &scratch) {
                scratch[warp.lane] = static_cast<int32_t>(index);
                warp.sync();
                if (warp.lane == 0)
                    sums[index] += std::accumulate(scratch.begin(), scratch.end(), 1);
            });
        const std::vector<int32_t> found = this->device.download(sums, count);
        for (int index = 0; index < count; ++index)
            ASSERT_EQ(found[index], index * width + 1);
    }
}

TYPED_TEST(Executor, BallotsCompactARow) {
    constexpr int length = 200;
    int32_t *kept = this->device.template array<int32_t>(length);
    this->device.run(each_row(1, [=](int64_t, auto team) {
        int count = 0;
        for (int first = 0; first < length; first += team.size) {
            const int value = first + team.lane;
            const bool keep = value < length && value % 3 == 0;
            const uint64_t votes = team.ballot(keep);
            if (keep)
                kept[count + team.popcount(votes & team.lanes_below())] = value;
            count += team.popcount(votes);
        }
    }));
    const std::vector<int32_t> found = this->device.download(kept, length);
    for (int k = 0; k < length; ++k)
        EXPECT_EQ(found[k], 3 * k < length ? 3 * k : static_cast<int32_t>(poison));
}

TYPED_TEST(Executor, ShufflesMoveValuesOfAnySize) {
    constexpr int width = TestFixture::width;
    using Seen = std::array<double, 3>;
    Seen *seen = this->device.template array<Seen>(width);
    this->device.run_warps(1, 64, [=](int64_t, auto warp, char &) {
        std::array<double, 21> large{};
        large.back() = warp.lane;
        seen[warp.lane] = {warp.shuffle(large, width - 1 - warp.lane).back(),
                           1.0 * warp.shuffle_up(static_cast<int16_t>(warp.lane), 3),
                           warp.shuffle_xor(warp.lane + 0.5, 5)};
    });
    const std::vector<Seen> found = this->device.download(seen, width);
    for (int lane = 0; lane < width; ++lane)
        EXPECT_EQ(found[lane],
                  (Seen{width - 1.0 - lane, lane < 3 ? lane : lane - 3.0, (lane ^ 5) + 0.5}));
}

struct Total {
    int64_t sum = 0;
    int64_t least = INT64_MAX;

    void merge(const Total &other) {
        sum += other.sum;
        least = smaller(least, other.least);
    }
};

TYPED_TEST(Executor, AReductionTakesOneLaunch) {
    Total *result = this->device.template array<Total>(1);
    this->device.run_first_sequence();
    for (const int64_t count : {0, 1, 2, 65, 1024, 1025, 270'000, 1025}) {
        const int64_t before = nbor_emulator_count().launches;
        this->device.run(reduce<Total>(
            count,
            [=](int64_t i, Total &total) {
                total.merge({i, count - i});
            },
            [=](const Total &total) { *result = total; }));
        Total total;
        this->device.wait_and_fetch(&total, result, sizeof total);
        EXPECT_EQ(total.sum, count * (count - 1) / 2);
        EXPECT_EQ(total.least, count == 0 ? INT64_MAX : 1);
        EXPECT_EQ(nbor_emulator_count().launches - before, 1);
    }
}

// Each loop reads what other threads and blocks wrote in the loop before it.
TYPED_TEST(Executor, LoopsOfFewItemsJoinTheLaunchBeforeThem) {
    auto &device = this->device;
    device.run_first_sequence();
    for (const auto &[items, launches] : {std::pair{0, 1}, {64, 1}, {1024, 1}, {3000, 4}}) {
        const int64_t count = items;
        int64_t *values = device.template array<int64_t>(count);
        int64_t *sum = device.template array<int64_t>(1);
        const auto add_reversed = [=](int64_t i, Total &total) {
            total.sum += values[count - 1 - i];
        };
        const int64_t before = nbor_emulator_count().launches;
        device.run(each(count, [=](int64_t i) { values[i] = i; }),
                   reduce<Total>(count, add_reversed, [=](const Total &all) { *sum = all.sum; }),
                   once([=] { ++*sum; }), each(count, [=](int64_t i) { values[i] += *sum; }),
                   each(smaller<int64_t>(count, 1), [=](int64_t) { *sum = values[count - 1]; }));
        EXPECT_EQ(nbor_emulator_count().launches - before, launches);
        EXPECT_EQ(device.download(sum, 1)[0], count > 0 ? count * (count + 1) / 2 : 1);
    }
}

TYPED_TEST(Executor, ASequenceSkipsLoopsThatAreGatedOrLeftOut) {
    auto &device = this->device;
    for (const int64_t count : {1, 100, 3000}) {
        int32_t *gate = device.upload(std::vector<int32_t>{1});
        int32_t *runs = device.upload(std::vector<int32_t>(3));
        const auto visit = [=](int64_t, Total &total) { total.sum++; };
        const auto close = [=](const Total &total) {
            runs[0] += static_cast<int32_t>(total.sum);
            *gate = 0;
        };
        device.run(reduce<Total>(count, visit, close, gate),
                   reduce<Total>(count, visit, close, gate),
                   each_row(
                       count, [=](int64_t, auto) { runs[1] = 1; }, gate),
                   only_if(false, once([=] { runs[1] = 2; })), once([=] { runs[2]++; }));
        EXPECT_EQ(device.download(runs, 3),
                  (std::vector<int32_t>{static_cast<int32_t>(count), 0, 1}));
    }
}

// No system in the API suite has so many cells that the scan of their spans takes a second turn.
TYPED_TEST(Executor, CellsAreScannedInTwoLevels) {
    auto &device = this->device;
    constexpr int32_t cells = 263'001;
    constexpr int32_t span = 4 * gpu::DenseBinning::span;
    std::vector<int32_t> counts(round_up(cells + 1, 4));
    for (int32_t cell = 0; cell < cells; ++cell)
        counts[cell] = cell % 7;
    Grid grid{};
    grid.dense_cells = cells;
    const int64_t spans = round_up(divide_up(cells, span), 4) + 4;
    gpu::DenseBinning job{};
    job.binning.grid = device.upload(std::vector{grid});
    job.counts = device.upload(counts);
    job.span_counts = device.template array<int32_t>(spans);
    device.run(each_row(spans, gpu::ScanCells{job}), each_row(1, gpu::ScanSpans{job}));
    const std::vector<int32_t> in_span = device.download(job.counts, cells + 1);
    const std::vector<int32_t> of_span = device.download(job.span_counts, spans);
    for (int32_t cell = 0, start = 0; cell <= cells; start += counts[cell++])
        ASSERT_EQ(of_span[cell / span] + in_span[cell], start) << "cell " << cell;
}

TYPED_TEST(Executor, ScansPast32BitsAndSortsStably) {
    auto &device = this->device;
    const int64_t bytes = larger(device.scan_bytes(4), device.sort_bytes(4));
    const ScratchSpan scratch{device.template array<char>(bytes), bytes};
    int64_t *sums = device.template array<int64_t>(4);
    device.scan(device.upload(std::vector<int32_t>{INT32_MAX, 2, 3, 4}), sums, 4, scratch);
    EXPECT_EQ(device.download(sums, 4),
              (std::vector<int64_t>{0, INT32_MAX, INT32_MAX + 2LL, INT32_MAX + 5LL}));

    int32_t *order = device.template array<int32_t>(4);
    device.sort_pairs(device.upload(std::vector<uint64_t>{3, 1, 3, 1}),
                      device.upload(std::vector<int32_t>{9, 8, 7, 6}),
                      device.template array<uint64_t>(4), order, 4, 2, scratch);
    EXPECT_EQ(device.download(order, 4), (std::vector<int32_t>{8, 6, 9, 7}));
}

TYPED_TEST(Executor, RecordsEventsOnlyWhenTiming) {
    for (const bool timed : {true, false}) {
        const nbor_emulator_counters before = nbor_emulator_count();
        this->device.reset_phases(timed);
        for (const int phase : {NBOR_PHASE_SEARCH, NBOR_PHASE_FINISH, NBOR_PHASE_SEARCH}) {
            this->device.begin_phase(phase);
            this->device.run(each(1000, [](int64_t) {}));
        }
        this->device.end_phases();
        EXPECT_EQ(this->device.phase_seconds(NBOR_PHASE_SEARCH) > 0, timed);
        EXPECT_EQ(this->device.phase_seconds(NBOR_PHASE_INDEX), 0);
        const nbor_emulator_counters after = nbor_emulator_count();
        EXPECT_EQ(after.events_recorded - before.events_recorded, timed ? 4 : 0);
        EXPECT_EQ(after.ranges - before.ranges, 3);
        EXPECT_EQ(after.open_ranges, 0);
    }
}

} // namespace
} // namespace nbor::emulator
