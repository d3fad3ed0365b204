// The baselines' kernels on the emulator's lanes, against NBOR_CPU, and the check that judges them;
// then the workloads that have no baseline, on the emulated GPU.
#include <bit>
#include <gtest/gtest.h>
#include <numeric>

#include "answer.hpp"
#include "baseline_plan.hpp"
#include "clouds.hpp"
#include "context.hpp"
#include "jobs.hpp"
#include "liquid.hpp"
#include "tests/emulator/lanes.hpp"
#include "timing.hpp"

namespace bench {
namespace {

namespace emulator = nbor::emulator;

struct Emulated {
    static int increment(int *counter) { return (*counter)++; }
    static uint32_t ballot(bool vote, emulator::Site site = {}) {
        return static_cast<uint32_t>(emulator::ballot(vote, site));
    }
    static int popcount(uint32_t mask) { return std::popcount(mask); }
};

template <class Kernel>
void launch(int threads, const Kernel &kernel) {
    constexpr int block_size = 64;
    const auto call = [](const void *body, nbor::gpu::ThreadId id) {
        (*static_cast<const Kernel *>(body))(id.block * block_size + id.thread);
    };
    emulator::run({(threads + block_size - 1) / block_size, block_size, warp_size, 1, call,
                   "a baseline", false},
                  &kernel);
}

struct Outcome {
    std::vector<RowDigest> rows;
    bool overflowed;
};

template <bool with_shifts>
Outcome emulate(const Workload &workload, const BaselineSetting &setting, int longest_row) {
    BaselineViews views = with_layout(plan_baseline(workload, longest_row), setting);
    std::vector<int> cell_counts(cell_table_size(views));
    std::vector<int> cell_starts(cell_counts.size());
    std::vector<int> ranks(views.count);
    std::vector<BinnedParticle> binned(views.count);
    std::vector<int> neighbors(slot_count(views));
    std::vector<int> shifts(3 * neighbors.size());
    std::vector<int> counts(views.count);
    std::vector<int64_t> offsets(views.count);
    int overflowed = 0;
    views.positions = workload.positions.data();
    views.cell_counts = cell_counts.data();
    views.cell_starts = cell_starts.data();
    views.ranks = ranks.data();
    views.binned = binned.data();
    views.neighbors = neighbors.data();
    views.shifts = with_shifts ? shifts.data() : nullptr;
    views.counts = counts.data();
    views.offsets = offsets.data();
    views.overflowed = &overflowed;

    launch(views.count, [&](int i) { count_particle<Emulated>(views, i); });
    std::exclusive_scan(cell_counts.begin(), cell_counts.end(), cell_starts.begin(), 0);
    launch(views.count, [&](int i) { bin_particle(views, i); });
    launch(views.count << setting.log2_lanes, [&](int thread) {
        if (setting.log2_lanes == 0)
            search_by_thread<with_shifts>(views, thread);
        else
            search_by_team<Emulated, with_shifts>(views, setting.log2_lanes, thread);
    });
    if (overflowed)
        return {{}, true};
    return {digest_on_host(baseline_list(views)), false};
}

template <bool with_shifts>
void check_every_setting(const Workload &workload) {
    const Answer answer(workload);
    for (const Design design : {Design::thread_per_particle, Design::lanes_per_particle}) {
        for (const BaselineSetting &setting : baseline_settings(design, workload)) {
            if (setting.block_size != 64) // the kernels do not depend on it
                continue;
            SCOPED_TRACE(setting.text());
            const Outcome outcome = emulate<with_shifts>(workload, setting, answer.longest_row());
            EXPECT_NO_THROW(answer.require_right_in_float(outcome.rows));
        }
    }
}

TEST(Baselines, FindTheNeighborsInAGas) {
    check_every_setting<false>(Workload(gas(301), 1.06));
}

TEST(Baselines, FindTheNeighborsOverThreeCells) {
    check_every_setting<false>(Workload(gas(301), 2.2));
}

TEST(Baselines, FindTheShiftsInACrystal) {
    const Workload crystal(cesium_chloride(5), 6, true);
    EXPECT_EQ(Answer(crystal).entries(), 250 * (8 + 6 + 12));
    check_every_setting<true>(crystal);
}

TEST(Baselines, TakeAParticleOnTheFarFace) {
    Particles particles = gas(301);
    particles.positions[0].fill(particles.cell[0][0]);
    check_every_setting<true>(Workload(particles, 1.5, true));
}

TEST(Baselines, ReportAnOverflow) {
    for (const int log2_lanes : {0, 3})
        EXPECT_TRUE(emulate<false>(Workload(gas(301), 2.2), {log2_lanes}, 8).overflowed);
}

TEST(Answer, RefusesAWrongList) {
    const Workload crystal(cesium_chloride(5), 6, true);
    const Answer answer(crystal);
    Context context(crystal.options(NBOR_REFERENCE));
    context.build(crystal.host_system());
    const nbor_list list = context.list();
    EXPECT_NO_THROW(answer.require_exact(digest_on_host(list)));

    for (const int32_t *array : {list.counts, list.neighbors, list.shifts}) {
        int32_t &first = *const_cast<int32_t *>(array);
        first--;
        EXPECT_THROW(answer.require_exact(digest_on_host(list)), std::runtime_error);
        EXPECT_THROW(answer.require_right_in_float(digest_on_host(list)), std::runtime_error);
        first++;
    }
}

// The lattice's rows all have 78 entries, and a liquid's differ around the same mean.
TEST(Workloads, TheCrystalMelts) {
    const Workload liquid(melted(fcc(4)), 2.8);
    const Answer answer(liquid);
    EXPECT_NEAR(static_cast<double>(answer.entries()) / liquid.count(), 76, 2);
    EXPECT_GT(answer.longest_row(), 80);
}

JobSettings small(JobSettings::Extent extent, double scale) {
    return {extent, NBOR_CUDA, scale, [](const auto &work) { return seconds_of(work); }};
}

TEST(Jobs, GiveTheResultsOfTheCpu) {
    Table summary({"workload", "figure", "measured", "target"});
    for (const Job &job : all_jobs())
        EXPECT_NO_THROW(run_job(job, small(JobSettings::compare, 0.001), summary)) << job.name;
    for (const Job &job : {all_jobs().front(), all_jobs().back()})
        EXPECT_NO_THROW(run_job(job, small(JobSettings::sweep, 0.0003), summary)) << job.name;
}

} // namespace
} // namespace bench
