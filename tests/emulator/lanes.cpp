// Each lane is a fiber. It runs until it needs its warp, then hands over to the next lane; the last
// to arrive lets the first go on.
//
// This file is compiled without sanitizers, to whom lanes that share its state would be racing.
// For the same reason its loops go through volatile, which keeps them from becoming memcpy.
#include "tests/emulator/lanes.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "tests/emulator/fault.hpp"
#include "tests/emulator/fiber.hpp"

namespace nbor::emulator {
namespace {

constexpr int min_width = 32;
constexpr int max_width = 64;
constexpr int max_warps = gpu::max_block_size / min_width;
constexpr size_t mailbox_words = 32;

enum class Operation { ballot, shuffle, sync_warp, sync_block, exit };

struct Meeting {
    Operation operation = Operation::exit;
    Site site;

    bool operator==(const Meeting &other) const {
        return operation == other.operation && site.line == other.site.line &&
               (site.file == other.site.file || std::strcmp(site.file, other.site.file) == 0);
    }
};

std::ostream &operator<<(std::ostream &stream, const Meeting &meeting) {
    constexpr std::array names = {"a ballot", "a shuffle", "a warp barrier", "a block barrier"};
    if (meeting.operation == Operation::exit)
        return stream << "the end of the kernel";
    return stream << names[static_cast<size_t>(meeting.operation)] << " at " << meeting.site.file
                  << ':' << meeting.site.line;
}

struct Lane;

// The first lanes reach the next meeting while the last still read the results of this one, so
// meetings take turns with two sets of what they share.
struct Warp {
    Lane *first = nullptr;
    Meeting meeting;
    int turn = 0;
    uint64_t votes[2] = {};
    char barriers[2] = {};
    volatile uint32_t mailboxes[2][mailbox_words][max_width] = {};
    void *scratch = nullptr;
};

struct Lane {
    Fiber fiber;
    Warp *warp = nullptr;
    Lane *next = nullptr;
    int index = 0;
    gpu::ThreadId id{};
};

struct Free {
    void operator()(void *pointer) const { std::free(pointer); }
};

// The fibers that run one block. To TSan, a block comes after all that its fibers ran before.
struct Crew {
    std::array<Lane, gpu::max_block_size> lanes;
    std::array<Warp, max_warps> warps;
    int turn = 0;
    char barriers[2] = {};
};

struct Scheduler {
    Scheduler();

    Fiber host;
    // Under TSan two crews take turns, so that only a kernel's own fences order its blocks.
    std::vector<Crew> crews{under_tsan() ? 2U : 1U};
    Crew *crew = nullptr;
    std::minstd_rand random;

    Launch launch{};
    const void *body = nullptr;
    // Kept until the launch ends: TSan would take reuse by a later warp for a race.
    std::vector<std::unique_ptr<void, Free>> scratches;

