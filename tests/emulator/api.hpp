// The host calls of src/gpu/runtime/runtime.hpp, emulated. Wherever CUDA and HIP leave room, these
// take the choice that is hardest on the caller.
#pragma once

#include <chrono>

#include "tests/emulator/lanes.hpp"

namespace nbor::emulator {

struct Api {
    enum class Status {
        success,
        out_of_memory,
        invalid_device,
        invalid_stream,
        invalid_address,
        invalid_launch,
        not_ready,
        capturing,
        requested
    };

    struct EventState {
        bool reached = false;
        void *stream = nullptr;
        std::chrono::steady_clock::time_point time;
    };
    using Event = EventState *;

    static constexpr const char *name = "The emulator";
    static constexpr Status success = Status::success;
    // Few, so that tests of modest size need several launches for one loop.
    static constexpr int max_blocks = 1024;

    static const char *describe(Status status);
    static nbor_status translate(Status status);
    static void forget_error();
    static bool has_unread_error();

    static Status device_count(int *count);
    static Status get_device(int *device);
    static Status set_device(int device);

    static Status allocate(void **pointer, size_t bytes);
    static Status deallocate(void *pointer);
    static Status allocate_pinned(void **pointer, size_t bytes);
    static Status deallocate_pinned(void *pointer);
    static Status free_bytes(size_t *bytes);

    static Status copy(void *stream, int32_t to_memory, void *to, int32_t from_memory,
                       const void *from, size_t bytes);
    static Status synchronize(void *stream);

    static Status create_event(Event *event);
    static Status destroy_event(Event event);
    static Status record_event(void *stream, Event event);
    static Status wait_for_event(Event event);
    static Status elapsed(float *milliseconds, Event first, Event second);

    static void push_range(const char *label);
    static void pop_range();

    template <class Sum>
    static Status scan(void *stream, void *scratch, size_t &scratch_bytes, const int32_t *counts,
                       Sum *sums, int64_t count);
    static Status sort_pairs(void *stream, void *scratch, size_t &scratch_bytes, uint64_t *keys,
                             int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                             int64_t count, int bits);

    // Keeps a copy of the body's bytes, as a real launch does.
    static Status launch(void *stream, const Launch &launch, const void *body, size_t body_bytes);
};

} // namespace nbor::emulator
