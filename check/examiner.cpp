#include "examiner.hpp"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>

#include "comparison.hpp"

namespace check {
namespace {

void print_heading(Device device, const Sample &sample) {
    // The name comes first, so that it stands above the reason if the rest fails.
    std::printf("%s", nbor_backend_name(device.backend));
    if (device.is_gpu()) {
        const char *description = nullptr;
        std::printf(":%d", device.number);
        require(nbor_describe_gpu(device.backend, NBOR_GPU(device.number), &description));
        std::printf(": %s", description);
    } else {
        const nbor_statistics statistics = Context(sample, device).statistics();
        std::printf(": %s", nbor_instruction_set_name(statistics.instruction_set));
    }
}

// GPUs answer to the CPU, and the CPU to the backend that tests every pair.
bool verify(const std::string &name, const Sample &sample, Device device, Context &built) {
    const int32_t judge = device.is_gpu() ? NBOR_CPU : NBOR_REFERENCE;
    Context expected(sample, {judge});
    const nbor_list list = built.list_on_host();
    const std::string difference = first_difference(list, expected.list_on_host());
    if (difference.empty())
        std::printf("\n  %s: %" PRId64 " entries, same as %s", name.c_str(), list.entries,
                    nbor_backend_name(judge));
    else
        std::printf("\n  %s: WRONG, unlike %s: %s", name.c_str(), nbor_backend_name(judge),
                    difference.c_str());
    return difference.empty();
}

// An idle processor needs a moment to reach its speed, so builds repeat for a tenth of a second.
double fastest_build_milliseconds(Context &context) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point end = Clock::now() + std::chrono::milliseconds(100);
    Clock::duration fastest = Clock::duration::max();
    do {
        const Clock::time_point start = Clock::now();
        context.build();
        fastest = std::min(fastest, Clock::now() - start);
    } while (Clock::now() < end);
    return std::chrono::duration<double, std::milli>(fastest).count();
}

} // namespace

bool Examiner::time_build(Device device) const {
    Context context(timed_, device);
    const double milliseconds = fastest_build_milliseconds(context);
    // The reference would take too long to judge the CPU here.
    if (device.is_gpu() && !verify("timed list", timed_, device, context))
        return false;
    std::printf("\n  one build of %" PRId64 " particles: %.3f ms", timed_.system.count,
                milliseconds);
    if (!device.is_gpu()) {
        const int threads = context.statistics().threads;
        std::printf(" on %d thread%s", threads, threads == 1 ? "" : "s");
    }
    return true;
}

bool Examiner::examine(Device device) const {
    bool works = true;
    try {
        print_heading(device, small_.front());
        for (const Sample &sample : small_) {
            Context context(sample, device);
            works = verify(sample.name, sample, device, context) && works;
        }
        works = works && time_build(device);
    } catch (const Refusal &refusal) {
        std::printf("\n  %s: %s", refusal.status == NBOR_NO_DEVICE ? "cannot be used" : "FAILED",
                    refusal.what());
        works = false;
    }
    std::printf("\n");
    return works;
}

} // namespace check
