// Each of the emulator's checks fires on a bug planted for it.
#include <array>
#include <csignal>
#include <gtest/gtest.h>
#include <numeric>
#include <set>

#include "tests/emulator/checks/device.hpp"
#include "tests/emulator/fault.hpp"
#include "tests/emulator/hooks.h"

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier)
extern "C" NBOR_API const char *__tsan_default_options() {
    return "halt_on_error=1";
}

namespace nbor::emulator {
namespace {

struct PlantedBug : testing::Test {
    Device<32> device;
    int32_t *words = device.array<int32_t>(100);
};

// A sanitizer turns the signal into a report and an exit code.
bool segfaulted(int status) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return WIFEXITED(status) && WEXITSTATUS(status) != 0;
#else
    return testing::KilledBySignal(SIGSEGV)(status);
#endif
}

TEST_F(PlantedBug, BallotThatSomeLanesSkip) {
    const auto kernel = [](int64_t, auto warp, char &) {
        if (warp.lane < 31)
            warp.ballot(true);
    };
    EXPECT_DEATH(device.run_warps(1, 64, kernel), "lanes of a warp diverge.*a ballot");
}

TEST_F(PlantedBug, ShufflesInTwoBranches) {
    const auto kernel = [](int64_t, auto warp, char &) {
        if (warp.lane % 2 == 0)
            warp.shuffle(1, 0);
        else
            warp.shuffle(2, 0);
    };
    EXPECT_DEATH(device.run_warps(1, 64, kernel), "diverge.*planted_bugs.cpp.*planted_bugs.cpp");
}

TEST_F(PlantedBug, ShuffleFromOutsideTheWarp) {
    const auto kernel = [](int64_t, auto warp, char &) { warp.shuffle(1, warp.lane + 1); };
    EXPECT_DEATH(device.run_warps(1, 64, kernel), "reads lane 32");
}

TEST_F(PlantedBug, BlockBarrierThatOneWarpSkips) {
    const auto kernel = [](int64_t index, auto, char &) {
        if (index == 0)
            sync_block({});
    };
    EXPECT_DEATH(device.run_warps(2, 64, kernel), "warps of block 0 diverge");
}

template <int width>
int count_lanes_in_32_bits() {
    Device<width> device;
    int *count = device.template array<int>(1);
    device.run_warps(1, 64, [=](int64_t, auto warp, char &) {
        const auto votes = static_cast<uint32_t>(warp.ballot(true));
        if (warp.lane == 0)
            *count = warp.popcount(votes);
    });
    return device.download(count, 1)[0];
}

TEST_F(PlantedBug, LaneMaskOf32Bits) {
    EXPECT_EQ(count_lanes_in_32_bits<32>(), 32);
    EXPECT_NE(count_lanes_in_32_bits<64>(), 64);
}

TEST_F(PlantedBug, ReadOfMemoryThatNothingWrote) {
    EXPECT_TRUE(std::isnan(device.download(device.array<double>(1), 1)[0]));
    device.run_warps<int32_t>(1, 64, [words = words](int64_t, auto warp, int32_t &scratch) {
        words[warp.lane] = scratch;
    });
    EXPECT_EQ(device.download(words, 100), std::vector<int32_t>(100, poison));
}

TEST_F(PlantedBug, HostReadsDeviceMemory) {
    device.run(once([words = words] { *words = 1; }));
    device.wait();
    EXPECT_EXIT(*static_cast<volatile int32_t *>(words) = 2, segfaulted, "");
}

TEST_F(PlantedBug, KernelReadsHostMemory) {
    const std::vector<int32_t> table(10);
    const auto kernel = [to = words, from = table.data()] { *to = *from; };
    EXPECT_DEATH(device.run(once(kernel)), "given a host pointer at byte 32");
}

TEST_F(PlantedBug, KernelUsesFreedMemory) {
    auto *freed = static_cast<int32_t *>(device.allocate(4));
    device.deallocate(freed);
    EXPECT_EXIT((device.run(once([=] { *freed = 1; })), device.wait()), segfaulted, "");
    EXPECT_DEATH(device.deallocate(freed), "freed twice");
}

TEST_F(PlantedBug, KernelWritesFarPastItsArray) {
    EXPECT_EXIT((device.run(once([words = words] { words[128] = 1; })), device.wait()), segfaulted,
                "");
}

TEST_F(PlantedBug, HostReadsAResultBeforeWaiting) {
    int32_t result = 0;
    device.run(once([words = words] { *words = 7; }));
    device.copy(NBOR_HOST, &result, NBOR_DEVICE, words, sizeof result);
    EXPECT_EQ(result, 0);
    device.wait();
    EXPECT_EQ(result, 7);
}

TEST_F(PlantedBug, CopyWithTheWrongSideOrSize) {
    std::array<int32_t, 101> host{};
    EXPECT_EQ(status_of([&] { device.copy(NBOR_HOST, words, NBOR_HOST, host.data(), 4); }),
              NBOR_DEVICE_ERROR);
    EXPECT_EQ(status_of([&] { device.copy(NBOR_DEVICE, words, NBOR_HOST, host.data(), 404); }),
              NBOR_DEVICE_ERROR);
}

TEST_F(PlantedBug, ResultDependsOnTheOrderOfWarps) {
    std::set<std::vector<int32_t>> within_a_block;
    std::set<std::vector<int32_t>> of_threads;
    const auto take_ticket = [words = words](int64_t i) { words[i] = atomic_add(words + 99, 1); };
    const auto reset = [words = words] { words[99] = 0; };
    for (int run = 0; run < 4; ++run) {
        device.run(once(reset));
        device.run_warps(8, 256, [=](int64_t index, auto warp, char &) {
            if (warp.lane == 0)
                take_ticket(index);
        });
        within_a_block.insert(device.download(words, 8));
        device.run(once(reset));
        device.run(each(64, take_ticket));
        of_threads.insert(device.download(words, 64));
    }
    EXPECT_GT(within_a_block.size(), 1U);
    EXPECT_GT(of_threads.size(), 1U);
}

TEST_F(PlantedBug, LaunchPastALimit) {
    const auto launch = [](int blocks, int block_size, size_t scratch_bytes) {
        const auto status =
            launch_body(nullptr, blocks, block_size, 32, scratch_bytes, [](gpu::ThreadId) {});
        Api::forget_error();
        return status;
    };
    constexpr size_t most_scratch = gpu::max_shared_bytes / 8;
    EXPECT_EQ(launch(1, 256, most_scratch), Api::success);
    EXPECT_EQ(launch(1, 256, most_scratch + 1), Api::Status::invalid_launch);
    EXPECT_EQ(launch(1, 512, 1), Api::Status::invalid_launch);
    EXPECT_EQ(launch(1, 48, 1), Api::Status::invalid_launch);
    EXPECT_EQ(launch(0, 256, 1), Api::Status::invalid_launch);
    EXPECT_EQ(launch(Api::max_blocks + 1, 256, 1), Api::Status::invalid_launch);
}

TEST_F(PlantedBug, SortWithTooFewBitsOrTooLittleScratch) {
    const auto sort = [&](int bits, int64_t scratch_bytes) {
        device.sort_pairs(device.upload(std::vector<uint64_t>{4, 3}),
                          device.upload(std::vector<int32_t>{4, 3}), device.array<uint64_t>(2),
                          words, 2, bits,
                          {device.array<char>(device.sort_bytes(2)), scratch_bytes});
        return device.download(words, 1)[0];
    };
    EXPECT_EQ(sort(3, device.sort_bytes(2)), 3);
    EXPECT_EQ(sort(2, device.sort_bytes(2)), 4);
    EXPECT_EQ(status_of([&] { sort(3, device.sort_bytes(2) - 1); }), NBOR_DEVICE_ERROR);
}

TEST_F(PlantedBug, SecondAllocationFails) {
    nbor_emulator_fail_allocation(2);
    for (const nbor_status expected : {NBOR_OK, NBOR_OUT_OF_MEMORY, NBOR_OK})
        EXPECT_EQ(status_of([&] { device.array<char>(1); }), expected);
    EXPECT_EQ(nbor_emulator_count().unread_error, 0);
}

TEST_F(PlantedBug, CaptureWaitsOrAllocates) {
    const auto captures = [](auto action) {
        nbor_emulator_begin_capture(nullptr);
        status_of(action);
        void *graph = nbor_emulator_end_capture(nullptr);
        const bool captured = graph != nullptr;
        nbor_emulator_destroy_graph(graph);
        return captured;
    };
    int32_t pageable = 0;
    EXPECT_TRUE(captures([&] { device.run(once([] {})); }));
    EXPECT_FALSE(captures([&] { device.wait(); }));
    EXPECT_FALSE(captures([&] { device.array<char>(1); }));
    EXPECT_FALSE(captures([&] { device.copy(NBOR_DEVICE, words, NBOR_HOST, &pageable, 4); }));
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

TEST_F(PlantedBug, BrokenPrecondition) {
    EXPECT_DEATH(each(-2, [](int64_t) {}), "a loop needs a count of items");
    EXPECT_DEATH((device.run(once([] { lowest_bit(0); })), device.wait()), "some bit must be set");
}

#endif

#if defined(__SANITIZE_ADDRESS__)

TEST_F(PlantedBug, KernelWritesJustPastItsArray) {
    device.run(each(100, [words = words](int64_t i) { words[i] = 1; }));
    device.wait();
    EXPECT_DEATH(
        (device.run(each(101, [words = words](int64_t i) { words[i] = 1; })), device.wait()),
        "AddressSanitizer: use-after-poison");
}

TEST_F(PlantedBug, WarpWritesPastItsScratch) {
    const auto kernel = [](int64_t, auto warp, auto &scratch) { scratch.data()[warp.lane] = 1; };
    device.run_warps<std::array<int32_t, 32>>(2, 64, kernel);
    EXPECT_DEATH((device.run_warps<std::array<int32_t, 31>>(2, 64, kernel)),
                 "AddressSanitizer: heap-buffer-overflow");
}

#elif defined(__SANITIZE_THREAD__)

// Lanes pass values through their scratch twice. A ballot is no substitute for either barrier.
void exchange(Device<32> &device, int32_t *words, bool after_write, bool after_read) {
    device.run_warps<std::array<int32_t, 32>>(1, 64, [=](int64_t, auto warp, auto &scratch) {
        for (int round = 0; round < 2; ++round) {
            scratch[warp.lane] = round;
            after_write ? warp.sync() : static_cast<void>(warp.ballot(true));
            words[warp.lane] += scratch[warp.lane ^ 1];
            after_read ? warp.sync() : static_cast<void>(warp.ballot(true));
        }
    });
}

TEST_F(PlantedBug, MissingWarpBarrier) {
    exchange(device, words, true, true);
    EXPECT_DEATH(exchange(device, words, false, true), "ThreadSanitizer: data race");
    EXPECT_DEATH(exchange(device, words, true, false), "ThreadSanitizer: data race");
}

TEST_F(PlantedBug, RaceBetweenBlocks) {
    const auto kernel = [words = words](int64_t index, auto warp, char &) {
        if (warp.lane == 0 && index % 2 == 0)
            ++*words;
        warp.sync();
    };
    EXPECT_DEATH(device.run_warps(32, 64, kernel), "ThreadSanitizer: data race");
}

struct WithoutFences : Runtime<32> {
    static int32_t count_arrival(int32_t *arrivals) { return atomic_add(arrivals, 1); }
};

// Only the last block of the first loop goes on to the second, and reads what all have written.
template <class AnyRuntime>
int64_t sum_after_rows() {
    constexpr int rows = 16;
    Device<32, AnyRuntime> device;
    int64_t *values = device.template array<int64_t>(rows);
    const auto fill = [=](int64_t row, auto team) {
        if (team.lane == 0)
            values[row] = row;
    };
    device.run(each_row(rows, fill),
               once([=] { *values = std::accumulate(values, values + rows, int64_t{0}); }));
    return device.download(values, 1)[0];
}

TEST_F(PlantedBug, MissingFenceBetweenBlocks) {
    EXPECT_EQ(sum_after_rows<Runtime<32>>(), 120);
    EXPECT_DEATH(sum_after_rows<WithoutFences>(), "ThreadSanitizer: data race");
}

TEST_F(PlantedBug, RaceBetweenThreadsThatWorkAlone) {
    EXPECT_DEATH((device.run(each(2, [words = words](int64_t) { ++*words; })), device.wait()),
                 "ThreadSanitizer: data race");
}

#endif

} // namespace
} // namespace nbor::emulator
