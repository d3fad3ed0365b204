// The mode of a call: what it is to do, and when the host waits for the device.
#pragma once

namespace nbor {

enum class Task {
    fresh_build, // Nothing from an earlier call serves.
    rebuild,     // The frames and the index are of the same counts and settings.
    update,      // The list is checked, and rebuilt only if it is stale.
};

// On the host waiting is free, so there every call waits to size.
enum class Waiting {
    never,          // This is nbor_enqueue. A fault stays until a call that waits.
    at_end,         // The storage should do, so the call is queued whole.
    between_stages, // The storage should do, but the host waits to spare a refit the sort.
    to_size,        // The host sizes the storage by what each stage finds.
};

struct Mode {
    Task task;
    Waiting waiting;

    bool is_watched() const {
        return waiting == Waiting::between_stages || waiting == Waiting::to_size;
    }
};

} // namespace nbor
