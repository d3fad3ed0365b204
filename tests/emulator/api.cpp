#include "tests/emulator/api.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/emulator/fault.hpp"
#include "tests/emulator/machine.hpp"

namespace nbor::emulator {
namespace {

using Status = Api::Status;

thread_local Status unread_error = Status::success;

// What all calls share: the lock, and a failure that stays until it is read.
template <class Action>
Status locked(Action action) {
    const std::lock_guard guard(machine().lock);
    const Status status = action(machine());
    if (status != Status::success)
        unread_error = status;
    return status;
}

template <class Action>
Status fallible(Action action) {
    return locked([&](Machine &state) {
        return state.failing_call.due() ? Status::requested : action(state);
    });
}

template <class Action>
Status outside_capture(Action action) {
    return fallible(
        [&](Machine &state) { return state.break_captures() ? Status::capturing : action(state); });
}

// A graph would silently lack what goes to another stream during its capture.
template <class Action>
Status on_stream(void *stream, Action action) {
    return fallible([&](Machine &state) {
        Stream *queue = state.find(stream);
        if (queue == nullptr)
            return Status::invalid_stream;
        if (!queue->capturing && state.break_captures())
            return Status::capturing;
        return action(state, *queue);
    });
}

template <class Allocate>
Status allocate_with(void **pointer, Allocate allocate) {
    return outside_capture([&](Machine &state) {
        *pointer = state.failing_allocation.due() ? nullptr : allocate(state);
        if (*pointer == nullptr)
            return Status::out_of_memory;
        ++state.counters.allocations;
        ++state.counters.live_allocations;
        return Status::success;
    });
}

template <class Deallocate>
Status deallocate_with(Deallocate deallocate) {
    return locked([&](Machine &state) {
        if (state.break_captures())
            return Status::capturing;
        ++state.counters.synchronizations;
        if (!deallocate(state))
            fault("memory is freed twice, or was never allocated");
        --state.counters.live_allocations;
        return Status::success;
    });
}

bool on_a_device(const Machine &state, const void *pointer) {
    return std::ranges::any_of(state.memories,
                               [&](const DeviceMemory &memory) { return memory.spans(pointer); });
}

// A scan or a sort. Like CUB and rocPRIM, it reports an old failure as its own.
Status primitive(void *stream, void *scratch, size_t &scratch_bytes, size_t needed,
                 const Work &work) {
    if (scratch == nullptr) {
        scratch_bytes = needed;
        return Status::success;
    }
    return on_stream(stream, [&](Machine &state, Stream &queue) {
        if (unread_error != Status::success)
            return unread_error;
        if (scratch_bytes < needed || !state.memories[queue.device].holds(scratch, needed))
            return Status::invalid_address;
        ++state.counters.launches;
        queue.add([=] {
            fill_with_poison(scratch, needed);
            work();
        });
        return Status::success;
    });
}

void sort_now(uint64_t *keys, int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
              size_t count, int bits) {
    std::vector<std::pair<uint64_t, int32_t>> pairs(count);
    for (size_t k = 0; k < count; ++k)
        pairs[k] = {keys[k], values[k]};
    const int ignored = 64 - bits;
    std::stable_sort(pairs.begin(), pairs.end(), [ignored](const auto &a, const auto &b) {
        return a.first << ignored < b.first << ignored;
    });
    for (size_t k = 0; k < count; ++k)
        std::tie(sorted_keys[k], sorted_values[k]) = pairs[k];
    // Last, so that sorting in place goes wrong, as it does in CUB.
    fill_with_poison(keys, count * sizeof *keys);
    fill_with_poison(values, count * sizeof *values);
}

bool within_limits(const Launch &launch, size_t body_bytes) {
    if (launch.blocks < 1 || launch.blocks > Api::max_blocks || launch.block_size < 1 ||
        launch.block_size > gpu::max_block_size || body_bytes > gpu::max_argument_bytes)
        return false;
    return launch.width == 0 ||
           (launch.block_size % launch.width == 0 &&
            launch.scratch_bytes * (launch.block_size / launch.width) <= gpu::max_shared_bytes);
}

} // namespace

const char *Api::describe(Status status) {
    constexpr std::array words = {"no error",
                                  "out of memory",
                                  "no such device",
                                  "not a stream of the current device",
                                  "an address is not in the memory it should be in",
                                  "the launch exceeds a limit",
                                  "the event has not been reached",
                                  "not allowed during a capture",
                                  "a test asked for this failure"};
    return words[static_cast<size_t>(status)];
}

nbor_status Api::translate(Status status) {
    return status == Status::out_of_memory ? NBOR_OUT_OF_MEMORY : NBOR_DEVICE_ERROR;
}

void Api::forget_error() {
    unread_error = success;
}

bool Api::has_unread_error() {
    return unread_error != success;
}

Status Api::device_count(int *count) {
    *count = device_total;
    return fallible([](Machine &) { return success; });
}

Status Api::get_device(int *device) {
    *device = current_device();
    return fallible([](Machine &) { return success; });
}

Status Api::set_device(int device) {
    return fallible([&](Machine &) {
        if (device < 0 || device >= device_total)
            return Status::invalid_device;
        current_device() = device;
        return success;
    });
}

Status Api::allocate(void **pointer, size_t bytes) {
    return allocate_with(
        pointer, [&](Machine &state) { return state.memories[current_device()].allocate(bytes); });
}

Status Api::deallocate(void *pointer) {
    return deallocate_with([&](Machine &state) {
        for (int device = 0; device < device_total; ++device)
            if (state.memories[device].spans(pointer)) {
                state.drain_device(device);
                return state.memories[device].deallocate(pointer);
            }
        return false;
    });
}

Status Api::allocate_pinned(void **pointer, size_t bytes) {
    return allocate_with(pointer, [&](Machine &state) {
        void *memory = ::operator new(bytes);
        fill_with_poison(memory, bytes);
        state.pinned.insert(memory);
        return memory;
    });
}

Status Api::deallocate_pinned(void *pointer) {
    return deallocate_with([&](Machine &state) {
        if (state.pinned.erase(pointer) == 0)
            return false;
        for (int device = 0; device < device_total; ++device)
            state.drain_device(device);
        ::operator delete(pointer);
        return true;
    });
}

Status Api::free_bytes(size_t *bytes) {
    return outside_capture([&](Machine &state) {
        *bytes = state.memories[current_device()].free_bytes();
        return success;
    });
}

Status Api::copy(void *stream, int32_t to_memory, void *to, int32_t from_memory, const void *from,
                 size_t bytes) {
    return on_stream(stream, [&](Machine &state, Stream &queue) {
        bool pageable = false;
        for (const auto &[memory, pointer] :
             {std::pair<int32_t, const void *>{to_memory, to}, {from_memory, from}}) {
            if (memory == NBOR_DEVICE ? !state.memories[queue.device].holds(pointer, bytes)
                                      : on_a_device(state, pointer))
                return Status::invalid_address;
            pageable |= memory == NBOR_HOST && !state.pinned.contains(pointer);
        }
        if (pageable && state.break_captures())
            return Status::capturing;
        state.counters.pageable_copies += pageable ? 1 : 0;
        queue.add([=] { std::memcpy(to, from, bytes); });
        return success;
    });
}

Status Api::synchronize(void *stream) {
    return on_stream(stream, [](Machine &state, Stream &queue) {
        if (state.break_captures())
            return Status::capturing;
        ++state.counters.synchronizations;
        state.drain(queue);
        return success;
    });
}

Status Api::create_event(Event *event) {
    return outside_capture([&](Machine &state) {
        *event = new EventState;
        ++state.counters.live_events;
        return success;
    });
}

Status Api::destroy_event(Event event) {
    return locked([&](Machine &state) {
        // The work that records it must not outlive it.
        for (int device = 0; device < device_total && !event->reached; ++device)
            state.drain_device(device);
        delete event;
        --state.counters.live_events;
        return success;
    });
}

Status Api::record_event(void *stream, Event event) {
    return on_stream(stream, [&](Machine &state, Stream &queue) {
        // An event that is recorded in a graph cannot be timed afterwards.
        if (state.break_captures())
            return Status::capturing;
        ++state.counters.events_recorded;
        *event = {false, &queue, {}};
        queue.add([event] { *event = {true, nullptr, std::chrono::steady_clock::now()}; });
        return success;
    });
}

Status Api::wait_for_event(Event event) {
    return outside_capture([&](Machine &state) {
        if (event->stream != nullptr) {
            ++state.counters.synchronizations;
            state.drain(*static_cast<Stream *>(event->stream));
        }
        return success;
    });
}

Status Api::elapsed(float *milliseconds, Event first, Event second) {
    return fallible([&](Machine &) {
        if (!first->reached || !second->reached)
            return Status::not_ready;
        *milliseconds =
            std::chrono::duration<float, std::milli>(second->time - first->time).count();
        return success;
    });
}

void Api::push_range(const char *) {
    const std::lock_guard guard(machine().lock);
    ++machine().counters.ranges;
    ++machine().counters.open_ranges;
}

void Api::pop_range() {
    const std::lock_guard guard(machine().lock);
    --machine().counters.open_ranges;
}

template <class Sum>
Status Api::scan(void *stream, void *scratch, size_t &scratch_bytes, const int32_t *counts,
                 Sum *sums, int64_t count) {
    const auto items = static_cast<size_t>(count);
    return primitive(stream, scratch, scratch_bytes, 256 + items / 64 * sizeof(Sum), [=] {
        // Sums wrap around, as on a GPU: a queued scan may run on counts that nothing has set.
        uint64_t sum = 0;
        for (size_t k = 0; k < items; ++k)
            sums[k] = static_cast<Sum>(std::exchange(sum, sum + static_cast<uint64_t>(counts[k])));
    });
}

template Status Api::scan(void *, void *, size_t &, const int32_t *, int32_t *, int64_t);
template Status Api::scan(void *, void *, size_t &, const int32_t *, int64_t *, int64_t);

Status Api::sort_pairs(void *stream, void *scratch, size_t &scratch_bytes, uint64_t *keys,
                       int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                       int64_t count, int bits) {
    const auto items = static_cast<size_t>(count);
    return primitive(stream, scratch, scratch_bytes, 256 + items * (sizeof *keys + sizeof *values),
                     [=] { sort_now(keys, values, sorted_keys, sorted_values, items, bits); });
}

Status Api::launch(void *stream, const Launch &launch, const void *body, size_t body_bytes) {
    return on_stream(stream, [&](Machine &state, Stream &queue) {
        if (!within_limits(launch, body_bytes))
            return Status::invalid_launch;
        std::vector<const void *> words(divide_up(static_cast<int64_t>(body_bytes), sizeof body));
        std::memcpy(words.data(), body, body_bytes);
        for (size_t k = 0; k < words.size(); ++k)
            if (launch.padding_is_clear && looks_like_host_pointer(words[k]) &&
                !state.pinned.contains(words[k]))
                fault("a kernel is given a host pointer at byte ", k * sizeof body, " of ",
                      launch.name);
        ++state.counters.launches;
        queue.add([launch, words = std::move(words)] { run(launch, words.data()); });
        return success;
    });
}

} // namespace nbor::emulator
