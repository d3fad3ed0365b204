#include "tests/emulator/machine.hpp"

namespace nbor::emulator {

Machine::Machine() {
    for (int device = 0; device < device_total; ++device)
        streams.emplace_back().device = device;
}

Stream *Machine::find(void *handle) {
    for (Stream &stream : streams)
        if ((handle == nullptr || handle == &stream) && stream.device == current_device())
            return &stream;
    return nullptr;
}

void Machine::drain(Stream &stream) {
    if (stream.pending.empty())
        return;
    DeviceMemory &memory = memories[stream.device];
    memory.set_accessible(true);
    for (const Work &work : stream.pending)
        work();
    stream.pending.clear();
    memory.set_accessible(false);
}

void Machine::drain_device(int device) {
    for (Stream &stream : streams)
        if (stream.device == device)
            drain(stream);
}

bool Machine::break_captures() {
    bool any = false;
    for (Stream &stream : streams) {
        stream.capture_broken |= stream.capturing;
        any |= stream.capturing;
    }
    return any;
}

Machine &machine() {
    // Never destroyed, so that a context can be freed at any time.
    static auto *const instance = new Machine;
    return *instance;
}

int &current_device() {
    thread_local int device = 0;
    return device;
}

} // namespace nbor::emulator