    char started = 0;
    char finished = 0;
};

Scheduler &scheduler() {
    static auto *const instance = new Scheduler;
    return *instance;
}

Lane *running = nullptr;

// Returns when all lanes of the warp have arrived.
void meet(Operation operation, Site site) {
    Lane &lane = *running;
    Warp &warp = *lane.warp;
    const Meeting meeting{operation, site};
    if (&lane == warp.first)
        warp.meeting = meeting;
    else if (meeting != warp.meeting)
        fault("the lanes of a warp diverge in block ", lane.id.block, ": thread ", lane.id.thread,
              " is at ", meeting, ", thread ", warp.first->id.thread, " at ", warp.meeting);

    if (lane.next == warp.first) {
        warp.turn ^= 1;
        warp.votes[warp.turn] = 0;
        if (operation == Operation::sync_block || operation == Operation::exit) {
            lane.fiber.switch_to(scheduler().host);
            return;
        }
    }
    running = lane.next;
    lane.fiber.switch_to(lane.next->fiber);
}

void lane_main() {
    Scheduler &state = scheduler();
    for (;;) {
        acquire(&state.started);
        state.launch.call(state.body, running->id);
        release(&state.finished);
        meet(Operation::exit, {});
    }
}

Scheduler::Scheduler() {
    for (Crew &each : crews)
        for (size_t k = 0; k < each.lanes.size(); ++k)
            each.lanes[k].fiber.start(lane_main, k);
}

// An allocation of its own, so that ASan sees a warp reach past it.
void *new_scratch(Scheduler &state) {
    const size_t bytes = state.launch.scratch_bytes;
    void *memory = state.scratches.emplace_back(std::malloc(bytes)).get();
    auto *words = static_cast<volatile uint32_t *>(memory);
    for (size_t k = 0; k < bytes / sizeof poison; ++k)
        words[k] = poison;
    return memory;
}

// Changing which fibers serve which warp lets TSan see more of the races between blocks.
void assemble_warps(Scheduler &state, int block) {
    const int width = state.launch.width;
    const int slots = gpu::max_block_size / width;
    const auto rotation = static_cast<int>(state.random() % slots);
    for (int in_block = 0; in_block < state.launch.block_size / width; ++in_block) {
        Warp &warp = state.crew->warps[in_block];
        Lane *lanes =
            &state.crew->lanes[static_cast<size_t>((in_block + rotation) % slots) * width];
        const int step = state.random() % 2 == 0 ? 1 : width - 1;
        for (int k = 0; k < width; ++k) {
            lanes[k].warp = &warp;
            lanes[k].next = &lanes[(k + step) & (width - 1)];
            lanes[k].index = k;
            lanes[k].id = {block, in_block * width + k, state.launch.block_size};
        }
        warp.first = &lanes[state.random() % width];
        warp.scratch = new_scratch(state);
    }
}

std::vector<int> shuffled(int count, std::minstd_rand &random) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    return order;
}

void run_block(Scheduler &state, int block) {
    assemble_warps(state, block);
    release(&state.started);
    const std::vector<int> order =
        shuffled(state.launch.block_size / state.launch.width, state.random);
    const Meeting &reached = state.crew->warps[order.front()].meeting;
    do {
        for (const int in_block : order) {
            const Warp &warp = state.crew->warps[in_block];
            running = warp.first;
            state.host.switch_to(running->fiber);
            if (warp.meeting != reached)
                fault("the warps of block ", block, " diverge: one is at ", warp.meeting,
                      ", another at ", reached);
        }
        state.crew->turn ^= 1;
    } while (reached.operation != Operation::exit);
}

void run_without_fibers(Scheduler &state) {
    const Launch &launch = state.launch;
    const std::vector<int> threads = shuffled(launch.block_size, state.random);
    for (const int block : shuffled(launch.blocks, state.random))
        for (const int thread : threads)
            launch.call(state.body, {block, thread, launch.block_size});
}

} // namespace

void run(const Launch &launch, const void *body) {
    Scheduler &state = scheduler();
    state.launch = launch;
    state.body = body;
    if (launch.width == 0) {
        // Threads that work alone need fibers only to show their races.
        if (!under_tsan() || launch.block_size % min_width != 0) {
            run_without_fibers(state);
            return;
        }
        state.launch.width = min_width;
    }
    state.host.adopt_thread();
    size_t turn = 0;
    for (const int block : shuffled(launch.blocks, state.random)) {
        state.crew = &state.crews[turn++ % state.crews.size()];
        run_block(state, block);
    }
    acquire(&state.finished);
    state.scratches.clear();
}

uint64_t ballot(bool vote, Site site) {
    uint64_t &votes = running->warp->votes[running->warp->turn];
    votes |= static_cast<uint64_t>(vote) << running->index;
    // The last lane to arrive at the next meeting clears these, when all have read them.
    meet(Operation::ballot, site);
    return votes;
}

void shuffle(uint32_t *words, size_t count, int source, Site site) {
    if (source < 0 || source >= scheduler().launch.width)
        fault(Meeting{Operation::shuffle, site}, " reads lane ", source, ", outside the warp");
    const Lane &lane = *running;
    for (size_t begin = 0; begin < count; begin += mailbox_words) {
        const size_t length = std::min(count - begin, mailbox_words);
        auto &mailbox = lane.warp->mailboxes[lane.warp->turn];
        for (size_t k = 0; k < length; ++k)
            mailbox[k][lane.index] = words[begin + k];
        meet(Operation::shuffle, site);
        for (size_t k = 0; k < length; ++k)
            words[begin + k] = mailbox[k][source];
    }
}

void sync_warp(Site site) {
    char *barrier = &running->warp->barriers[running->warp->turn];
    release(barrier);
    meet(Operation::sync_warp, site);
    acquire(barrier);
}

void sync_block(Site site) {
    Crew &crew = *scheduler().crew;
    char *barrier = &crew.barriers[crew.turn];
    release(barrier);
    meet(Operation::sync_block, site);
    acquire(barrier);
}

void *scratch(int warp) {
    return scheduler().crew->warps[warp].scratch;
}

} // namespace nbor::emulator
