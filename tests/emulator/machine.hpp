// The state of the emulated devices and their streams, which api.cpp and hooks.cpp act on.
#pragma once

#include <array>
#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <vector>

#include "tests/emulator/hooks.h"
#include "tests/emulator/memory.hpp"

namespace nbor::emulator {

inline constexpr int device_total = 2;

using Work = std::function<void()>;
using Graph = std::vector<Work>;

struct Stream {
    int device = 0;
    std::vector<Work> pending;
    int64_t queued = 0;

    bool capturing = false;
    bool capture_broken = false;
    Graph captured;

    void add(Work work) {
        (capturing ? captured : pending).push_back(std::move(work));
        ++queued;
    }
};

// Comes true once, on the nth question.
struct Countdown {
    int64_t left = 0;

    bool due() { return left > 0 && --left == 0; }
};

struct Machine {
    Machine();

    // Null unless it is a live stream of the calling thread's device.
    Stream *find(void *handle);
    void drain(Stream &stream);
    void drain_device(int device);
    // For calls that no capture allows. True if there was one, which is now spoiled.
    bool break_captures();

    // Held in every call, so also while kernels run.
    std::mutex lock;
    std::array<DeviceMemory, device_total> memories;
    // Each device's default stream comes first.
    std::list<Stream> streams;
    std::set<const void *> pinned;
    nbor_emulator_counters counters{};
    Countdown failing_allocation;
    Countdown failing_call;
};

Machine &machine();

// What a real runtime keeps for each host thread.
int &current_device();

} // namespace nbor::emulator
