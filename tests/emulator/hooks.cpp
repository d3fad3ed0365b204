#include "tests/emulator/hooks.h"

#include <memory>
#include <utility>

#include "tests/emulator/api.hpp"
#include "tests/emulator/fault.hpp"
#include "tests/emulator/machine.hpp"

using namespace nbor::emulator;

namespace {

void insist(Api::Status status) {
    if (status != Api::success)
        fault("a test's own call failed: ", Api::describe(status));
}

template <class Action>
auto with_stream(void *handle, Action action) {
    const std::lock_guard guard(machine().lock);
    Stream *stream = machine().find(handle);
    if (stream == nullptr)
        insist(Api::Status::invalid_stream);
    return action(*stream);
}

int64_t restart(Countdown &countdown, int64_t nth) {
    const std::lock_guard guard(machine().lock);
    return std::exchange(countdown.left, nth);
}

} // namespace

nbor_emulator_counters nbor_emulator_count() {
    const std::lock_guard guard(machine().lock);
    nbor_emulator_counters counters = machine().counters;
    counters.unread_error = Api::has_unread_error() ? 1 : 0;
    return counters;
}

int64_t nbor_emulator_fail_allocation(int64_t nth) {
    return restart(machine().failing_allocation, nth);
}

int64_t nbor_emulator_fail_call(int64_t nth) {
    return restart(machine().failing_call, nth);
}

int32_t nbor_emulator_device() {
    return current_device();
}

void nbor_emulator_set_device(int32_t device) {
    insist(Api::set_device(device));
}

void *nbor_emulator_create_stream() {
    const std::lock_guard guard(machine().lock);
    Stream &stream = machine().streams.emplace_back();
    stream.device = current_device();
    return &stream;
}

void nbor_emulator_destroy_stream(void *handle) {
    with_stream(handle, [&](Stream &stream) {
        machine().drain(stream);
        machine().streams.remove_if([&](const Stream &other) { return &other == handle; });
    });
}

void nbor_emulator_synchronize(void *stream) {
    insist(Api::synchronize(stream));
}

void nbor_emulator_queue_upload(void *stream, void *to, const void *from, int64_t bytes) {
    insist(Api::copy(stream, NBOR_DEVICE, to, NBOR_HOST, from, static_cast<size_t>(bytes)));
}

int64_t nbor_emulator_pending(void *handle) {
    return with_stream(handle, [](Stream &stream) { return std::ssize(stream.pending); });
}

int64_t nbor_emulator_queued(void *handle) {
    return with_stream(handle, [](Stream &stream) { return stream.queued; });
}

void nbor_emulator_begin_capture(void *handle) {
    with_stream(handle, [](Stream &stream) {
        stream.capturing = true;
        stream.capture_broken = false;
    });
}

void *nbor_emulator_end_capture(void *handle) {
    return with_stream(handle, [](Stream &stream) {
        stream.capturing = false;
        auto graph = std::make_unique<Graph>(std::exchange(stream.captured, {}));
        return stream.capture_broken ? nullptr : graph.release();
    });
}

void nbor_emulator_launch_graph(void *graph, void *handle) {
    with_stream(handle, [&](Stream &stream) {
        for (const Work &work : *static_cast<const Graph *>(graph))
            stream.add(work);
    });
}

void nbor_emulator_destroy_graph(void *graph) {
    delete static_cast<Graph *>(graph);
}
